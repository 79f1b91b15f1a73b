import json
import subprocess

import pytest

from poollint.model.text import HOLE
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import dig
from tests.support.environments import POOL, REPLICAS, chart

pytestmark = pytest.mark.needs("helm")

STATE = """\
bases: [environments.yaml]
---
templates:
  service:
    chart: ./charts/api
    namespace: shop
    missingFileHandler: Warn
    values:
      - 'values/{{`{{ .Release.Name }}`}}.yaml.gotmpl'
releases:
{{- range .Values.services }}
  - name: {{ . }}
    inherit: [{template: service}]
{{- end }}
  - name: reports
    namespace: shop
    chart: ./charts/api
    installed: {{ eq .Environment.Name "production" }}
    values: [{replicas: 9}, values/small.yaml]
    set: [{name: pool, value: {{ .Values | get "sizes.absent" 7 }}}]
  - {name: off1, chart: ./charts/api, condition: extra.enabled}
helmfiles:
  - {path: more/helmfile.yaml.gotmpl, values: [{count: {{ get "sizes.pods" .Values }}}]}
"""
FILES = chart("charts/api") | {
    "helmfile.yaml.gotmpl": STATE,
    "environments.yaml": "environments:\n  staging: {values: [env/all.yaml]}\n"
    "  production: {values: [env/all.yaml, {sizes: {pods: 12}}]}\n",
    "env/all.yaml": "services: [orders, mail]\nsizes: {pods: 1}\nextra: {enabled: false}\n",
    "values/orders.yaml.gotmpl": "replicas: {{ .Values.sizes.pods }}\n"
    '{{ if gt .Values.sizes.pods 1 }}{{ readFile "pool.txt" }}{{ end }}\n',
    "pool.txt": "pool: 25\n",
    "values/pool.txt": "pool: 25\n",
    "values/small.yaml": "replicas: 3\n",
    "more/helmfile.yaml.gotmpl": "releases:\n  - {name: search, namespace: shop,"
    " chart: ../charts/api, values: [{replicas: {{ add .Values.count 1 }} }]}\n",
}


def releasing(rest, **files):
    text = f"releases:\n  - name: api\n    chart: ./api\n{rest}"
    return chart("api") | {"helmfile.yaml": text} | {f"{k}.gotmpl": v for k, v in files.items()}


def test_each_environment_has_its_releases(find):
    found = find(FILES)
    assert found.problems == []
    assert found.replicas == {
        "prod": {"shop/orders": 12, "shop/mail": 2, "shop/reports": 3, "shop/search": 13},
        "staging": {"shop/orders": 1, "shop/mail": 2, "shop/search": 2},
    }


@pytest.mark.needs("helmfile")
@pytest.mark.parametrize(("own", "ours"), [("production", "prod"), ("staging", "staging")])
def test_the_objects_are_those_that_helmfile_makes(find, own, ours, tmp_path, monkeypatch):
    found = find(FILES)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "true")
    command = ["helmfile", "-e", own, "--kubeconfig", "absent", "template", "--skip-deps"]
    made = subprocess.run(command, cwd=found.tree.root, capture_output=True, check=False)
    assert made.returncode == 0, made.stderr
    theirs = filter(None, load_documents(made.stdout, ""))
    mine = (one.body for one in found.all("Deployment", ours))
    assert sorted(map(json.dumps, theirs)) == sorted(map(json.dumps, mine))


def test_inline_values_are_traced(find):
    found = find(releasing("    values:\n      - replicas: 12\n"))
    assert found.place(found.one().origin.child(*REPLICAS)) == ("helmfile.yaml", 5, "12")


