import re
from collections.abc import Iterator

from poollint.model.account import Status
from poollint.model.database import Database
from poollint.model.finding import GUESSED, UNUSED, Finding, Label, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.load import load_of
from poollint.model.pooler import Pooler
from poollint.model.text import Missing, gap_behind
from poollint.model.working import client_row, label
from poollint.rules.definition import rule
from poollint.rules.sessions import mode_of

_INIT = Remedy("run `poollint init`, and fill in the figures that it asks for")
_GIVE_SOURCE = Remedy("give its source as a second root: `poollint check . PATH`")
_GIVE_CLIENTS = Remedy(
    "give what deploys its clients as a second root, `poollint check . PATH`, or name them in"
    " poollint.yaml"
)
_SPARE = r"(?<![a-z])(?:tests?|ci|e2e|restored?|recovery|clone|backup|replica|standby)(?![a-z])"
_OTHER_USE = (
    r"[/._-](?:licen[cs]e|cache|redis|valkey|kafka|rabbitmq|smtp|s3|minio|rclone|oauth2?|oidc|sso"
    r"|sentry|otel|slack|github|tls|token|client|api-?key)(?:-(?:conf(?:ig)?|secrets?|cred\w+|env))?$"
)


@rule("value-unresolved", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A term of a total is unknown or a guess, or a client may have been missed.

    ## Why it matters

    The total leaves that term out, so it can prove that the fleet is too large and never that it
    fits. Common causes are a worker count that follows the node's CPUs, a pool size baked into an
    image, and a DaemonSet. A workload whose variables are out of sight may be a client of any
    database that it can reach. It is only info where source with a driver is given no database, or
    where what is out of sight is named for something else, as `shop-smtp` is.

    A pool's size is a guess where it is a library's default, the catalogue does not describe the
    image, and the code that could override it is absent or was not followed. A server with no
    client but backups, exporters and migrations most often has one that was not recognised, or that
    another repository deploys. It is only info where it is named for tests, or as a copy, as
    `db-restore` is. These two are reported for files only, and are never errors.

    ## How to fix it

    Set the value where poollint can read it, or declare it as the finding shows. For a workload
    that uses no database, declare `database: none`. Where an image's source, or a server's clients,
    are in another repository, check both: `poollint check . ../orders`.

    ## When to suppress it

    Declare a generous figure instead, so that the workload still counts.
    """
    load = load_of(fleet)
    # A sum that is whole has no unknown term, unless a pooler's or a proxy's cap hides one.
    whole = {database for database in fleet.databases if not load.demand(database).unknowns}
    for client in fleet.clients:
        if client.database in whole and not (client.pooler or client.proxy):
            continue
        workload, pool = client.workload, client.pool
        if workload and (missing := client.unknown_terms()):
            reasons = dict.fromkeys(why for term in missing.values() for why in term.unknowns)
            cause = "; ".join(reasons)
            keys = ", ".join(f"{key}: N" for key in missing)
            against = f" against {client.target.name}" if client.target else ""
            yield Finding(
                workload.id,
                f"{client.name} is not counted in full{against}: {cause}",
                [label(term, "", pool.origin) for term in missing.values()],
                [client_row(load, client)],
                [Remedy(f"add to poollint.yaml: workloads: {{{workload.id}: {{{keys}}}}}"), _INIT],
                aspect=pool.name,
                cause=cause,
                severity=Severity.ERROR if _is_given_database(client) else Severity.INFO,
            )
    for pooler, clients in fleet.poolers.items():
        if clients:
            yield from _pooler(pooler, clients)
    yield from _guesses(fleet)
    yield from _possible_clients(fleet)
    yield from map(_unused, fleet.unused)


def _guesses(fleet: Fleet) -> Iterator[Finding]:
    """Admission has a warning of its own for a raise that rests on one."""
    load = load_of(fleet)
    for client in fleet.clients:
        workload, pool = client.workload, client.pool
        if not (workload and (guess := client.guess) and workload.origin.path):
            continue
        if (counted := load.connections(client)).unknowns or not counted.value:
            continue
        cure = f"add to poollint.yaml: workloads: {{{workload.id}: {{pool_size: N}}}}"
        yield Finding(
            workload.id,
            f"{client.name} is counted by a guess: {GUESSED}",
            [Label(pool.origin.or_else(workload.origin), "")],
            [client_row(load, client)],
            [Remedy(cure), _INIT, *([] if workload.source else [_GIVE_SOURCE])],
            guess.assumptions,
            aspect=f"guess {pool.name}",
            weight=counted.value,
            cause=GUESSED,
        )


def _unused(database: Database) -> Finding:
    name = database.name
    clients = f"add to poollint.yaml: workloads: {{ID: {{database: {name}, pool_size: N}}}}"
    others = f"add to poollint.yaml: databases: {{{name}: {{other_clients: {{NAME: N}}}}}}"
    return Finding(
        name,
        f"{name} was not checked: {UNUSED}",
        [Label(database.origin, "")],
        remedies=[_GIVE_CLIENTS, Remedy(clients), Remedy(others)],
        assumptions=("a server that is deployed has a client",),
        severity=Severity.INFO if re.search(_SPARE, name.rpartition("/")[2]) else Severity.ERROR,
        aspect="unused",
        cause=UNUSED,
    )


def _is_given_database(client: Client) -> bool:
    """As against a tool or an agent that only shares its source with what has a driver."""
    address, database = client.pool.address, client.database
    is_set = address.origin.keys[-1:] not in ((), ("image",))
    is_named = is_set or address.secrets or (address.gap and address.gap.name)
    is_placed = not database or not database.is_nameless or not client.pool.size.unknowns
    return bool(is_named or is_placed or not (client.workload and client.workload.source))


def _possible_clients(fleet: Fleet) -> Iterator[Finding]:
    """Those that could reach a database in sight."""
    groups = {id(names): names for found in fleet.unseen.values() for names in found}
    near = {name for names in groups.values() for name in names}
    cure = "under workloads in poollint.yaml, give it a database and pool_size, or `database: none`"
    for entry in fleet.account if near else ():
        # Admission judges a workload with the servers that it names, and these name none.
        if entry.status is Status.POSSIBLE and entry.id in near and entry.origin.path:
            if (gap := gap_behind(entry.reason)).kind is Missing.TEMPLATE:
                continue  # input-not-checked says why, and what to do
            yield Finding(
                entry.id,
                f"{entry.id} may be a client, and is not counted: {entry.reason}",
                [Label(entry.origin, "")],
                remedies=[Remedy(cure)],
                aspect="possible client",
                cause="it may be a client, and its settings are out of sight",
                severity=Severity.INFO if re.search(_OTHER_USE, gap.name) else Severity.ERROR,
            )


def _pooler(pooler: Pooler, clients: list[Client]) -> Iterator[Finding]:
    entries = (each.settings for each in pooler.entries.values())
    sections = pooler.settings, *pooler.users.values(), *entries
    figures = (each for section in sections for each in section.numbers.values())
    reasons = [why for each in figures for why in each.unknowns]
    reasons += [mode.why_unknown for mode in map(mode_of, clients) if mode and not mode.complete]
    is_sidecar = any(client.shares_pod_with(pooler) for client in clients)
    if not is_sidecar and (pods := pooler.scale.steady()).unknowns:
        remedy = Remedy(f"add to poollint.yaml: workloads: {{{pooler.name}: {{max_pods: N}}}}")
        message = f"the pods of {pooler.name} are not known: {pods.unknowns[0]}"
        yield Finding(
            pooler.name, message, [label(pods, "", pooler.origin)], [], [remedy], aspect="pods"
        )
    if not pooler.entries:
        reasons.append(pooler.unseen or "it lists no database")
    if reasons:
        why = "; ".join(dict.fromkeys(reasons))
        message = f"the settings of {pooler.name} are not known in full: {why}"
        cure = "put its settings in a ConfigMap, or declare it under poolers in poollint.yaml"
        yield Finding(pooler.name, message, [Label(pooler.origin, "")], remedies=[Remedy(cure)])
