"""How long a pool keeps its connections, against the cut-offs that they can meet."""

from collections.abc import Iterator

from poollint.model.database import Cutoff
from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import PoolKind
from poollint.model.pooler import Knob
from poollint.model.quantity import UNLIMITED, Quantity
from poollint.model.units import duration
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_time, set_to
from poollint.rules.sessions import is_multiplexed, mode_of

_HALF_AN_HOUR = 1_800_000
_SHARE_OF_CUTOFF = 0.85


@rule("lifetime-over-idle-timeout", Severity.ERROR)
def lifetime_over_idle_timeout(fleet: Fleet) -> Iterator[Finding]:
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
        if lifetime is None or lifetime.unknowns or not (cutoffs := _facing(client)):
            continue
        retired = min(lifetime.value, pool.idle_timeout.at_most if pool.idle_timeout else UNLIMITED)
        met = [each for each in cutoffs if not each.by_age and retired >= each.limit.value]
        if not met:
            continue
        cutoff = next((each for each in met if not _cover(client, each)), met[0])
        finding = _lifetime_finding(client, lifetime, cutoff, "drops idle ones")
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


@rule("lifetime-over-max-age", Severity.ERROR)
def lifetime_over_max_age(fleet: Fleet) -> Iterator[Finding]:
    """A pool keeps connections for longer than an age limit upstream.

    ## Why it matters

    RDS Proxy ends a client connection after 24 hours, and Istio after maxConnectionDuration, busy
    or not. Keepalives and pre-pings do not help, because the connection can end in the middle of a
    query.

    ## What you would see

        server closed the connection unexpectedly

    ## How to fix it

    Set `maxLifetime` or `pool_recycle` below the limit, by more than the longest hold.

    ## When to suppress it

    When pods are always replaced sooner than the limit.
    """
    for client in fleet.clients:
        lifetime = client.pool.max_lifetime
        if lifetime is None or lifetime.unknowns:
            continue
        for cutoff in _facing(client):
            if cutoff.by_age and lifetime.value > cutoff.limit.value:
                yield _lifetime_finding(client, lifetime, cutoff, "ends them")
                break


@rule("connections-never-validated", Severity.INFO)
def connections_never_validated(fleet: Fleet) -> Iterator[Finding]:
    """A pool has no lifetime, keepalive or pre-ping.

    ## Why it matters

    After a failover, a restart or a dropped flow, every pooled connection is dead, and the pool
    learns of each by failing a request.

    ## What you would see

        server closed the connection unexpectedly
        SSL connection has been closed unexpectedly

    ## How to fix it

    Set a lifetime, and in SQLAlchemy `pool_pre_ping=True`.

    ## When to suppress it

    When the application retries on a lost connection.
    """
    for client in fleet.clients:
        pool, lifetime = client.pool, client.pool.max_lifetime
        if not lifetime or lifetime.at_least < UNLIMITED or pool.pre_ping is not False:
            continue
        is_renewed = any(e and e.value < UNLIMITED for e in (pool.keepalive, pool.idle_timeout))
        # Against a known cut-off, the lifetime rules say more.
        if pool.kind is PoolKind.POOLED and not is_renewed and not _facing(client):
            yield Finding(
                client.subject,
                f"{client.name} never renews or tests its connections",
                [label(lifetime, "kept for ever", pool.origin)],
                remedies=[set_to(lifetime, _HALF_AN_HOUR)] if lifetime.setting else [],
                aspect=pool.name,
            )


def _facing(client: Client) -> list[Cutoff]:
    """Tightest first. What lies beyond a pooler or proxy concerns its connections instead."""
    found = list(client.cutoffs)
    if (pooler := client.pooler or client.proxy) is None:
        found += _of_server(client)
    elif is_multiplexed(mode_of(client)):
        user = pooler.users.get(client.pool.address.user or "")
        whose = pooler.product.name if client.proxy else pooler.name
        for knob in (Knob.CLIENT_IDLE, Knob.CLIENT_AGE):
            if limit := pooler.cap(user, knob):
                name = f"{whose}'s {pooler.key(knob)}"
                found.append(Cutoff(name, limit, by_age=knob is Knob.CLIENT_AGE))
    else:
        # In session mode a close by the server reaches the client.
        found += [cutoff for cutoff in _of_server(client) if not cutoff.silent]
    real = [cutoff for cutoff in found if 0 < cutoff.limit.value < UNLIMITED]
    return sorted(real, key=lambda cutoff: cutoff.limit.value) if real else real


def _of_server(client: Client) -> list[Cutoff]:
    """A timeout that the session sets for itself takes the place of the server's."""
    cutoffs = client.database.cutoffs if client.database else []
    if own := client.pool.idle_session_timeout:
        others = (each for each in cutoffs if own.name not in f"{each.name} {each.limit.name}")
        return [*others, Cutoff(f"its session's {own.name}", own)]
    return cutoffs


def _lifetime_finding(client: Client, lifetime: Quantity, cutoff: Cutoff, what: str) -> Finding:
    pool, limit = client.pool, cutoff.limit
    kept = "for ever" if lifetime.value == UNLIMITED else f"for {duration(lifetime.value)}"
    tightest = _facing(client)[0].limit.value
    step = 10_000 if tightest >= 60_000 else 1000
    remedies = set_time(lifetime, tightest * _SHARE_OF_CUTOFF // step * step, tightest - 1)
    is_proven = lifetime.at_least >= limit.at_most
    doubts = () if is_proven else lifetime.assumptions + limit.assumptions
    if client.workload and client.workload.kind.endswith("Job"):
        doubts += (f"{client.subject} runs for longer than {duration(limit.value)}",)
    server = client.target or pool
    return Finding(
        client.subject,
        f"{client.name} keeps connections {kept}, but {cutoff.name} {what} after"
        f" {duration(limit.value)}",
        [
            label(lifetime, f"kept {kept}", pool.origin),
            label(limit, duration(limit.value), server.origin),
        ],
        remedies=remedies or [Remedy(f"raise {limit.name or cutoff.name} above the lifetime")],
        assumptions=(*doubts, client.assumed),
        aspect=pool.name,
        excess=lifetime.value - limit.value,
    )
