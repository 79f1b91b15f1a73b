from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Severity
from poollint.model.fleet import Fleet
from poollint.model.quantity import UNLIMITED
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_to

_A_FEW_SECONDS = 5000
_EACH_TIME = Remedy("pass a timeout whenever a connection is acquired")


@rule("acquire-timeout-unbounded", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """The wait for a connection has no limit.

    ## Why it matters

    With `connectionTimeout=0`, `pool_timeout=None` or a library that has no default, an exhausted
    pool shows as a hang and not as an error. Threads and memory pile up, and nothing is logged.
    Where a request budget is known, acquire-timeout-over-budget reports it instead.

    ## How to fix it

    Set a limit of a few seconds.

    ## When to suppress it

    When every caller passes a deadline of its own, or the process is a batch job that should wait.
    """
    for client in fleet.clients:
        wait = client.pool.acquire_timeout
        if wait and wait.value == UNLIMITED and wait.is_known and not client.request_budget:
            yield Finding(
                client.subject,
                f"{client.name} waits for ever when its pool is exhausted",
                [label(wait, "no limit", client.pool.origin)],
                remedies=[set_to(wait, _A_FEW_SECONDS) if wait.setting else _EACH_TIME],
                aspect=client.pool.name,
            )
