from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.headroom import headroom_of
from poollint.model.limits import client_limits
from poollint.model.load import load_of
from poollint.model.units import count
from poollint.rules.definition import rule
from poollint.rules.overload import pooler_finding


@rule("pooler-clients-over-limit", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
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
                yield pooler_finding(headroom_of(fleet), limit, message)
