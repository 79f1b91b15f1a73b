import io
import os
import tarfile

import pytest

from poollint.deployments import workbench
from poollint.model.text import HOLE
from poollint.sources.objects import dig
from tests.support.environments import (
    CONTAINER,
    POOL,
    REPLICAS,
    chart,
    cluster,
    deployment,
    header,
    settings,
)

pytestmark = pytest.mark.needs("helm")

TEMPLATE = "api/templates/extra.yaml"


def needing(name, repository="https://charts.invalid", extra=""):
    entry = f"  - name: {name}\n    version: 1.0.0\n    repository: {repository}\n"
    return f"dependencies:\n{entry}{extra}"


def config_map(value):
    return f"{header('v1', 'ConfigMap', 'extra')}data:\n  VALUE: {value}\n"


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "path",
    [
        "api/values-production.yaml",
        "api/values.prd.yml",
        "api/prod-values.yaml",
        "api/values/prod.yaml",
        "api/envs/prod/values.yaml",
        "deploy/environments/prod/api.yaml",
        "infra/helm-values/values-prod.yaml",
    ],
)
def test_a_values_file_is_an_environment_and_the_bare_values_are_default(find, path):
    found = find(chart("api") | {path: "replicas: 6\n"})
    assert found.replicas == {"default": {"api": 2}, "prod": {"api": 6}}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("api/ci/big-values.yaml", "replicas: 6\n"),
        ("api/values.example.yaml", "replicas: 6\n"),
        ("api/tests/values-big.yaml", "replicas: 6\n"),
        ("monitoring/values-prod.yaml", "replicas: 6\nalertmanager: {}\n"),
        ("ingress/values.yaml", "replicas: 6\n"),
    ],
)
def test_values_for_tests_and_other_charts_are_not_applied(find, path, text):
    assert find(chart("api") | {path: text}).replicas == {"default": {"api": 2}}


def test_common_values_lie_under_each_environments(find):
    found = find(chart("api", values_common="replicas: 4\n", values_prod="pool: 5\n"))
    assert found.replicas == {"default": {"api": 4}, "prod": {"api": 4}}


def test_services_that_share_a_chart_are_added(find):
    values = {
        f"services/{name}/values-{stage}.yaml": f"replicas: {count}\n"
        for name in ("orders", "billing")
        for stage, count in (("dev", 1), ("prod", 5))
    }
    found = find(chart("charts/service", "service") | values)
    assert found.replicas["prod"] == {"orders": 5, "billing": 5}


def test_values_beside_a_chart_are_services_if_their_images_are_called_so(find):
    files = chart("chart", "service", values_common="replicas: 3\n")
    for name in ("orders", "billing"):
        files[f"chart/values-{name}.yaml"] = f"image: {{repository: acme/{name}-api}}\n"
    assert find(files).replicas == {"default": {"orders": 3, "billing": 3}}
    found = find({"chart/values-orders-prod.yaml": "replicas: 8\n"})
    assert found.replicas["prod"] == {"orders": 8, "billing": 3}


def test_an_environments_files_are_one_release_unless_they_set_the_same_things(find):
    files = {"envs/prod/values.yaml": "replicas: 3\n", "envs/prod/a.yaml": "replicas: 4\n"}
    found = find(chart("api") | files | {"envs/prod/values-b.yaml": "pool: 20\n"})
    assert found.replicas == {"default": {"api": 2}, "prod": {"api": 4}}
    assert dig(found.one(environment="prod").body, *POOL) == "20"
    assert find({"envs/prod/values-b.yaml": "replicas: 5\n"}).replicas["prod"]["b"] == 5


def test_values_for_regions_are_alternatives(find):
    files = {f"api/values-{name}-prod.yaml": f"image: {name}.gcr.io/api\n" for name in ("eu", "us")}
    assert list(find(chart("api") | files).replicas) == ["default", "eu-prod", "us-prod"]


