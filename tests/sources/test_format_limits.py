"""Deployers, languages and poolers, given files that are endless, deep or never closed."""

import json

import pytest

from poollint.deployments.jsonnet import render
from tests.pulling.test_pull import application
from tests.readers.poolers.test_other_poolers import PGCAT, PROXYSQL, fleet
from tests.sources.test_limits import check_capped
from tests.support.environments import chart, header
from tests.support.manifests import deployment, manifest

HELM = pytest.mark.needs("helm")
CHART = chart("api")
RELEASE = "releases: [{name: api, chart: ./api, %s}]\n"
SKAFFOLD = "apiVersion: skaffold/v4\ndeploy: {helm: {releases: [{name: api, chartPath: api}]}}\n"


def jsonnet(text):
    return application("https://git.example/ops.git", path="apps") | {"apps/a.jsonnet": text}


def gotmpl(text):
    return CHART | {"helmfile.yaml": RELEASE % "values: [a.gotmpl]", "a.gotmpl": text}


def application_set(generator, name="{{ .name }}"):
    spec = {"generators": [generator], "template": {"metadata": {"name": name}}}
    head = header("argoproj.io/v1alpha1", "ApplicationSet", "all")
    return {"set.yaml": f"{head}spec: {json.dumps(spec | {'goTemplate': True})}\n"}


def listed(count):
    return {"list": {"elements": [{"name": f"a{number}"} for number in range(count)]}}


def squared(generator):
    return {"matrix": {"generators": [generator, generator]}}


def program(command, files):
    dockerfile = f"FROM base\nWORKDIR /app\nCOPY . .\nCMD {json.dumps(command.split())}\n"
    pod = manifest(deployment("bomb", {"DATABASE_URL": "postgres://u@db/d"}))
    own = files | {"Dockerfile": dockerfile, "k8s.yaml": pod}
    return {f"bomb/{name}": text for name, text in own.items()}


def workflow(head, words):
    jobs = f"jobs: {{a: {{steps: [{{run: helm upgrade a ./a {words}}}]}}}}\n"
    return {".github/workflows/cd.yml": head + jobs}


def parameters(line):
    body = 'parameters: [{name: A, value: "1"}]\nobjects: []\n'
    return {"t.yaml": header("template.openshift.io/v1", "Template", "t") + body, "t.param": line}


def pgcat(more):
    return fleet("postgresml/pgcat", {"pgcat.toml": PGCAT + more})


def case(name, files, *words, marks=()):
    return pytest.param(files, *words, id=name, marks=marks)


