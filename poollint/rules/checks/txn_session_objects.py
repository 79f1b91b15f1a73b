from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.rules.definition import rule
from poollint.rules.sessions import clashes


@rule("txn-session-objects", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A temporary table or a cursor outlives its transaction behind a transaction pooler.

    ## Why it matters

    Both live on one server connection, and the next transaction may get another. Django's
    `.iterator()` uses such a cursor, and so do its own `ModelChoiceField` and admin pages.

    ## What you would see

        ERROR: cursor "_django_curs_1" does not exist
        ERROR: relation "tmp_orders" already exists

    ## How to fix it

    Use `ON COMMIT DROP`, drop `WITH HOLD`, or in Django set `DISABLE_SERVER_SIDE_CURSORS`.

    ## When to suppress it

    When the object is created, used and dropped within one transaction.
    """
    for clash in clashes(fleet, Feature.SESSION_OBJECT):
        yield clash.finding("the next transaction may get a server connection without it")