def test_bare_values_stand_in_as_assumed_where_a_chart_lacks_an_environment(find):
    files = chart("a", "a", values_prod="replicas: 6\n") | chart(
        "b", "b", values_dev="replicas: 1\n"
    )
    assert find(files | chart("c", "c")).replicas == {
        "default": {"a": 2, "b": 2, "c": 2},
        "dev": {"a?": 2, "b": 1, "c": 2},
        "prod": {"a": 6, "b?": 2, "c": 2},
    }


@pytest.mark.parametrize("release", ["api", "shop-api"])
def test_a_chart_and_its_plain_copy_are_rivals(find, release):
    files = chart("helm/app", release)
    files["k8s/api.yaml"] = deployment("api", 3, "shop", image=release)
    assert find(files).replicas == {"helm": {release: 2}, "k8s": {"shop/api": 3}}


def test_only_what_renders_is_counted(find):
    hpa = header("autoscaling/v2", "HorizontalPodAutoscaler", "api") + "spec: {maxReplicas: 50}\n"
    files = chart(
        "api", values="replicas: 2\nautoscaling: false\n", values_prod="autoscaling: true\n"
    )
    found = find(files | {TEMPLATE: f"{{{{ if .Values.autoscaling }}}}\n{hpa}{{{{ end }}}}\n"})
    kind = "HorizontalPodAutoscaler"
    assert (len(found.all(kind)), len(found.all(kind, "prod"))) == (0, 1)


@pytest.mark.parametrize(("hook", "count"), [("test", 0), ("pre-delete", 0), ("pre-upgrade", 1)])
def test_only_hooks_that_run_with_a_release_count(find, hook, count):
    job = header("batch/v1", "Job", "x") + f"  annotations: {{helm.sh/hook: {hook}}}\n"
    assert len(find(chart("api") | {TEMPLATE: job}).all("Job")) == count


@pytest.mark.parametrize(
    ("api", "answer"),
    [("autoscaling/v2/HorizontalPodAutoscaler", "true"), ("route.openshift.io/v1", "false")],
)
def test_the_cluster_is_taken_to_suit_the_chart(find, api, answer):
    asks = config_map(f'{{{{ .Capabilities.APIVersions.Has "{api}" | quote }}}}')
    found = find(chart("api", metadata='kubeVersion: "<1.10"\n') | {TEMPLATE: asks})
    assert found.one("ConfigMap").body["data"] == {"VALUE": answer}


def test_lookups_random_values_and_remote_schemas_need_no_network(find):
    value = '{{ lookup "v1" "Secret" "" "x" | default (randAlpha 8) | quote }}'
    schema = {"api/values.schema.json": '{"$ref": "urn:nowhere"}'}
    found = find(chart("api") | schema | {TEMPLATE: config_map(value)})
    assert (found.problems, len(found.one("ConfigMap").body["data"]["VALUE"])) == ([], 8)


@pytest.mark.parametrize(
    "code",
    [
        '{{ required "give a password" .Values.db.password | quote }}',
        '{{ .Values.db.password | required "give a password" | quote }}',
        '{{ with .Values.db }}{{ required "give a password" .password | quote }}{{ end }}',
        '{{ if not .Values.db.password }}{{ fail "no" }}{{ end }}{{ quote .Values.db.password }}',
        '{{ include "password" . | quote }}',
        "{{ .Values.secrets.token | quote }}",
    ],
)
def test_a_password_given_at_install_time_is_a_hole_and_no_problem(find, code):
    helper = '{{ define "password" }}{{ required "set it" .Values.db.password }}{{ end }}'
    files = chart("api", values='replicas: 2\ndb: {password: ""}\n')
    found = find(files | {TEMPLATE: config_map(code), "api/templates/_helpers.tpl": helper})
    assert (found.problems, found.replicas) == ([], {"default": {"api": 2}})
    assert found.one("ConfigMap").body["data"] == {"VALUE": HOLE}


