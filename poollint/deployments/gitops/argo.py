"""Argo CD Applications and ApplicationSets."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from poollint.deployments.gitops.application_sets import ApplicationSet
from poollint.deployments.gitops.clusters import Registry
from poollint.deployments.gitops.delivery import Delivery, bring, repository_root, use_local_copy
from poollint.deployments.listing import Listing
from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE, Keys, Origin, Role, in_file
from poollint.parsing.remotes import Remote, chart_at, git_at, is_address
from poollint.sources.fields import Fields
from poollint.sources.objects import Json, KubeObject, dig, items, mapping, merged, string, strings
from poollint.sources.tree import join

_KUSTOMIZE_SETTINGS = "namePrefix nameSuffix namespace replicas patches components"
_APPLICATION = Fields(
    understood={"spec": "source sources destination", "spec.destination": "name server namespace"},
    harmless={"spec": "project syncPolicy ignoreDifferences info revisionHistoryLimit"},
)
_SOURCE = Fields(
    understood={
        "": "path chart ref helm kustomize directory",
        "helm": "releaseName valueFiles ignoreMissingValueFiles values valuesObject parameters",
        "kustomize": _KUSTOMIZE_SETTINGS,
        "directory": "recurse include exclude jsonnet",
        "directory.jsonnet": "extVars tlas libs",
    },
    harmless={
        "": "repoURL targetRevision name",
        "helm": "version passCredentials skipCrds skipTests skipSchemaValidation kubeVersion"
        " apiVersions",
        "kustomize": "version images commonLabels commonAnnotations commonAnnotationsEnvsubst"
        " forceCommonLabels forceCommonAnnotations labelWithoutSelector labelIncludeTemplates"
        " kubeVersion apiVersions",
    },
)
_SET = Fields(
    understood={"spec": "generators template templatePatch goTemplate applyNestedSelectors"},
    harmless={
        "spec": "goTemplateOptions syncPolicy strategy preservedFields ignoreApplicationDifferences"
    },
)


def deliveries(source: KubeObject, listing: Listing, clusters: Registry) -> Iterator[Delivery]:
    """Having given all that it can, it raises if an ApplicationSet may generate more."""
    is_set = source.kind == "ApplicationSet"
    generator = ApplicationSet(source, listing.tree, clusters.all)
    for application in generator.applications() if is_set else [source.body]:
        name = string(application, "metadata", "name")
        destination = mapping(application, "spec", "destination")
        unread = _APPLICATION.others(application) + (_SET.others(source.body) if is_set else [])
        places: list[Keys] = [("sources", at) for at, _ in items(application, "spec", "sources")]
        for keys in places or [("source",)]:
            part = mapping(application, "spec", *keys)
            written = ("spec", "template", "spec", *keys) if is_set else ("spec", *keys)
            # What a generator filled in is not on the template's line.
            template = mapping(source.body, *written)
            is_literal = all(part.get(key) == template.get(key) for key in ("helm", "kustomize"))
            origin = source.origin.child(*written) if is_literal else NOWHERE
            if "path" in part or "chart" in part:
                delivery = Delivery(source, name, None, namespace=string(destination, "namespace"))
                delivery.cluster, delivery.unread = clusters.called(destination), [*unread]
                delivery.inputs, generator.inputs = tuple(generator.inputs), []
                yield _delivery(delivery, part, origin, listing, application)
    if generator.left_out:
        cure = "declare the environments in poollint.yaml, if it deploys a database's clients"
        raise InputError(generator.left_out, source.origin.child("spec", "generators"), cure)


def _delivery(
    delivery: Delivery, part: Json, origin: Origin, listing: Listing, application: Json
) -> Delivery:
    path, remote = string(part, "path"), _remote(part)
    root = None if "chart" in part else repository_root(listing, path, delivery.source, remote)
    if root is None:
        root = bring(delivery, remote, "" if "chart" in part else path, listing)
        if "chart" in part or root is None:
            delivery.remote = string(part, "chart") or path
        if "chart" in part:
            use_local_copy(delivery, listing)
    else:
        delivery.path = join(root, path.lstrip("/"))
        delivery.repository = remote.name if remote else ""
    layers = [(part, origin), *_overrides(delivery, listing)]
    for override, _ in layers[1:]:
        part = merged(part, override)

    def give(role: Role, body: object, *keys: str) -> None:
        at = next(at for layer, at in reversed(layers) if dig(layer, *keys) is not None)
        delivery.give(role, body, at.child(*keys))

    helm, directory = mapping(part, "helm"), mapping(part, "directory")
    delivery.release = string(helm, "releaseName") or delivery.name
    delivery.unread += _SOURCE.others(part)
    if part.get("plugin") == {}:  # it asks Argo CD to choose one
        delivery.unread.append(("plugin",))
    _add_values_files(delivery, helm, root, listing, application)
    # valuesObject replaces values; the two are not merged.
    key = "valuesObject" if mapping(helm, "valuesObject") else "values"
    if isinstance(helm.get(key), str | dict):
        give("values", helm[key], "helm", key)
    if parameters := helm.get("parameters"):
        give("parameters", parameters, "helm", "parameters")
    kustomize = mapping(part, "kustomize")
    if settings := {k: v for k, v in kustomize.items() if k in _KUSTOMIZE_SETTINGS.split()}:
        give("kustomization", settings, "kustomize")
    if jsonnet := mapping(directory, "jsonnet"):
        libraries = [join(root or "", each.lstrip("/")) for _, each in strings(jsonnet, "libs")]
        give("jsonnet", jsonnet | {"libs": libraries}, "directory", "jsonnet")
    delivery.recurse = directory.get("recurse") is True
    include, exclude = string(directory, "include") or "*", string(directory, "exclude")
    delivery.wanted = lambda file: _matches(file, include) and not _matches(file, exclude)
    return delivery


def _overrides(delivery: Delivery, listing: Listing) -> Iterator[tuple[Json, Origin]]:
    """What an image updater, or a person, keeps beside the chart in place of the Application's."""
    for name in (".argocd-source.yaml", f".argocd-source-{delivery.name}.yaml"):
        if not delivery.remote and listing.tree.is_file(path := join(delivery.path or "", name)):
            delivery.inputs += (path,)
            yield listing.tree.read_mapping(path), in_file(path)


