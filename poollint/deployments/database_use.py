"""Quick tests of whether a chart or an object has to do with a database."""

from __future__ import annotations

import re

import orjson

from poollint.deployments.unit import string
from poollint.sources.objects import KubeObject

IMAGE = ("spec", "template", "spec", "containers", 0, "image")
DATABASE_WORDS = re.compile(
    rb"postgres|pgbouncer|mysql|mariadb|jdbc:|spring.datasource|hikari|sqlalchemy|cloud.?sql|cnpg"
    rb"|database.?(?:url|uri|host)|db.?(?:url|uri|host|pool)|pool.?size",
    re.I,
)


def mentions_database(chart: str, values: object) -> bool:
    """Whether a chart that is out of sight may be a database, or a client of one."""
    if "operator" in chart or chart == "cloudnative-pg":
        return False
    return DATABASE_WORDS.search(orjson.dumps([chart, values])) is not None


def is_server(one: KubeObject) -> bool:
    """Whether it looks like a database or a pooler."""
    names = f"{one.type[0]} {one.kind} {string(one.body, *IMAGE)}"
    return one.kind.endswith("Cluster") or DATABASE_WORDS.search(names.encode()) is not None


def may_be_client(one: KubeObject) -> bool:
    """Whether it looks like an application with a database."""
    if one.kind != "Deployment" or is_server(one):
        return False
    text = orjson.dumps(one.body)
    return b'"envFrom"' in text or DATABASE_WORDS.search(text) is not None
