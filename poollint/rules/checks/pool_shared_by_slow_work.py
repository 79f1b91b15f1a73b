import math
from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Remedy, Row, Severity
from poollint.model.fleet import Fleet
from poollint.model.traffic import crowding, use_of
from poollint.model.units import count
from poollint.model.working import label
from poollint.rules.definition import rule


@rule("pool-shared-by-slow-work", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """Slow work can fill a pool that fast requests share.

    ## Why it matters

    A few reports that each hold a connection for half a minute can take the whole pool, and
    requests that need 20 ms then wait behind them. A class declared under `traffic` is slow if it
    holds for at least a second and ten times as long as the quickest. It can fill the pool if its
    mean use, plus three standard deviations, leaves too little for the rest.

    ## What you would see

        HikariPool-1 - Connection is not available, request timed out after 30000ms

    ## How to fix it

    Give the slow work a pool of its own, so that only slow work waits for it.

    ## When to suppress it

    When something else limits how much slow work runs at once.
    """
    for client in fleet.clients:
        use = client.workload and use_of(client.workload)
        if not use or client.pool is not use.pools[0] or not (crowd := crowding(use)):
            continue
        names = " and ".join(each.name for each in crowd.slow)
        size = int(use.size.value)
        for_slow = max(1, min(size - crowd.fast_size, math.ceil(crowd.slow_burst)))
        halves = f"a pool of {for_slow} for {names} and one of {size - for_slow} for the rest"
        yield Finding(
            client.subject,
            f"in {client.subject}, {names} can fill the pool of {size} that fast requests share",
            [
                label(client.pool.size, "shared", client.pool.origin),
                Label(crowd.slow[0].hold_time.origin, "slow"),
            ],
            [
                Row(names, "in a burst, per process", count(crowd.slow_burst)),
                Row("pool", "", count(size)),
            ],
            [Remedy(f"split it into {halves}")],
            use.size.assumptions + use.processes.assumptions,
        )
