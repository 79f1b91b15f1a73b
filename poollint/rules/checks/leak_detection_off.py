from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Habit
from poollint.rules.definition import rule
from poollint.rules.reported import habits


@rule("leak-detection-off", Severity.INFO)
def check(fleet: Fleet) -> Iterator[Finding]:
    """HikariCP's leak detection is off.

    ## Why it matters

    A connection that is never returned drains the pool slowly, and nothing says who took it. With a
    threshold, HikariCP logs the borrower's stack.

    ## How to fix it

    Set `leakDetectionThreshold` above the longest proper hold, and below `maxLifetime`.

    ## When to suppress it

    When pool metrics are watched instead.
    """
    return habits(fleet, Habit.NO_LEAK_DETECTION)
