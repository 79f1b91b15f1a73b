import json

import pytest

from poollint.model.text import HOLE
from poollint.sources.objects import dig
from tests.support.environments import (
    POOL,
    REPLICAS,
    base,
    chart,
    cluster,
    deployment,
    header,
    overlay,
    scaled,
    settings,
)

pytestmark = pytest.mark.needs("helm", "kustomize")

GIT = {"kind": "GitRepository", "name": "flux-system"}


def resource(api_version, kind, name, spec):
    return f"{header(api_version, kind, name, 'ops')}spec: {json.dumps(spec)}\n"


def application(name, path, namespace="shop", **source):
    spec = {"destination": {"namespace": namespace}, "source": {"path": path, **source}}
    return resource("argoproj.io/v1alpha1", "Application", name, spec)


def application_set(generator, name, **source):
    spec = {"destination": {"namespace": "shop"}, "source": source}
    spec = {"generators": [generator], "template": {"metadata": {"name": name}, "spec": spec}}
    return resource("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)


def sync(name, path, **spec):
    spec = {"path": path, "sourceRef": GIT, **spec}
    return resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, spec)


def release(name, path, source=GIT, **spec):
    spec = {"chart": {"spec": {"chart": path, "sourceRef": source}}, **spec}
    return resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec)


class TestArgo:
    def test_an_application_supplies_values_release_and_namespace(self, find):
        helm = {"valueFiles": ["values-prod.yaml"], "releaseName": "orders"}
        files = chart("api", values_prod="replicas: 6\n", values_dev="replicas: 1\n")
        found = find(files | {"argocd/app.yaml": application("x", "api", helm=helm)})
        assert found.replicas == {"dev": {"api": 1}, "prod": {"shop/orders": 6}}

    @pytest.mark.parametrize(
        "helm",
        [
            {"valuesObject": {"replicas": 7}},
            {"values": "replicas: 7\n"},
            {"values": "replicas: 3\n", "parameters": [{"name": "replicas", "value": "7"}]},
        ],
    )
    def test_inline_values_win_and_are_traced(self, find, helm):
        found = find(chart("api") | {"argocd/app.yaml": application("api-prod", "api", helm=helm)})
        origin = found.one(environment="prod").origin
        assert found.replicas == {"prod": {"shop/api-prod": 7}}
        assert found.place(origin.child(*REPLICAS))[:2] == ("argocd/app.yaml", 6)

    def test_releases_of_one_chart_are_added(self, find):
        files = chart("chart", "service")
        for name in ("orders", "billing"):
            files[f"chart/values-{name}.yaml"] = "replicas: 3\n"
            helm = {"valueFiles": [f"values-{name}.yaml"]}
            files[f"argocd/{name}.yaml"] = application(name, "chart", helm=helm)
        assert find(files).replicas == {"default": {"shop/orders": 3, "shop/billing": 3}}

    def test_releases_in_different_clusters_are_not_added(self, find):
        files = chart("api")
        for name in ("eu", "us"):
            spec = {"destination": {"server": f"https://{name}.invalid"}, "source": {"path": "api"}}
            files[f"{name}.yaml"] = resource("argoproj.io/v1alpha1", "Application", name, spec)
        assert find(files).replicas == {"eu.invalid": {"eu": 2}, "us.invalid": {"us": 2}}

    def test_values_come_from_another_source(self, find):
        parts = [{"ref": "v"}, {"path": "api", "helm": {"valueFiles": ["$v/envs/qa/big.yaml"]}}]
        app = resource("argoproj.io/v1alpha1", "Application", "api", {"sources": parts})
        found = find(chart("api") | {"app.yaml": app, "envs/qa/big.yaml": "replicas: 5\n"})
        assert found.replicas == {"qa": {"api": 5}}

    @pytest.mark.parametrize(("ignore", "problems"), [(False, 1), (True, 0)])
    def test_a_missing_values_file_is_reported_unless_argo_ignores_it(self, find, ignore, problems):
        helm = {"valueFiles": ["absent.yaml"], "ignoreMissingValueFiles": ignore}
        found = find(chart("api") | {"app.yaml": application("api", "api", helm=helm)})
        assert len(found.problems) == problems

    def test_an_overlay_takes_the_applications_namespace_and_settings(self, find):
        kustomize = {"replicas": [{"name": "api", "count": 12}]}
        app = application("api", "k8s/overlays/prod", kustomize=kustomize)
        found = find(base() | overlay("k8s/overlays/prod", scaled(6)) | {"app.yaml": app})
        origin = found.one(environment="prod").origin
        assert found.replicas == {"prod": {"shop/api": 12}}
        assert found.place(origin.child(*REPLICAS)) == ("app.yaml", 6, "12")

    def test_an_application_that_lies_in_its_own_directory_places_what_has_no_namespace(self, find):
        files = {"k8s/a.yaml": deployment("a"), "k8s/b.yaml": deployment("b", namespace="own")}
        found = find(files | {"k8s/app.yaml": application("all", "k8s")})
        assert found.replicas == {"default": {"shop/a": 2, "own/b": 2}}

    def test_a_chart_of_applications_is_followed(self, find):
        app = application("api", "api", helm={"valuesObject": {"replicas": "COUNT"}})
        files = {
            "apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
            "apps/values-prod.yaml": "count: 8\n",
            "apps/templates/api.yaml": app.replace('"COUNT"', "{{ .Values.count }} "),
            "root.yaml": application("root", "apps", helm={"valueFiles": ["values-prod.yaml"]}),
        }
        found = find(chart("api") | files)
        origin = found.one(environment="prod").origin
        assert found.replicas == {"prod": {"shop/api": 8}}
        assert found.place(origin.child(*REPLICAS)) == ("apps/values-prod.yaml", 1, "8")

    def test_a_matrix_of_directories_and_a_list_is_expanded(self, find):
        stages = {"list": {"elements": [{"env": "dev", "n": 1}, {"env": "prod", "n": 4}]}}
        rules = [{"path": "charts/*"}, {"path": "charts/c", "exclude": True}]
        helm = {"releaseName": "{{path.basename}}", "values": "replicas: {{ .n }}"}
        generator = {"matrix": {"generators": [{"git": {"directories": rules}}, stages]}}
        text = application_set(generator, "{{path[1]}}-{{env}}", path="{{.path.path}}", helm=helm)
        files = chart("charts/a", "a") | chart("charts/b", "b") | chart("charts/c", "c")
        found = find(files | {"set.yaml": text})
        assert found.replicas["prod"] == {"shop/a": 4, "shop/b": 4, "c": 2}
        # The 4 is not on the template's line, so --fix must not be sent there.
        assert found.place(found.all("Deployment", "prod")[-1].origin.child(*REPLICAS))[1] is None

    def test_git_files_are_expanded(self, find):
        generator = {"git": {"files": [{"path": "teams/**/app.json"}]}}
        text = application_set(generator, "{{ app.name }}", path="api")
        files = {f"teams/{name}/app.json": json.dumps({"app": {"name": name}}) for name in "ab"}
        found = find(chart("api") | files | {"set.yaml": text})
        assert found.replicas == {"default": {"shop/a": 2, "shop/b": 2}}

    def test_a_generator_that_needs_a_cluster_leaves_the_chart_to_stand_alone(self, find):
        text = application_set({"clusters": {}}, "{{name}}", path="api")
        assert find(chart("api") | {"set.yaml": text}).replicas == {"default": {"api": 2}}


