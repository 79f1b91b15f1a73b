"""More clients than a pooler accepts, or than it can serve in session mode."""

import math
from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.headroom import Headroom, headroom_of
from poollint.model.limits import Limit, client_limits, serving_pods, session_limits
from poollint.model.load import load_of
from poollint.model.pool import Feature
from poollint.model.pooler import Knob, Pooler
from poollint.model.units import count, plural
from poollint.model.working import client_labels, client_rows, label, largest_first
from poollint.rules.definition import rule
from poollint.rules.overload import CLIENTS_SHOWN, excess_of, shortfall
from poollint.rules.remedies import raise_setting, shrink_clients
from poollint.rules.sessions import mode_of


@rule("pooler-clients-over-limit", Severity.ERROR)
def pooler_clients_over_limit(fleet: Fleet) -> Iterator[Finding]:
    """Application pools can open more connections than a pooler accepts from clients.

    ## Why it matters

    Every open connection counts, idle or not, against max_client_conn and against any cap on one
    database name or one login. Over a client cap PgBouncer refuses the login; it does not queue.
    Only the pooler's steady pods count, since its surge pods come and go.

    ## What you would see

        no more connections allowed (max_client_conn)
        client connections exceeded (max_db_client_connections)
        client connections exceeded (max_user_client_connections)

    ## How to fix it

    Raise the cap, and the pooler's limit on open files with it: a client connection costs PgBouncer
    very little. Or shrink the pools.

    ## When to suppress it

    When the workloads cannot all be at their ceilings together.
    """
    load = load_of(fleet)
    for pooler in fleet.poolers:
        for limit in client_limits(load, pooler):
            if limit.excess > 0:
                scope = f" for {limit.scope}" if limit.scope else ""
                message = (
                    f"{pooler.name} can be asked for {count(limit.demand.value)} client "
                    f"connections{scope} but accepts {count(limit.capacity.value)}"
                )
                yield _pooler_finding(headroom_of(fleet), limit, message)


@rule("session-pool-starved", Severity.ERROR)
def session_pool_starved(fleet: Fleet) -> Iterator[Finding]:
    """In session mode, a pooler's pool has more clients than server connections.

    ## Why it matters

    A client takes a server connection at its first query and keeps it until it disconnects.
    Application pools keep their connections open, so the surplus clients wait until
    query_wait_timeout however light the traffic is. Session mode is PgBouncer's default.

    ## What you would see

        FATAL: query_wait_timeout

    ## How to fix it

    Give the pool a server connection for each client, or shrink the application pools. Transaction
    mode removes the need, if the txn-* rules pass once you switch.

    ## When to suppress it

    When clients disconnect after each piece of work.
    """
    load = load_of(fleet)
    for pooler in fleet.poolers:
        # A cap over the clients of just one pool is already part of that pool's limit.
        first: dict[frozenset[Client], Limit] = {}
        for limit in session_limits(load, pooler):
            if first.setdefault(frozenset(limit.clients), limit) is not limit or limit.excess <= 0:
                continue
            scope = "" if limit.scope == "?@?" else f" of {limit.scope}"  # neither name is known
            message = (
                f"{pooler.name} is in session mode, where {count(limit.demand.value)} clients"
                f"{scope} share {count(limit.capacity.value)} server connections"
            )
            can_switch = _can_share(pooler, fleet.poolers[pooler])
            switch = [Remedy(_switch(pooler, limit.clients[0]))] if can_switch else []
            yield _pooler_finding(headroom_of(fleet), limit, message, *switch)


def _can_share(pooler: Pooler, clients: list[Client]) -> bool:
    """Whether transaction mode is sure to break none of the pooler's clients."""
    uses = {
        use.feature for each in clients for use in each.pool.session_uses if not use.is_universal
    }
    if pooler.number(Knob.TRACKED_STATEMENTS).at_least:
        uses.discard(Feature.NAMED_STATEMENTS)
    sections = (None, *pooler.users.values())
    drops_idle = any(pooler.cap(section, Knob.CLIENT_IDLE) for section in sections)
    return uses <= {Feature.STARTUP_PARAMETER} and not drops_idle


def _switch(pooler: Pooler, client: Client) -> str:
    if mode_of(client) == pooler.word(Knob.MODE):
        return f"set {pooler.spelt(Knob.MODE)} to transaction"
    return f"set {pooler.key(Knob.MODE)} to transaction on this pool's own entry or user"


def _pooler_finding(headroom: Headroom, limit: Limit, message: str, *others: Remedy) -> Finding:
    load, pooler = headroom.load, limit.holder
    assert isinstance(pooler, Pooler)
    pods = serving_pods(load, pooler).value
    each = count(limit.capacity.value / pods if pods else limit.setting.value)
    labels = [label(limit.setting, f"{each} in each of {plural(pods, 'pod')}", pooler.origin)]
    for client in largest_first(load, limit.clients)[:CLIENTS_SHOWN]:
        labels += client_labels(load, client)
    remedies = [Remedy(f"run {pooler.name} with at least one pod")]
    if pods:
        enough = limit.setting.value + math.ceil(limit.excess / pods)
        remedies = raise_setting(headroom, limit, pooler, enough) + shrink_clients(headroom, limit)
    cut = f"cut {plural(limit.excess, 'connection')} from these pools, or raise each limit on them"
    room = shortfall(limit, "room", f"{plural(pods, 'pod')} × {each}")
    return Finding(
        pooler.name,
        message,
        labels,
        client_rows(load, limit.clients) + room,
        [*remedies, *others] or [Remedy(cut)],
        limit.assumptions,
        aspect=limit.scope,
        excess=excess_of(limit),
    )