def test_a_required_number_is_unknown_and_not_zero(find):
    template = deployment(replicas='{{ required "how many?" .Values.count | int }}')
    found = find(chart("api") | {"api/templates/deployment.yaml": template})
    (problem,) = found.problems
    assert found.replicas == {"default": {"api": HOLE}}
    assert "requires count" in problem.message
    assert problem.assumed
    assert found.place(problem.origin)[:2] == ("api/templates/deployment.yaml", 6)


@pytest.mark.parametrize(
    ("code", "cause", "line"),
    [
        ("{{ .Values.autoscaling.enabled }}", ".Values.autoscaling.enabled is not set", 6),
        ("{{ frob }}", "helm has no function frob", 6),
        ("{{ if }}", "does not parse", 6),
        ("{{ fail .Values.password }}", "refuses these values", 6),
        ("{{ .Values.password }}: b: c", "not valid YAML", None),
    ],
)
def test_a_failed_render_gives_its_place_and_cause_but_no_value(find, code, cause, line):
    found = find(chart("api", values="password: hunter2\n") | {TEMPLATE: config_map(code)})
    (problem,) = found.problems
    assert cause in problem.message
    assert not problem.assumed
    assert "helm template" in problem.remedy.text
    assert found.place(problem.origin)[:2] == (TEMPLATE, line)
    assert "hunter2" not in repr(problem)


def test_broken_values_fail_only_their_own_environment(find):
    found = find(chart("api", values_dev="pool: 1\n", values_prod="pool: 1\nreplicas: [\n"))
    (problem,) = found.environments["prod"].problems
    assert (problem.origin.path, found.replicas["dev"]) == ("api/values-prod.yaml", {"api": 2})


def test_bare_values_need_not_render_when_there_are_others(find):
    files = chart("api", values_prod="extra: {value: x}\n")
    found = find(files | {TEMPLATE: config_map("{{ .Values.extra.value }}")})
    assert (found.problems, found.replicas["prod"]) == ([], {"api": 2})


def test_a_broken_chart_of_no_concern_is_only_a_warning(find):
    files = {"api/Chart.yaml": "apiVersion: v2\nname: x\nversion: 1.0.0\n", TEMPLATE: "{{ frob }}"}
    assert find(files).problems[0].assumed


