"""poollint init."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from pathlib import Path

import click

from poollint.cli.common import check_paths
from poollint.errors import CannotRunError
from poollint.model.database import Database
from poollint.model.fleet import Client, Fleet
from poollint.reports.safe import printable
from poollint.sources.walk import CONFIG_NAMES, find_root

Section = dict[str, dict[str, str]]  # by name, each key and the rest of its line
_HEADER = "# What no other file says. Fill in what you know: a key left blank is ignored."


@click.command("init")
@click.argument("path", default=".", type=click.Path(exists=True, file_okay=False))
def command(path: str) -> int:
    """Write a starter poollint.yaml with the facts that no other file gives."""
    _, existing = find_root([path])
    if existing:
        raise CannotRunError(f"{existing} already exists; `poollint check` says what it lacks")
    fleets = [each.fleet for each in check_paths([path]).report.assessments]
    sections = {"databases": _databases(fleets), "workloads": _workloads(fleets)}
    if not any(sections.values()):
        found = any(fleet.workloads for fleet in fleets)
        why = "no fact is missing from a total" if found else "no workload with a pool was found"
        click.echo(f"{why}, so no poollint.yaml was written")
        return 0
    target = Path(path, CONFIG_NAMES[0])
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(_written(sections))
    except OSError as error:
        raise CannotRunError(f"{target}: {error.strerror}") from None
    click.echo(f"wrote {printable(str(target))}; fill in its blanks, then run `poollint check`")
    return 0


def _databases(fleets: list[Fleet]) -> Section:
    section: Section = {}
    for fleet in fleets:
        for database, clients in fleet.databases.items():
            if not (clients and database.max_connections.unknowns and _can_be_named(database)):
                continue
            lists = (
                {} if database.namespace else {"hosts": database.hosts, "secrets": database.secrets}
            )
            keys = {key: json.dumps(names) for key, names in lists.items() if names}
            keys["max_connections"] = " # as SHOW max_connections gives it"
            name = database.name if database.namespace else _short_name(database)
            section[name if section.get(name, keys) == keys else database.name] = keys
    return section


def _can_be_named(database: Database) -> bool:
    return bool(database.namespace or database.hosts or database.secrets)


def _short_name(database: Database) -> str:
    if database.hosts:
        return re.sub(r"(?<=[a-z])(\d*)[.:].*", r"\1", database.hosts[0])
    return database.secrets[0].rpartition("/")[2]


def _workloads(fleets: list[Fleet]) -> Section:
    section: Section = defaultdict(dict)
    for client in (client for fleet in fleets for client in fleet.clients):
        if client.workload and not client.pool.shadowed:
            for key, why in _missing(client).items():
                section[client.workload.id][key] = f" # {printable(why)}"
    return section


def _missing(client: Client) -> dict[str, str]:
    missing = {key: term.unknowns[0] for key, term in client.unknown_terms().items()}
    if client.database and not client.pooler and not _can_be_named(client.database):
        missing["database"] = "its host cannot be read: write a key of databases, or host[:port]"
    return missing


def _written(sections: dict[str, Section]) -> str:
    lines = [_HEADER]
    for title, section in sections.items():
        lines += [f"\n{title}:"] * bool(section)
        for name, keys in sorted(section.items()):
            lines.append(
                f"  {name if re.fullmatch(r'[a-z][a-z0-9./-]*', name) else json.dumps(name)}:"
            )
            lines += [f"    {key}: {rest}" for key, rest in keys.items()]
    return "\n".join(lines) + "\n"
