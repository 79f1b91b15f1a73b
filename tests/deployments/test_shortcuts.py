"""What spares a render some work gives what the whole work would."""

import random

import pytest

from poollint.deployments.helm import template
from poollint.deployments.tracing import experiments
from poollint.sources.manifests import without_schemas
from tests.support.environments import (
    POOL,
    REPLICAS,
    base,
    chart,
    deployment,
    header,
    overlay,
    scaled,
    settings,
)

pytestmark = [pytest.mark.needs("helm"), pytest.mark.needs("kustomize")]

SCHEMA = "".join(f"          field{number}: {{type: string}}\n" for number in range(200))
DEFINITION = header("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things.acme.io") + (
    "spec:\n  versions:\n  - name: v1\n    schema:\n      openAPIV3Schema:\n"
    f"        type: &type object\n\n# A comment\n        properties:\n{SCHEMA}    served: true\n"
)


def patch(kind, name, step):
    return f"patches:\n  - target: {{kind: {kind}, name: {name}}}\n    patch: '- {step}'\n"


def test_an_overlays_lines_are_found_without_another_build(find, started):
    found = find(base() | overlay("k8s/overlays/prod", "namePrefix: eu-\n" + scaled(5)))
    started.clear()
    one = found.one(environment="prod")
    assert [found.place(one.origin.child(*keys)) for keys in (REPLICAS, POOL)] == [
        ("k8s/overlays/prod/kustomization.yaml", 6, "5"),
        ("k8s/base/deployment.yaml", 22, "10"),
    ]
    assert started == []


@pytest.mark.parametrize("seed", range(8))
def test_elimination_names_the_line_that_an_experiment_does(find, monkeypatch, seed):
    monkeypatch.setenv("POOLLINT_NO_CACHE", "1")
    rng, pool = random.Random(seed), "/spec/template/spec/containers/0/env/1/value"
    numbers = [rng.randint(2, 6) for _ in range(6)]
    amendments = [
        patch("Deployment", "api", f'{{op: replace, path: {pool}, value: "{numbers[0]}"}}'),
        patch("Deployment", "api", f"{{op: copy, from: /spec/replicas, path: {pool}}}"),
        patch("Deployment", "api", "{op: replace, path: /metadata/name, value: other-api-2}"),
        "replacements:\n  - source: {name: api-2, fieldPath: spec.replicas}\n"
        "    targets: [{select: {name: api}, fieldPaths: [spec.replicas]}]\n",
    ]
    files = base() | overlay(
        "k8s/overlays/prod", amendments[seed % 4] + scaled(numbers[1], "api-2")
    )
    files["k8s/base/deployment.yaml"] = "---\n".join(
        (deployment("api", numbers[2], pool=numbers[3]), deployment("api-2", 2, pool=numbers[4]))
    )
    found = find(files)
    origins = [
        o.origin.child(*k) for o in found.all("Deployment", "prod") for k in (REPLICAS, POOL)
    ]
    quick = list(map(found.place, origins))
    monkeypatch.setattr(experiments, "by_elimination", lambda *_: {})
    assert quick == list(map(found.place, origins))
    assert len(quick) == 4 and not found.problems and all(line for _, line, _ in quick)


def test_only_a_definitions_schema_is_emptied():
    quoted = header("v1", "ConfigMap", "copy") + "data:\n  a: |\n    openAPIV3Schema:\n      b: c\n"
    lean = without_schemas(f"{DEFINITION}---\n{quoted}".encode()).decode()
    assert lean.endswith(f"      openAPIV3Schema: {{}}\n    served: true\n---\n{quoted}")


@pytest.mark.parametrize(
    ("tail", "extra"),
    [
        ("", ""),
        ("  scope: *type\n", ""),
        (
            "",
            patch(
                "CustomResourceDefinition",
                "things.acme.io",
                "{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/field1}",
            ),
        ),
    ],
    ids=["unused", "alias", "patch"],
)
def test_a_build_gets_a_schema_that_it_needs(find, tail, extra):
    files = base() | overlay("k8s/overlays/prod", extra)
    files["k8s/base/deployment.yaml"] += f"---\n{DEFINITION}{tail}"
    found = find(files)
    assert (found.replicas, found.problems) == ({"prod": {"api": 2}}, [])
    assert ("field2" in repr(found.one("CustomResourceDefinition", "prod").body)) == bool(
        tail or extra
    )


def test_lines_after_a_schema_are_the_files_own(find):
    found = find({"all.yaml": f"{DEFINITION}---\n{deployment()}"})
    assert found.lines(found.one(), REPLICAS) == [DEFINITION.count("\n") + 7]
    found = find({"all.yaml": f"{DEFINITION}---\nkind: a: b\n"})
    assert [each.origin.span.line for each in found.problems] == [DEFINITION.count("\n") + 2]


def test_an_overlay_is_built_once_wherever_it_goes(find, started):
    files = base() | {"db.yaml": header("v1", "Service", "db-rw", "shop")}
    assert (find(files).replicas, started) == ({"default": {"shop/api": 2}}, ["kustomize"])


def rendered(find, code):
    text = settings("ConfigMap", "out", OUT=code)
    found = find(chart("api") | {"api/templates/out.yaml": text, "api/note.txt": "noted"})
    return [one.body["data"]["OUT"] for one in found.all("ConfigMap")], found.problems


@pytest.mark.parametrize(
    "code",
    [
        '{{ $ca := genCA "ca" 1 }}{{ (genSignedCert "a" nil nil 1 $ca).Key }}',
        '{{ (buildCustomCert ((genSelfSignedCert "a" nil nil 1).Cert | b64enc) "").Cert }}',
        '{{ "secret" | htpasswd "user" }}',
        '{{ genPrivateKey "rsa" }}',
    ],
)
def test_no_key_is_really_made(find, code):
    assert rendered(find, code) == (["generated"], [])


def test_a_random_secret_is_the_same_in_every_render_and_a_suffix_is_not(find, monkeypatch):
    monkeypatch.setenv("POOLLINT_NO_CACHE", "1")
    code = "{{ default (randAlphaNum 32) .Values.key | lower }} {{ randAlpha 12 }}"
    first, second = (rendered(find, code)[0][0].split() for _ in range(2))
    assert (first[0], len(first[0])) == (second[0], 32)
    assert first[1] != second[1]


@pytest.mark.parametrize(
    "code",
    [
        '{{ $own := deepCopy . }}{{ $_ := set $own.Values "pool" 1 }}{{ .Values.pool }}',
        '{{ (merge (deepCopy $) (dict "a" 1)).Files.Get "note.txt" }}',
        "{{ range list 1 (list 2) (dict `a` 3) }}{{ deepCopy . }}{{ end }}",
        '{{ $bcrypt := "a | htpasswd b" }}{{ $bcrypt }} genCA {{ .Values.genCA }}',
        "{{ (deepCopy .).Values.absent.inner }}",
        "{{ range list .Files }}{{ deepCopy . | len }}{{ end }}",
    ],
)
def test_other_results_and_complaints_are_helms_own(find, monkeypatch, code):
    monkeypatch.setenv("POOLLINT_NO_CACHE", "1")
    quick = rendered(find, code)
    monkeypatch.setattr(template, "with_shortcuts", dict)
    assert repr(quick) == repr(rendered(find, code))