def _remote(part: Json) -> Remote | None:
    address, revision = string(part, "repoURL"), str(part.get("targetRevision") or "")
    if "chart" in part or address.startswith("oci://"):
        return chart_at(address, string(part, "chart"), revision) if address else None
    return git_at(address, revision) if is_address(address) else None


def _referred_root(delivery: Delivery, part: Json, path: str, listing: Listing) -> str:
    """$values/ is the root of another source: this repository, unless that has none of the path."""
    remote, top = _remote(part), path.partition("/")[0]
    own = listing.tree.scope.root_of(delivery.source.origin.path or "")
    if listing.tree.is_file(join(own, path)):
        return own
    root = repository_root(listing, top, delivery.source, remote)
    return root if root is not None else (remote and listing.tree.bring(remote)) or own


def _add_values_files(
    delivery: Delivery, helm: Json, root: str | None, listing: Listing, application: Json
) -> None:
    files = {}
    referred = {f"${each.get('ref')}": each for _, each in items(application, "spec", "sources")}
    for _, name in strings(helm, "valueFiles"):
        first, _, rest = name.partition("/")
        if first.startswith("$"):
            other = _referred_root(delivery, referred.get(first, {}), rest, listing)
            files[name] = join(other, rest)
        else:
            files[name] = join(delivery.path or "", name) if first else join(root or "", rest)
    for name, file in files.items():
        # A file that is also named outright takes that place in the order.
        found = [file] if listing.tree.is_file(file) else listing.matching(file)
        found = [each for each in found if each == file or each not in files.values()]
        if "://" in name or (name.startswith("$") and not found):
            delivery.assumed = f"the values that {delivery.name} fetches do not change it"
        elif found or helm.get("ignoreMissingValueFiles") is True or listing.matching(file):
            delivery.values_files += tuple(found)
        else:
            delivery.values_files += (file,)


def _matches(path: str, patterns: str) -> bool:
    return any(fnmatchcase(path, pattern.strip()) for pattern in patterns.strip("{}").split(","))
