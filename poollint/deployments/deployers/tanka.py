"""Tanka's environments: each main.jsonnet below a jsonnetfile.json."""

from collections.abc import Iterator

import orjson

from poollint.deployments.environments.naming import environment_of
from poollint.deployments.gitops.delivery import Delivery, asked_for
from poollint.deployments.listing import Listing
from poollint.model.origin import in_file
from poollint.parsing.paths import lineage, parent
from poollint.sources.objects import string
from poollint.sources.tree import join


def deliveries(path: str, listing: Listing) -> Iterator[Delivery]:
    tree, directory = listing.tree, parent(path)
    root = next((d for d in lineage(directory) if tree.is_file(join(d, "jsonnetfile.json"))), None)
    has_spec = tree.is_file(settings := join(directory, "spec.json"))
    if root is None or not (has_spec or "environments" in directory.split("/")):
        return
    spec = tree.read_mapping(settings) if has_spec else {}
    namespace = string(spec, "spec", "namespace")
    delivery = asked_for("Tanka environment", directory, in_file(path), namespace)
    delivery.path, delivery.wanted = directory, "main.jsonnet".__eq__
    delivery.inputs += (settings,) if has_spec else ()
    delivery.environment = environment_of(directory)
    libraries = [directory, join(root, "lib"), join(directory, "vendor"), join(root, "vendor")]
    variable = {"name": "tanka.dev/environment", "value": orjson.dumps(spec).decode(), "code": True}
    delivery.give("jsonnet", {"libs": libraries, "extVars": [variable]})
    yield delivery
