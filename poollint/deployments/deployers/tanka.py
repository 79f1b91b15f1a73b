"""Tanka's environments: each main.jsonnet below a jsonnetfile.json."""

from __future__ import annotations

from collections.abc import Iterator

import orjson

from poollint.deployments.deployers.releases import asked_for
from poollint.deployments.environments.naming import environment_of
from poollint.deployments.gitops.delivery import Delivery
from poollint.deployments.listing import Listing
from poollint.deployments.unit import load_mapping, string
from poollint.model.origin import NOWHERE, Inline, in_file
from poollint.parsing.paths import lineage, parent
from poollint.sources.tree import join


def deliveries(path: str, listing: Listing) -> Iterator[Delivery]:
    tree, directory = listing.tree, parent(path)
    roots = [d for d in lineage(directory) if tree.is_file(join(d, "jsonnetfile.json"))]
    has_spec = tree.is_file(settings := join(directory, "spec.json"))
    if not roots or not (has_spec or "environments" in directory.split("/")):
        return
    spec = load_mapping(tree.read_bytes(settings), settings) if has_spec else {}
    namespace = string(spec, "spec", "namespace")
    delivery = asked_for("Tanka environment", directory, in_file(path), namespace)
    delivery.path, delivery.wanted = directory, "main.jsonnet".__eq__
    delivery.inputs += (settings,) if has_spec else ()
    name = environment_of(directory)
    delivery.environment = name
    libraries = [
        directory,
        join(roots[0], "lib"),
        join(directory, "vendor"),
        join(roots[0], "vendor"),
    ]
    variable = {"name": "tanka.dev/environment", "value": orjson.dumps(spec).decode(), "code": True}
    delivery.inline = (Inline.of("jsonnet", {"libs": libraries, "extVars": [variable]}, NOWHERE),)
    yield delivery
