from collections.abc import Iterator

from poollint.model.database import Database
from poollint.model.finding import Finding, Label, Remedy, Row, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.load import load_of
from poollint.model.units import figure
from poollint.model.working import database_rows
from poollint.rules.definition import rule


@rule("database-limit-unknown", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """Clients of a database were found, and its limit was not.

    ## Why it matters

    The peak cannot be compared with anything. PostgreSQL's default of 100 is right only for a
    server that the repository itself runs, so it is never assumed for another.

    Unless you set this rule's level, it is info in stages such as dev beside another environment,
    and for a peak of 20 or less, which any server accepts. For a published chart, whose installers
    each pick a server, that figure is 92. Either needs every pool's size to be known. Databases
    whose hosts are out of sight may be one server, so their sum is what counts. It is also info
    where no pool's size is known, since `value-unresolved` then names the first step.

    ## How to fix it

    Run `SHOW max_connections` on the server, and add the printed line to poollint.yaml. `poollint
    init` writes the file for you.

    ## When to suppress it

    When the database has no fixed limit.
    """
    load = load_of(fleet)
    for database, clients in fleet.databases.items():
        if not (clients and database.max_connections.unknowns):
            continue
        peak = figure(load.demand(database))
        asked = f"can be asked for {peak} connection{'s' * (peak != '1')}"
        asked = "has clients" if peak == "?" else asked
        why = "" if database.can_be_named else f" ({clients[0].route})"
        # With no figure to hold against a limit, value-unresolved names the step that comes first.
        is_bare = peak == "?" and not database.is_only_declared
        yield Finding(
            database.name,
            f"{database.name} {asked}, and its limit is unknown{why}",
            [Label(database.origin.or_else(clients[0].pool.address.origin), "")],
            [*database_rows(load, database), Row("peak demand", "", peak)],
            [
                *_to_bring(fleet, database),
                Remedy(f"add to poollint.yaml: {_lines(database, clients[0])}"),
            ],
            severity=Severity.INFO if is_bare else Severity.ERROR,
            weight=load.demand(database).value,
        )


def _to_bring(fleet: Fleet, database: Database) -> list[Remedy]:
    """The limit is in the chart's absent dependency that the host is named for."""
    labels = [f"-{host.partition('.')[0]}" for host in database.hosts]
    return [
        problem.remedy
        for problem in fleet.problems
        if problem.remedy and problem.origin.keys[:1] == ("dependencies",)
        if any(label.endswith(f"-{problem.aspect}") for label in labels)
    ][:1]


def _lines(database: Database, client: Client) -> str:
    if database.is_only_declared or database.namespace:
        return f"databases: {{{database.name}: {{max_connections: N}}}}"
    if database.hosts or database.secrets:
        key, names = ("hosts", database.hosts) if database.hosts else ("secrets", database.secrets)
        return f"databases: {{NAME: {{{key}: [{', '.join(names)}], max_connections: N}}}}"
    return (
        f"databases: {{NAME: {{max_connections: N}}}} and workloads: {{{client.subject}:"
        " {database: NAME}}"
    )
