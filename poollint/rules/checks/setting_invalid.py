from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("setting-invalid", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """The application, PgBouncer, PostgreSQL or the API server would refuse a setting.

    ## Why it matters

    Each has its own grammar. `30s` stops Spring Boot from starting, a comment after a number stops
    PgBouncer, and `value: 20` is refused by Kubernetes. A ConfigMap edit restarts nothing, so the
    failure can come days later, with the next pod.

    ## What you would see

        Failed to bind properties under 'spring.datasource.hikari'
        FATAL cannot load config file

    ## How to fix it

    Write the value as the finding says.

    ## When to suppress it

    When the file is rewritten before its consumer reads it.
    """
    return problems(fleet, Trouble.INVALID)
