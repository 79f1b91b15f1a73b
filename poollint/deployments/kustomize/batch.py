"""Runs `kustomize build`, on several kustomizations at once where the output is the same.

Kustomize spends most of a small build on loading Kubernetes' schema. So the kustomizations become
the bases of one, each under a wrapper that puts a tag before its objects' namespaces. Objects
refer only to others in their namespace, so the tag keeps builds apart, and says whose each is.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import orjson

from poollint.deployments.lockstep import jointly
from poollint.deployments.workbench import RefusedError, run
from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import string

_MAX_OBJECTS = 200  # in one batch, since kustomize compares each object with every other
_BETWEEN = re.compile(rb"(?<=\n)---\n")
_BUILDS_ALONE = re.compile(
    # Settings that hold for a whole build, or only at its top.
    rb'(?i:"(?:buildMetadata|configurations|crds|openapi|sortOptions|vars)":)'
    # Kinds that have no namespace, or that refer to objects outside their own.
    rb"|kind\W+(?:Namespace|Node|ClusterRole|\w*Binding|PersistentVolume|\w+Class|APIService"
    rb"|CustomResourceDefinition|\w+WebhookConfiguration|\w+AdmissionPolicy)\b"
    # An empty namespace, which the tag would make the same as none.
    rb"""|namespace["']?: *(?:""|''|null|~|\r?\n)"""
)


class Build(NamedTuple):
    directory: str
    files: dict[str, bytes]
    path: str  # the kustomization that an error names


def run_build(build: Build) -> list[Any]:
    """The documents that it gives."""
    return jointly(_together, build) or _alone(build)


def _alone(build: Build) -> list[Any]:
    arguments = [f"./tree/{build.directory}", "--load-restrictor=LoadRestrictionsRootOnly"]
    commands = [["kustomize", "build", *arguments], ["kubectl", "kustomize", *arguments]]
    files = {f"tree/{name}": data for name, data in build.files.items()}
    # One by one, so that a document that needs the slower parser does not take the rest with it.
    documents = _BETWEEN.split(run(commands, files, in_file(build.path)))
    return [body for text in documents for body in load_documents(text, build.path)]


def _together(builds: list[Build]) -> list[list[Any] | None]:
    """None for each that must be built alone."""
    fit = {
        f"b{number}": build
        for number, build in enumerate(builds)
        if not any(map(_BUILDS_ALONE.search, build.files.values()))
    }
    found = defaultdict(list)
    for body in _tagged(list(fit.items())):
        tag, _, namespace = string(body, "metadata", "namespace").partition(".")
        if tag not in fit:  # it could be anyone's
            return [None] * len(builds)
        body["metadata"]["namespace"] = namespace
        if not namespace:
            del body["metadata"]["namespace"]
        found[tag].append(body)
    # Once it is tagged, no namespace is not the same as "default", and sorts in another place.
    return [
        bodies if len({"namespace" in body["metadata"] for body in bodies}) == 1 else None
        for bodies in (found[f"b{number}"] for number in range(len(builds)))
    ]


def _tagged(builds: list[tuple[str, Build]]) -> list[Any]:
    """A batch that fails is tried in halves, so that one bad build does not slow all the rest."""
    if len(builds) < 2:
        return []
    half = len(builds) // 2
    texts = (text for _, build in builds for text in build.files.values())
    if sum(text.count(b"apiVersion") for text in texts) > _MAX_OBJECTS:
        return _tagged(builds[:half]) + _tagged(builds[half:])
    files = {"kustomization.yaml": orjson.dumps({"resources": [f"{tag}/top" for tag, _ in builds]})}
    copies: dict[str, dict[str, bytes]] = {}
    for tag, build in builds:
        # Builds that agree on every file share one copy, so a base is written once.
        agree = (
            home
            for home, own in copies.items()
            if all(own.get(name, data) == data for name, data in build.files.items())
        )
        copies.setdefault(home := next(agree, tag), {}).update(build.files)
        files |= _wrapper(tag, f"{home}/tree/{build.directory}")
    files |= {f"{home}/tree/{n}": data for home, own in copies.items() for n, data in own.items()}
    try:
        return _alone(Build("", files, ""))
    except RefusedError:
        return _tagged(builds[:half]) + _tagged(builds[half:]) if half > 2 else []
    except InputError:  # over a limit, or not installed
        return []


def _wrapper(tag: str, directory: str) -> dict[str, bytes]:
    source = {
        "apiVersion": "poollint.io/v1",
        "kind": "PoollintTag",
        "metadata": {"name": tag, "annotations": {"config.kubernetes.io/local-config": "true"}},
    }
    before = {"create": True, "delimiter": ".", "index": -1}
    target = {"select": {}, "fieldPaths": ["metadata.namespace"], "options": before}
    kustomization = {
        "resources": [f"../../{directory}", "tag.yaml"],
        "replacements": [{"source": {"kind": source["kind"]}, "targets": [target]}],
    }
    return {
        f"{tag}/top/tag.yaml": orjson.dumps(source),
        f"{tag}/top/kustomization.yaml": orjson.dumps(kustomization),
    }
