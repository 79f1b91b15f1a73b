"""Session features through a transaction pooler, which breaks them, or a proxy that pins."""

from collections.abc import Iterator
from typing import NamedTuple

from poollint.model.finding import Finding, Label, Remedy, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Feature, SessionUse
from poollint.model.pooler import Knob, Pooler, Trait
from poollint.model.text import Text
from poollint.parsing.sql import session_uses
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to
from poollint.rules.sessions import is_multiplexed, is_tracked, mode_of

# Not the statements that a driver prepares, which RDS Proxy now shares.
_PINNING = (
    Feature.SESSION_STATE,
    Feature.SQL_PREPARE,
    Feature.ADVISORY_LOCK,
    Feature.LISTEN,
    Feature.SESSION_OBJECT,
)


class Clash(NamedTuple):
    client: Client
    pooler: Pooler
    mode: Text
    use: SessionUse

    def finding(self, outcome: str, *assumptions: str) -> Finding:
        """`outcome` follows "but": "the next transaction may get another server connection"."""
        client, pooler, mode, use = self
        setting = mode.origin.or_else(pooler.origin).or_else(client.pool.address.origin)
        place = use.origin.or_else(client.pool.origin)
        return Finding(
            client.subject,
            f"{client.name} goes through {pooler.name} in {mode.value} mode and"
            f"{' it seems that' * bool(use.assumed)} {use.what}, but {outcome}",
            [Label(place, use.what), Label(setting, f"{mode.value} mode")],
            remedies=[use.remedy],
            assumptions=(use.assumed, client.assumed, mode.assumed, *assumptions),
            aspect=f"{client.pool.name} {use.feature.name} {use.parameter}",
        )


@rule("txn-prepared-statements", Severity.ERROR)
def txn_prepared_statements(fleet: Fleet) -> Iterator[Finding]:
    """A client prepares statements through a transaction pooler that does not track them.

    ## Why it matters

    A prepared statement lives on one server connection, and the next transaction may get another.
    PgBouncer tracks the ones that drivers prepare when max_prepared_statements is above 0: never
    before 1.21, on request until 1.23, and by default from 1.24. It never tracks SQL PREPARE. Light
    traffic hides the fault, so it often passes staging.

    ## What you would see

        ERROR: prepared statement "S_1" already exists
        ERROR: prepared statement "_pg3_0" does not exist

    ## How to fix it

    Turn off the driver's named statements, as the finding says, or have PgBouncer track them.

    ## When to suppress it

    When the driver is configured somewhere that poollint cannot see.
    """
    for clash in _clashes(fleet, Feature.SQL_PREPARE):
        yield clash.finding(f"{clash.pooler.product.name} never tracks those")
    for clash in _clashes(fleet, Feature.NAMED_STATEMENTS):
        pooler, knob = clash.pooler, Knob.TRACKED_STATEMENTS
        product, tracked = pooler.product, pooler.number(knob)
        if clash.client.entry:
            tracked = pooler.pool_number(clash.client.entry, "", knob)
        if tracked.at_least:
            continue
        if tracked.value or tracked.unknowns:
            finding = clash.finding(
                f"{product.name} does not track them in every version and configuration",
                *tracked.assumptions,
                *tracked.unknowns,
            )
            finding.severity = Severity.INFO
        elif pooler.has(Trait.CAN_TRACK_STATEMENTS):
            finding = clash.finding(f"{pooler.key(knob)} is 0", *tracked.assumptions)
            finding.remedies += [set_to(tracked, 200)] if tracked.setting else []
        else:
            first = product.traits.get(Trait.CAN_TRACK_STATEMENTS)
            before = f" before {first[0]}.{first[1]}" if first else ""
            finding = clash.finding(f"{product.name}{before} cannot track them")
        yield finding


@rule("txn-session-state", Severity.ERROR)
def txn_session_state(fleet: Fleet) -> Iterator[Finding]:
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
    for clash in _clashes(fleet, Feature.SESSION_STATE):
        use = clash.use
        if not (use.is_universal or is_tracked(clash.client, clash.pooler, use.parameter)):
            yield clash.finding(
                "that stays on one server connection, where other clients inherit it"
            )


@rule("txn-advisory-locks", Severity.ERROR)
def txn_advisory_locks(fleet: Fleet) -> Iterator[Finding]:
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
    for clash in _clashes(fleet, Feature.ADVISORY_LOCK):
        yield clash.finding("the lock stays on a server connection that other clients share")


@rule("txn-listen", Severity.ERROR)
def txn_listen(fleet: Fleet) -> Iterator[Finding]:
    """A client runs LISTEN through a transaction pooler.

    ## Why it matters

    The subscription stays on a server connection that the client gives up at once, so notifications
    are lost without any error. NOTIFY is fine.

    ## How to fix it

    Give the listener a connection straight to the server, or a session-mode entry in the pooler.

    ## When to suppress it

    When that code never runs in this workload.
    """
    for clash in _clashes(fleet, Feature.LISTEN):
        yield clash.finding("notifications go to a server connection that it no longer holds")


@rule("txn-session-objects", Severity.ERROR)
def txn_session_objects(fleet: Fleet) -> Iterator[Finding]:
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
    for clash in _clashes(fleet, Feature.SESSION_OBJECT):
        yield clash.finding("the next transaction may get a server connection without it")


@rule("proxy-pinning", Severity.WARNING)
def proxy_pinning(fleet: Fleet) -> Iterator[Finding]:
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
        for clash in _clashes(fleet, feature, pinned=True):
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


def _clashes(fleet: Fleet, feature: Feature, *, pinned: bool = False) -> Iterator[Clash]:
    """Through the poolers that break a feature, or with `pinned` those that pin its client."""
    for client in fleet.clients:
        pooler = client.pooler or client.proxy
        mode = mode_of(client) if pooler and pooler.has(Trait.PINS) == pinned else None
        if pooler and mode and is_multiplexed(mode):
            for use in client.pool.session_uses:
                if use.feature is feature:
                    yield Clash(client, pooler, mode, use)
