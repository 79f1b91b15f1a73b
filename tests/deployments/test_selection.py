"""`--env` renders less, and says the same."""

import pytest

from poollint import engine
from poollint.deployments import find_environments, rendering
from tests.support.environments import base, chart, cluster, deployment, overlay, scaled

pytestmark = pytest.mark.needs("helm", "kustomize")

VALUES = "replicas: 2\npool: 10\nhost: db.example.com\n"
SHOP = (
    chart(
        "orders", "orders", values=VALUES, values_staging="pool: 5\n", values_prod="replicas: 9\n"
    )
    | base("mail/base", "mail")
    | overlay("mail/overlays/staging", scaled(1, "mail"))
    | overlay("mail/overlays/prod")
    | {"platform/database.yaml": cluster("store", limit=50)}
)
STAGING = {"orders/values-staging.yaml", "mail/overlays/staging"}
PROD = {"orders/values-prod.yaml", "mail/overlays/prod"}
DECLARED = """\
environments:
  prod: {overlays: [mail/overlays/prod]}
  staging: {overlays: [mail/overlays/staging]}
"""
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: search-prod}
spec:
  source: {path: search}
"""


@pytest.fixture
def rendered_for(lint, monkeypatch):
    """What is rendered for an environment, once its report is seen to be unchanged by that."""

    def check(files, wanted):
        made, make = set(), rendering.make

        def note(bench, recipe):
            made.add((recipe.path, *recipe.files)[-1])
            return make(bench, recipe)

        with monkeypatch.context() as patch:
            patch.setattr(rendering, "make", note)
            report = lint(files, "--env", wanted)
        monkeypatch.setattr(engine, "find_environments", lambda *all: find_environments(*all[:3]))
        whole = lint({}, "--env", wanted)
        assert report["databases"]
        assert report == whole
        return made - {"orders"}  # its bare values may stand in anywhere

    return check


def test_other_environments_are_not_rendered(rendered_for):
    assert rendered_for(SHOP, "production") == PROD


def test_nor_are_those_that_are_declared(rendered_for):
    assert rendered_for(SHOP | {"poollint.yaml": DECLARED}, "prod") == {"mail/overlays/prod"}


def test_a_server_that_other_clusters_may_share_needs_them_all(rendered_for):
    files = SHOP | {"orders/values.yaml": VALUES.replace("db.example.com", "a.rds.amazonaws.com")}
    assert rendered_for(files, "prod") == PROD | STAGING


def test_a_region_needs_the_others_that_share_its_server(rendered_for):
    regions = {"values_prod_eu": "pool: 3\n", "values_prod_us": "pool: 4\n"}
    files = chart("orders", "orders", values=VALUES, values_dev="pool: 1\n", **regions)
    assert rendered_for(files, "prod-eu") == {f"orders/values-prod-{r}.yaml" for r in ("eu", "us")}


def test_a_stage_selects_its_regions(lint):
    files = base("base", "mail") | overlay("overlays/prod-eu") | overlay("overlays/prod-us")
    result = lint(files | overlay("overlays/dev"), "--env", "prod")
    assert {each["environment"] for each in result["pools"]} == {"prod-eu", "prod-us"}


def test_a_region_needs_the_stage_that_it_borrows_from(rendered_for):
    files = SHOP | {"edge/prod-eu/edge.yaml": deployment("edge")}
    assert rendered_for(files, "prod-eu") == PROD


def test_a_possible_rival_of_a_shared_unit_is_rendered(rendered_for):
    files = SHOP | chart("search", "search", values=VALUES, values_staging="", values_dev="")
    made = rendered_for(files | {"legacy/old/search.yaml": deployment("search")}, "prod")
    assert "search/values-staging.yaml" in made
    assert made.isdisjoint(STAGING)


def test_one_rival_beside_a_shared_unit_is_enough(rendered_for):
    files = chart("search", "search", values=VALUES, values_base="", values_dev="", values_qa="")
    files["argo/search.yaml"] = APPLICATION.replace("search-prod", "search").replace(
        "path: search", "path: search, helm: {valueFiles: [values-base.yaml]}"
    )
    assert "search/values-qa.yaml" not in rendered_for(SHOP | files, "prod")


def test_what_may_deliver_to_the_environment_is_rendered(rendered_for):
    files = SHOP | chart("search", "search")
    files["hub/dev/kustomization.yaml"] = "resources: [search.yaml]\n"
    files["hub/dev/search.yaml"] = APPLICATION
    assert "hub/dev" in rendered_for(files, "prod")


def test_all_is_rendered_beside_the_source_of_a_client(rendered_for):
    files = {"app/requirements.txt": "sqlalchemy\n", "app/main.py": "import sqlalchemy\n"}
    assert rendered_for(SHOP | files, "prod") == PROD | STAGING
