from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.quantity import UNLIMITED
from poollint.model.units import duration
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to

_LONG = 10_000


@rule("acquire-timeout-long", Severity.INFO)
def check(fleet: Fleet) -> Iterator[Finding]:
    """No request budget is known, and a request can wait over 10 s for a connection.

    ## Why it matters

    Few callers wait that long, so the wait only keeps a queue of abandoned requests.

    ## How to fix it

    Lower the timeout, or declare `request_budget` so that it can be checked exactly.

    ## When to suppress it

    When the pool serves background work.
    """
    for client in fleet.clients:
        wait = client.pool.acquire_timeout
        if wait and _LONG < wait.value < UNLIMITED and wait.is_known and not client.request_budget:
            yield Finding(
                client.subject,
                f"{client.name} can wait {duration(wait.value)} for a connection",
                [label(wait, duration(wait.value), client.pool.origin)],
                remedies=[set_to(wait, _LONG / 2)] if wait.setting else [],
                aspect=client.pool.name,
            )
