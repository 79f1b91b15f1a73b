from __future__ import annotations

from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to
from poollint.rules.sessions import clashes


@rule("txn-prepared-statements", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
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
    for clash in clashes(fleet, Feature.SQL_PREPARE):
        yield clash.finding("PgBouncer never tracks those")
    for clash in clashes(fleet, Feature.NAMED_STATEMENTS):
        pooler = clash.pooler
        tracked = pooler.number("max_prepared_statements")
        if tracked.at_least:
            continue
        if tracked.value or tracked.unknowns:
            finding = clash.finding(
                "PgBouncer tracks them by default only from 1.24",
                *tracked.assumptions,
                *tracked.unknowns,
            )
            finding.severity = Severity.INFO
        elif pooler.since((1, 21)):
            finding = clash.finding("max_prepared_statements is 0", *tracked.assumptions)
            finding.remedies += [set_to(tracked, 200)] if tracked.setting else []
        else:
            finding = clash.finding("PgBouncer before 1.21 cannot track them")
        yield finding
