from collections.abc import Iterator

from poollint.model.database import Cutoff
from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.quantity import UNLIMITED
from poollint.model.units import duration
from poollint.rules.cutoffs import facing, lifetime_finding
from poollint.rules.definition import rule


@rule("lifetime-over-idle-timeout", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool keeps idle connections for longer than something upstream does.

    ## Why it matters

    The server, a pooler, a proxy or a load balancer ends the connection first, and the pool hands
    out a dead one. Where the flow is dropped silently, the next query hangs until a timeout.

    It is only info when a keepalive covers the cut-off, or a pre-ping covers one that closes
    cleanly. HikariCP's test on borrow does not count, nor does its default keepalive unless the
    version is known. PgBouncer's server_idle_timeout and server_lifetime never face the client.

    ## What you would see

        FATAL: terminating connection due to idle-session timeout
        Failed to validate connection ... Possibly consider using a shorter maxLifetime value.
        MySQL server has gone away

    ## How to fix it

    Set `maxLifetime` or `pool_recycle` a little below the cut-off. `--fix` does it where the value
    is written out. Where the cut-off is the server's `wait_timeout` or `idle_session_timeout`, the
    pool's init SQL can raise it for each session instead.

    ## When to suppress it

    When TCP keepalives, sent more often than the cut-off, keep a load balancer or NAT flow alive.
    """
    for client in fleet.clients:
        pool, lifetime = client.pool, client.pool.max_lifetime
        if lifetime is None or lifetime.unknowns or not (cutoffs := facing(client)):
            continue
        retired = min(lifetime.value, pool.idle_timeout.at_most if pool.idle_timeout else UNLIMITED)
        met = [each for each in cutoffs if not each.by_age and retired >= each.limit.value]
        if not met:
            continue
        cutoff = next((each for each in met if not _cover(client, each)), met[0])
        finding = lifetime_finding(client, lifetime, cutoff, "drops idle ones")
        if cover := _cover(client, cutoff):
            finding.message += f"; {cover} covers it"
            finding.severity = Severity.INFO
        elif pool.pre_ping is None and not cutoff.silent:
            finding.assumptions += (f"{client.name} does not test a connection before using it",)
        elif pool.keepalive and pool.keepalive.unknowns:
            finding.assumptions += (f"{client.name} has no keepalive below the cut-off",)
        yield finding


def _cover(client: Client, cutoff: Cutoff) -> str:
    keepalive = client.pool.keepalive
    if keepalive and keepalive.at_most < cutoff.limit.value:
        return f"its keepalive of {duration(keepalive.value)}"
    return "its pre-ping" if client.pool.pre_ping and not cutoff.silent else ""
