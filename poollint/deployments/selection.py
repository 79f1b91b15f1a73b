"""For `--env`: leaves unrendered the units that cannot bear on the chosen environment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from poollint.deployments.discovery import Discovered, Discovery
from poollint.deployments.environments.grouping import claims_of
from poollint.deployments.environments.namespaces import names_that_place
from poollint.deployments.environments.naming import fold, is_called, stage_in
from poollint.deployments.helm.chart import load_chart
from poollint.deployments.kustomize.build import copy_for
from poollint.deployments.listing import Listing
from poollint.deployments.rendering import Renderer
from poollint.deployments.unit import Unit
from poollint.deployments.workbench import Workbench
from poollint.model.finding import InputError
from poollint.model.origin import Recipe
from poollint.parsing.paths import parent
from poollint.sources.objects import SERVICE, GroupKind
from poollint.sources.tree import Tree

_DELIVERS = re.compile(rb"kind\W+application(?:set)?\b|(?:kustomize|helm)\.toolkit\.fluxcd\.io/v")


def units_for(listing: Listing, wanted: str, defining: frozenset[GroupKind]) -> Discovered:
    selection = Selection(listing.tree, wanted)
    while selection.widen((found := Discovery(listing, selection).run()).units, defining):
        pass
    return found


class Selection(Renderer):
    """The inputs of what it passes over are still read: they are no loose files."""

    def __init__(self, tree: Tree, wanted: str) -> None:
        super().__init__(tree)
        self._wanted = fold(wanted).partition("/")[0]
        self._bench_inputs: set[str] = set()
        self._passed_over: dict[Recipe | None, list[bytes]] = {}  # each with the text of its inputs
        self._needed: set[Recipe | None] = set()
        self._text_of = cache(self._read)
        self._holds = cache(bytes.__contains__)

    @property
    def inputs(self) -> set[str]:
        return super().inputs | self._bench_inputs

    def fill(self, units: list[Unit]) -> None:
        super().fill([unit for unit in units if not self._passes_over(unit)])

    def widen(self, units: list[Unit], defining: frozenset[GroupKind]) -> bool:
        """Whether these units show that more must be rendered. If so, they must be found again."""
        chosen = {unit.name for unit in units if is_called(unit.name, self._wanted)}
        idle = [unit for unit in units if unit.recipe in self._passed_over]
        if (
            chosen
            and not any(unit.failed and not unit.is_chart for unit in units)  # a base may stand in
            and any(one.type in defining for unit in units for one in unit.objects)
        ):
            # A stage lends to its regions, and they may share its servers and its traffic.
            stages = set(map(stage_in, chosen)) - {""}
            more = [unit for unit in idle if unit.name in chosen or stage_in(unit.name) in stages]
            more += [u for u in idle if u.name.startswith(tuple(f"{each}-" for each in chosen))]
            more += self._rivals(units, idle, defining)
            more += self._spelling(_placing_names(units, chosen), idle)
        else:
            more = idle
        self._needed.update(unit.recipe for unit in more)
        self._passed_over.clear()
        return bool(more)

    def _rivals(
        self, units: list[Unit], idle: list[Unit], defining: frozenset[GroupKind]
    ) -> Iterator[Unit]:
        """A unit with no environment is in all, unless it has a rival in any.

        One rival in its own directory settles where it goes, so one such is tried first.
        """
        claims = claims_of(units, defining)
        beside: dict[str, list[Unit]] = defaultdict(list)
        for unit in units:
            beside[parent(unit.path)] += [] if unit.yields else [unit]
        for unit in units:
            own = [o for o in unit.objects if o.type in defining or o.type == SERVICE]
            if own and not (unit.name or unit.yields):
                others = [other for other in beside[parent(unit.path)] if other is not unit]
                if all(claims[unit].keys().isdisjoint(claims[other]) for other in others):
                    possible = self._spelling({one.name for one in own}, idle)
                    is_tried = any(other.recipe in self._needed for other in others)
                    first = [] if is_tried else [other for other in possible if other in others]
                    yield from first[:1] or possible

    def _spelling(self, names: set[str], idle: list[Unit]) -> list[Unit]:
        """Those that could make one of these names, since their inputs have all its words."""
        spellings = [set(re.findall(rb"[a-z]+", name.lower().encode())) for name in names]

        def has(unit: Unit, word: bytes) -> bool:
            return any(self._holds(text, word) for text in self._passed_over[unit.recipe])

        return [u for u in idle if any(all(has(u, word) for word in words) for words in spellings)]

    def _passes_over(self, unit: Unit) -> bool:
        recipe, is_own = unit.recipe, is_called(unit.name, self._wanted)
        if not recipe or recipe in self._needed or is_own or unit.stands_in or not unit.name:
            return False
        parts = [recipe]
        if recipe.tool == "helm":  # the chart apart from its values, so that it is read once
            parts = [Recipe("helm", recipe.path), *(Recipe("helm", "", (f,)) for f in recipe.files)]
        try:
            read = [self._text_of(part) for part in parts]
        except InputError:
            return False
        if any(delivers for _, delivers in read):
            return False
        given = [f"{recipe.path} {recipe.release}".encode(), *(i.json for i in recipe.inline)]
        self._passed_over[recipe] = [*(text for text, _ in read), b" ".join(given).lower()]
        return True

    def _read(self, recipe: Recipe) -> tuple[bytes, bool]:
        """Its inputs in lower case, and whether they may hold Argo CD or Flux objects."""
        bench = Workbench(self._tree)
        if recipe.tool == "kustomize":
            files = list(copy_for(bench, recipe).files.values())
        elif recipe.files:
            files = list(map(bench.read, recipe.files))
        else:
            files = list(load_chart(bench, recipe.path).copy_to("").values())
        self._bench_inputs.update(bench.inputs)
        text = b"\n".join(files).lower()
        return text, _DELIVERS.search(text) is not None


def _placing_names(units: list[Unit], chosen: set[str]) -> set[str]:
    """A shared unit takes its namespace from every environment. So do a chart's bare values."""
    releases = {(u.name, u.recipe.path, u.recipe.release) for u in units if u.recipe}
    return {
        name
        for unit in units
        if unit.recipe and (unit.stands_in or not unit.name)
        if not unit.name
        or any((each, unit.recipe.path, unit.recipe.release) not in releases for each in chosen)
        for name in names_that_place(unit)
    }
