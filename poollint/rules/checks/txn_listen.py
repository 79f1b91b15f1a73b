from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.rules.definition import rule
from poollint.rules.sessions import clashes


@rule("txn-listen", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A client runs LISTEN through a transaction pooler.

    ## Why it matters

    The subscription stays on a server connection that the client gives up at once, so notifications
    are lost without any error. NOTIFY is fine.

    ## How to fix it

    Give the listener a connection straight to the server, or a session-mode entry in the pooler.

    ## When to suppress it

    When that code never runs in this workload.
    """
    for clash in clashes(fleet, Feature.LISTEN):
        yield clash.finding("notifications go to a server connection that it no longer holds")
