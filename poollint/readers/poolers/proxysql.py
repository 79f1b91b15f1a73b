"""ProxySQL, from proxysql.cnf. All its users share one pool toward each server."""

import re
from typing import Any

import libconf

from poollint.catalogue.poolers import PROXYSQL
from poollint.model.finding import InputError
from poollint.model.pooler import Entry, Knob, Pooler, Section
from poollint.model.text import HOLE, Text
from poollint.readers.containers.container import Container
from poollint.readers.poolers import configured
from poollint.readers.reading import Reading
from poollint.readers.servers.startup import Server
from poollint.sources.objects import mapping

_PROXYSQL = Server(re.compile("proxysql"), ("proxysql",), 6033)
_VARIABLES = Knob.CLIENTS, Knob.LONGEST_WAIT, Knob.CLIENT_IDLE


def read(container: Container) -> Reading | None:
    if _PROXYSQL.image_of(container) is None:
        return None
    pooler = configured.new_pooler(container, PROXYSQL, _PROXYSQL.port)
    file = configured.configuration(container, _PROXYSQL, "/etc/proxysql.cnf")
    # The parser would open an included file on this machine.
    if file is None or file.value == HOLE or "@include" in file.value:
        return configured.out_of_sight(pooler, file)
    try:
        document = libconf.loads(file.value)
    except (libconf.ConfigParseError, ValueError, RecursionError):
        if configured.may_be_template(container, file):
            return configured.out_of_sight(pooler, file)
        cause = "it is not in libconfig's form, as ProxySQL needs"
        raise InputError(cause, file.origin, "correct the file") from None
    protocol = "pgsql" if _rows(document, "pgsql_servers") else "mysql"
    _read_protocol(pooler, file, document, protocol)
    return Reading(poolers=[pooler])


def _read_protocol(pooler: Pooler, file: Text, document: Any, protocol: str) -> None:
    def store(section: Section, knob: Knob, row: dict[str, Any], key: str) -> None:
        if key in row:
            configured.set_number(section, pooler.key(knob), configured.placed(file, key, row[key]))

    variables = mapping(document, f"{protocol}_variables")
    engine, port = ("postgresql", 5432) if protocol == "pgsql" else ("mysql", 3306)
    for knob in _VARIABLES:
        store(pooler.settings, knob, variables, pooler.key(knob))
    if str(variables.get("multiplexing")).lower() in ("false", "0"):
        pooler.settings.words["multiplexing"] = Text("session", file.origin, "multiplexing")
    listening = re.search(r":([0-9]{1,5})", str(variables.get("interfaces")))
    pooler.port = int(listening[1]) if listening else 6133 if protocol == "pgsql" else pooler.port
    users = _rows(document, f"{protocol}_users")
    for user in users:
        section = pooler.users[str(user.get("username"))] = Section()
        store(section, Knob.USER_CLIENTS, user, "max_connections")
    usual = [user.get("default_hostgroup", 0) for user in users[:1]]
    servers = _rows(document, f"{protocol}_servers")
    servers.sort(key=lambda row: row.get("hostgroup", row.get("hostgroup_id")) not in usual)
    hosts = [(row.get("address", row.get("hostname")), row.get("port", port)) for row in servers]
    entry = pooler.entries["*"] = Entry("*", configured.backend(file, hosts, engine))
    for row in servers[:1]:
        store(entry.settings, Knob.POOL_SIZE, row, "max_connections")
    # Its own database on disk wins over the file, and its admin interface changes that.
    pooler.unseen = "nothing has changed ProxySQL's settings through its admin interface"


def _rows(document: Any, table: str) -> list[dict[str, Any]]:
    rows = document.get(table)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, tuple | list) else []
