from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Habit, Pool, PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.units import count
from poollint.rules.definition import rule
from poollint.rules.remedies import grow_pool
from poollint.rules.reported import observed

_LARGEST_ADVISED = 50


@rule("nested-checkout", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """Code takes a second connection while it holds one, and the pool can deadlock.

    ## Why it matters

    Once as many requests as the pool has connections each hold their first, all wait for a second
    that none will give back. They fail together at the pool's timeout, while the database is idle.
    It covers `REQUIRES_NEW` called from a transaction, and a second session or connection in
    Python. A pool with more connections than there are threads cannot deadlock, and passes.

    ## What you would see

        HikariPool-1 - Connection is not available, request timed out after 30000ms
        QueuePool limit of size 5 overflow 10 reached, connection timed out

    ## How to fix it

    Do the inner work on the connection that is held, or after giving that back. If it must commit
    by itself, give it a pool of its own, or make the pool one larger than the thread count.

    ## When to suppress it

    When fewer callers than the pool has connections can ever be on this path at once.
    """
    exposed = (each for each in fleet.clients if each.pool.observations and _can_fill(each.pool))
    for client, places in groupby(observed(exposed, Habit.NESTED_CHECKOUT), itemgetter(0)):
        finding, *others = (finding for _, finding in places)
        finding.aspect, finding.excess = client.pool.name, len(others)
        finding.labels += [each.labels[0]._replace(text="here too") for each in others]
        size, threads = client.pool.max_size(), _threads(client.pool)
        finding.message += f", so {count(size.value)} at once deadlock its pool"
        finding.assumptions = size.assumptions
        if threads < _LARGEST_ADVISED:
            finding.remedies += grow_pool(fleet, client, threads + 1)
        yield finding


def _threads(pool: Pool) -> float:
    counts = [each.threads.value for each in pool.observations if each.threads]
    return max(counts, default=UNLIMITED)


def _can_fill(pool: Pool) -> bool:
    size = pool.max_size()
    is_bounded = pool.kind is PoolKind.POOLED and not size.unknowns and size.value < UNLIMITED
    return is_bounded and _threads(pool) >= size.value
