"""How long a request waits for a connection: against its budget, or else by itself."""

from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Remedy, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.units import duration
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_time, set_to

_A_FEW_SECONDS = 5000
_EACH_TIME = Remedy("pass a timeout whenever a connection is acquired")
_LONG = 10_000


@rule("acquire-timeout-over-budget", Severity.ERROR)
def acquire_timeout_over_budget(fleet: Fleet) -> Iterator[Finding]:
    """A request can wait for a connection for longer than its caller waits for the answer.

    ## Why it matters

    When the pool is exhausted, requests queue for work that nobody will read, callers retry, and
    the queue outlives its cause. Both HikariCP and SQLAlchemy wait 30 s by default. The hold time
    is added to the wait where it is declared.

    The budget is `request_budget`, or an explicit timeout on the Ingress, HTTPRoute or
    VirtualService in front. The rule is silent without one.

    ## What you would see

        504 Gateway Timeout
        upstream request timeout

    ## How to fix it

    Set the acquire timeout to about half of what the budget leaves. `--fix` does it where the value
    is written out.

    ## When to suppress it

    When this pool serves only background work.
    """
    for client in fleet.clients:
        wait, traffic = client.pool.acquire_timeout, client.workload and client.workload.traffic
        if not (traffic and wait and (budget := client.request_budget)) or wait.unknowns:
            continue
        hold = traffic.hold_time.value if traffic.hold_time else 0
        left = budget.value - hold
        if wait.value <= left or client.pool.kind is not PoolKind.POOLED:
            continue
        waits = "for ever" if wait.value == UNLIMITED else duration(wait.value)
        held = f" and hold it {duration(hold)}" if hold else ""
        least = duration(hold + (wait.setting.minimum if wait.setting else 0))
        otherwise = Remedy(f"raise the request budget above {least}, then lower the wait")
        yield Finding(
            client.subject,
            f"a request to {client.name} can wait {waits} for a connection{held}, but its budget is"
            f" {duration(budget.value)}",
            [
                label(wait, f"waits {waits}", client.pool.origin),
                Label(budget.origin, "request budget"),
            ],
            remedies=set_time(wait, left // 200 * 100 or left // 2, left) or [otherwise],
            assumptions=wait.assumptions + budget.assumptions,
            aspect=client.pool.name,
            excess=wait.value - left,
        )


@rule("acquire-timeout-unbounded", Severity.WARNING)
def acquire_timeout_unbounded(fleet: Fleet) -> Iterator[Finding]:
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


@rule("acquire-timeout-long", Severity.INFO)
def acquire_timeout_long(fleet: Fleet) -> Iterator[Finding]:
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
