"""What the deployers deliver to one environment stays together."""

from tests.deployments.test_gitops import application
from tests.support.environments import deployment, header

DELIVERED = {
    "argo/api.yaml": application("api", "stages/prod"),
    "argo/mail.yaml": application("mail", "apps/mail/prod"),
    "stages/prod/api.yaml": deployment("api", 2),
    "apps/mail/prod/mail.yaml": deployment("mail", 3),
}
TOGETHER = {"shop/api": 2, "shop/mail": 3}


def test_a_rival_that_nothing_delivers_takes_no_neighbour_away(find):
    found = find(DELIVERED | {"apps/api/prod/api.yaml": deployment("api", 9, "shop")})
    assert found.replicas == {"prod": TOGETHER, "prod/undelivered": TOGETHER | {"shop/api": 9}}


def test_an_application_that_is_written_twice_is_not_its_own_rival(find):
    found = find(DELIVERED | {"bootstrap/api.yaml": DELIVERED["argo/api.yaml"]})
    assert found.replicas == {"prod": TOGETHER}


def test_a_job_that_two_applications_run_does_not_part_them(lint):
    job = header("batch/v1", "Job", "schema") + "spec: {backoffLimit: %d}\n"
    jobs = {"stages/prod/job.yaml": job % 1, "apps/mail/prod/job.yaml": job % 2}
    assert {each["environment"] for each in lint(DELIVERED | jobs)["pools"]} == {"prod"}
