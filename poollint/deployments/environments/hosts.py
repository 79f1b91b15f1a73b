"""The database hosts that objects name, and the Secrets whose host is only a placeholder."""

import re
from functools import lru_cache

from poollint.deployments.environments.naming import is_example
from poollint.parsing.decoding import from_base64
from poollint.parsing.regex import lazy_regex
from poollint.parsing.scalars import scalars
from poollint.sources.objects import CONFIG_MAP, SECRET, SERVICE, KubeObject, dig

_URL_HOST = lazy_regex(r"(?:sql|postgres|mariadb)[\w+]*://(?:[^\s/]*@)?([^\s/:?;,]+)", re.I)
_HOST_KEY = lazy_regex(
    r"(?:db|database|pg|postgres(?:ql)?|mysql)[._-]?(?:host(?:name)?|server)$", re.I
)
# A sieve for those two. Apart, each starts with plain text, which is far quicker to search for.
_SIGNS = [
    *map(re.compile, ("sql", "postgres", "mariadb")),
    *(re.compile(f"{word}[._-]?(?:host|server)") for word in ("db", "database", "pg")),
]
_PLACEHOLDER = lazy_regex(
    r"[<{$]|^(?:your|my)[_-]?(?:db|database|rds|postgres)?[_-]?(?:host|endpoint)|^your[_-]"
    r"|change[_-]?(?:me|this|it)|replace|placeholder|^x{3,}|^todo$|^host(?:name)?$",
    re.I,
)


def without_placeholders(objects: list[KubeObject]) -> list[KubeObject]:
    """Leave out each Secret that does not say where its database really is.

    An example may point at a database that is in sight, but must never add one.
    """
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
    return bool(hosts) and all(_PLACEHOLDER.search(host) and host not in servers for host in hosts)


@lru_cache(8192)  # asked again for each environment that holds the object
def database_hosts(one: KubeObject) -> set[str]:
    """The hosts in an object's database URLs and in settings such as DB_HOST."""
    hosts: set[str] = set()
    if one.kind == "CustomResourceDefinition":  # a schema, and often a vast one
        return hosts
    text = repr(one.body).lower()
    if one.type != SECRET and not any(sign.search(text) for sign in _SIGNS):
        return hosts
    for keys, value in scalars(one.body).items():
        if not isinstance(value, str):
            continue
        if one.type == SECRET and keys[0] == "data":
            value = from_base64(value) or value
        name = dig(one.body, *keys[:-1], "name") if keys[-1] == "value" else keys[-1]
        if _HOST_KEY.search(str(name)):
            hosts.add(value.strip().partition(":")[0])
        hosts.update(_URL_HOST.findall(value))
    return hosts - {""}
