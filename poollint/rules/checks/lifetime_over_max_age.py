from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.rules.cutoffs import facing, lifetime_finding
from poollint.rules.definition import rule


@rule("lifetime-over-max-age", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool keeps connections for longer than an age limit upstream.

    ## Why it matters

    RDS Proxy ends a client connection after 24 hours, and Istio after maxConnectionDuration, busy
    or not. Keepalives and pre-pings do not help, because the connection can end in the middle of a
    query.

    ## What you would see

        server closed the connection unexpectedly

    ## How to fix it

    Set `maxLifetime` or `pool_recycle` below the limit, by more than the longest hold.

    ## When to suppress it

    When pods are always replaced sooner than the limit.
    """
    for client in fleet.clients:
        lifetime = client.pool.max_lifetime
        if lifetime is None or lifetime.unknowns:
            continue
        for cutoff in facing(client):
            if cutoff.by_age and lifetime.value > cutoff.limit.value:
                yield lifetime_finding(client, lifetime, cutoff, "ends them")
                break
