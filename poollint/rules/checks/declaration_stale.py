from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("declaration-stale", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A declaration or a suppression matches nothing, or disagrees with what was read.

    ## Why it matters

    A second copy of a number drifts from the first, and a misspelt name checks nothing. A
    declaration never lowers a value that was read.

    One that is only unused may be true of something out of sight, so it is info. It is a warning
    when a name, a host or a Secret in it is nearly that of something in sight.

    ## How to fix it

    Correct it, or remove it if the repository now holds the fact.

    ## When to suppress it

    When one poollint.yaml serves several repositories; turn the rule off there.
    """
    return problems(fleet, Trouble.STALE)
