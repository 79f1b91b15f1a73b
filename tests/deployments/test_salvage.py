"""A chart that does not render costs only what depends on the part that fails."""

import pytest

from tests.support.manifests import cluster, manifest

pytestmark = pytest.mark.needs("helm")

UNREAD = "input-not-checked"
REMOTE = "dependencies: [{name: common, version: 1.0.0, repository: 'https://charts.invalid'}]\n"
APP = """\
apiVersion: %(version)s
kind: Deployment
metadata:
  name: %(name)s
  namespace: shop
spec:
  replicas: %(replicas)s
  template:
    spec:
      containers:
        - name: app
          image: %(image)s
          env:
            - {name: SPRING_DATASOURCE_URL, value: "jdbc:postgresql://db-rw/shop"}
            - {name: SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE, value: "10"}
            %(more)s
"""
LOOKUP = '(lookup "v1" "Secret" "shop" "keys").data.key'


def chart(dependencies="", other="", helpers="", **parts):
    usual = {"version": "apps/v1", "name": "api", "replicas": 3, "image": "api:1", "more": ""}
    return {
        "api/Chart.yaml": f"apiVersion: v2\nname: api\nversion: 1.0.0\n{dependencies}",
        "api/values.yaml": "image: {tag: null}\n",
        "api/templates/app.yaml": APP % (usual | parts),
        "api/templates/other.yaml": other,
        "api/templates/_helpers.tpl": helpers,
        "db.yaml": manifest(cluster()),
    }


def certainty(report):
    return {each["certainty"] for each in report.database["terms"] if not each["overhead"]}


@pytest.mark.parametrize(
    "files",
    [
        chart(other="{{ if " + LOOKUP + " }}{{ end }}"),
        chart(other="a: b: c"),
        chart(other='{{ fail "set a licence" }}'),
        chart(more="- {name: KEY, value: {{ " + LOOKUP + " | quote }} }"),
        chart(REMOTE, more="- {name: PORT, value: {{ .Values.common.port.http | quote }} }"),
        chart(
            REMOTE,
            name='{{ include "common.names.fullname" . }}',
            version='{{ include "common.capabilities.deployment.apiVersion" . }}',
        ),
        chart(REMOTE, name='{{ $name := include "common.names.fullname" . }}{{ $name }}'),
        chart(REMOTE, name='{{ printf "%s" (include "common.names.fullname" $) | trunc 9 }}'),
    ],
)
def test_what_has_no_bearing_leaves_the_total_proven(lint, files):
    report = lint(files)
    assert (report.status, report.peak, report.database["complete"]) == (0, 40, True)
    assert certainty(report) == {"known"} and report.pool["workload"] == "shop/api"
    # Only a dependency is worth bringing in: it may hold workloads of its own.
    levels = {each["severity"] for each in report.findings(UNREAD)}
    assert levels and ("warning" in levels) == (REMOTE in files["api/Chart.yaml"])


def test_a_blank_tag_costs_nothing(lint):
    assert lint(chart(image="api:{{ .Values.image.tag }}")).peak == 40


def test_a_number_that_cannot_be_worked_out_is_unknown_and_never_zero(lint):
    helpers = '{{- define "pods" -}}{{ .Values.fleet.size }}{{- end -}}'
    report = lint(chart(helpers=helpers, replicas='{{ include "pods" . | int }}'))
    assert report.pool["peak_pods"] is None and not report.database["complete"]


def test_a_skipped_branch_makes_whatever_includes_it_assumed(lint):
    helpers = '{{- define "more" -}}{{ if .Values.big.on }}- {name: A}{{ end }}{{- end -}}'
    report = lint(chart(helpers=helpers, more='{{ include "more" . }}'))
    assert (report.peak, certainty(report), report.database["complete"]) == (40, {"assumed"}, False)


def test_only_a_template_that_no_values_could_mend_is_an_error(lint):
    assert lint(chart(other="{{ if }}")).finding(UNREAD)["severity"] == "error"


def test_one_cause_is_one_warning_until_the_rule_is_made_strict(lint):
    files = chart(REMOTE.replace("common", "postgresql"))
    files["web/Chart.yaml"] = files["api/Chart.yaml"].replace("api\n", "web\n")
    files["web/templates/notes.yaml"] = ""
    report = lint(files)
    assert report.status == 0 and report.finding(UNREAD)["message"].startswith("2 inputs were")
    assert lint({"poollint.yaml": "rules: {input-not-checked: error}"}).status == 1


