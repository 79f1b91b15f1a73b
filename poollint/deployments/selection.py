"""For `--env`: leaves unrendered the units that cannot bear on the chosen environment."""

from __future__ import annotations

import re
from functools import cache

from poollint.deployments.discovery import Discovery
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
from poollint.sources.objects import SERVICE, GroupKind
from poollint.sources.tree import Tree

_DELIVERS = re.compile(rb"kind\W+application(?:set)?\b|(?:kustomize|helm)\.toolkit\.fluxcd\.io/v")


def units_for(listing: Listing, wanted: str, defining: frozenset[GroupKind]) -> list[Unit]:
    selection = Selection(listing.tree, wanted)
    while selection.widen(units := Discovery(listing, selection).units(), defining):
        pass
    return units


class Selection(Renderer):
    """The inputs of what it passes over are still read: they are no loose files."""

    def __init__(self, tree: Tree, wanted: str) -> None:
        super().__init__(tree)
        self._wanted = fold(wanted).partition("/")[0]
        self._bench_inputs: set[str] = set()
        self._passed_over: dict[Recipe, list[bytes]] = {}  # each with the text of its inputs
        self._needed: set[Recipe] = set()
        self._text_of = cache(self._read)

    @property
    def inputs(self) -> set[str]:
        return super().inputs | self._bench_inputs

    def fill(self, units: list[Unit]) -> None:
        super().fill([unit for unit in units if not self._passes_over(unit)])

    def widen(self, units: list[Unit], defining: frozenset[GroupKind]) -> bool:
        """Whether these units show that more must be rendered. If so, they must be found again."""
        chosen = [unit.name for unit in units if is_called(unit.name, self._wanted)]
        names = {"", *chosen, *map(stage_in, chosen)}
        # A unit that every environment shares is kept apart from its rivals in any of them.
        shared = {
            one.name
            for unit in units
            for one in unit.objects
            if not unit.name and (one.type in defining or one.type == SERVICE)
        }
        shared.update(*(names_that_place(u) for u in units if u.stands_in or not u.name))
        spellings = [re.findall(rb"[a-z]+", name.lower().encode()) for name in shared]
        needs_all = (
            not chosen
            or any(unit.failed and not unit.is_chart for unit in units)  # its base may stand in
            or not any(one.type in defining for unit in units for one in unit.objects)
        )

        def is_needed(unit: Unit, texts: list[bytes]) -> bool:
            return unit.name in names or any(
                all(any(word in text for text in texts) for word in words) for words in spellings
            )

        more = {
            unit.recipe
            for unit in units
            if unit.recipe and unit.recipe in self._passed_over
            if needs_all or is_needed(unit, self._passed_over[unit.recipe])
        }
        self._needed |= more
        self._passed_over.clear()
        return bool(more)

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
