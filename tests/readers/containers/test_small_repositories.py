"""Source with no build file and no Dockerfile, beside the manifests."""

import pytest

from tests.support.manifests import cluster, deployment, manifest

URL = {"DATABASE_URL": "postgresql://app@db-rw/shop"}
SPRING = "spring.datasource.url=jdbc:postgresql://db-rw/shop\nspring.datasource.hikari.maximum-pool-size=7\n"


def engine(size):
    return (
        "import os\nfrom sqlalchemy import create_engine\n"
        f"engine = create_engine(os.environ['DATABASE_URL'], pool_size={size}, max_overflow=0)\n"
    )


def fleet(*names, env=URL, **container):
    pods = (deployment(name, env, surge=0, **container) for name in names)
    return {"k8s/all.yaml": manifest(cluster(), *pods)}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"orders.py": engine(7)}, None),
        ({"orders.py": engine(7)}, ["gunicorn", "orders:app", "--threads=8"]),
        ({"app/db.py": engine(7)}, None),
        ({"app/db.py": engine(7), "requirements.txt": ""}, None),
        ({"app/main.py": engine(7)}, ["uvicorn", "app.main:app"]),
        ({"app/main.py": engine(7)}, ["uvicorn", "main:app"]),
        ({"app/db.py": engine(7), "app/main.py": "from app.db import engine"}, None),
        ({"app/db.py": engine(7), "tools/dump.py": engine(50), "lint/check.py": ""}, None),
    ],
)
def test_standalone_python_is_the_only_application(lint, files, command):
    result = lint(files | fleet("web", **({"command": command} if command else {})))
    assert (result.peak, result.pool["workload"]) == (7, "shop/web")


def test_standalone_python_goes_by_its_directory_s_name(lint):
    files = {"orders/db.py": engine(7), "billing/db.py": engine(20), "conftest.py": ""}
    pools = lint(files | fleet("orders", "billing"))["pools"]
    assert {pool["workload"]: pool["max_size"] for pool in pools} == {
        "shop/orders": 7,
        "shop/billing": 20,
    }


def test_a_stray_script_does_not_rival_a_real_application(lint):
    real = {"server/Dockerfile": "FROM python\nCOPY . .", "server/db.py": engine(7)}
    assert lint(real | {"reports/dump.py": engine(50)} | fleet("web")).peak == 7


def test_a_script_for_operators_is_not_the_application(lint):
    assert not lint({"tools/dump.py": engine(50)} | fleet("web")).database["complete"]


@pytest.mark.parametrize("path", ["application.properties", "web/config/application.properties"])
def test_bare_spring_settings_are_an_application(lint, path):
    result = lint({path: SPRING} | fleet("web", env=None))
    assert (result.peak, result.pool["workload"]) == (7, "shop/web")


def test_bare_spring_settings_that_nothing_runs_are_read_once(lint):
    assert lint({"application.properties": SPRING}).pool["workload"] is None


def test_of_rivals_for_a_directory_the_one_with_a_sibling_wins(lint):
    files = {"api/Dockerfile": "FROM python\nCOPY . .", "api/db.py": engine(7)}
    files["site/Dockerfile"] = "FROM nginx"
    pools = lint(files | fleet("shop-api", "ocr-api", "shop-site"))["pools"]
    assert [pool["workload"] for pool in pools if pool["max_size"] == 7] == ["shop/shop-api"]
