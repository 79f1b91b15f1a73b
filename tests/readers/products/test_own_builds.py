"""Images that are named for a product, under an owner that the catalogue does not list."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest

WEB = {"DB_HOST": "db-rw", "WEB_CONCURRENCY": 3}


def run(lint, image, env, **container):
    app = deployment("app", env, 2, 0, image=image, **container)
    return lint({"k8s.yaml": manifest(app, cluster(20))})


@pytest.mark.parametrize(
    "image", ["ghcr.io/acme/mastodon:7", "acme-labs/acme-mastodon", "acme/mastodon-custom:1"]
)
def test_it_is_assumed_to_be_the_product(lint, image):
    result = run(lint, image, WEB | {"MAX_THREADS": 4}, args=["bundle", "exec", "puma"])
    assert result["databases"][0]["peak_connections"] == 2 * 3 * 4
    assert result.finding("fleet-over-budget")["severity"] == "warning"


def test_it_counts_though_no_address_is_given_yet(lint):
    result = run(lint, "acme/acme-mastodon", {}, args=["bundle", "exec", "rails", "s"])
    assert max(each["peak_connections"] for each in result["databases"]) == 2 * 2 * 5


@pytest.mark.parametrize("image", ["acme/wait-for-mastodon", "acme/mastodon-bot", "acme/archive"])
def test_another_word_makes_it_another_program(lint, image):
    assert run(lint, image, WEB)["databases"][0]["peak_connections"] == 0


def test_a_product_that_keeps_its_data_in_a_file_is_still_no_client(lint):
    assert run(lint, "acme/acme-grafana", {})["workloads"][0]["status"] == "not a client"


def test_a_size_that_is_in_sight_comes_first(lint):
    result = run(lint, "acme/mastodon", hikari(11))
    assert result.finding("fleet-over-budget")["severity"] == "error"


def test_a_frameworks_command_makes_a_possible_client(lint):
    result = run(lint, "acme/shop", {}, args=["bundle", "exec", "sidekiq"])
    assert not result["databases"][0]["complete"]


def test_a_build_on_an_official_php_image_keeps_its_workers(lint):
    wiki = deployment("wiki", {"DB_HOST": "db"}, surge=0, replicas=1, image="acme/mediawiki:1")
    assert lint({"wiki.yaml": manifest(wiki)})["databases"][0]["complete"] is False
    build = {"mediawiki/Dockerfile": "FROM mediawiki:1.43\nCOPY skins /var/www/html/skins\n"}
    assert lint(build).peak == 150


@pytest.mark.parametrize(
    ("env", "size"),
    [
        ({"MB_DB_TYPE": "postgres", "MB_DB_HOST": "db-rw"}, 15),
        ({"db__P__url": "jdbc:postgresql://db-rw/app"}, 30),
        ({"SONAR_JDBC_URL": "jdbc:postgresql://db-rw/app"}, 120),
    ],
)
def test_a_products_own_variable_gives_it_away_under_any_name(lint, env, size):
    result = run(lint, "acme/insights", env)
    assert result["databases"][0]["peak_connections"] == 2 * size
    assert result.finding("fleet-over-budget")["severity"] == "warning"


@pytest.mark.parametrize(
    ("image", "env"),
    [
        ("acme/report", {"DB_HOST": "db-rw", "GRAFANA_URL": "http://grafana"}),
        ("python:3.12", {"MB_DB_TYPE": "postgres", "MB_DB_HOST": "db-rw"}),
    ],
)
def test_a_neighbour_of_a_product_is_not_the_product(lint, image, env):
    assert run(lint, image, env)["databases"][0]["peak_connections"] == 0


def test_a_size_for_each_cpu_follows_the_limit(lint):
    env, limits = {"DSN": "postgres://db-rw/app"}, {"limits": {"cpu": "2500m"}}
    assert run(lint, "oryd/kratos:v26.2.0", env, resources=limits).peak == 2 * 2 * 3
