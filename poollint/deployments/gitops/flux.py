"""Flux Kustomizations and HelmReleases."""

import re
from dataclasses import replace
from typing import Any

from poollint.deployments.gitops.delivery import (
    Delivery,
    Lookup,
    Variables,
    bring,
    repository_root,
    use_local_copy,
)
from poollint.deployments.listing import Listing
from poollint.model.origin import NOWHERE, Keys, Trace
from poollint.model.text import HOLE
from poollint.parsing.placeholders import Expansion
from poollint.parsing.remotes import Remote
from poollint.parsing.scalars import map_scalars
from poollint.sources.fields import Fields
from poollint.sources.objects import Json, KubeObject, dig, items, mapping, string, strings
from poollint.sources.tree import join

_KUSTOMIZE_SETTINGS = ("namePrefix", "nameSuffix", "patches", "components")
_VARIABLE = re.compile(r"\$\$(?=\{)|\$\{(?P<name>\w+)(?:(?P<how>:?[=-])?(?P<rest>[^{}]*))\}")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
_OF_BOTH = "interval timeout suspend dependsOn serviceAccountName commonMetadata healthCheckExprs"
_KUSTOMIZATION = Fields(
    understood={
        "spec": "path sourceRef targetNamespace postBuild kubeConfig "
        + " ".join(_KUSTOMIZE_SETTINGS),
        "spec.postBuild": "substitute substituteFrom",
    },
    harmless={
        "spec": f"{_OF_BOTH} retryInterval prune wait force healthChecks decryption images"
        " deletionPolicy validation ignoreMissingComponents buildMetadata",
        "spec.postBuild": "substituteStrategy",
    },
)
_RELEASE = Fields(
    understood={
        "spec": "chart chartRef releaseName targetNamespace values valuesFrom postRenderers"
        " kubeConfig",
        "spec.chart.spec": "chart sourceRef valuesFiles valuesFile ignoreMissingValuesFiles",
        "spec.postRenderers": "kustomize",
        "spec.postRenderers.kustomize": "patches",
    },
    harmless={
        "spec": f"{_OF_BOTH} install upgrade rollback uninstall test driftDetection maxHistory"
        " storageNamespace persistentClient waitStrategy",
        "spec.chart.spec": "version interval reconcileStrategy verify",
        "spec.postRenderers.kustomize": "images",
    },
)


def kustomization(
    source: KubeObject, listing: Listing, lookup: Lookup, taken: tuple[Remote | None, str]
) -> Delivery | None:
    spec, origin = mapping(source.body, "spec"), source.origin.child("spec")
    path = string(spec, "path")
    if string(spec, "sourceRef", "kind") == "ExternalArtifact":
        return None  # assembled from directories, which are then checked as they stand
    delivery = Delivery(source, source.name, None, namespace=string(spec, "targetNamespace"))
    delivery.cluster, delivery.unread = _cluster(spec), _KUSTOMIZATION.others(source.body)
    root = repository_root(listing, path, source, taken[0])
    # Every repository has a root, so that alone does not show this one to be meant.
    if root is None or (not join("", path) and string(spec, "sourceRef", "name") != "flux-system"):
        if bring(delivery, *taken, listing) is None:
            delivery.remote = string(spec, "sourceRef", "name")
    else:
        delivery.path = join(root, path.lstrip("/"))
    if settings := {key: spec[key] for key in _KUSTOMIZE_SETTINGS if spec.get(key)}:
        delivery.give("kustomization", settings, origin)
    if mapping(spec, "postBuild"):
        delivery.variables = _variables(source, lookup)
    return delivery


def helm_release(
    source: KubeObject, listing: Listing, lookup: Lookup, taken: tuple[Remote | None, str]
) -> Delivery:
    spec, origin = mapping(source.body, "spec"), source.origin.child("spec")
    chart, target = mapping(spec, "chart", "spec"), string(spec, "targetNamespace")
    release = string(spec, "releaseName") or (f"{target}-{source.name}" if target else source.name)
    delivery = Delivery(source, source.name, None, release, target or source.namespace)
    delivery.cluster, delivery.unread = _cluster(spec), _RELEASE.others(source.body)
    path, delivery.is_chart = string(chart, "chart"), True
    is_local = path and string(chart, "sourceRef", "kind") != "HelmRepository"
    root = repository_root(listing, path, source, taken[0]) if is_local else None
    if root is None or not listing.tree.is_chart(join(root, path)):
        delivery.remote = path or string(spec, "chartRef", "name")
        root = bring(delivery, *taken, listing)
        use_local_copy(delivery, listing)
        # A packaged chart's values files are inside it.
        root = delivery.path if root is None else root
    else:
        delivery.path = join(root, path)
    names = [string(chart, "valuesFile"), *(name for _, name in strings(chart, "valuesFiles"))]
    if root is not None:
        files = [join(root, name) for name in names if name]
        is_strict = chart.get("ignoreMissingValuesFiles") is not True
        delivery.values_files = tuple(f for f in files if is_strict or listing.tree.is_file(f))
        delivery.has_defaults = not delivery.values_files
    for _, reference in items(spec, "valuesFrom"):
        _add_values(delivery, reference, lookup)
    delivery.give("values", mapping(spec, "values"), origin.child("values"))
    for position, renderer in items(spec, "postRenderers"):
        if patches := dig(renderer, "kustomize", "patches"):
            place = origin.child("postRenderers", position, "kustomize", "patches")
            delivery.give("post-render", patches, place)
    return delivery


