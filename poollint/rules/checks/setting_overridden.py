from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("setting-overridden", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """The library silently replaces a value.

    ## Why it matters

    HikariCP corrects values that are out of range. `maxLifetime=600`, meant as seconds, becomes 30
    minutes; a keepalive that is not below the lifetime is turned off. The other rules use the
    corrected value.

    ## What you would see

        HikariPool-1 - maxLifetime is less than 30000ms, setting to default 1800000ms.

    ## How to fix it

    Write a value in range. Every HikariCP time is in milliseconds.

    ## When to suppress it

    Write the corrected value instead.
    """
    return problems(fleet, Trouble.OVERRIDDEN)
