"""Signs of a database. An example or placeholder Secret may point at one, but never invent one."""

from __future__ import annotations

import base64
import re
from contextlib import suppress

import orjson

from poollint.deployments.environments.naming import is_example
from poollint.deployments.unit import scalars, string
from poollint.sources.objects import CONFIG_MAP, SECRET, SERVICE, KubeObject, dig

IMAGE = ("spec", "template", "spec", "containers", 0, "image")
DATABASE_WORDS = re.compile(
    rb"postgres|pgbouncer|mysql|mariadb|jdbc:|spring.datasource|hikari|sqlalchemy|cloud.?sql|cnpg"
    rb"|database.?(?:url|uri|host)|db.?(?:url|uri|host|pool)|pool.?size",
    re.I,
)

_URL_HOST = re.compile(r"(?:sql|postgres|mariadb)[\w+]*://(?:[^\s/]*@)?([^\s/:?;,]+)", re.I)
_HOST_KEY = re.compile(
    r"(?:db|database|pg|postgres(?:ql)?|mysql)[._-]?(?:host(?:name)?|server)$", re.I
)
_PLACEHOLDER = re.compile(
    r"[<{$]|^(?:your|my)[_-]?(?:db|database|rds|postgres)?[_-]?(?:host|endpoint)|^your[_-]"
    r"|change[_-]?(?:me|this|it)|replace|placeholder|^x{3,}|^todo$|^host(?:name)?$",
    re.I,
)


def mentions_database(chart: str, values: object) -> bool:
    """Whether a chart that is out of sight may be a database, or a client of one."""
    if "operator" in chart or chart == "cloudnative-pg":
        return False
    return DATABASE_WORDS.search(orjson.dumps([chart, values])) is not None


def is_server(one: KubeObject) -> bool:
    """Whether it looks like a database or a pooler."""
    signs = f"{one.type[0]} {one.kind} {string(one.body, *IMAGE)}"
    return one.kind.endswith("Cluster") or DATABASE_WORDS.search(signs.encode()) is not None


def may_be_client(one: KubeObject) -> bool:
    """Whether it looks like an application with a database."""
    if one.kind != "Deployment" or is_server(one):
        return False
    text = orjson.dumps(one.body)
    return b'"envFrom"' in text or DATABASE_WORDS.search(text) is not None


def without_misleading_hints(objects: list[KubeObject]) -> list[KubeObject]:
    """Put out of sight each Secret that does not say where its database really is."""
    doubtful = [o for o in objects if o.type == SECRET or (o.assumed and o.type == CONFIG_MAP)]
    if not doubtful:
        return objects
    servers = {one.name for one in objects if one.type == SERVICE or one.kind == "Pooler"}
    servers |= {f"{one.name}-rw" for one in objects if one.kind == "Cluster"}
    hidden = {one for one in doubtful if _misleads(one, servers)}
    return [one for one in objects if one not in hidden]


def _misleads(one: KubeObject, servers: set[str]) -> bool:
    if "sops" in one.body:
        return True
    hosts = database_hosts(one)
    if one.assumed and is_example(one.origin.path or ""):
        known = all(host.partition(".")[0] in servers for host in hosts)
        return not known or (one.type == SECRET and not hosts)
    return any(_PLACEHOLDER.search(host) and host not in servers for host in hosts)


def database_hosts(one: KubeObject) -> set[str]:
    """The hosts in an object's database URLs and in settings such as DB_HOST."""
    hosts: set[str] = set()
    if one.kind == "CustomResourceDefinition":  # a schema, and often a vast one
        return hosts
    for keys, value in scalars(one.body).items():
        if not isinstance(value, str):
            continue
        if one.type == SECRET and keys[0] == "data":
            with suppress(ValueError):
                value = base64.b64decode(value).decode()
        name = dig(one.body, *keys[:-1], "name") if keys[-1] == "value" else keys[-1]
        if _HOST_KEY.search(str(name)):
            hosts.add(value.strip().partition(":")[0])
        hosts.update(_URL_HOST.findall(value))
    return hosts - {""}