def _cluster(spec: Json) -> str:
    """Cluster API names a cluster's kubeconfig after it."""
    names = (string(spec, "kubeConfig", key, "name") for key in ("secretRef", "configMapRef"))
    return "".join(names).removesuffix("-kubeconfig")


def _config_map(reference: Json, lookup: Lookup) -> KubeObject | None:
    """Secrets are left unread: their values would turn up in objects that are quoted."""
    is_config_map = reference.get("kind") == "ConfigMap"
    return lookup(string(reference, "name")) if is_config_map else None


def _add_values(delivery: Delivery, reference: Json, lookup: Lookup) -> None:
    holder = _config_map(reference, lookup)
    key = string(reference, "valuesKey") or "values.yaml"
    text = string(holder.body, "data", key) if holder else HOLE
    origin = holder.origin.child("data", key) if holder else delivery.source.origin
    if target := string(reference, "targetPath"):
        delivery.give("parameters", [{"name": target, "value": text}])
    elif holder:
        delivery.give("values", text, origin)
    else:
        name = f"{string(reference, 'kind')} {string(reference, 'name')}"
        delivery.assumed = f"the values in {name} do not change it"


def _variables(source: KubeObject, lookup: Lookup) -> Variables:
    variables = Variables()
    holders: list[tuple[KubeObject, Keys]] = []
    for _, reference in items(source.body, "spec", "postBuild", "substituteFrom"):
        if holder := _config_map(reference, lookup):
            holders.append((holder, ("data",)))
        else:
            variables.unseen = f"{string(reference, 'kind')} {string(reference, 'name')}"
    for holder, keys in [*holders, (source, ("spec", "postBuild", "substitute"))]:
        for name, value in mapping(holder.body, *keys).items():
            variables.values[name] = str(value), holder.origin.child(*keys, name)
    return variables


def substituted(one: KubeObject, variables: Variables, expansion: Expansion) -> KubeObject:
    """The object as Flux applies it."""
    metadata = mapping(one.body, "metadata")
    if "disabled" in (dig(metadata, "annotations", _SWITCH), dig(metadata, "labels", _SWITCH)):
        return one
    doubts, sources = [], []

    def value_of(match: re.Match[str]) -> str:
        if match["name"] is None:
            return "$"
        if match["rest"] and not match["how"]:
            return HOLE  # one of the shell's string functions
        given = variables.values.get(match["name"])
        if given is None and variables.unseen:
            if not match["how"]:
                return HOLE
            doubts.append(f"{variables.unseen} does not set {match['name']}")
        return (given[0] if given else "") or match["rest"]

    def substitute(keys: Keys, value: Any) -> Any:
        if not isinstance(value, str) or "${" not in value:
            return value
        text = expansion.string(_VARIABLE, value, value_of, one.origin)
        whole = _VARIABLE.fullmatch(value)
        given, source = variables.values.get(whole["name"] if whole else "", ("", NOWHERE))
        sources.append((keys, source if given else NOWHERE))
        # Flux substitutes into the YAML, so `replicas: ${N}` ends as a number.
        is_text = keys[0] in ("data", "stringData", "metadata") or keys[-1] == "value"
        is_text = is_text or not {"args", "command", "parameters", "annotations"}.isdisjoint(keys)
        return int(text) if re.fullmatch(r"\d{1,18}", text) and not is_text else text

    body = map_scalars(one.body, substitute) if "${" in repr(one.body) else one.body
    if body == one.body:
        return one
    name = string(body, "metadata", "name") or one.name
    namespace = string(body, "metadata", "namespace") if "${" in one.namespace else one.namespace
    filled = replace(one, name=name, namespace=namespace, body=body)
    origin = filled.traced(Trace(written=one.origin, variables=tuple(sources)))
    return replace(filled, origin=origin, assumed=one.assumed or next(iter(doubts), ""))
