"""Works out the namespace that a chart or overlay is installed in, where only `-n` would say."""

import re
from collections import defaultdict
from collections.abc import Iterator

from poollint.deployments.environments.hosts import database_hosts
from poollint.deployments.unit import Unit
from poollint.parsing.scalars import scalars
from poollint.sources.objects import CONFIG_MAP, SECRET, SERVICE, KubeObject

_REFERENCES = {
    **dict.fromkeys(("configMapRef", "configMapKeyRef", "configMap"), CONFIG_MAP[1]),
    **dict.fromkeys(("secretRef", "secretKeyRef"), SECRET[1]),
}
_SERVER = re.compile(r"db|pg|sql|postgres|database|pooler|-rw$")
_IN_CLUSTER = re.compile(r"([\w-]+)\.([\w-]+)(?:\.svc(?:\..*)?)?")

Name = tuple[str, str]  # a kind and a name


def place(units: list[Unit], everything: list[Unit]) -> list[Unit]:
    """Give a namespace to each recipe with none that can work in only one. Returns those units.

    Every other stays in "default", as with kubectl and helm.
    """
    floating = {u: (u.recipe, own) for u in units if u.recipe and (own := _floating(u))}
    if not floating:
        return []
    names = (name for _, own in floating.values() for one in own for _, name in offers_of(one))
    has_server = any(map(_SERVER.search, names))
    offered, called = _Index(), _Index()
    for unit in everything:
        for one in unit.objects:
            for name in offers_of(one):
                offered.add(unit, name, one.namespace)
            for host in database_hosts(one) if has_server else ():
                if found := _IN_CLUSTER.fullmatch(host):
                    called.add(unit, ("Service", found[1]), found[2])
    placed = []
    for unit, (recipe, own) in floating.items():
        offers = {name for one in own for name in offers_of(one)}
        needs = {name for one in own for name in needs_of(one)} - offers
        candidates = {one.namespace for one in unit.objects if one.type[0] == "apps"} - {"default"}
        candidates.update(*(offered.around(unit, name) for name in needs))
        candidates.update(*(called.around(unit, n) - offered.around(unit, n) for n in offers))
        if len(candidates) == 1 and candidates != {"default"}:
            unit.recipe = recipe._replace(namespace=candidates.pop())
            placed.append(unit)
    return placed


def names_that_place(unit: Unit) -> set[str]:
    """Those that another unit must give, or call, for this one to be given a namespace."""
    offers = {name for one in _floating(unit) for name in offers_of(one)}
    needs = {name for one in _floating(unit) for name in needs_of(one)} - offers
    return {name for _, name in needs} | {name for kind, name in offers if kind == "Service"}


def _floating(unit: Unit) -> list[KubeObject]:
    is_unplaced = unit.recipe and not unit.recipe.namespace
    return [one for one in unit.objects if one.namespace == "default"] if is_unplaced else []


class _Index:
    """The namespaces that go with a name, in each environment."""

    def __init__(self) -> None:
        self._found: dict[tuple[str | None, Name], set[str]] = defaultdict(set)

    def add(self, unit: Unit, name: Name, namespace: str) -> None:
        self._found[unit.name, name].add(namespace)
        self._found[None, name].add(namespace)

    def around(self, unit: Unit, name: Name) -> set[str]:
        environments = (unit.name, "") if unit.name and not unit.stands_in else (None,)
        return {found for e in environments for found in self._found.get((e, name), ())}


def offers_of(one: KubeObject) -> list[Name]:
    if one.type in (SERVICE, SECRET, CONFIG_MAP):
        return [(one.kind, one.name)]
    if one.type == ("postgresql.cnpg.io", "Cluster"):
        return [("Service", f"{one.name}-rw"), ("Secret", f"{one.name}-app")]
    return [("Service", one.name)] if one.kind in ("Pooler", "postgresql") else []


def needs_of(one: KubeObject) -> Iterator[Name]:
    """What the object names without a namespace, and so must share one with."""
    yield from (("Service", host) for host in database_hosts(one) if "." not in host)
    text = repr(one.body)
    for keys, value in scalars(one.body).items() if any(key in text for key in _REFERENCES) else ():
        if keys[-1] == "name" and len(keys) > 1 and (kind := _REFERENCES.get(str(keys[-2]))):
            yield kind, str(value)
