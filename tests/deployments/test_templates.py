"""Manifests that another tool fills in."""

import pytest

from tests.support.environments import chart, deployment

LIMIT = {"poollint.yaml": "databases: {db: {hosts: [db-rw], max_connections: 20}}\n"}
NOTE = "  annotations:\n    note: %s\nspec:"


def noted(note, **settings):
    return deployment(**settings).replace("spec:", NOTE % note, 1)


@pytest.mark.parametrize(
    "note", ["{{ a|join(',') }}", "<%= a ? b : c %>", "[${A}]", "%%A%%", "@A@", "[[ .a ]]-x"]
)
def test_what_is_written_out_is_counted_and_proves_nothing(lint, note):
    result = lint(LIMIT | {"k8s/api.yaml": noted(note, replicas=4)})
    assert result.peak == 50
    assert result.finding("fleet-over-budget")["severity"] == "warning"
    assert not result.findings("input-not-checked")
    assert all(each["line"] for each in result.finding("fleet-over-budget")["locations"])


@pytest.mark.parametrize("pods", ["{{ n }}", "#{Pods}#", "__PODS__", "${PODS}", "<%= n %>"])
def test_a_placeholder_is_unknown(lint, pods):
    result = lint(LIMIT | {"k8s/api.yaml": deployment(replicas=pods)})
    assert result.pool["peak_pods"] is None
    assert not result.rules("error")


@pytest.mark.parametrize(
    ("opening", "other", "closing"),
    [
        ("{% if big %}", "{% else %}", "{% endif %}"),
        ("<% if big -%>", "<% else -%>", "<% end -%>"),
        ("{{- if .big }}", "{{- else }}", "{{- end }}"),
        ("%{ if big }", "%{ else }", "%{ endif }"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_first_branch_is_taken(lint, opening, other, closing, end):
    block = f"{opening}\n  replicas: 8\n{other}\n  replicas: 1\n{closing}\n"
    text = deployment().replace("  replicas: 2\n", block).replace("\n", end)
    assert lint({"k8s/api.yaml.j2": text}).pool["peak_pods"] == 10


def test_a_value_that_parses_as_a_mapping_is_unknown(lint):
    result = lint({"api.yaml": deployment().replace('"10"', "{{ pool }}")})
    assert result.pool["max_size"] is None
    assert not result.findings("setting-invalid")


def test_objects_find_each_other_by_a_placeholder(lint):
    scaler = (
        "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata:\n"
        "  name: {{app}}\nspec:\n  maxReplicas: 8\n  scaleTargetRef:\n    name: {{app}}\n"
    )
    result = lint({"api.yaml": deployment("{{ app }}") + scaler + "---\n" + deployment("{{ b }}")})
    assert sorted(each["peak_pods"] for each in result["pools"]) == [3, 10]


@pytest.mark.parametrize(
    "text",
    [
        "{% for each in apps %}\n" + deployment() + "---\n{% endfor %}\n",
        "{% if a %}\n" + deployment() + "{% else %}\n" + deployment("other") + "{% endif %}\n",
    ],
    ids=["loop", "later branch"],
)
def test_objects_that_a_template_may_add_leave_the_total_incomplete(lint, text):
    result = lint(LIMIT | {"api.yaml.j2": text})
    assert (result.peak, result["databases"][0]["complete"]) == (30, False)
    assert "input-not-checked" in result.rules()


def test_what_a_template_includes_is_said_to_be_unread(lint):
    result = lint({"api.yaml": deployment() + '---\n{% include "more.yaml" %}\n'})
    assert result.peak == 30
    assert "input-not-checked" in result.rules()


@pytest.mark.needs("helm")
def test_a_template_left_beside_a_chart_is_not_deployed(lint):
    result = lint(chart("api") | {"api/old.yaml": deployment("{{ .Release.Name }}-old")})
    assert len(result["pools"]) == 1
    assert "api/old.yaml" in result.finding("input-not-checked")["message"]


@pytest.mark.needs("helm")
def test_a_helper_that_requires_each_value_keeps_those_that_are_set(lint):
    helper = '{{ define "need" }}{{ required (printf "give %s" "it") (first .) }}{{ end }}'
    host, pool = (f"{{{{ include `need` (list .Values.{key}) }}}}" for key in ("unset", "pool"))
    files = {
        "api/templates/_need.tpl": helper,
        "api/templates/deployment.yaml": deployment(host=host, pool=pool),
    }
    assert lint(chart("api") | files).peak == 30


@pytest.mark.needs("helm")
@pytest.mark.parametrize(("name", "severity"), [("valkey", "info"), ("billing", "warning")])
def test_an_absent_dependency_is_a_warning_only_if_it_may_connect(lint, name, severity):
    needs = f"dependencies: [{{name: {name}, version: 1.0.0, repository: 'https://x.invalid'}}]\n"
    result = lint(chart("api", metadata=needs))
    assert result.finding("input-not-checked")["severity"] == severity


def test_a_template_of_prose_deploys_nothing(lint):
    assert not lint({"README.md.gotmpl": "image: shop\nreplicas: 3\n"})["unread"]


def test_a_demo_beside_production_needs_no_limit(lint):
    result = lint({f"overlays/{name}/api.yaml": deployment(host=name) for name in ("demo", "prod")})
    found = {f["environment"]: f["severity"] for f in result.findings("database-limit-unknown")}
    assert found == {"demo": "info", "prod": "warning"}


@pytest.mark.needs("helm")
def test_defaults_that_call_themselves_production_are_an_environment(lint):
    values = "environment: production\nreplicas: 8\npool: 10\nhost: db-rw\n"
    files = chart("api", values=values, values_staging="environment: staging\nreplicas: 1\n")
    peaks = {each["environment"]: each["peak_connections"] for each in lint(files)["databases"]}
    assert peaks == {"prod": 100, "staging": 20}


@pytest.mark.needs("helm")
def test_a_values_file_that_is_only_a_variable_is_not_whatever_lies_near(lint):
    script = 'helm upgrade --install api api -f "$chosen" --set image.tag="$1"\n'
    files = chart("api", values_prod="replicas: 8\n") | {"ops/roles.yaml": "rules: []\n"}
    assert lint(files)["databases"] == lint({"ops/deploy.sh": script})["databases"] != []


def test_a_quoted_surge_is_counted_and_named(lint):
    surge = '  replicas: 4\n  strategy: {rollingUpdate: {maxSurge: "2"}}\n'
    result = lint({"api.yaml": deployment("{{ app }}").replace("  replicas: 2\n", surge)})
    assert result.pool["peak_pods"] == 6
    assert result.finding("setting-invalid")["severity"] == "warning"


@pytest.mark.parametrize("kind", ["Deployment.", "Deploymnet", "\uff24eployment"])
def test_a_misspelt_kind_is_named(lint, kind):
    result = lint({"api.yaml": deployment("{{ app }}").replace("Deployment", kind)})
    assert "kind: Deployment" in result.finding("input-not-checked")["remedies"][0]


def test_a_kind_that_is_filled_in_later_keeps_its_surge_or_is_named(lint):
    text = deployment("{{ app }}")
    assert lint({"api.yaml": text.replace("Deployment", "${KIND}")}).pool["peak_pods"] == 3
    assert lint({"api.yaml": text.replace("Deployment", "{{ kind }}")})["unread"]
