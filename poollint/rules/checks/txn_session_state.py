from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.rules.definition import rule
from poollint.rules.sessions import clashes, is_tracked


@rule("txn-session-state", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A client sets session state through a transaction pooler.

    ## Why it matters

    The setting stays on whichever server connection ran it. Other clients inherit it, and the
    client that set it loses it in its next transaction. Nothing fails, so a search_path, a role or
    a timeout is silently wrong. It covers init SQL, connect listeners, and HikariCP's schema and
    isolation. Parameters that PgBouncer tracks, such as TimeZone, are fine, and so are those
    that Active Record sets alike for all its clients.

    ## What you would see

        ERROR: relation "orders" does not exist

    ## How to fix it

    Make it a default with `ALTER ROLE ... SET`, or use `SET LOCAL` in each transaction.

    ## When to suppress it

    When every client of the pool sets the same value.
    """
    for clash in clashes(fleet, Feature.SESSION_STATE):
        use = clash.use
        if not (use.is_universal or is_tracked(clash.client, clash.pooler, use.parameter)):
            yield clash.finding(
                "that stays on one server connection, where other clients inherit it"
            )
