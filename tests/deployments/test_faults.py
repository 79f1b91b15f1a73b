"""An error is a certain fault in something that is deployed."""

import subprocess

import pytest

from tests.support.environments import chart, deployment
from tests.support.files import write
from tests.support.manifests import deployment as client
from tests.support.manifests import hikari, hpa, manifest

BROKEN = deployment() + "  bad\nmore: [\n"
OVERLAY = {
    "prod/kustomization.yaml": "resources: [api.yaml, more.yaml]\n",
    "prod/api.yaml": deployment(),
}
MORE = {"prod/more.yaml": deployment("more")}


def levels(result, rule="input-not-checked"):
    return [each["severity"] for each in result["findings"] if each["rule"] == rule]


def git(*arguments):
    identity = "-c", "user.name=t", "-c", "user.email=t@example.com"
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"k8s/api.yaml": BROKEN}, ["error"]),
        ({"k8s/old/api.yaml": BROKEN}, ["warning"]),
        ({"k8s/api.template.yaml": BROKEN}, ["warning"]),
        ({"k8s/_archive/api.yaml": BROKEN, "k8s/api.yaml": deployment()}, []),
        (
            {"api.yaml": deployment() + '  x:\n  {{- include "a" . }}\n\n  # y\n  z: 1\n'},
            [],
        ),
        ({"api.yaml": deployment() + "  x: [${A}, ${B}]\n"}, []),
        ({"api.yaml": deployment() + "$EXTRA\nx: 1\n"}, ["warning"]),
        ({"api.yaml": deployment("{{ name }}")}, []),
        ({"api.yaml": deployment().replace("apps/v1", "extensions/v1beta1")}, ["warning"]),
    ],
)
def test_a_file_that_kubectl_would_refuse(lint, files, expected):
    assert levels(lint(files)) == expected


def test_a_namespace_that_is_yet_to_be_filled_in_is_not_given(lint):
    text = manifest(client("api", env=hikari())).replace("namespace: shop", "namespace: {{ ns }}")
    assert "default/api" in str(lint({"api.yaml": text}))


@pytest.mark.parametrize(
    "size", ["__SIZE__", "<SIZE>", "#{Size}#", "((size))", "{{ size }}", "ten"]
)
def test_a_placeholder_is_no_certain_fault_in_a_setting(lint, size):
    found = levels(lint({"api.yaml": manifest(client("api", env=hikari(size)))}), "setting-invalid")
    assert ("error" in found) == (size == "ten")


@pytest.mark.needs("kustomize")
class TestAFileThatIsNotThere:
    @pytest.mark.parametrize(
        ("files", "level"),
        [
            ({}, "error"),
            ({"deploy.sh": "cat prod/more.yaml\n"}, "error"),
            ({"deploy.sh": "echo '-t <tag>  is named in more.yaml'\n"}, "error"),
            ({".gitmodules": "path = elsewhere\n"}, "error"),
            ({".gitignore": "more.yaml\n"}, "warning"),
            ({"deploy.sh": "helm template x > prod/more.yaml\n"}, "warning"),
            ({"Makefile": "prod/more.yaml: x\n\tgenerate $@\n"}, "warning"),
            ({"prod/more.yaml.j2": "a: b\n"}, "warning"),
            ({"prod/more.yaml": "version https://git-lfs.github.com/spec/v1\n"}, "warning"),
            ({"prod/more.yaml": "\0GITCRYPT\0abc"}, "warning"),
        ],
    )
    def test_it_is_a_fault_unless_something_brings_it(self, lint, files, level):
        git("init")
        assert levels(lint(OVERLAY | files)) == [level]

    def test_a_submodule_may_hold_it(self, lint):
        files = {"prod/kustomization.yaml": "resources: [../lib/base]\n"}
        assert levels(lint(files | {".gitmodules": "\tpath = lib\n"})) == ["warning"]

    @pytest.mark.parametrize("marker", ["vendir.yml", ".holo/config.toml"])
    def test_a_tool_may_bring_its_whole_directory(self, lint, marker):
        files = {"prod/kustomization.yaml": "resources: [upstream/api.yaml]\n", marker: ""}
        assert levels(lint(files)) == ["warning"]
        assert levels(lint(OVERLAY)) == ["error"]

    def test_a_sparse_checkout_is_no_fault_but_a_removal_is(self, lint, repo):
        write(repo, OVERLAY | MORE)
        for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
            git(*command)
        git("sparse-checkout", "set", "--no-cone", "/*", "!more.yaml")
        assert levels(lint({})) == ["warning"]
        git("rm", "--sparse", "prod/more.yaml")
        assert levels(lint({})) == ["error"]

    def test_the_build_does_without_a_schema(self, lint):
        files = {
            "prod/kustomization.yaml": "resources: [api.yaml]\nopenapi: {path: schema.json}\n",
            "prod/api.yaml": manifest(client("api", env=hikari())),
        }
        result = lint(files)
        assert levels(result) == ["error"]
        assert "shop/api" in str(result["workloads"])

    def test_a_patch_may_be_for_what_a_plugin_decrypts(self, lint):
        secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
        files = OVERLAY | {
            "prod/kustomization.yaml": (
                "resources: [api.yaml]\ngenerators: [gen.yaml]\npatches: [{path: p.yaml}]\n"
            ),
            "prod/gen.yaml": "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: g}\n",
            "prod/p.yaml": secret,
        }
        assert levels(lint(files)) == ["warning"]


@pytest.mark.needs("helm")
@pytest.mark.parametrize(("name", "level"), [("MAIL_SECURE", "warning"), ("DB_POOL", "error")])
def test_a_charts_unquoted_variable_blocks_only_if_it_is_about_connections(lint, name, level):
    text = manifest(client("api", env=hikari() | {name: "X"})).replace("value: X", "value: 1")
    assert levels(lint(chart("api") | {"api/templates/more.yaml": text}), "setting-invalid") == [
        level
    ]


LIMIT = {"poollint.yaml": "databases: {db: {hosts: [db], max_connections: 50}}\n"}
API = client("api", hikari("30", "db"), 2)


def test_a_deployment_in_a_retired_group_is_counted_as_assumed(lint):
    scaler = hpa("api", 8, api_version="extensions/v1beta1")
    old = manifest(API, scaler).replace("apps/v1", "extensions/v1beta1")
    result = lint(LIMIT | {"api.yaml": old})
    assert result.pool["peak_pods"] == 10
    assert levels(result) == levels(result, "fleet-over-budget") == ["warning"]


@pytest.mark.needs("kustomize")
@pytest.mark.parametrize(("other", "expected"), [("example", ["warning"]), ("prod", [])])
def test_an_example_is_checked_as_assumed_if_it_is_the_only_overlay(lint, other, expected):
    files = {
        "apps/base/kustomization.yaml": "resources: [api.yaml]\n",
        "apps/base/api.yaml": manifest(client("api", hikari("5", "db"), 2)),
        f"apps/{other}/kustomization.yaml": "resources: [../base]\n",
        "apps/example/kustomization.yaml": "resources: [../base]\n"
        "replicas: [{name: api, count: 20}]\n",
    }
    assert levels(lint(LIMIT | files), "fleet-over-budget") == expected


@pytest.mark.parametrize(("key", "expected"), [("cmds", []), ("units", ["warning"])])
def test_a_task_that_tries_an_image_deploys_nothing(lint, key, expected):
    text = f"try:\n  IMAGE: shop/api\n  {key}:\n    - ./try postgres://db/shop\n"
    assert levels(lint({"Taskfile.yaml": text})) == expected
