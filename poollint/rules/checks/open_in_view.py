from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Habit
from poollint.rules.definition import rule
from poollint.rules.reported import habits


@rule("open-in-view", Severity.INFO)
def check(fleet: Fleet) -> Iterator[Finding]:
    """Spring holds the connection until the request ends.

    ## Why it matters

    `spring.jpa.open-in-view` is on by default. The hold time then runs from the first query to the
    end of the response, remote calls and rendering included.

    ## What you would see

        spring.jpa.open-in-view is enabled by default

    ## How to fix it

    Set `spring.jpa.open-in-view=false`, and load what the response needs inside the transaction.

    ## When to suppress it

    When views depend on lazy loading and requests do nothing slow.
    """
    return habits(fleet, Habit.OPEN_IN_VIEW)
