from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Habit
from poollint.rules.definition import rule
from poollint.rules.reported import habits


@rule("remote-call-holds-connection", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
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
    return habits(fleet, Habit.REMOTE_CALL)
