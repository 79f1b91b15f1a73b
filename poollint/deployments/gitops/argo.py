"""Argo CD Applications and ApplicationSets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from poollint.deployments.gitops.application_sets import generated
from poollint.deployments.gitops.delivery import Delivery, repository_root, use_local_copy
from poollint.deployments.listing import Listing
from poollint.deployments.unit import string, strings
from poollint.model.origin import NOWHERE, Inline, Keys, Origin
from poollint.sources.objects import Json, KubeObject, dig, items, mapping
from poollint.sources.tree import join

_KUSTOMIZE_SETTINGS = ("namePrefix", "nameSuffix", "namespace", "replicas", "patches", "components")


def deliveries(source: KubeObject, listing: Listing) -> Iterator[Delivery]:
    is_set = source.kind == "ApplicationSet"
    for application in generated(source, listing) if is_set else [source.body]:
        name = string(application, "metadata", "name")
        destination = mapping(application, "spec", "destination")
        namespace = string(destination, "namespace")
        cluster = string(destination, "name") or _host_of(string(destination, "server"))
        places: list[Keys] = [("sources", at) for at, _ in items(application, "spec", "sources")]
        for keys in places or [("source",)]:
            part = mapping(application, "spec", *keys)
            written = ("spec", "template", "spec", *keys) if is_set else ("spec", *keys)
            # What a generator filled in is not on the template's line.
            is_literal = all(
                part.get(k) == dig(source.body, *written, k) for k in ("helm", "kustomize")
            )
            origin = source.origin.child(*written) if is_literal else NOWHERE
            if "path" in part or "chart" in part:
                delivery = Delivery(source, name, None, namespace=namespace, cluster=cluster)
                yield _delivery(delivery, part, origin, listing)


def _delivery(delivery: Delivery, part: Json, origin: Origin, listing: Listing) -> Delivery:
    path = string(part, "path")
    root = None if "chart" in part else repository_root(listing, path)
    if root is None:
        delivery.remote = string(part, "chart") or path
        if "chart" in part:
            use_local_copy(delivery, listing)
    else:
        delivery.path = join(root, path.lstrip("/"))
    helm, directory = mapping(part, "helm"), mapping(part, "directory")
    delivery.release = string(helm, "releaseName") or delivery.name
    for _, name in strings(helm, "valueFiles"):
        # $values/ is the root of another source, which is taken to be this repository.
        from_root = re.sub(r"^(?:\$[\w-]+)?/", "", name)
        file = join((root or "") if from_root != name else delivery.path or "", from_root)
        is_here = listing.tree.is_file(file)
        if "://" in name or (name.startswith("$") and not is_here):
            delivery.assumed = f"the values that {delivery.name} fetches do not change it"
        elif is_here or helm.get("ignoreMissingValueFiles") is not True:
            delivery.values_files += (file,)
    # valuesObject replaces values; the two are not merged.
    key = "valuesObject" if mapping(helm, "valuesObject") else "values"
    if isinstance(helm.get(key), str | dict):
        delivery.inline += (Inline.of("values", helm[key], origin.child("helm", key)),)
    if parameters := dig(helm, "parameters"):
        delivery.inline += (
            Inline.of("parameters", parameters, origin.child("helm", "parameters")),
        )
    if settings := {
        k: v for k, v in mapping(part, "kustomize").items() if k in _KUSTOMIZE_SETTINGS
    }:
        delivery.inline += (Inline.of("kustomization", settings, origin.child("kustomize")),)
    delivery.recurse = directory.get("recurse") is True
    include, exclude = string(directory, "include") or "*", string(directory, "exclude")
    delivery.wanted = lambda file: _matches(file, include) and not _matches(file, exclude)
    return delivery


def _host_of(server: str) -> str:
    host = server.rpartition("://")[2].partition("/")[0].rpartition("@")[2]
    return "in-cluster" if host.startswith("kubernetes.default") else host


def _matches(path: str, patterns: str) -> bool:
    return any(fnmatchcase(path, pattern.strip()) for pattern in patterns.strip("{}").split(","))
