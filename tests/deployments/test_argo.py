"""Generators, clusters and overrides. The plainer uses of Argo CD are in test_gitops.py."""

import json

import pytest

from tests.deployments.test_gitops import application, release, resource
from tests.support.environments import REPLICAS, chart, header

pytestmark = pytest.mark.needs("helm", "kustomize")


def registered(name, **labels):
    labels["argocd.argoproj.io/secret-type"] = "cluster"
    data = {"name": name, "server": f"https://{name}.invalid"}
    return f"{header('v1', 'Secret', name)}  labels: {json.dumps(labels)}\nstringData: {data}\n"


def generating(generator, name="api", destination=None, helm=None, **spec):
    source = {"path": "api", "helm": helm or {}}
    template = {"metadata": {"name": name}, "spec": {"source": source, "destination": destination}}
    spec |= {"goTemplate": True, "generators": [generator], "template": template}
    return chart("api") | {
        "set.yaml": resource("argoproj.io/v1alpha1", "ApplicationSet", "a", spec)
    }


def sent(name, cluster, *files):
    source = {"path": "api", "helm": {"valueFiles": files, "releaseName": name}}
    spec = {"destination": {"name": cluster}, "source": source}
    text = resource("argoproj.io/v1alpha1", "Application", f"{name}-{cluster}", spec)
    return {f"argo/{name}-{cluster}.yaml": text}


CLUSTERS = {
    "clusters.yaml": "---\n".join(
        [registered("prod-a", tier="1"), registered("prod-b", tier="1"), registered("lab")]
    )
}


def test_registered_clusters_are_selected_and_overridden_by_a_merge(find):
    chosen = {"selector": {"matchExpressions": [{"key": "tier", "operator": "Exists"}]}}
    parts = [
        {"clusters": chosen | {"values": {"count": "3"}}},
        {"list": {"elements": [{"name": "prod-b", "values": {"count": "9"}}, {"name": "gone"}]}},
    ]
    generator = {"merge": {"mergeKeys": ["name"], "generators": parts}}
    helm = {"values": "replicas: {{ .values.count }}"}
    found = find(CLUSTERS | generating(generator, "api", {"server": "{{ .server }}"}, helm))
    assert (found.replicas, found.problems) == ({"prod-a": {"api": 3}, "prod-b": {"api": 9}}, [])


def test_with_no_selector_argo_cds_own_cluster_is_one_too(find):
    found = find(CLUSTERS | generating({"clusters": {}}, "api", {"name": "{{ .name }}"}))
    assert list(found.replicas) == ["in-cluster", "lab", "prod-a", "prod-b"]


@pytest.mark.parametrize(
    ("rule", "names"), [({"operator": "In"}, ["a"]), ({"operator": "NotIn"}, ["b", "c"])]
)
def test_a_selector_filters_what_is_generated(find, rule, names):
    elements = [{"n": "a", "live": True}, {"n": "b", "live": False}, {"n": "c"}]
    selector = {"matchExpressions": [rule | {"key": "live", "values": ["true"]}]}
    files = generating({"list": {"elements": elements}, "selector": selector}, "{{ .n }}")
    assert list(find(files).replicas["default"]) == names


def test_go_templates_and_a_patch_are_expanded(find):
    patch = (
        "{{ if gt .size 1 }}spec: {source: {helm: {values: 'replicas: {{ mul .size 4 }}'}}}{{end}}"
    )
    generator = {"git": {"files": [{"path": "teams/*"}, {"path": "*/old*", "exclude": True}]}}
    files = generating(generator, '{{ .team | default "x" | normalize }}', templatePatch=patch)
    files["teams/all.json5"] = '[{team: "Big_One", size: 3}, {size: 1},]'
    files["teams/old.json5"] = '{team: "old", size: 1}'
    assert find(files).replicas == {"default": {"big-one": 12, "x": 2}}


@pytest.mark.parametrize(
    ("generator", "name", "said"),
    [
        ({"pullRequest": {"github": {}}}, "api", "its pullRequest generator asks a service"),
        ({"clusters": {}}, "api", "no Secret in sight registers a cluster"),
        ({"list": {"elements": [{"a": 1}]}}, "{{ nonesuch .a }}", "needs parameters"),
    ],
)
def test_what_cannot_be_generated_is_said(find, generator, name, said):
    (problem,) = find(generating(generator, name)).problems
    assert said in problem.message
    assert not problem.is_fault


def test_a_cluster_is_one_environment_whatever_its_values_files_are_called(find):
    files = chart("api", values_prod="replicas: 4\n", values_prod_west="replicas: 7\n")
    files |= sent("a", "prod-1", "values-prod.yaml") | sent("b", "prod-1")
    files |= sent("a", "prod-2", "values-prod.yaml") | sent("b", "prod-2", "values-prod-west.yaml")
    assert find(files).replicas == {"prod-1": {"a": 4, "b": 2}, "prod-2": {"a": 4, "b": 7}}


