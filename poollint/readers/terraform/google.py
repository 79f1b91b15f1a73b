"""Google Cloud SQL, as a resource or as a call to the sql-db module."""

from poollint.evaluation.terraform.functions import member, text, word
from poollint.evaluation.terraform.module import Block
from poollint.evaluation.terraform.roots import Stack, referent
from poollint.model.origin import default_of
from poollint.model.quantity import Quantity, known
from poollint.model.text import HOLE
from poollint.readers.databases.cloud_sql import limit_of_tier
from poollint.readers.reading import Reading
from poollint.readers.terraform import managed
from poollint.readers.terraform.managed import Flags

_MODULE = r"sql-db\S*/modules/(?:postgresql|mysql|safer_mysql)"


def read_google(stack: Stack) -> Reading:
    reading = Reading()
    instances = stack.find("google_sql_database_instance", _MODULE)
    for block in instances:
        engine = word(block, "database_version")
        if engine.startswith("SQLSERVER"):
            continue
        flags = Flags()
        flags.add(member(_settings(block), "database_flags"))
        # A replica has the limit of its primary, if that is larger.
        chain = filter(None, (block, referent(block, "master_instance_name", instances)))
        limit = max((_limit(each, engine) for each in chain), key=lambda each: each.value)
        name = text(block, "name")
        if name and word(block, "random_instance_name") == "true":
            name = name.with_value(f"{name.value}-{HOLE}")
        project = managed.wildcard(text(block, "project") or text(block, "project_id"))
        place = f"{project}:{managed.wildcard(text(block, 'region'))}:"
        names = managed.patterns(name, ["{}"])
        hosts = [root + place + each for each in names for root in ("", "/*/")]
        reserved = known(3, default_of("PostgreSQL"))
        reading.add(managed.server(block, engine, flags, limit, reserved, hosts))
    return reading


def _settings(block: Block) -> Block:
    settings = member(block.get("settings"), "0")
    return settings if isinstance(settings, Block) else block


def _limit(block: Block, engine: str) -> Quantity:
    tier = text(_settings(block), "tier")
    limit = limit_of_tier(tier.value) if tier and "MYSQL" not in engine else None
    return managed.estimate(limit, tier) if tier and limit else managed.no_estimate(block, tier)