NAMED = [
    case("Jsonnet calls", jsonnet("local f(n) = f(n) + 1; f(1)"), "calls itself without end"),
    case("Jsonnet syntax", jsonnet("{\na: }"), "apps/a.jsonnet:2 is not valid Jsonnet"),
    case("Jsonnet mark", jsonnet("\ufeff{}"), "starts with a byte-order mark"),
    case("Jsonnet space", jsonnet("{a:\xa01}"), "a character that Jsonnet refuses"),
    case("Jsonnet import", jsonnet("import 'b'"), "imports a file that is not in"),
    case("Jsonnet memory", jsonnet("std.range(1, 2e9)"), "checked: jsonnet needs over the limit"),
    case("matrix", application_set(squared(squared(listed(200)))), "limit of 10,000"),
    case("Helmfile tab", {"helmfile.yaml": "a:\n\tb: 1\n"}, "indented with a tab"),
    case("Helmfile parts", {"helmfile.yaml": "a: 1\n---\n" * 50_000}, "2,000 documents"),
    case(
        "Helmfile environments",
        {"helmfile.yaml": "environments:\n" + "".join(f"  e{n}: {{}}\n" for n in range(3000))},
        "limit of 500 environments",
    ),
    case(
        "Helmfile inheritance",
        {
            "helmfile.yaml": f"templates: {{a: {{inherit: [{'{template: a},' * 300}]}}}}\n"
            + RELEASE % "inherit: [{template: a}]"
        },
        "a template inherits itself",
    ),
    case("commands", {"deploy.sh": "helm upgrade a ./a\n" * 20_000}, "limit of 500 commands"),
    case("workflow tab", workflow("a:\n\tb: 1\n", ""), "line 2 is indented with a tab"),
    case("PgCat key", pgcat("a." * 100_000 + "a = 1\n"), "limit of 100 levels"),
    case("PgCat number", pgcat("a = " + "9" * 50_000), "it is not TOML"),
    case(
        "ProxySQL number",
        fleet("proxysql/proxysql", {"proxysql.cnf": f"{PROXYSQL}a = {'9' * 50_000}"}),
        "not in libconfig's form",
    ),
    case(
        "appsettings.json",
        program(
            "dotnet a.dll", {"a.csproj": "Npgsql", "a.cs": "", "appsettings.json": '"\\' * 200_000}
        ),
        "it is not valid JSON",
    ),
    case(
        "puma.rb",
        program("puma", {"Gemfile": 'gem "rails"', "config/puma.rb": "a = 1\n" * 10**6}),
        "too large to follow",
    ),
]
ENDED = [
    case("open actions", gotmpl("{{ " * 50_000), marks=HELM),
    case("open comments", gotmpl("{{/* " * 50_000), marks=HELM),
    case("open quotes", gotmpl("{{ " + '"\\' * 100_000), marks=HELM),
    case("open placeholders", application_set(listed(1), "{{ " * 50_000), marks=HELM),
    case("profiles", CHART | {"skaffold.yaml": SKAFFOLD + "profiles:\n" + "- name: p\n" * 5000}),
    case("variables", {"deploy.sh": "A=1\n" * 5000 + "helm upgrade a ./a\n" * 400}),
    case("doubling variables", workflow(f"env: {{A: {'$A' * 240}}}\n", "$A" * 200)),
    case("spaces in a script", {"deploy.sh": f"A=1{' ' * 200_000}x\nhelm upgrade a ./a\n"}),
    case("blank lines", {"deploy.sh": "\n" * 200_000 + "helm upgrade a ./a\n"}),
    case("spaces in a parameter", parameters(f"A=1{' ' * 200_000}x")),
    case("spaces in pgpool.conf", fleet("pgpool/pgpool", {"pgpool.conf": "a" + " " * 200_000})),
]


@pytest.mark.parametrize(("files", "words"), NAMED)
def test_the_cause_is_named_and_the_rest_is_checked(repo, files, words):
    assert words in json.dumps(check_capped(repo, files))


@pytest.mark.parametrize("files", ENDED)
def test_it_ends_and_the_rest_is_checked(repo, files):
    assert not check_capped(repo, files).rules("error")


def test_a_complaint_of_jsonnets_is_not_quoted(lint):
    result = lint(jsonnet("error 'hunter' + 2"))
    assert "hunter2" not in json.dumps(result) and result.finding("input-not-checked")


def test_endless_jsonnet_is_stopped_once_and_its_neighbours_are_read(lint, monkeypatch):
    runs, run = [], render.run
    monkeypatch.setattr(render, "MAX_SECONDS", 0.5)
    monkeypatch.setattr(render, "run", lambda *given: runs.append(given) or run(*given))
    endless = "local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); f(99)"
    files = {}
    for name in "abc":
        (text,) = application("https://git.example/ops.git", path=name).values()
        files[f"{name}.yaml"] = text
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}
        pod["spec"] = {"containers": [{"name": name, "image": name}]}
        files[f"{name}/main.jsonnet"] = endless if name == "b" else json.dumps(pod)
    result = lint(files)
    assert "jsonnet ran over the limit of 0.5 s" in json.dumps(result)
    assert sorted(each["name"][-1] for each in result["workloads"]) == ["a", "c"]
    assert len(runs) <= 3