def test_without_helm_the_chart_is_reported(find, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (problem,) = find(chart("api")).problems
    assert problem.message == "the chart in api was not checked: helm is not installed"
    assert not problem.assumed


@pytest.mark.parametrize(("name", "is_error"), [("postgresql", True), ("redis", False)])
def test_a_dependency_that_is_not_vendored_is_reported_and_the_rest_is_checked(
    find, name, is_error
):
    found = find(chart("api", metadata=needing(name)))
    (problem,) = found.problems
    assert (not problem.assumed, found.replicas) == (is_error, {"default": {"api": 2}})
    assert (
        problem.remedy.text == "run `poollint pull` first, or `helm dependency build` in the chart"
    )
    assert found.place(problem.origin)[:2] == ("api/Chart.yaml", 5)


def test_a_dependency_that_is_switched_off_is_not_missed(find):
    metadata = needing("postgresql", extra="    condition: postgresql.enabled\n")
    on, off = (f"postgresql: {{enabled: {switch}}}\n" for switch in ("true", "false"))
    found = find(chart("api", metadata=metadata, values_dev=on, values_prod=off))
    assert [len(found.environments[name].problems) for name in ("dev", "prod")] == [1, 0]


def test_local_dependencies_render_without_writing_to_the_checkout(find):
    library = {
        "lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
        "lib/templates/_a.tpl": '{{ define "lib.value" }}shared{{ end }}',
        TEMPLATE: config_map('{{ include "lib.value" . }}'),
    }
    files = chart("api", metadata=needing("lib", "file://../lib")) | library
    files |= {
        "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
        + needing("api", "file://../api", "    alias: orders\n"),
        "shop/values.yaml": "orders:\n  replicas: 7\n",
    }
    found = find(files)
    assert found.replicas == {"default": {"shop": 7}}
    assert found.one("ConfigMap").origin.path == TEMPLATE
    assert found.place(found.one().origin.child(*REPLICAS)) == ("shop/values.yaml", 2, "7")
    assert find({}).tree.paths == sorted(files)


def test_an_umbrella_chart_sets_the_values_of_the_charts_within_it(find):
    files = {"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"}
    files["shop/values-prod.yaml"] = "api:\n  replicas: 8\n"
    found = find(files | chart("shop/charts/api"))
    assert found.replicas == {"default": {"shop": 2}, "prod": {"shop": 8}}
    assert found.lines(found.one(environment="prod"), REPLICAS, POOL) == [2, 2]


def test_a_vendored_archive_is_rendered_though_it_is_not_listed(find):
    packed = archive(
        {
            "db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n",
            "db/templates/db.yaml": cluster(limit="{{ .Values.limit }}"),
        }
    )
    files = chart("api", metadata=needing("db"), values="db:\n  limit: 250\n")
    found = find(files | {"api/charts/db-1.0.0.tgz": packed}, "api/Chart.yaml")
    limit = found.one("Cluster").origin.child("spec", "postgresql", "parameters", "max_connections")
    assert found.place(limit) == ("api/values.yaml", 2, "250")


def test_a_damaged_archive_is_reported(find):
    (problem,) = find(chart("api") | {"api/charts/db.tgz": b"not gzip"}).problems
    assert "not a chart archive" in problem.message


@pytest.mark.parametrize("target", ["api/values-prod.yaml", "api/templates/deployment.yaml"])
def test_one_file_of_a_chart_leads_to_the_chart(find, target):
    found = find(chart("api", values_prod="replicas: 6\n"), target)
    assert (found.problems, found.replicas["default"]) == ([], {"api": 2})


def test_a_link_out_of_the_tree_and_a_pipe_are_not_read(find, tmp_path):
    find(chart("a", "a") | chart("b", "b"))
    (tmp_path / "outside.yaml").write_text(deployment("outside"))
    (tmp_path / "repository/a/templates/link.yaml").symlink_to(tmp_path / "outside.yaml")
    os.mkfifo(tmp_path / "repository/b/templates/pipe.yaml")
    first, second = find({}).problems
    assert "outside the checked tree" in first.message
    assert "not a regular file" in second.message


@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [
        ("MAX_SECONDS", 0.3, "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"),
        ("MAX_BYTES", 1 << 20, '{{ repeat 2000000 "x" }}'),
    ],
)
def test_a_render_past_a_limit_is_refused(find, monkeypatch, limit, value, code):
    monkeypatch.setattr(workbench, limit, value)
    (problem,) = find(chart("api") | {TEMPLATE: config_map(code)}).problems
    assert "over the limit" in problem.message


@pytest.mark.parametrize(
    ("host", "expected"), [("db-rw", "shop/api"), ("db-rw.shop.svc", "default/api")]
)
def test_a_chart_goes_in_the_namespace_of_what_it_names_without_one(find, host, expected):
    files = chart("api", values=f"host: {host}\n") | {"db/db.yaml": cluster(namespace="shop")}
    assert find(files).one().id == expected


def test_a_chart_goes_in_the_namespace_by_which_its_database_is_called(find):
    files = chart("api", values="host: db-rw.shop.svc\n") | {TEMPLATE: cluster()}
    found = find(files | {"other/c.yaml": settings("ConfigMap", "c", "other", A="b")})
    assert (found.one().id, found.one("Cluster").id) == ("shop/api", "shop/db")


