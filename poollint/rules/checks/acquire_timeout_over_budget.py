from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Remedy, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.units import duration
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import set_time


@rule("acquire-timeout-over-budget", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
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
