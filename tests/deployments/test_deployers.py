"""Commands, Skaffold, OpenShift Templates and Jsonnet."""

import json
import textwrap

import pytest

from tests.deployments.test_gitops import application
from tests.support.environments import REPLICAS, chart, cluster, deployment

API = chart("api") | {"sizes/prod.yaml": "replicas: 8\n", "sizes/qa.yaml": "replicas: 1\n"}
WORKFLOW = """\
jobs:
  ship:
    environment: production
    env: {PODS: 7}
    steps:
      - run: >
          helm upgrade --install orders ./api -n shop
          --set replicas=${{ env.PODS }},image.tag=${{ github.sha }} --wait
"""
JSONNET = """\
local pods = import 'pods.libsonnet';
function(name='api') [{
  apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: name }, spec: { replicas: pods },
}]
"""


@pytest.mark.needs("helm")
class TestCommands:
    def test_a_workflow_gives_the_environment_and_the_settings(self, find):
        found = find(chart("api") | {".github/workflows/cd.yml": WORKFLOW})
        assert found.replicas == {"prod": {"shop/orders": 7}}

    @pytest.mark.parametrize("end", ["\n", "\r\n"])
    def test_a_variable_in_a_path_takes_each_value_that_exists(self, find, end):
        script = 'C=api\nhelm upgrade web "$ROOT/$C" \\\n -f sizes/$1.yaml --namespace=$1 | tee x\n'
        found = find(API | {"bin/deploy.sh": script.replace("\n", end)})
        assert found.replicas == {"prod": {"prod/web": 8}, "qa": {"qa/web": 1}}

    @pytest.mark.parametrize(("first", "pods"), [("#!/usr/bin/env bash", 5), ("To install:", 2)])
    def test_a_file_with_no_suffix_is_a_script_by_its_first_line(self, find, first, pods):
        script = f"{first}\nhelm install api ./api/. --set replicas=5\n"
        assert find(chart("api") | {"bin/ship": script}).replicas == {"default": {"api": pods}}

    @pytest.mark.parametrize("more", ["$FLAGS", "-f made.yaml", "--post-renderer ./x"])
    def test_what_is_out_of_sight_leaves_figures_assumed(self, find, more):
        script = f"helm install api api --set replicas=5 {more}\n"
        assert find(chart("api") | {"up.sh": script}).replicas == {"default": {"api?": 5}}

    @pytest.mark.parametrize("before", ["# ", "echo ", "kind create cluster\n"])
    def test_a_comment_a_hint_and_a_trial_deploy_nothing(self, find, before):
        script = f"{before}helm install api api --set replicas=5\n"
        assert find(chart("api") | {"up.sh": script}).replicas == {"default": {"api": 2}}

    def test_two_files_with_one_command_are_one_release(self, find):
        files = {f"{n}.sh": f"helm upgrade {n} api -f sizes/prod.yaml\n" for n in "ab"}
        assert find(API | files).replicas["prod"] == {"a": 8}


@pytest.mark.needs("helm")
def test_skaffolds_profiles_are_environments(find):
    release = {"name": "web", "chartPath": "api", "setValues": {"replicas": 3}}
    patch = {"path": "/deploy/helm/releases/0/setValues/replicas", "value": 9}
    other = {"helm": {"releases": [{"name": "web", "chartPath": "api", "valuesFiles": ["q.yaml"]}]}}
    profiles = [{"name": "production", "patches": [patch]}, {"name": "qa", "deploy": other}]
    body = {"apiVersion": "skaffold/v4beta6", "kind": "Config", "profiles": profiles}
    body["deploy"] = {"helm": {"releases": [release]}}
    found = find(chart("api") | {"skaffold.yaml": json.dumps(body), "q.yaml": "replicas: 1"})
    assert found.replicas == {"default": {"web": 3}, "prod": {"web": 9}, "qa": {"web": 1}}


