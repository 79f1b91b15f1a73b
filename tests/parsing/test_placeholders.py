import re

import pytest

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.placeholders import MAX_EXPANSION, Expansion, nested_placeholders
from tests.support.files import run_cli
from tests.support.manifests import cluster, deployment, hikari, manifest

SYNTAX = re.compile(r"\$\((\w+)\)")
HERE = in_file("app.yaml")
VALUES = {
    "SIZE": Text("20", in_file("values.yaml")),
    "KEY": Text(HOLE, HERE, gaps=(Gap("it is not in sight"),), secret=True),
}
LIMIT = "expand past the limit of 1 MiB"


def expand(written):
    return Expansion().text(SYNTAX, Text(written, HERE), lambda name: VALUES.get(name[1], name[0]))


def test_a_lone_placeholder_leads_to_the_line_of_its_value():
    assert expand("$(SIZE)").origin.path == "values.yaml"
    assert expand("$(SIZE)0").origin == HERE


def test_parts_hand_on_their_gaps_once_and_their_secrecy():
    text = expand("$(KEY):$(KEY)@$(OTHER)")
    assert (text.value, len(text.gaps), text.secret) == (f"{HOLE}:{HOLE}@$(OTHER)", 1, True)


def test_texts_that_share_an_expansion_share_the_limit():
    expansion, half = Expansion(), [(0, 1, "x" * (MAX_EXPANSION // 2))]
    assert sum(len(expansion.splice("$", half, HERE)) for _ in range(2)) == MAX_EXPANSION
    with pytest.raises(InputError, match=LIMIT):
        expansion.splice("$", [(0, 1, "x")], HERE)


def test_only_the_outermost_placeholders_are_found():
    assert list(nested_placeholders("${a:${b:c}}-${d}-${open")) == [(0, 3, 11), (12, 15, 16)]


def doubling(first):
    chain = {f"V{step + 1}": f"$(V{step})$(V{step})" for step in range(27)}
    return manifest(deployment("app", hikari(20) | {"V0": first} | chain), cluster())


def flux():
    spec = {"path": "./apps", "postBuild": {"substitute": {"A": "x" * 10_000}}}
    kind = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization"}
    return {
        "flux.yaml": manifest(kind | {"metadata": {"name": "apps"}, "spec": spec}),
        "apps/app.yaml": manifest(deployment("app", hikari(20) | {"B": "${A}" * 10_000})),
    }


def application_set():
    spec = {
        "generators": [{"list": {"elements": [{"a": "x" * 10_000}]}}],
        "template": {"metadata": {"name": "{{a}}" * 10_000}},
    }
    kind = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet"}
    return {"set.yaml": manifest(kind | {"metadata": {"name": "apps"}, "spec": spec})}


@pytest.mark.parametrize(
    "files",
    [
        {"app.yaml": doubling("0123456789")},
        {"app.yaml": doubling({"secretKeyRef": {"name": "unseen", "key": "a"}})},
        flux(),
        application_set(),
    ],
    ids=["variables", "unknown variables", "flux", "application set"],
)
def test_values_that_multiply_are_refused_by_name(repo, files):
    for path, text in files.items():
        (repo / path).parent.mkdir(exist_ok=True)
        (repo / path).write_text(text)
    run = run_cli("check", "--format", "json")
    assert (run.status, LIMIT in run.out) == (0, True)  # poollint's limit is no fault of theirs
