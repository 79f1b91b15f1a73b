from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.headroom import headroom_of
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED, Quantity
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to

_USUAL_SIZE = 10
_DJANGO_POOL = Remedy(
    'set CONN_MAX_AGE to 0, and add "pool": True to OPTIONS (Django 5.1 or later, with psycopg 3)'
)


@rule("pool-unbounded", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool has no maximum, so no total can hold.

    ## Why it matters

    `max_overflow=-1` and `pool_size=0` remove the ceiling, and an engine made for each request has
    none to begin with. When queries slow down, such a pool opens a connection for every waiting
    request until the server is full, and takes every other client down with it.

    Having no pool at all, as with NullPool, is a warning. It is fine behind a pooler, or where the
    server's threads bound it.

    ## What you would see

        FATAL: sorry, too many clients already

    ## How to fix it

    Give the pool a maximum, and create it once in each process. Django under ASGI or gevent cannot
    reuse what `CONN_MAX_AGE` keeps, so set that to 0 and use its `pool` option.

    ## When to suppress it

    When something else limits concurrency, such as a fixed number of worker threads.
    """
    said = set()
    for client in fleet.clients:
        pool = client.pool
        cause = pool.overflow if pool.overflow and pool.overflow.value == UNLIMITED else pool.size
        if cause.value != UNLIMITED:
            continue
        severity = Severity.WARNING if pool.per_process().value < UNLIMITED else Severity.ERROR
        what, remedy = "has a pool with no maximum", Remedy("give the pool a maximum")
        if pool.kind is PoolKind.PER_REQUEST:
            what = "creates a new pool for each request, so nothing bounds its connections"
            remedy = Remedy("create it once, at import or start-up, and share it")
        elif pool.kind is PoolKind.UNPOOLED:
            is_chosen = client.workload or cause.origin.document
            if client.pooler or client.proxy or pool.threads or not is_chosen:
                continue
            what = "opens a connection for each concurrent request, with no pool or pooler"
            remedy = Remedy("use a pool, or connect through a pooler")
            # Each way to start source that no workload runs may come to the same line.
            is_repeat = not client.workload and pool.origin in said
            severity = Severity.INFO if is_repeat else Severity.WARNING
            said.add(pool.origin)
        elif cause.setting:
            remedy = _bounded(fleet, client, cause) or Remedy(f"give {cause.name} a positive value")
        is_hidden = pool.kind is PoolKind.UNPOOLED and client.workload and not pool.address.is_read
        doubts = ("its host, which is out of sight, is no pooler",) if is_hidden else ()
        if pool.library == "Django" and pool.kind is not PoolKind.POOLED:
            if pool.kind is PoolKind.PER_REQUEST:
                what = "leaves a connection open for each request, whose thread never comes back"
                remedy = Remedy("set CONN_MAX_AGE to 0")
            remedy = _DJANGO_POOL if pool.address.engine == "postgresql" else remedy
        yield Finding(
            client.subject,
            f"{client.name} {what}",
            [label(cause, "no maximum", pool.origin)],
            remedies=[remedy],
            assumptions=cause.assumptions + doubts,
            severity=severity,
            aspect=pool.name,
        )


def _bounded(fleet: Fleet, client: Client, cause: Quantity) -> Remedy | None:
    if client.workload is None:
        return None
    what_if = headroom_of(fleet).of(client.workload, cause)
    value = min(what_if.largest() or 0, _USUAL_SIZE)
    is_valid = value or cause is client.pool.overflow
    return set_to(cause, value) if is_valid and what_if.harms_nothing(value) else None
