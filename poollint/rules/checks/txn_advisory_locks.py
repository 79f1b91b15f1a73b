from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.rules.definition import rule
from poollint.rules.sessions import clashes


@rule("txn-advisory-locks", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A client takes a session advisory lock through a transaction pooler.

    ## Why it matters

    The lock belongs to the server connection. Another client on that connection gets the same lock,
    and the unlock may go to a different one, which leaves the lock held. Flyway before 9.1.2 and
    other migration tools take one, so later pods hang at start-up.

    ## What you would see

        WARNING: you don't own a lock of type ExclusiveLock
        Unable to release PostgreSQL advisory lock

    ## How to fix it

    Use `pg_advisory_xact_lock`, or point the migration tool straight at the server.

    ## When to suppress it

    When the lock is taken and released within one transaction.
    """
    for clash in clashes(fleet, Feature.ADVISORY_LOCK):
        yield clash.finding("the lock stays on a server connection that other clients share")