class TestOpenShift:
    def template(self, workload):
        head = "apiVersion: template.openshift.io/v1\nkind: Template\nparameters:\n"
        head += "- {name: PODS, value: '4'}\n- {name: ZONE, required: true}\nobjects:\n-\n"
        return {"oc/api.yaml": head + textwrap.indent(workload, "  ")}

    def test_each_parameter_file_is_an_environment_and_is_traced(self, find):
        files = {"oc/prod.env": "\ufeffZONE=p\r\nPODS=12  # a sale\r\n", "oc/dev.env": "ZONE=d\n"}
        found = find(self.template(deployment("api-${ZONE}", "${{PODS}}")) | files)
        assert found.replicas == {"dev": {"api-d": 4}, "prod": {"api-p": 12}}
        origin = found.one(environment="prod").origin.child(*REPLICAS)
        assert found.place(origin) == ("oc/prod.env", 2, "12")

    def test_an_object_that_would_be_refused_is_reported(self, find):
        (problem,) = find(self.template(deployment().partition("\n")[2])).problems
        assert problem.cause == "its Deployment has no apiVersion"

    def test_a_size_that_a_command_line_sets_is_assumed_at_its_largest(self, find):
        files = {"up.sh": "oc process -f oc/api.yaml -p PODS=1\noc process -f $F -p PODS=6\n"}
        found = find(self.template(deployment("api-${ZONE}", "${{PODS}}")) | files)
        assert found.replicas == {"default": {"api-zone?": 6}}

    def test_a_workflow_s_variables_reach_the_template_that_it_names(self, find):
        run = "oc process -f oc/%s.yaml -p ZONE=eu -p PODS=${{ env.N }}"
        files = {
            f".github/workflows/{name}{pods}.yml": json.dumps(
                {"env": {"N": pods}, "jobs": {"ship": {"steps": [{"run": run % name}]}}}
            )
            for name, pods in [("api", 2), ("api", 9), ("web", 30)]
        }
        found = find(self.template(deployment("api-${ZONE}", "${{PODS}}")) | files)
        assert found.replicas == {"default": {"api-eu?": 9}}

    @pytest.mark.parametrize(
        ("strategy", "peak"),
        [("{}", 50), ("{type: Recreate}", 40), ("{rollingParams: {maxSurge: 3}}", 70)],
    )
    def test_a_deployment_config_surges_as_its_strategy_says(self, lint, strategy, peak):
        text = deployment("api", "${{PODS}}").replace("apps/v1", "v1")
        text = text.replace("Deployment", "DeploymentConfig") + f"  strategy: {strategy}\n"
        assert lint(self.template(text)).peak == peak


class TestJsonnet:
    def test_argo_cd_passes_its_arguments_and_libraries(self, find):
        options = {"libs": ["lib"], "tlas": [{"name": "name", "value": "web"}]}
        files = {"apps/a.jsonnet": JSONNET, "apps/db.yaml": cluster(), "lib/pods.libsonnet": "14\n"}
        found = find(files | {"app.yaml": application("a", "apps", directory={"jsonnet": options})})
        assert (found.replicas, found.one("Cluster").id) == (
            {"default": {"shop/web": 14}},
            "shop/db",
        )
        assert found.place(found.one().origin.child(*REPLICAS)) == ("lib/pods.libsonnet", 1, "14")

    def test_tankas_environments_are_found(self, find):
        files = {"jsonnetfile.json": "{}", "vendor/api.libsonnet": JSONNET}
        for name, pods in (("production", 9), ("dev", 1)):
            files[f"environments/{name}/spec.json"] = '{"spec": {"namespace": "shop"}}'
            files[f"environments/{name}/pods.libsonnet"] = str(pods)
            files[f"environments/{name}/main.jsonnet"] = "{a: {b: (import 'api.libsonnet')()}}"
        assert find(files).replicas == {"dev": {"shop/api": 1}, "prod": {"shop/api": 9}}

    @pytest.mark.parametrize("written", ["import '%s'", "import /* */ '%s'", "import '../../n'"])
    def test_a_file_outside_the_repository_is_not_imported(self, find, tmp_path, written):
        (tmp_path / "n").write_text("14")
        text = JSONNET.replace("import 'pods.libsonnet'", written.replace("%s", f"{tmp_path}/n"))
        found = find({"apps/a.jsonnet": text, "app.yaml": application("a", "apps")})
        assert (found.replicas, len(found.problems)) == ({"default": {}}, 1)
