import pytest

from poollint.deployments.cloud_run import services_in
from poollint.sources.objects import dig
from poollint.sources.tree import Tree


def services(tmp_path, flags):
    step = f"{{entrypoint: gcloud, args: [run, deploy, api, --image, acme/api, {flags}]}}"
    (tmp_path / "cloudbuild.yaml").write_text(f"steps: [{step}]")
    return list(services_in(Tree(str(tmp_path), ["cloudbuild.yaml"]), "cloudbuild.yaml"))


def test_a_deployment_is_a_service_with_its_ceiling_and_variables(tmp_path):
    (service,) = services(tmp_path, "--max-instances=4, '--set-env-vars=A=1,B=x=y'")
    template = service.body["spec"]["template"]
    assert dig(template, "metadata", "annotations", "autoscaling.knative.dev/maxScale") == "4"
    variables = [(each["name"], each["value"]) for each in template["spec"]["containers"][0]["env"]]
    assert (service.name, variables, service.assumed) == ("api", [("A", "1"), ("B", "x=y")], "")


@pytest.mark.parametrize("flags", ["--set-secrets=A=a:1", "--max-instances=$_MAX"])
def test_a_command_that_is_not_read_in_full_is_left_unread(tmp_path, flags):
    assert services(tmp_path, flags) == []


@pytest.mark.parametrize(("ceiling", "peaks"), [("4", [56]), ("$_MAX", [])])
def test_a_check_counts_the_service_or_says_that_it_did_not(lint, ceiling, peaks):
    variables = "--set-env-vars=DATABASE_URL=postgres://pg.example.com/shop,DB_POOL_SIZE=7"
    flags = f"--image, acme/api, '--max-instances={ceiling}', '{variables}'"
    step = f"{{entrypoint: gcloud, args: [run, deploy, api, {flags}]}}"
    result = lint({"cloudbuild.yaml": f"steps: [{step}]"})
    assert [each["peak_connections"] for each in result["databases"]] == peaks
    unread = [each for each in result["findings"] if each["rule"] == "input-not-checked"]
    assert len(unread) == (not peaks)
