import shutil

import pytest

from poollint.sources.objects import dig
from tests.support.environments import (
    CONTAINER,
    POOL,
    REPLICAS,
    base,
    chart,
    cluster,
    deployment,
    header,
    overlay,
    scaled,
)

pytestmark = pytest.mark.needs("kustomize")

PROD = "k8s/overlays/prod"
KUSTOMIZATION = f"{PROD}/kustomization.yaml"
PATCH = header("apps/v1", "Deployment", "api") + "spec:\n  replicas: 9\n"
DEV = overlay("k8s/overlays/dev", scaled(1))


def test_overlays_are_alternatives_and_neither_base_nor_patch_is_counted(find):
    files = overlay(PROD, "patches:\n  - path: scale.yaml\n") | {f"{PROD}/scale.yaml": PATCH}
    assert find(base() | DEV | files).replicas == {"dev": {"api": 1}, "prod": {"api": 9}}


def test_an_overlay_alone_reaches_its_base(find):
    assert find(base() | DEV | overlay(PROD, scaled(6)), PROD).replicas == {"prod": {"api": 6}}


def test_a_patch_alone_leads_to_its_overlay(find):
    files = overlay(PROD, "patchesStrategicMerge: [scale.yaml]\n") | {f"{PROD}/scale.yaml": PATCH}
    assert find(base() | files, f"{PROD}/scale.yaml").replicas == {"prod": {"api": 9}}


def test_services_are_added_across_overlays(find):
    files = {}
    for name in ("a", "b"):
        files |= base(f"{name}/base", name) | overlay(f"{name}/overlays/dev", scaled(1, name))
        files |= overlay(f"{name}/overlays/production", "namespace: shop\n")
    assert find(files).replicas == {"dev": {"a": 1, "b": 1}, "prod": {"shop/a": 2, "shop/b": 2}}


def test_an_overlay_that_another_builds_on_is_still_checked(find):
    files = overlay(PROD, scaled(6)) | overlay("k8s/overlays/staging", scaled(1), "../prod")
    assert find(base() | files).replicas == {"prod": {"api": 6}, "staging": {"api": 1}}


def test_a_list_of_all_overlays_does_not_add_them(find):
    files = {"k8s/kustomization.yaml": "resources: [overlays/dev, overlays/prod]\n"}
    found = find(base() | DEV | overlay(PROD, "namespace: shop\n") | files)
    assert found.replicas == {"dev": {"api": 1}, "prod": {"shop/api": 2}}


def test_a_component_counts_only_where_it_is_used(find):
    component = (
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [w.yaml]\n"
    )
    files = overlay(PROD, "components: [../../parts/used]\n")
    for name in ("used", "unused"):
        files[f"k8s/parts/{name}/kustomization.yaml"] = component
        files[f"k8s/parts/{name}/w.yaml"] = deployment(name)
    assert find(base() | DEV | files).replicas == {"dev": {"api": 1}, "prod": {"api": 2, "used": 2}}


def test_files_that_a_kustomization_omits_never_displace_its_own(find):
    left = {"old.yaml": deployment(replicas=50), "scale.yaml": PATCH, "w.yaml": deployment("w")}
    found = find(base() | overlay(PROD) | {f"{PROD}/{name}": text for name, text in left.items()})
    assert found.replicas == {"prod": {"api": 2, "w?": 2}}


@pytest.mark.parametrize(
    ("extra", "cause", "line"),
    [
        ("  - absent.yaml\n", f"{PROD}/absent.yaml is not there", 3),
        ("  - ../../../../outside\n", "outside the checked tree", 3),
        ('  - "a\\0b"\n', "outside the checked tree", 3),
        ("  - .\n", "includes itself", None),
        ("frob: hunter2\n", "knows no field frob", None),
        ("patches: [{path: other.yaml}]\n", "a patch is for Deployment other", None),
        ("  - ../../base\n", "Deployment api is defined twice", None),
        (scaled(1, "nothing"), "names no workload", None),
    ],
)
def test_an_overlay_that_does_not_build_is_reported_and_the_others_are_checked(
    find, extra, cause, line
):
    patch = {f"{PROD}/other.yaml": PATCH.replace("api\n", "other\n")}
    found = find(base() | DEV | overlay(PROD, extra) | patch)
    (problem,) = found.environments["prod"].problems
    assert cause in problem.message
    assert not problem.assumed
    assert "hunter2" not in repr(problem)
    assert found.place(problem.origin)[:2] == (KUSTOMIZATION, line)
    assert found.replicas == {"dev": {"api": 1}, "prod": {}}


