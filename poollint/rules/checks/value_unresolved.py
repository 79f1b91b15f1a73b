import re
from collections.abc import Iterator

from poollint.model.account import Status
from poollint.model.finding import Finding, Label, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.load import load_of
from poollint.model.pooler import Pooler
from poollint.model.text import Missing, gap_behind
from poollint.model.working import client_row, label
from poollint.rules.definition import rule
from poollint.rules.sessions import mode_of

_INIT = Remedy("run `poollint init`, and fill in the figures that it asks for")
_OTHER_USE = (
    r"[/._-](?:licen[cs]e|cache|redis|valkey|kafka|rabbitmq|smtp|s3|minio|rclone|oauth2?|oidc|sso"
    r"|sentry|otel|slack|github|tls|token|client|api-?key)(?:-(?:conf(?:ig)?|secrets?|cred\w+|env))?$"
)


@rule("value-unresolved", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A term of a total is unknown, or a workload may be a client.

    ## Why it matters

    The total leaves that term out, so it can prove that the fleet is too large and never that it
    fits. Common causes are a worker count that follows the node's CPUs, a pool size baked into an
    image, and a DaemonSet. A workload whose variables are out of sight may be a client of any
    database that it can reach. It is only info where source with a driver is given no database, or
    where what is out of sight is named for something else, as `shop-smtp` is.

    ## How to fix it

    Set the value where poollint can read it, or declare it as the finding shows. For a workload
    that uses no database, declare `database: none`.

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
    yield from _possible_clients(fleet)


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
