from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Feature
from poollint.model.pooler import Knob, Trait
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
        yield clash.finding(f"{clash.pooler.product.name} never tracks those")
    for clash in clashes(fleet, Feature.NAMED_STATEMENTS):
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