class TestTracing:
    @pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
    def test_the_winning_values_file_is_found_among_equal_numbers(self, find, end):
        prod = end.join(["\ufeff# 10 is plenty", "other: 10", "pool: '10'", ""])
        found = find(chart("api", values="replicas: 10\npool: 10\n", values_prod=prod))
        origin = found.one(environment="prod").origin
        assert found.place(origin.child(*POOL)) == ("api/values-prod.yaml", 3, "10")
        assert found.place(origin.child(*REPLICAS)) == ("api/values.yaml", 1, "10")

    def test_a_literal_or_default_in_a_shared_template_is_found(self, find):
        helper = '{{ define "count" }}\n{{- .Values.count | default 4 | indent 4 }}{{ end }}'
        helper = helper.replace("| indent", "| toString | indent")
        template = deployment(replicas='{{ include "count" . }}', pool=15)
        files = {"api/templates/_a.tpl": helper, "api/templates/deployment.yaml": template}
        found = find(chart("api") | files)
        origin = found.one().origin
        assert found.place(origin.child(*REPLICAS)) == ("api/templates/_a.tpl", 2, "4")
        assert found.place(origin.child(*POOL)) == ("api/templates/deployment.yaml", 22, "15")

    def test_a_computed_value_has_a_template_but_no_line(self, find):
        template = deployment(replicas="{{ mul .Values.replicas 5 }}")
        found = find(chart("api") | {"api/templates/deployment.yaml": template})
        assert dig(found.one().body, *REPLICAS) == 10  # which values.yaml spells too, as pool
        for keys in (REPLICAS, CONTAINER):
            place = found.place(found.one().origin.child(*keys))
            assert place == ("api/templates/deployment.yaml", None, None)

    def test_a_number_within_a_templated_file_is_found(self, find):
        ini = "|\n    [pgbouncer]\n    a = {{ .Values.a }} ; b = {{ .Values.b }}"
        found = find(chart("api", values="a: 20\nb: 20\n") | {TEMPLATE: config_map(ini)})
        text = found.one("ConfigMap").origin.child("data", "VALUE")
        assert found.place(text.at(2, 5, 2)) == ("api/values.yaml", 1, "20")
        assert found.place(text.at(2, 14, 2)) == ("api/values.yaml", 2, "20")

    def test_a_sum_is_not_taken_for_another_value_that_is_traced_with_it(self, find):
        template = deployment(replicas="{{ .Values.a }}", pool="{{ add .Values.a 1 }}")
        files = chart("api", values="a: 9\nb: 10\n") | {"api/templates/deployment.yaml": template}
        found = find(files)
        assert found.lines(found.one(), REPLICAS, POOL) == [1, None]

    def test_a_value_that_chooses_a_branch_does_not_mislead_the_others(self, find):
        pool = (
            "{{ if gt (int .Values.pods) 5 }}{{ .Values.many }}{{ else }}{{ .Values.few }}{{ end }}"
        )
        template = deployment(replicas="{{ .Values.pods }}", pool=pool)
        files = chart("api", values="pods: 2\nmany: 10\nfew: 10\n")
        found = find(files | {"api/templates/deployment.yaml": template})
        assert found.lines(found.one(), REPLICAS, POOL) == [1, 3]

    def test_an_alias_leads_to_its_anchor(self, find):
        found = find(chart("api", values="size: &size 12\npool: *size\n"))
        assert found.place(found.one().origin.child(*POOL)) == ("api/values.yaml", 1, "12")


@pytest.mark.parametrize("pattern", ["[z-a]", "**/a/**/a/**/a/**/b"])
def test_a_helmignore_that_cannot_be_used_is_named(find, pattern):
    found = find(chart("api") | {"api/.helmignore": pattern})
    causes = {each.origin.path: each.cause for each in found.environments["default"].problems}
    assert causes["api/.helmignore"] == "it has a pattern that is not valid"


def test_a_helmignore_with_many_stars_is_matched(find):
    files = {"api/.helmignore": "*a" * 30 + "*b", f"api/{'a' * 80}": ""}
    assert find(chart("api") | files).replicas == {"default": {"api": 2}}
