"""Azure Database for PostgreSQL Flexible Server, with its built-in PgBouncer."""

import re

from poollint.evaluation.terraform.functions import text
from poollint.evaluation.terraform.module import Block
from poollint.evaluation.terraform.roots import Stack
from poollint.model.origin import default_of
from poollint.model.quantity import Quantity, known
from poollint.model.text import Text
from poollint.readers.poolers.pgbouncer.settings import Settings
from poollint.readers.reading import Reading
from poollint.readers.terraform import managed
from poollint.readers.terraform.managed import Flags

_SERVER = "azurerm_postgresql_flexible_server"
_AZURE = default_of("Azure")
_DOMAIN = "postgres.database.azure.com"
_SKU = re.compile(r"(?:B|GP|MO)_Standard_(?:B([0-9]{1,2})(m?)s|([DE])([0-9]{1,3})\w+)")
_LIMIT_BY_GIB = {2: 50, 4: 429, 8: 859, 16: 1718, 32: 3437}
_PGBOUNCER_DEFAULTS = {
    "default_pool_size": "50",
    "pool_mode": "transaction",
    "max_client_conn": "5000",
    "max_prepared_statements": "0",
}


def read_azure(stack: Stack) -> Reading:
    reading = Reading()
    for block in stack.find(_SERVER):
        flags = Flags()
        flags.add([*stack.referring(f"{_SERVER}_configuration", "server_id", block)])
        hosts = managed.patterns(text(block, "name"), [f"{{}}.{_DOMAIN}"])
        reading.add(managed.server(block, "", flags, _limit(block), known(15, _AZURE), hosts))
        enabled = flags.written.get("pgbouncer.enabled")
        if enabled and enabled.value.lower() in ("true", "on") and hosts:
            reading.databases[-1].port = 5432
            reading.add(_pgbouncer(block, flags, enabled, hosts[0]))
    return reading


def _limit(block: Block) -> Quantity:
    sku = text(block, "sku_name")
    match = _SKU.fullmatch(sku.value) if sku else None
    if sku is None or match is None:
        return managed.no_estimate(block, sku)
    burstable, more_memory, series, cores = match.groups()
    per_core = {"D": 4, "E": 8}[series] if series else 4 if more_memory and burstable != "1" else 2
    limit = _LIMIT_BY_GIB.get(int(burstable or cores) * per_core, 5000)
    # The default is fixed when the server is created, and does not follow a resize.
    return managed.estimate(limit, sku)


def _pgbouncer(block: Block, flags: Flags, enabled: Text, host: str) -> Reading:
    settings = Settings(f"{block.address}.pgbouncer", enabled.origin, None)
    settings.pooler.hosts, settings.pooler.spelling = [f"{host}:6432"], "pgbouncer.{key}"
    settings.doubt("Azure's PgBouncer has the usual defaults")
    settings.set("listen_port", Text("6432", _AZURE))
    for key, value in _PGBOUNCER_DEFAULTS.items():
        settings.set(key, Text(value, _AZURE, f"pgbouncer.{key}", assumed=settings.pooler.unseen))
    for name, value_text in flags.written.items():
        if name.startswith("pgbouncer.") and name != "pgbouncer.enabled":
            settings.set(name.removeprefix("pgbouncer."), value_text)
    settings.add_entry(enabled.with_value("*"), {"host": enabled.with_value(host)}, enabled)
    return settings.reading()
