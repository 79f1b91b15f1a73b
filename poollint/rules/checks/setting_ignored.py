from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("setting-ignored", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool setting does nothing.

    ## Why it matters

    Spring Boot drops unknown keys without a word, Flask-SQLAlchemy 3 no longer reads
    SQLALCHEMY_POOL_SIZE, and a variable counts only if the code reads it. The pool keeps its
    default while everyone believes otherwise. Totals use the value that really applies.

    ## How to fix it

    Use the key that the finding names, or remove the setting. `--fix` corrects a misspelt key where
    the intended value breaks no rule.

    ## When to suppress it

    When something that poollint does not follow reads it.
    """
    return problems(fleet, Trouble.IGNORED)
