from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.headroom import headroom_of
from poollint.model.limits import Limit, session_limits
from poollint.model.load import load_of
from poollint.model.pool import Feature
from poollint.model.pooler import Knob, Pooler
from poollint.model.units import count
from poollint.rules.definition import rule
from poollint.rules.overload import pooler_finding
from poollint.rules.sessions import mode_of


@rule("session-pool-starved", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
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
            yield pooler_finding(headroom_of(fleet), limit, message, *switch)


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
