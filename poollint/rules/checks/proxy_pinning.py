from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Feature
from poollint.model.pooler import Knob
from poollint.parsing.sql import session_uses
from poollint.rules.definition import rule
from poollint.rules.sessions import Clash, clashes

# Not the statements that a driver prepares, which RDS Proxy now shares.
_PINNING = (
    Feature.SESSION_STATE,
    Feature.SQL_PREPARE,
    Feature.ADVISORY_LOCK,
    Feature.LISTEN,
    Feature.SESSION_OBJECT,
)


@rule("proxy-pinning", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """Session state pins a client to one of a proxy's server connections.

    ## Why it matters

    RDS Proxy does not break a SET, a LISTEN, a temporary table or a session lock. It ties the
    client to its server connection until the client disconnects, even while that sits idle in an
    application's pool. A SET on connect pins every connection, so the proxy shares nothing, and
    clients wait once its share of max_connections is taken.

    ## What you would see

        The client session was pinned to the database connection for the remainder of the session

    ## How to fix it

    Move each SET to the proxy's `init_query` or to `ALTER ROLE ... SET`, and stop the client from
    sending it. Send what needs a session straight to the server.

    ## When to suppress it

    When the proxy is there for failover, and the server has a slot for every client.
    """
    first: dict[Client, Clash] = {}
    for feature in _PINNING:
        for clash in clashes(fleet, feature, pinned=True):
            is_mysql = clash.client.pool.address.engine == "mysql"  # whose SETs are tracked
            if clash.client.pool.is_serving and not (is_mysql or _is_moved(clash)):
                first.setdefault(clash.client, clash)
    for clash in first.values():
        finding = clash.finding("that pins it to one server connection until it disconnects")
        if clash.use.feature is Feature.SESSION_STATE and clash.pooler.key(Knob.LOGIN_SQL):
            where = f"{clash.pooler.product.name}'s {clash.pooler.key(Knob.LOGIN_SQL)}"
            finding.remedies.insert(0, Remedy(f"move the SET to {where}, and stop sending it"))
        yield finding


def _is_moved(clash: Clash) -> bool:
    """A library's own SET that the proxy now makes has most likely been turned off."""
    made = session_uses(clash.pooler.word(Knob.LOGIN_SQL)) if clash.use.is_universal else []
    return any(each.parameter == clash.use.parameter for each in made)