def test_a_default_of_an_absent_dependency_is_a_hole_even_where_it_is_formatted(lint):
    files = chart(REMOTE, more='- {name: USER, value: {{ printf "%s" .Values.common.user }} }')
    assert lint(files | {"api/values.yaml": "common: {}\n"}).peak == 40


def test_a_helper_that_refuses_with_its_callers_message_loses_only_the_value(lint):
    helpers = """\
{{- define "need" }}{{ $_ := required .why .value }}{{ .value | quote }}{{ end }}
{{- define "db" }}
- {name: DB_HOST, value: {{ include "need" (dict "value" "" "why" "no host") }} }
- {name: DB_PORT, value: "5432"}
- {name: DB_POOL_SIZE, value: "7"}
{{- end }}"""
    files = chart(helpers=helpers, more='{{ include "db" . | nindent 12 }}')
    text = files["api/templates/app.yaml"]
    files["api/templates/app.yaml"] = "\n".join(x for x in text.split("\n") if "SPRING" not in x)
    assert lint(files).pool["max_size"] == 7


def test_a_pod_that_lost_some_of_its_variables_may_be_a_client(lint):
    files = chart(more="{{ toYaml " + LOOKUP + " | nindent 12 }}")
    text = files["api/templates/app.yaml"].replace("SPRING_DATASOURCE", "OTHER")
    report = lint(files | {"api/templates/app.yaml": text.replace("jdbc:postgresql", "https")})
    assert [each["status"] for each in report["workloads"] if "api" in each["name"]] == [
        "possible client"
    ]
    assert report.finding(UNREAD)["severity"] == "warning"


def published(values, env, other=""):
    """A chart with no server beside it, whose pod has a pool's size and these variables."""
    files = chart(other=other, more=env)
    text = files["api/templates/app.yaml"].replace("SPRING_DATASOURCE_URL", "NOTHING")
    text = text.replace("jdbc:postgresql://db-rw/shop", "").replace(
        "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE", "SIZE"
    )
    return files | {"api/templates/app.yaml": text, "api/values.yaml": values, "db.yaml": ""}


def statuses(report):
    return [each["status"] for each in report["workloads"]]


IF_GIVEN = "{{ with .Values.database.url }}- {name: DATABASE_URL, value: {{ quote . }} }%s{{ end }}"
SQLITE = "{{ else }}- {name: DATABASE_URL, value: 'sqlite:///shop'}"


@pytest.mark.parametrize(
    ("values", "fallback", "status"),
    [
        ("database: {url: ''}", "", "counted"),
        ("database: {url: null}", "", "counted"),
        ("database: {url: ''}", SQLITE, "not a client"),
        ("database: {url: ''}\npostgresql: {enabled: true}", "", "not a client"),
    ],
)
def test_a_blank_address_is_the_installer_s_unless_the_chart_has_a_default(
    lint, values, fallback, status
):
    assert statuses(lint(published(values, IF_GIVEN % fallback))) == [status]


def test_a_refusal_is_met_with_the_value_that_it_asks_for(lint):
    env = """{{ if .Values.store.host }}- {name: DB_HOST, value: {{ quote .Values.store.host }} }
        {{- else if .Values.store.hosts }}{{ else }}{{ fail "say where" }}{{ end }}"""
    report = lint(published("store: {host: '', hosts: []}", env))
    assert statuses(report) == ["counted"]
    assert "requires store.host" in report.finding(UNREAD)["message"]


def test_a_check_of_a_password_s_strength_leaves_the_total_proven(lint):
    check = '{{ if lt (len .Values.key) 8 }}{{ fail "the password is too short" }}{{ end }}'
    report = lint(chart(more=check) | {"api/values.yaml": "key: abc"})
    assert (report.peak, certainty(report)) == (40, {"known"})


def test_the_secrets_that_a_chart_writes_from_one_blank_lead_to_one_server(lint):
    secret = """---
kind: Secret
apiVersion: v1
metadata: {name: %s, namespace: shop}
stringData: {DB_HOST: {{ quote .Values.db.host }}, DB_POOL_SIZE: "5"}
"""
    files = published("db: {host: ''}", "", secret % "api" + secret % "jobs")
    pod = files["api/templates/app.yaml"].replace(
        "  env:", "  envFrom: [{secretRef: {name: api}}]\n          env:"
    )
    files["api/templates/app.yaml"] = f"{pod}---\n{pod.replace('name: api', 'name: jobs')}"
    assert lint(files).peak == 2 * 4 * 5
