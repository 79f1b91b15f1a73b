"""What readers see code do with its pool."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from poollint.model.finding import Finding, Label, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Habit, Pool, PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.units import count
from poollint.rules.definition import rule
from poollint.rules.remedies import grow_pool

_LARGEST_ADVISED = 50


@rule("remote-call-holds-connection", Severity.WARNING)
def remote_call_holds_connection(fleet: Fleet) -> Iterator[Finding]:
    """Code waits for another service, or sleeps, inside an open transaction.

    ## Why it matters

    The connection is held for as long as the other service takes. A hold of 40 ms that becomes 840
    ms needs 21 times the pool, so a slow dependency turns into a database outage. It covers HTTP,
    brokers, object storage, mail and language models, in transaction blocks, in `@Transactional`
    methods, and in the transaction that a SQLAlchemy session's first query begins, even in a
    FastAPI dependency. The finding shows the call, and the place where the connection was taken.

    It is info in a `@Scheduled` method, which holds one connection at a time, for a Java helper
    that sleeps before it tries again, and for a transaction's second and later calls.

    ## What you would see

        HikariPool-1 - Connection is not available, request timed out after 30000ms

    ## How to fix it

    Make the call before the transaction begins, or after it commits.

    ## When to suppress it

    When the call must happen under the transaction's locks, has a short timeout, and is rare.
    """
    return _habits(fleet, Habit.REMOTE_CALL)


@rule("nested-checkout", Severity.WARNING)
def nested_checkout(fleet: Fleet) -> Iterator[Finding]:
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
    for client, places in groupby(_observed(exposed, Habit.NESTED_CHECKOUT), itemgetter(0)):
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


@rule("pool-shared-across-fork", Severity.WARNING)
def pool_shared_across_fork(fleet: Fleet) -> Iterator[Finding]:
    """A pool is used before a fork, and again after it.

    ## Why it matters

    Celery's prefork pool, gunicorn with `--preload` and uWSGI without `lazy-apps` import the
    application and then fork. A connection that was opened on import, by `create_all`, reflection
    or a query, is inherited by every child. They all write to one socket, and read each other's
    answers. An engine that is only created on import has no connection yet, and passes.

    ## What you would see

        SSL error: decryption failed or bad record mac
        error with status PGRES_TUPLES_OK and no message from the libpq

    ## How to fix it

    Call `engine.dispose()` after the last use on import, or `engine.dispose(close=False)` in each
    child: from Celery's `worker_process_init`, gunicorn's `post_fork` or uWSGI's `postfork`.

    ## When to suppress it

    When a library that is not in sight replaces the pool in each child.
    """
    return _habits(fleet, Habit.SHARED_ACROSS_FORK)


@rule("open-in-view", Severity.INFO)
def open_in_view(fleet: Fleet) -> Iterator[Finding]:
    """Spring holds the connection until the request ends.

    ## Why it matters

    `spring.jpa.open-in-view` is on by default. The hold time then runs from the first query to the
    end of the response, remote calls and rendering included.

    ## What you would see

        spring.jpa.open-in-view is enabled by default

    ## How to fix it

    Set `spring.jpa.open-in-view=false`, and load what the response needs inside the transaction.

    ## When to suppress it

    When views depend on lazy loading and requests do nothing slow.
    """
    return _habits(fleet, Habit.OPEN_IN_VIEW)


@rule("leak-detection-off", Severity.INFO)
def leak_detection_off(fleet: Fleet) -> Iterator[Finding]:
    """HikariCP's leak detection is off.

    ## Why it matters

    A connection that is never returned drains the pool slowly, and nothing says who took it. With a
    threshold, HikariCP logs the borrower's stack.

    ## How to fix it

    Set `leakDetectionThreshold` above the longest proper hold, and below `maxLifetime`.

    ## When to suppress it

    When pool metrics are watched instead.
    """
    return _habits(fleet, Habit.NO_LEAK_DETECTION)


def _habits(fleet: Fleet, habit: Habit) -> Iterator[Finding]:
    return (finding for _, finding in _observed(fleet.clients, habit))


def _observed(clients: Iterable[Client], habit: Habit) -> Iterator[tuple[Client, Finding]]:
    """Once for each place, however many workloads run its code."""
    seen = set[object]()
    for client in clients:
        for each in client.pool.observations:
            origin = each.origin.or_else(client.pool.origin)
            if each.habit is habit and (each.what, origin) not in seen:
                seen.add((each.what, origin))
                labels = [Label(origin, ""), *([each.since] if each.since else [])]
                message, remedies = f"in {client.name}, {each.what}", [each.remedy]
                # One transaction is one thing to change, however many calls it waits for.
                is_note = each.is_rare or (habit is Habit.REMOTE_CALL and each.since in seen)
                seen |= {each.since} if each.since and not each.is_rare else set()
                finding = Finding(client.subject, message, labels, [], remedies, aspect=each.what)
                finding.severity = Severity.INFO if is_note else finding.severity
                yield client, finding