def test_a_source_file_beside_the_chart_overrides_and_is_traced(find):
    text = "helm:\n  parameters:\n    - {name: replicas, value: '%d'}\n"
    files = {"api/.argocd-source.yaml": text % 5, "api/.argocd-source-b.yaml": text % 8}
    files |= {f"{name}.yaml": application(name, "api") for name in "ab"}
    found = find(chart("api") | files)
    assert found.replicas == {"default": {"shop/a": 5, "shop/b": 8}}
    origin = found.all("Deployment")[1].origin.child(*REPLICAS)
    assert found.place(origin) == ("api/.argocd-source-b.yaml", 3, "8")


def test_a_glob_gives_values_files_in_order(find):
    files = {
        f"sizes/{name}.yaml": f"replicas: {n}\n" for n, name in enumerate(["1", "2", "3/x"], 4)
    }
    app = application("api", "api", helm={"valueFiles": ["../sizes/*.yaml"]})
    assert find(chart("api") | files | {"app.yaml": app}).replicas == {"default": {"shop/api": 5}}


@pytest.mark.parametrize(
    ("text", "field"),
    [
        (application("api", "api", "ops", plugin={"name": "mine"}), "plugin"),
        (release("api", "api", novelty={"on": True}), "spec.novelty"),
    ],
)
def test_a_field_that_is_not_read_is_named_and_leaves_figures_assumed(find, text, field):
    found = find(chart("api") | {"app.yaml": text})
    assert found.replicas == {"default": {"ops/api?": 2}}
    assert [problem.cause for problem in found.problems] == [f"poollint does not read {field}"]


def test_flux_applies_post_renderers(find):
    patch = {"patch": "- {op: replace, path: /spec/replicas, value: 6}", "target": {"name": "api"}}
    text = release("api", "api", postRenderers=[{"kustomize": {"patches": [patch]}}])
    found = find(chart("api") | {"flux.yaml": text})
    assert found.replicas == {"default": {"ops/api": 6}}
    assert found.place(found.one().origin.child(*REPLICAS)) == ("flux.yaml", 6, "6")


def test_a_regions_values_lie_over_its_stages(find):
    files = chart("api", values_prod="replicas: 6\n", values_prod_eu="pool: 3\n")
    assert find(files).replicas["prod-eu"] == {"api": 6}


@pytest.mark.parametrize(
    ("wanted", "problems"), [("1.0.0", 0), ("^1.0.0", 0), ("1.x", 0), ("~1.1", 1), ("2.0.0", 1)]
)
def test_a_dependency_is_the_chart_beside_it_if_the_version_fits(find, wanted, problems):
    needs = f"dependencies: [{{name: part, version: '{wanted}', repository: 'oci://x.invalid'}}]"
    found = find(chart("charts/api", metadata=needs) | chart("charts/part", "part"))
    assert len(found.problems) == problems


def test_fluxs_values_files_replace_the_charts_own(find):
    source = {"chart": "api", "sourceRef": {}, "valuesFiles": ["api/values-big.yaml"]}
    files = chart("api", values_big="pool: 30\nhost: db\n")
    found = find(files | {"flux.yaml": release("api", "api", chart={"spec": source})})
    assert found.replicas == {"default": {"ops/api": None}}


def test_a_chart_of_applications_is_believed_about_what_each_site_runs(find):
    app = application("api", "api", helm={"valueFiles": ["values-SITE.yaml"]})
    files = chart("api", values_base="replicas: 3", values_north="", values_gone="")
    files |= chart("idle", "idle", values_north="") | {
        "sites/Chart.yaml": "apiVersion: v2\nname: sites\nversion: 1.0.0\n",
        "sites/values-base.yaml": "name: base",
        "sites/values-north.yaml": "name: north",
        "sites/templates/api.yaml": "{{ with .Values.name }}\n"
        + app.replace("SITE", "{{ . }}")
        + "{{ end }}",
        "sites/templates/idle.yaml": "{{ if false }}\nkind: Application\npath: idle\n{{ end }}",
    }
    found = find(files)
    assert found.replicas == {"base": {"shop/api": 3}, "north": {"shop/api": 2}, "default": {}}
    assert [problem.subject for problem in found.problems] == ["unused values files"]


def test_values_that_a_template_names_make_no_environment(find):
    files = chart("api", tempo_values="replicas: 9")
    files["api/templates/_x.tpl"] = '{{ define "x" }}{{ .Files.Get "tempo-values.yaml" }}{{ end }}'
    assert find(files).replicas == {"default": {"api": 2}}
