"""What the findings about a limit that is passed share."""

from poollint.model.finding import Row
from poollint.model.limits import Limit
from poollint.model.units import count, figure

CLIENTS_SHOWN = 3


def excess_of(limit: Limit) -> float:
    """An error grows worse only by what is proven."""
    return limit.proven_excess if limit.proven_excess > 0 else limit.excess


def shortfall(limit: Limit, name: str, formula: str) -> list[Row]:
    short = f"{count(limit.excess)} short"
    return [
        Row("peak demand", "", figure(limit.demand)),
        Row(name, formula, figure(limit.capacity), short),
    ]