def test_a_kustomization_with_everything_commented_out_is_no_problem(find):
    assert find({KUSTOMIZATION: "resources:\n#  - deployment.yaml\n"}).problems == []


def test_an_empty_file_is_no_kustomization(find):
    (problem,) = find({KUSTOMIZATION: ""}).problems
    assert "is empty" in problem.message


def test_a_resource_that_does_not_parse_is_reported_at_its_line(find):
    (problem,) = find(base() | {"k8s/base/deployment.yaml": f"{deployment()}a: b: c\n"}).problems
    assert (problem.origin.path, problem.origin.span.line) == ("k8s/base/deployment.yaml", 23)


def test_when_every_overlay_fails_the_base_is_checked_and_never_the_patch(find):
    files = overlay(PROD, "  - absent.yaml\npatches: [{path: scale.yaml}]\n")
    found = find(base() | files | {f"{PROD}/scale.yaml": PATCH})
    assert (found.replicas, len(found.problems)) == ({"prod": {"api?": 2}}, 1)


def test_without_the_tools_the_base_is_read_as_it_is_written(find, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = find(base() | overlay(PROD, scaled(6)))
    assert [p.message.rpartition(": ")[2] for p in found.problems] == ["kustomize is not installed"]
    assert found.replicas == {"prod": {"api?": 2}}


@pytest.mark.needs("kubectl")
def test_kubectl_builds_where_kustomize_is_absent(find, monkeypatch, tmp_path):
    (tmp_path / "kubectl").symlink_to(shutil.which("kubectl"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find(base() | overlay(PROD, scaled(6))).replicas == {"prod": {"api": 6}}


@pytest.mark.parametrize(
    ("extra", "what", "is_error"),
    [
        ("  - https://me:hunter2@git.invalid/dashboards\n", "a remote resource", False),
        ("  - git@git.invalid:acme/postgres.git\n", "a remote resource", True),
        ("helmCharts: [{name: postgresql, repo: oci://x.invalid}]\n", "a remote chart", True),
        ("transformers: ['{apiVersion: acme/v1, kind: Sed}']\n", "a plugin", False),
    ],
)
def test_what_would_need_the_network_is_left_out_and_reported(find, extra, what, is_error):
    found = find(base() | overlay(PROD, extra))
    (problem,) = found.problems
    assert what in problem.message
    assert (not problem.assumed, found.replicas) == (is_error, {"prod": {"api": 2}})
    assert "hunter2" not in repr(problem)


def test_a_patch_for_a_remote_base_is_blamed_on_the_base(find):
    files = overlay(PROD, "patches: [{path: scale.yaml}]\n", "https://git.invalid/api")
    (problem,) = find(files | {f"{PROD}/scale.yaml": PATCH}).problems
    assert "a remote resource" in problem.message
    assert not problem.assumed


def test_a_built_in_transformer_is_given_its_file(find):
    transformer = header("builtin", "PatchTransformer", "t") + "path: scale.yaml\n"
    files = {f"{PROD}/t.yaml": transformer, f"{PROD}/scale.yaml": PATCH}
    found = find(base() | overlay(PROD, "transformers: [t.yaml]\n") | files)
    assert found.replicas == {"prod": {"api": 9}}


def test_a_kustomization_of_the_bare_base_is_not_added_to_its_renamed_overlays(find):
    files = base() | overlay("k8s", base="base") | overlay(PROD, "namePrefix: prod-\n")
    assert find(files).replicas == {"default": {"api": 2}, "prod": {"prod-api": 2}}


@pytest.mark.needs("helm")
def test_a_local_chart_is_inflated_and_not_counted_twice(find):
    inflate = "helmCharts:\n  - name: api\n    releaseName: shop\n    valuesFile: big.yaml\n"
    files = {KUSTOMIZATION: inflate, f"{PROD}/big.yaml": "replicas: 8\n"}
    found = find(files | chart(f"{PROD}/charts/api"))
    origin = found.one(environment="prod").origin
    assert found.replicas == {"prod": {"shop": 8}}
    assert found.place(origin.child(*REPLICAS)) == (f"{PROD}/big.yaml", 1, "8")


@pytest.mark.parametrize(("kind", "warnings"), [("secret", 0), ("configMap", 1)])
def test_what_is_generated_from_an_uncommitted_file_is_out_of_sight(find, kind, warnings):
    generator = f"{kind}Generator:\n  - name: db\n    envs: [.env]\n    literals: [A=b]\n"
    found = find(base() | overlay(PROD, generator))
    assert [one.kind for one in found.environments["prod"].objects] == ["Deployment"]
    assert [bool(problem.assumed) for problem in found.problems] == [True] * warnings


def test_an_overlay_with_no_namespace_goes_in_that_of_its_database(find):
    found = find(base() | overlay(PROD) | {"data/db.yaml": cluster(namespace="shop")})
    assert found.replicas == {"prod": {"shop/api": 2}}


class TestTracing:
    JSON_PATCH = """\
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: replace
        path: /spec/replicas
        value: 10
"""

    @pytest.mark.parametrize(
        ("extra", "path", "line", "value"),
        [
            ("namePrefix: eu-\n", "k8s/base/deployment.yaml", 6, "2"),
            (scaled(10), KUSTOMIZATION, 5, "10"),
            (scaled(2), KUSTOMIZATION, 5, "2"),
            ("patches: [{path: scale.yaml}]\n", f"{PROD}/scale.yaml", 6, "9"),
            (JSON_PATCH, KUSTOMIZATION, 8, "10"),
        ],
    )
    def test_the_last_word_on_a_value_is_found(self, find, extra, path, line, value):
        found = find(base() | overlay(PROD, extra) | {f"{PROD}/scale.yaml": PATCH})
        origin = found.one(environment="prod").origin
        assert found.place(origin.child(*REPLICAS)) == (path, line, value)
        assert found.place(origin.child(*POOL)) == ("k8s/base/deployment.yaml", 22, "10")

    def test_a_name_that_cannot_be_marked_costs_the_other_values_nothing(self, find):
        found = find(base() | overlay(PROD, scaled(7)))
        name, url = ("metadata", "name"), (*CONTAINER, "env", 0, "value")
        lines = found.lines(found.one(environment="prod"), name, url, REPLICAS, POOL)
        assert lines == [None, 20, 5, 22]

    def test_objects_that_change_places_when_marked_are_not_confused(self, find):
        text = f"{deployment('api')}---\n{deployment('api2')}"
        found = find(base() | {"k8s/base/deployment.yaml": text})
        first, _ = found.all("Deployment")
        label = ("spec", "selector", "matchLabels", "app")
        assert found.lines(first, label, (*CONTAINER, "name"), REPLICAS, POOL) == [9, 16, 6, 22]

    def test_a_mapping_is_found_in_the_base_though_a_patch_moved_it(self, find):
        patch = header("apps/v1", "Deployment", "api") + (
            "spec: {template: {spec: {containers: [{name: proxy, image: proxy}]}}}\n"
        )
        files = overlay(PROD, "patches: [{path: p.yaml}]\n") | {f"{PROD}/p.yaml": patch}
        found = find(base() | files)
        one = found.one(environment="prod")
        assert dig(one.body, *CONTAINER, "name") == "proxy"
        assert found.place(one.origin.child(*CONTAINER))[:2] == (f"{PROD}/p.yaml", 5)
        assert found.place(one.origin.child(*CONTAINER[:-1], 1))[:2] == (
            "k8s/base/deployment.yaml",
            16,
        )

    def test_generated_data_is_found_in_its_literal_env_file_or_file(self, find):
        generator = "configMapGenerator:\n  - name: c\n    literals: [A=20]\n"
        generator += "    envs: [b.env]\n    files: [c.ini=pool.ini]\n"
        files = {f"{PROD}/b.env": "\ufeffB=20\n", f"{PROD}/pool.ini": "[x]\nsize = 20\n"}
        found = find(base() | overlay(PROD, generator) | files)
        data = found.one("ConfigMap", "prod").origin.child("data")
        assert found.place(data.child("A")) == (KUSTOMIZATION, 5, "20")
        assert found.place(data.child("B")) == (f"{PROD}/b.env", 1, "20")
        assert found.place(data.child("c.ini").at(2, 8, 2)) == (f"{PROD}/pool.ini", 2, "20")
