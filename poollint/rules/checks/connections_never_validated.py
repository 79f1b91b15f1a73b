from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.working import label
from poollint.rules.cutoffs import facing
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to

_HALF_AN_HOUR = 1_800_000


@rule("connections-never-validated", Severity.INFO)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool has no lifetime, keepalive or pre-ping.

    ## Why it matters

    After a failover, a restart or a dropped flow, every pooled connection is dead, and the pool
    learns of each by failing a request.

    ## What you would see

        server closed the connection unexpectedly
        SSL connection has been closed unexpectedly

    ## How to fix it

    Set a lifetime, and in SQLAlchemy `pool_pre_ping=True`.

    ## When to suppress it

    When the application retries on a lost connection.
    """
    for client in fleet.clients:
        pool, lifetime = client.pool, client.pool.max_lifetime
        if not lifetime or lifetime.at_least < UNLIMITED or pool.pre_ping is not False:
            continue
        is_renewed = any(e and e.value < UNLIMITED for e in (pool.keepalive, pool.idle_timeout))
        # Against a known cut-off, the lifetime rules say more.
        if pool.kind is PoolKind.POOLED and not is_renewed and not facing(client):
            yield Finding(
                client.subject,
                f"{client.name} never renews or tests its connections",
                [label(lifetime, "kept for ever", pool.origin)],
                remedies=[set_to(lifetime, _HALF_AN_HOUR)] if lifetime.setting else [],
                aspect=pool.name,
            )
