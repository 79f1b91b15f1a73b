"""Kustomizations that are built together give what each gives alone."""

import pytest

from poollint.deployments.rendering import Renderer, render
from poollint.deployments.unit import Unit
from poollint.model.config import Config
from poollint.model.origin import Recipe
from poollint.sources.walk import walk
from tests.support.environments import base, deployment, header, overlay, scaled, settings
from tests.support.files import write

pytestmark = pytest.mark.needs("kustomize")

READER = (
    deployment("api")
    + "          envFrom:\n            - configMapRef:\n                name: env\n"
)
GENERATOR = "configMapGenerator:\n  - name: env\n    literals: [POOL={}]\n"
ACCOUNT = header("v1", "ServiceAccount", "api")
BINDING = header("rbac.authorization.k8s.io/v1", "RoleBinding", "api") + (
    "subjects:\n  - {kind: ServiceAccount, name: api}\n"
)
# Each is an overlay's settings, and the manifest that it adds.
ALIKE = {
    "plain": ("", ""),
    "scaled": (scaled(7), ""),
    "generated": (GENERATOR.format(1), ""),
    "generated-otherwise": (GENERATOR.format(2), ""),
    "prefixed": ("namePrefix: eu-\n" + GENERATOR.format(3), ""),
    "placed": ("namespace: shop\n", ""),
    "placed-and-generated": ("namespace: shop\n" + GENERATOR.format(4), ""),
    "suffixed": ("namespace: shop\nnameSuffix: -b\n", settings("ConfigMap", "env", POOL=5)),
}
UNLIKE = {
    "half-placed": ("namePrefix: x-\n", settings("ConfigMap", "env", "default", POOL=6)),
    "unsorted": ("sortOptions: {order: fifo}\n", settings("ConfigMap", "env", POOL=7)),
    "annotated": ("buildMetadata: [originAnnotations]\n", ""),
    "bound": ("namespace: shop\n", f"{ACCOUNT}---\n{BINDING}"),
    "blank": ("", header("v1", "ConfigMap", "env", '""')),
    "numbered": ("", header("v1", "ConfigMap", "env", "123")),
    "dotted": ("namespace: a.b\n", ""),
    "listed": ("", "apiVersion: v1\nkind: ThingList\nitems: null\n"),
    "nameless": ("", "apiVersion: v1\nkind: ThingList\n"),
    "broken": (scaled(3, "nothing"), ""),
}


def built(root, overlays):
    files = base("base") | {"base/deployment.yaml": READER}
    for name, (extra, manifest) in overlays.items():
        files |= overlay(name, "  - more.yaml\n" * bool(manifest) + extra, "../base")
        files[f"{name}/more.yaml"] = manifest
    write(root, files)
    tree = walk(root, [str(root)], Config())
    units = [Unit(name, recipe=Recipe("kustomize", name)) for name in overlays]
    Renderer(tree).fill(units)
    return tree, units


def outcome(made):
    return repr([one.body for one in made.objects]), [each.message for each in made.problems]


@pytest.mark.parametrize("overlays", [ALIKE, UNLIKE | ALIKE], ids=["alike", "mixed"])
def test_each_is_as_it_is_alone(repo, overlays, monkeypatch):
    monkeypatch.setenv("POOLLINT_NO_CACHE", "1")
    tree, units = built(repo, overlays)
    assert [unit.path for unit in units if unit.failed] == ["broken"] * ("broken" in overlays)
    assert list(map(outcome, units)) == [outcome(render(tree, unit.recipe)) for unit in units]


def test_ordinary_overlays_share_one_process(repo, started):
    built(repo, ALIKE)
    assert started == ["kustomize"]


def test_one_that_fails_does_not_send_all_the_rest_alone(repo, started):
    overlays = {f"copy{number}": ("", "") for number in range(15)} | {"broken": UNLIKE["broken"]}
    built(repo, overlays)
    assert len(started) < 10
