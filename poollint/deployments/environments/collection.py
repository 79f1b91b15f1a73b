"""In a collection of charts, each is installed by itself, with only those that it refers to."""

import re
from collections import defaultdict
from functools import cached_property

from poollint.deployments.environments.hosts import database_hosts
from poollint.deployments.environments.namespaces import needs_of, offers_of
from poollint.deployments.environments.naming import stage_in
from poollint.deployments.unit import Unit
from poollint.model.pool import is_local

_MANY_CHARTS = 8
_SERVER = re.compile(r"(?=.*-).*(?:db|pg|sql|postgres|database|pooler|-rw$)")


def _chart(unit: Unit) -> str | None:
    """Its directory, where nothing is seen to deploy it."""
    return unit.recipe.path if unit.recipe and unit.is_chart and not unit.deployer else None


class Collection:
    def __init__(self, units: list[Unit]) -> None:
        self._units = units
        self._is_large = len(set(map(_chart, units)) - {None}) > _MANY_CHARTS

    def is_trial(self, own: list[Unit]) -> bool:
        """Whether an environment is only one way to install something, and nobody's cluster."""
        named = {_chart(unit) for unit in own if unit.name}
        is_run = None in named or any(stage_in(unit.name) for unit in own)
        return self._is_large and len(named) < 2 and not is_run

    def bearing_on(self, own: list[Unit], shared: list[Unit]) -> list[Unit]:
        """`shared`, without the charts that nothing ties to the rest."""
        apart = {unit for unit in shared if unit.objects and _chart(unit)}.difference(own)
        tied, names = {*own, *shared} - apart, set[str]()
        while tied:
            names.update(*(self._ties[_chart(unit) or unit.path] for unit in tied))
            tied = {unit for unit in apart if names & self._ties[_chart(unit) or unit.path]}
            apart -= tied
        return [unit for unit in shared if unit not in apart]

    @cached_property
    def _ties(self) -> dict[str, set[str]]:
        """The names that each chart or folder may share. One that several define is their own."""
        makers: dict[str, set[str]] = defaultdict(set)
        ties: dict[str, set[str]] = defaultdict(set)
        objects = [(_chart(unit) or unit.path, one) for unit in self._units for one in unit.objects]
        for home, one in objects:
            for _, name in offers_of(one):
                makers[name].add(home)
        servers = set(filter(_SERVER.match, makers))
        for home, one in objects:
            hosts = database_hosts(one)
            names = {name for _, name in (*offers_of(one), *needs_of(one))} | hosts
            names |= {host.partition(".")[0] for host in hosts} & makers.keys()
            names |= servers.intersection(re.findall(r"[\w-]+", repr(one.body)))
            ties[home] |= {n for n in names if len(makers.get(n, ())) < 2 and not is_local(n)}
        return ties
