"""poollint init."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import click

from poollint.cli.checking import check_paths
from poollint.edits.files import replace_file
from poollint.edits.questions import Questions, with_questions, written
from poollint.edits.splices import NotEditableError
from poollint.errors import CannotRunError
from poollint.model.fleet import Client, Fleet
from poollint.parsing.decoding import split_mark
from poollint.reports.safe import printable
from poollint.sources.tree import Tree
from poollint.sources.walk import CONFIG_NAMES, find_root

Section = dict[str, dict[str, str]]  # by name, each key and the rest of its line
_HEADER = "# What no other file says. Fill in what you know: a key left blank is ignored."
_LIMIT = {"max_connections": " # as SHOW max_connections gives it"}
_ONE_SERVER = " # do all of these lead to one server? Give any that does not an entry of its own"


@click.command("init")
@click.argument("path", default=".", type=click.Path(exists=True, file_okay=False))
def command(path: str) -> int:
    """Start or add to poollint.yaml, with blanks for the facts that no other file gives."""
    _, existing = find_root([path])
    checked = check_paths([str(existing.parent) if existing else path])
    fleets = checked.report.active
    sections = {
        "databases": _databases(fleets, checked.config.databases),
        "workloads": _workloads(fleets),
    }
    questions: Questions = {
        title: {name: dict(keys) for name, keys in sorted(section.items())}
        for title, section in sections.items()
        if section
    }
    target = existing or Path(path, CONFIG_NAMES[0])
    if not questions:
        found = any(fleet.workloads for fleet in fleets)
        why = "no fact is missing from a total" if found else "no workload with a pool was found"
        unread = "; `poollint check` lists what was not read" * any(f.partial for f in fleets)
        click.echo(f"nothing to ask: {why}, so no poollint.yaml was written{unread}")
        return 0
    try:
        done = _added(target, questions) if existing else _started(target, questions)
    except OSError as error:
        raise CannotRunError(f"{target}: {error.strerror}") from None
    click.echo(f"{done} {printable(str(target))}; fill in its blanks, then run `poollint check`")
    return 0


def _started(target: Path, questions: Questions) -> str:
    with target.open("x", encoding="utf-8") as file:
        file.write(with_questions(_HEADER, questions))
    return "wrote"


def _added(target: Path, questions: Questions) -> str:
    mark, old = split_mark(target.read_bytes())
    try:
        new = with_questions(old.decode(), questions).encode()
    except (NotEditableError, UnicodeDecodeError) as error:
        click.echo("\n".join(written(questions)))
        why = error if isinstance(error, NotEditableError) else "it is not UTF-8"
        raise CannotRunError(f"add the lines above to {target} yourself, since {why}") from None
    if new == old:
        return "nothing new to ask in"
    replace_file(Tree(str(target.parent), [target.name]), target.name, mark + new)
    return "added to"


def _databases(fleets: list[Fleet], declared: Collection[str]) -> Section:
    section: Section = {}
    secrets: set[str] = set()
    for fleet in fleets:
        for database, clients in fleet.databases.items():
            if not (clients and database.max_connections.unknowns and database.can_be_named):
                continue
            if database.namespace or database.name in declared:
                section[database.name] = dict(_LIMIT)
            elif database.hosts:
                keys = {"hosts": json.dumps(database.hosts), **_LIMIT}
                name = re.sub(r"(?<=[a-z])(\d*)[.:].*", r"\1", database.hosts[0])
                is_free = section.get(name, keys) == keys and name not in declared
                section[name if is_free else database.name] = keys
            else:
                secrets.update(database.secrets)
    # An entry for each Secret would give each the whole limit of a server that they may share.
    if secrets:
        name = "server" if len(secrets) > 1 else min(secrets).rpartition("/")[2]
        while name in section or name in declared:
            name += "-2"
        listed = json.dumps(sorted(secrets)) + f" {_ONE_SERVER}" * (len(secrets) > 1)
        section[name] = {"secrets": listed, **_LIMIT}
    return section


def _workloads(fleets: list[Fleet]) -> Section:
    section: Section = defaultdict(dict)
    for client in (client for fleet in fleets for client in fleet.clients):
        if client.workload and not client.pool.shadowed:
            for key, why in _missing(client).items():
                section[client.workload.id][key] = f" # {printable(why)}"
    return section


def _missing(client: Client) -> dict[str, str]:
    missing = {key: term.unknowns[0] for key, term in client.unknown_terms().items()}
    if guess := client.guess:
        missing["pool_size"] = f"it is only assumed that {guess.assumptions[0]}"
    if client.database and not client.pooler and not client.database.can_be_named:
        missing["database"] = "its host cannot be read: write a key of databases, or host[:port]"
    return missing
