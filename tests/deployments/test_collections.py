"""Which units of a repository are installed together, where nothing says."""

import pytest

from tests.support.environments import base, chart, deployment, header, overlay


def charts(count, values="values_large", **hosts):
    """The first has a second values file. Each has its own server, unless `hosts` says."""
    files = {f"charts/c0/{values.replace('_', '-')}.yaml": "replicas: 5\n"}
    for name in (f"c{number}" for number in range(count)):
        files |= chart(f"charts/{name}", name)
        host = hosts.get(name, f"{name}.example.com")
        files[f"charts/{name}/values.yaml"] = f"replicas: 2\npool: 10\nhost: {host}\n"
    return files


@pytest.mark.needs("helm")
def test_a_chart_of_a_collection_is_tried_with_only_those_that_share_its_server(find):
    found = find(charts(9, c4="c0.example.com")).replicas
    assert found["large"] == {"c0": 5, "c4": 2}
    assert len(found["default"]) == 9


@pytest.mark.needs("helm")
@pytest.mark.parametrize(("count", "name"), [(8, "large"), (9, "prod")])
def test_a_few_charts_or_a_stage_are_one_cluster(find, count, name):
    assert len(find(charts(count, f"values_{name}")).replicas[name]) == count


@pytest.mark.needs("kustomize")
@pytest.mark.parametrize(("namespace", "holder"), [("shop", "blue"), ("mail", "blue-schema")])
def test_an_overlay_of_jobs_belongs_to_the_one_whose_name_and_namespace_it_has(
    find, namespace, holder
):
    files = base() | overlay("k8s/overlays/blue", "namespace: shop\n")
    files |= overlay("k8s/overlays/blue-schema", f"namespace: {namespace}\n", "job.yaml")
    files["k8s/overlays/blue-schema/job.yaml"] = header("batch/v1", "Job", "schema")
    environments = find(files).environments
    has_job = [n for n, e in environments.items() if "Job" in {one.kind for one in e.objects}]
    assert has_job == [holder]


@pytest.mark.parametrize(
    ("folder", "is_read"),
    [("unused-services", False), ("templates_disabled", False), ("disabled-users", True)],
)
def test_a_folder_that_only_says_it_is_out_of_use_is_passed_over(find, folder, is_read):
    found = find({"k8s/api.yaml": deployment(), f"k8s/{folder}/old.yaml": deployment("old")})
    assert ("old" in found.replicas["default"]) is is_read


@pytest.mark.needs("helm")
def test_a_chart_whose_packaged_copy_is_rendered_is_not_unread(lint):
    needs = "dependencies: [{name: api, version: 1.0.0, repository: 'https://example.com'}]\n"
    files = {"shop/Chart.yaml": f"apiVersion: v2\nname: shop\nversion: 1.0.0\n{needs}"}
    result = lint(files | chart("api") | chart("shop/charts/api"))
    assert len(result["pools"]) == 1
    assert "input-not-checked" not in [each["rule"] for each in result["findings"]]
