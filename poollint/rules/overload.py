"""What the rules about a pooler's limits share: the finding, its places and its working."""

import math

from poollint.model.finding import Finding, Remedy, Row
from poollint.model.headroom import Headroom
from poollint.model.limits import Limit, serving_pods
from poollint.model.pooler import Pooler
from poollint.model.units import count, figure, plural
from poollint.model.working import client_labels, client_rows, label, largest_first
from poollint.rules.remedies import raise_setting, shrink_clients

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


def pooler_finding(headroom: Headroom, limit: Limit, message: str, *others: Remedy) -> Finding:
    load, pooler = headroom.load, limit.holder
    assert isinstance(pooler, Pooler)
    pods = serving_pods(load, pooler).value
    each = count(limit.capacity.value / pods if pods else limit.setting.value)
    labels = [label(limit.setting, f"{each} in each of {plural(pods, 'pod')}", pooler.origin)]
    for client in largest_first(load, limit.clients)[:CLIENTS_SHOWN]:
        labels += client_labels(load, client)
    remedies = [Remedy(f"run {pooler.name} with at least one pod")]
    if pods:
        enough = limit.setting.value + math.ceil(limit.excess / pods)
        remedies = raise_setting(headroom, limit, pooler, enough) + shrink_clients(headroom, limit)
    cut = f"cut {plural(limit.excess, 'connection')} from these pools, or raise each limit on them"
    room = shortfall(limit, "room", f"{plural(pods, 'pod')} × {each}")
    return Finding(
        pooler.name,
        message,
        labels,
        client_rows(load, limit.clients) + room,
        [*remedies, *others] or [Remedy(cut)],
        limit.assumptions,
        aspect=limit.scope,
        excess=excess_of(limit),
    )