@pytest.mark.parametrize(
    "value",
    [
        '{{ exec "touch" (list "MARKER") }}',
        '{{ envExec (dict) "touch" (list "MARKER") }}',
        '{{ tpl (print "{{ ex" "ec `touch` (list `MARKER`) }}") . }}',
        '{{ fetchSecretValue "ref+exec://touch?args=MARKER" }}',
        "ref+exec://touch?args=MARKER",
        '{{ print "ref" "+file://SECRET" }}',
        '{{ readFile "SECRET" }}',
        '{{ requiredEnv "PRIVATE" }}',
    ],
)
def test_no_command_hook_or_look_up_runs(find, tmp_path, monkeypatch, value):
    marker, secret = tmp_path / "marker", tmp_path / "secret"
    secret.write_text("4242")
    monkeypatch.setenv("PRIVATE", "4242")
    hook = f"hooks: [{{events: [prepare, cleanup], command: touch, args: [{marker}]}}]\n"
    value = value.replace("MARKER", str(marker)).replace("SECRET", str(secret))
    one = find(releasing(f"    values: [v.gotmpl]\n    {hook}{hook}", v=f"pool: {value}\n")).one()
    assert not marker.exists()
    assert dig(one.body, *POOL) == HOLE or (one.assumed and dig(one.body, *POOL) == "10")


def test_a_variables_default_is_assumed_only_where_it_may_be_a_size(find):
    tag = 'tag: {{ env "TAG" | default "latest" }}\n'
    assert find(releasing("    values: [v.gotmpl]\n", v=tag)).replicas == {"default": {"api": 2}}
    pods = 'replicas: {{ env "PODS" | default 6 }}\n'
    assert find(releasing("    values: [v.gotmpl]\n", v=pods)).replicas == {"default": {"api?": 6}}


def test_a_field_that_is_not_read_is_named(find):
    found = find(releasing("    jsonPatches: [{}]\n"))
    assert found.replicas == {"default": {"api?": 2}}
    assert [problem.cause for problem in found.problems] == ["poollint does not read jsonPatches"]


@pytest.mark.parametrize("text", ["bases: [helmfile.yaml]", "{{ nonesuch }}", "a: [", "bases: [x]"])
def test_a_helmfile_that_cannot_be_read_is_one_warning(find, text):
    (problem,) = find({"helmfile.yaml": text}).problems
    assert (problem.origin.path, problem.is_fault) == ("helmfile.yaml", False)


def test_a_release_with_no_chart_is_a_fault(find):
    (problem,) = find({"helmfile.yaml": "releases: [{name: api}]"}).problems
    assert (problem.cause, problem.is_fault) == ("the release api has no chart", True)


def listing_api(more="", path="../api"):
    return f"releases:\n  - name: api\n    chart: {path}\n{more}"


def test_one_with_any_name_is_known_by_its_content_and_may_name_a_cluster(find):
    files = {
        "clusters/east.yaml": listing_api(),
        "clusters/west.yaml.gotmpl": listing_api("    values: [{replicas: {{ add 2 3 }} }]\n"),
    }
    assert find(chart("api") | files).replicas == {"east": {"api": 2}, "west": {"api": 5}}


def test_one_that_another_includes_is_not_read_alone(find):
    files = {
        "state/api.yaml": listing_api("    values: [{replicas: {{ .Values.pods }} }]\n"),
        "state/main.yaml": "helmfiles: [{path: api.yaml, values: [{pods: 7}]}]\n",
    }
    found = find(chart("api") | files)
    assert (found.replicas, found.problems) == ({"default": {"api": 7}}, [])


@pytest.mark.parametrize(
    "files",
    [
        {"wave/all.yaml": f"project: shop\n{listing_api(path='acme/postgresql')}"},
        {"old/all.yaml": listing_api(path="acme/postgresql"), "helmfile.yaml": "releases: []"},
        {"notes/all.yaml": "releases:\n  - name: spring\n    date: 2024\n"},
    ],
    ids=["another tool's", "a part that is left out", "no charts"],
)
def test_other_lists_of_releases_are_not_helmfiles(find, files):
    assert not any("Helmfile" in each.message for each in find(files).problems)


@pytest.mark.parametrize(("mark", "end"), [("\ufeff", "\n"), ("", "\r\n"), ("", "\r")])
def test_one_is_known_by_its_content_however_it_was_saved(find, mark, end):
    text = mark + listing_api("    values: [{replicas: 5}]\n").replace("\n", end)
    assert find(chart("api") | {"clusters/east.yaml": text}).replicas == {"east": {"api": 5}}
