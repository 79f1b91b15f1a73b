"""Manifests as kubectl and the kubelet read them."""

import json
import os
import random

import pytest

from poollint.model.finding import InputError
from poollint.parsing.yaml import load_documents, load_exactly
from tests.support.files import ROOT, places, run_cli
from tests.support.manifests import cluster, config_map, deployment, hikari, hpa, manifest, secret

SIZE = "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE"
OBJECTS = deployment("app", hikari(20), 4, 0), cluster()
CLEAN = manifest(*OBJECTS)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("010", 8), ("0o10", 8), ("08", 8), ("1e1", 10), ("0x10", 16), ("0b11", 3), ("1_0", 10),
        ("+3", 3), ("1:30", "1:30"), ("'010'", "010"), ("yes", True), ("No", False), ("y", True),
        ('"on"', "on"), ("~", None), ("2024-01-01", "2024-01-01"), ("!!str 1", "1"),
        ('"\\x01"', "\x01"), ("inf", "inf"), ("nan", "nan"), ("1e999", "1e999"), ("1_0.0", 10),
    ],
)  # fmt: skip
def test_scalars(written, read):
    assert load_documents(f"a: {written}\n".encode(), "f") == [{"a": read}]


def test_a_merge_written_last_wins_and_so_does_a_repeated_key():
    text = b"base: &b {n1: 1}\nfirst: {<<: *b, n1: 2}\nlast: {n1: 2, <<: *b}\nx: 1\nx: 2\n"
    (value,) = load_documents(text, "f")
    assert (value["first"], value["last"], value["x"]) == ({"n1": 2}, {"n1": 1}, 2)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\n# é\n---\n{CLEAN}---\n".encode(),
        "".join(json.dumps(each, indent="\t") for each in OBJECTS).encode(),
        manifest({"apiVersion": "v1", "kind": "List", "items": list(OBJECTS)}).encode(),
    ],
)
def test_files_as_people_save_them(lint, data):
    result = lint({"App.YAML": data})
    assert (result.peak, result.rules()) == (80, set())


def test_standard_input(repo):
    run = run_cli("check", "-", stdin=manifest(*OBJECTS, hpa("app", 5)))
    assert run.status == 1
    assert "--> <stdin>:" in run.out
    assert run_cli("check", "-", stdin="\n")[0::2] == (
        2,
        "poollint: standard input is empty; did the command before the pipe fail?\n",
    )


def test_a_broken_manifest_is_reported_and_the_rest_still_checked(lint):
    broken = "apiVersion: v1\nkind: Service\nmetadata:\n  name: a: b\n"
    result = lint({"a.yaml": CLEAN, "b.yaml": broken, "notes.yaml": "a: b: c"})
    assert places(result.finding("input-not-checked")) == [("b.yaml", 4)]
    assert (result.peak, result.database["complete"], result.status) == (80, False, 1)


@pytest.mark.parametrize(
    ("old", "new", "rule", "cause"),
    [
        ("replicas: 4", "replicas: '4'", "setting-invalid", "replicas is text"),
        ("replicas: 4", "replicas: -1", "setting-invalid", "replicas is not a count"),
        ("replicas: 4", "Replicas: 4", "setting-invalid", "Replicas is not a field"),
        ("replicas: 4", "replicas: ${REPLICAS}", "value-unresolved", "filled in later"),
        ("value: '20'", "value: 20", "setting-invalid", "is a number, not text"),
        ("type: Recreate", "rollingUpdate: {maxSurge: '2'}", "setting-invalid", "whole percentage"),
        (
            "type: Recreate",
            "rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}",
            "setting-invalid",
            "both 0",
        ),
        ("kind: Deployment", "kind: deployment", "input-not-checked", "has no deployment"),
        ("apps/v1", "extensions/v1beta1", "input-not-checked", "in extensions/v1beta1"),
    ],
)
def test_what_the_api_server_refuses(lint, old, new, rule, cause):
    assert cause in lint({"a.yaml": CLEAN.replace(old, new)}).finding(rule)["message"]


def test_later_sources_win_and_references_expand_once(lint):
    stores = (
        config_map("a", {SIZE: "3", "HOST": "nowhere"}),
        secret("b", {"HOST": "db-rw", "SEVEN": "7"}),
    )
    sources = [{"configMapRef": {"name": "a"}}, {"secretRef": {"name": "b"}}]
    env = hikari("$(SEVEN)", "$(HOST)", "$$(HOST)")
    pool = lint({"a.yaml": manifest(*stores, deployment("app", env, envFrom=sources))}).pool
    assert (pool["host"], pool["max_size"], pool["database"]) == ("db-rw", 7, None)


def test_an_optional_missing_key_keeps_the_earlier_value(lint):
    env = hikari() | {SIZE: {"configMapKeyRef": {"name": "a", "key": "absent", "optional": True}}}
    app = deployment("app", env, envFrom=[{"configMapRef": {"name": "a"}}])
    assert lint({"a.yaml": manifest(config_map("a", {SIZE: "3"}), app)}).pool["max_size"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x: " + "[" * 100_000, "nested past the limit"),
        ("x:\n" + "- " * 100_000 + "a", "nested past the limit"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases expand",
        ),
        ("x: &x [*x]", "alias has no anchor"),
    ],
    ids=["flow", "block", "aliases", "cycle"],
)
def test_limits(lint, text, cause):
    result = lint({"a.yaml": f"apiVersion: v1\nkind: ConfigMap\n{text}"})
    assert cause in result.finding("input-not-checked")["message"]


def test_fifos_outside_links_vendored_trees_and_virtual_environments_are_not_read(lint, repo):
    over = manifest(hpa("app", 50))
    (repo.parent / "outside.yaml").write_text(over)
    (repo / "link.yaml").symlink_to("../outside.yaml")
    (repo / "up").symlink_to("..")
    os.mkfifo(repo / "pipe.yaml")
    files = {"a.yaml": CLEAN, "node_modules/x.yaml": over, "any/pyvenv.cfg": "", "any/x.yaml": over}
    assert lint(files).peak == 80
    assert lint({"venv/x.yaml": over}).peak == 1000


def mutated(rng, text):
    pieces = [
        "",
        " ",
        "\n",
        ": ",
        "- ",
        "#",
        "'",
        '"',
        "[",
        "}",
        "|",
        "&a ",
        "*a",
        "010",
        "no",
        "\t",
        "é",
    ]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 3) :]
    return text


def test_the_quick_reader_agrees_with_the_exact_one():
    rng, compared = random.Random(1), 0
    for _ in range(600):
        data = mutated(rng, CLEAN).encode()
        try:
            exact = load_exactly(data, "f")
        except InputError:
            continue
        compared += 1
        assert load_documents(data, "f") == exact, data
    assert compared > 100


def replace_one(rng, value):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.12:
        return rng.choice(
            [None, 0, -1, 1.5, 10**30, True, "", "x", "9" * 5000, [], [None], [[]], {}, {"a": []}]
        )
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = replace_one(rng, value[key])
    return value


def test_no_shape_of_manifest_crashes_a_reader(lint):
    files = [*ROOT.glob("examples/shop/k8s/*.yaml"), *ROOT.glob("rules/[lr]*/bad/app.yaml")]
    text = json.dumps([each for path in files for each in load_documents(path.read_bytes(), "f")])
    rng = random.Random(2)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 60))):
        objects = [replace_one(rng, each) for each in json.loads(text)]
        assert lint({"a.yaml": "\n---\n".join(map(json.dumps, objects))})["version"] == 1
