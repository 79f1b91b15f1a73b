import math
from collections.abc import Iterator

from poollint.model.finding import Finding, Remedy, Row, Severity
from poollint.model.fleet import Fleet
from poollint.model.quantity import UNLIMITED
from poollint.model.traffic import use_of
from poollint.model.units import count
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import resize

_SMALL = 10
_MANY_TIMES = 4


@rule("pool-too-large", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool is over 10, and over four times what its traffic needs.

    ## Why it matters

    Spare connections take slots from other clients and limit how far the fleet can scale. When the
    database slows down, a large pool also lets more queries pile on to it. The rule needs
    traffic, from `poollint measure` or declared, and is silent without it.

    ## How to fix it

    Shrink the pool to about twice the connections in use.

    ## When to suppress it

    When bursts are far above the peak rate.
    """
    for client in fleet.clients:
        use = client.workload and use_of(client.workload)
        if not use or len(use.pools) > 1 or client.pool is not use.pools[0]:
            continue
        size = client.pool.per_process().value
        if max(_SMALL, use.per_process * _MANY_TIMES) < size < UNLIMITED:
            target = max(_SMALL // 2, math.ceil(use.per_process * 2))
            formula = f"{count(use.in_use)} / {count(use.processes.value)}"
            yield Finding(
                client.subject,
                f"{client.name} has a pool of {count(size)}, but its traffic keeps about"
                f" {count(use.per_process)} in use",
                [label(client.pool.size, f"{count(size)} per process", client.pool.origin)],
                [Row("in use per process", formula, count(use.per_process))],
                resize(fleet, client, target) or [Remedy(f"shrink the pool to {target}")],
                use.size.assumptions + use.processes.assumptions,
                excess=size,
            )