class TestFlux:
    def test_each_cluster_gets_its_variables(self, find):
        files = base("apps") | {
            "apps/deployment.yaml": deployment("api", "${N:=3}", pool="${POOL}")
        }
        source = [{"kind": "ConfigMap", "name": "vars"}]
        for name, given in (("staging", {}), ("production", {"N": "9"})):
            build = {"substitute": given, "substituteFrom": source}
            folder = f"clusters/{name}"
            files[f"{folder}/apps.yaml"] = sync(
                "apps", "./apps", postBuild=build, targetNamespace="shop"
            )
            files[f"{folder}/vars.yaml"] = settings("ConfigMap", "vars", "ops", POOL=len(name))
        found = find(files)
        origin = found.one(environment="prod").origin
        assert found.replicas == {"prod": {"shop/api": 9}, "staging": {"shop/api": 3}}
        assert found.place(origin.child(*POOL)) == ("clusters/production/vars.yaml", 7, "10")
        assert found.lines(found.one(environment="prod"), POOL, (*POOL[:-2], 0, "value")) == [7, 20]

    def test_a_variable_from_a_secret_is_unknown(self, find):
        build = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
        files = {"apps/api.yaml": deployment(pool="${POOL}$${KEPT}")}
        found = find(files | {"flux.yaml": sync("apps", "./apps", postBuild=build)})
        assert dig(found.one().body, *POOL) == HOLE + "${KEPT}"

    def test_a_bootstrapped_cluster_counts_everything_once(self, find):
        patch = {
            "patch": "- {op: replace, path: /spec/replicas, value: 7}",
            "target": {"name": "api"},
        }
        files = base("apps/api") | {
            "apps/mail.yaml": deployment("mail"),
            "data/db.yaml": cluster(),
            "clusters/prod-eu/apps.yaml": sync("apps", "./apps", patches=[patch]),
            "clusters/prod-eu/data.yaml": sync("data", "./data"),
            "clusters/prod-eu/flux-system/sync.yaml": sync("flux-system", "./clusters/prod-eu"),
            "clusters/prod-eu/flux-system/kustomization.yaml": "resources: [sync.yaml]\n",
        }
        found = find(files)
        assert found.replicas == {"prod-eu": {"api": 7, "mail": 2}}
        assert (len(found.all("Cluster", "prod-eu")), found.problems) == (1, [])

    def test_one_cluster_that_runs_two_stages_shares_the_rest_between_them(self, find):
        files = {"data/db.yaml": cluster(), "clusters/home/data.yaml": sync("data", "./data")}
        for name in ("staging", "prod"):
            files[f"apps/{name}/api.yaml"] = deployment(namespace=name)
            files[f"clusters/home/{name}.yaml"] = sync(name, f"./apps/{name}")
        found = find(files)
        assert found.replicas == {"prod": {"prod/api": 2}, "staging": {"staging/api": 2}}
        assert found.one("Cluster", "prod") is found.one("Cluster", "staging")

    def test_a_published_chart_is_assumed_to_be_its_namesake_here(self, find):
        text = release("api", "api", {"kind": "HelmRepository"}, values={"replicas": 5})
        found = find(chart("charts/api") | {"flux/api.yaml": text})
        assert (found.replicas, found.problems) == ({"default": {"ops/api?": 5}}, [])

    def test_a_directory_whose_patches_fail_is_still_read(self, find):
        text = sync("apps", "./apps", patches=[{"patch": "not a patch"}])
        found = find({"apps/api.yaml": deployment(), "flux.yaml": text})
        assert (found.replicas, len(found.problems)) == ({"default": {"api?": 2}}, 1)

    def test_a_release_patched_by_an_overlay_is_traced_to_the_patch(self, find):
        patch = resource(
            "helm.toolkit.fluxcd.io/v2", "HelmRelease", "api", {"values": {"replicas": 8}}
        )
        files = chart("charts/api") | {
            "apps/base/kustomization.yaml": "resources: [release.yaml]\n",
            "apps/base/release.yaml": release("api", "./charts/api", values={"replicas": 3}),
            "apps/prod/big.yaml": patch,
            "clusters/prod/apps.yaml": sync("apps", "./apps/prod"),
        }
        found = find(files | overlay("apps/prod", "patches: [{path: big.yaml}]\n", "../base"))
        origin = found.one(environment="prod").origin
        assert found.replicas == {"prod": {"ops/api": 8}}
        assert found.place(origin.child(*REPLICAS)) == ("apps/prod/big.yaml", 6, "8")

    @pytest.mark.parametrize(
        ("kind", "found"), [("ConfigMap", {"ops/api": 5}), ("Secret", {"ops/api?": 2})]
    )
    def test_values_come_from_a_config_map_and_a_secret_leaves_them_in_doubt(
        self, find, kind, found
    ):
        files = {
            "flux/release.yaml": release("api", "api", valuesFrom=[{"kind": kind, "name": "v"}]),
            "flux/values.yaml": settings(kind, "v", "ops", **{"values.yaml": "replicas: 5"}),
        }
        assert find(chart("api") | files).replicas == {"default": found}


def test_a_remote_chart_that_may_use_a_database_is_an_error_and_the_others_share_a_warning(find):
    remote = {"kind": "HelmRepository", "name": "public"}
    files = {
        f"apps/{name}.yaml": release(name, name, remote) for name in ("dns", "postgres-operator")
    }
    files["apps/wiki.yaml"] = release("wiki", "wiki", remote, values={"DATABASE_URL": "x"})
    files["apps/shop.yaml"] = application("shop", "in/another/repository")
    assert [(p.message.partition(" not")[0], bool(p.assumed)) for p in find(files).problems] == [
        ("HelmRelease wiki was", False),
        ("HelmRelease dns and 2 more were", True),
    ]
