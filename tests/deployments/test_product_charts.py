"""Charts as products publish them: with a library that is not pulled, and no host yet."""

import re

import pytest

from tests.support.manifests import cluster, deployment, manifest, service

pytestmark = pytest.mark.needs("helm")

COMMON = "dependencies: [{name: common, version: 2.x, repository: 'oci://a.invalid/bitnamicharts'}]"
WITH_HELPERS = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "common.names.fullname" . }}
  namespace: shop
  labels: {{- include "common.labels.standard" . | nindent 4 }}
spec:
  replicas: 3
  strategy:
    {{- include "common.tplvalues.render" (dict "value" .Values.plan "context" $) | nindent 4 }}
  template:
    spec:
      containers:
        - name: app
          image: {{ include "common.images.image" (dict "imageRoot" .Values.image) }}
          env:
  {{- include "common.tplvalues.render" (dict "value" .Values.env "context" $) | nindent 12 }}
"""
VALUES = """\
image: {registry: docker.io, repository: unleashorg/unleash-server, tag: "7"}
plan: {type: Recreate}
server: db-rw
env: [{name: DATABASE_HOST, value: "{{ .Values.server }}"}]
"""
HIDDEN = {"DATABASE_URL": {"secretKeyRef": {"name": "made-at-install", "key": "url"}}}


def chart(name, template, more="", values=""):
    return {
        f"{name}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}\n",
        f"{name}/values.yaml": values,
        f"{name}/templates/all.yaml": template,
    }


def flags(name, env=None, replicas=1):
    return deployment(name, env or {}, replicas, 0, image="unleashorg/unleash-server")


def peaks(report):
    return sorted(each["peak_connections"] for each in report["databases"])


def test_bitnami_s_helpers_pass_values_on_before_they_are_pulled(lint):
    report = lint(chart("flags", WITH_HELPERS, COMMON, VALUES) | {"db.yaml": manifest(cluster())})
    assert (report.peak, report.pool["workload"]) == (12, "shop/flags")
    assert report.finding("input-not-checked")["severity"] == "info"


def test_a_chart_s_own_helper_wins_over_the_stand_in(lint):
    own = {"flags/templates/_a.tpl": '{{ define "common.names.fullname" }}mine{{ end }}'}
    assert lint(chart("flags", WITH_HELPERS, COMMON, VALUES) | own).pool["workload"] == "shop/mine"


def test_a_call_that_fails_in_the_stand_in_spoils_no_other(lint):
    other = {"flags/templates/b.yaml": '# {{ include "common.names.fullname" (dict) }}'}
    files = chart("flags", WITH_HELPERS, COMMON, VALUES) | other
    assert lint(files).pool["workload"] == "shop/flags"


def test_an_absent_subchart_still_has_its_name(lint):
    host = '{{ include "common.names.fullname" .Subcharts.pg }}'
    pod = manifest(flags("web", {"DATABASE_HOST": "HOST"}))
    pod = re.sub(r"\bHOST\b", host, pod)
    assert lint(chart("flags", pod, COMMON)).database["name"] == "shop/flags-pg"


def test_a_product_s_workloads_share_a_database_within_each_chart(lint):
    files = chart("a", manifest(flags("web"), flags("worker"))) | chart("b", manifest(flags("b")))
    assert peaks(lint(files)) == [4, 8]


def test_a_hidden_host_is_assumed_to_be_the_chart_s_own_server(lint):
    server = deployment("pg", {}, 1, 0, image="postgres:17"), service("pg")
    report = lint(chart("a", manifest(flags("web", HIDDEN, 30), *server)))
    assert peaks(report) == [120]
    assert report.finding("fleet-over-budget")["severity"] == "warning"


def test_another_chart_s_server_is_not_taken_for_it(lint):
    server = manifest(deployment("pg", {}, 1, 0, image="postgres:17"), service("pg"))
    assert peaks(lint(chart("a", manifest(flags("web", HIDDEN))) | chart("b", server))) == [0, 4]


@pytest.mark.parametrize("is_on", ["true", "false"])
def test_a_chart_that_its_neighbour_offers_is_counted_once(lint, is_on):
    offer = "{name: flags, version: 1.0.0, repository: 'oci://a.invalid', condition: flags.enabled}"
    files = chart("operator", "", f"dependencies: [{offer}]", f"flags: {{enabled: {is_on}}}")
    pod = manifest(flags("{{ .Release.Name }}", {"DATABASE_HOST": "pg"}))
    assert lint(files | chart("flags", pod)).peak == 4


def test_a_pooler_that_is_given_a_product_s_variables_is_not_that_product(lint):
    env = {"AIRFLOW__CORE__SQL_ALCHEMY_CONN": "postgresql://u@pg/air"}
    pod = deployment("metrics", env, 1, 0, image="acme/pgbouncer:1")
    assert "Airflow" not in str(lint({"all.yaml": manifest(pod)})["pools"])


@pytest.mark.parametrize("version", ["''", "${TAG}", "set-by-ci"])
def test_a_version_that_a_pipeline_stamps_is_no_fault(lint, version):
    files = chart("flags", manifest(flags("web", {"DATABASE_HOST": "pg"})))
    files["flags/Chart.yaml"] = files["flags/Chart.yaml"].replace("1.0.0", version)
    report = lint(files)
    assert (report.status, report.peak) == (0, 4)


def test_workloads_with_a_placeholder_host_share_a_database_only_within_a_chart(lint):
    env = {"DB_HOST": "CHANGE_ME", "DB_POOL_SIZE": 5}
    pods = [deployment(name, env, 1, 0, image=f"acme/{name[0]}:1") for name in ("a1", "a2", "b")]
    other = deployment("c", env, 1, 0, image="acme/c:1")
    files = chart("shop", manifest(*pods)) | chart("blog", manifest(other))
    assert peaks(lint(files)) == [5, 15]


@pytest.mark.parametrize(("host", "helps"), [("flags-postgresql", True), ("db.example.com", False)])
def test_the_limit_of_a_dependency_s_server_is_to_be_pulled(lint, host, helps):
    more = "dependencies: [{name: postgresql, version: 1.0.0, repository: 'oci://a.invalid'}]"
    report = lint(chart("flags", manifest(flags("web", {"DATABASE_HOST": host})), more))
    assert ("poollint pull" in str(report.finding("database-limit-unknown"))) == helps


def test_the_values_that_a_chart_is_tried_with_are_not_unread_inputs(lint):
    tried = "image: shop:1\nreplicaCount: 3\n"
    paths = "charts/flags/ci/with-replicas.yaml", "charts/flags/example-values/big.yaml", "big.yaml"
    assert [each["path"] for each in lint(dict.fromkeys(paths, tried))["unread"]] == ["big.yaml"]
