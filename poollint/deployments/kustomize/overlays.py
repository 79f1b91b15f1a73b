"""Finds the kustomizations that no other includes, and the files that they account for."""

from collections import defaultdict
from dataclasses import dataclass, field

from poollint.deployments.environments.naming import DEFAULT, environment_of
from poollint.deployments.kustomize.kustomization import (
    FILE_NAMES,
    chart_directory,
    chart_values,
    kustomization_in,
    references,
)
from poollint.deployments.listing import Listing
from poollint.deployments.unit import Unit
from poollint.model.origin import Recipe
from poollint.parsing.paths import is_within, lineage, parent
from poollint.sources.objects import Json, items, string
from poollint.sources.tree import Tree, join


@dataclass(slots=True)
class Kustomization:
    body: Json = field(default_factory=dict)
    bases: list[str] = field(default_factory=list)  # directories, components among them
    resources: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # its own, and all that it names, charts too


class Overlays:
    def __init__(self, listing: Listing) -> None:
        self._tree = listing.tree
        self._known: dict[str, Kustomization] = {}
        listed = dict.fromkeys(map(parent, listing.named(*FILE_NAMES)))
        self._listed = [directory for directory in listed if self[directory].files]
        self._listed += self._enclosing(listing.scope)
        self.directories = self.reached_from(self._listed)
        self.files = {path for found in self.directories for path in self[found].files}
        for directory in filter(self._only_gathers, self._listed):
            self.files.difference_update(self[directory].resources)

    def __getitem__(self, directory: str) -> Kustomization:
        if directory not in self._known:
            self._known[directory] = _read(self._tree, directory)
        return self._known[directory]

    def reached_from(self, directories: list[str]) -> set[str]:
        reached, pending = set(), list(directories)
        while pending:
            if (directory := pending.pop()) not in reached:
                reached.add(directory)
                pending += self[directory].bases
        return reached

    def units(self) -> list[Unit]:
        listed = [directory for directory in self._listed if not self._only_gathers(directory)]
        includers = defaultdict(list)
        for directory in self.reached_from(listed):
            for base in self[directory].bases:
                includers[base].append(directory)
        roots = [d for d in listed if all(_is_variant(other, d) for other in includers[d])]
        # Kustomizations that include each other have no root, and must not pass in silence.
        roots += sorted(set(listed) - self.reached_from(roots))[:1]
        units = [unit_for(directory) for directory in roots if not self.is_component(directory)]
        named = [unit.path for unit in units if unit.name]
        for unit in units:
            bases = self.reached_from(self[unit.path].bases)
            unit.bases = frozenset(base for base in bases if not self.is_component(base))
            if not unit.name and self._is_bare_form(unit.path, named):
                unit.name = DEFAULT
        return units

    def _is_bare_form(self, directory: str, overlays: list[str]) -> bool:
        """Whether it only builds the bases of overlays below it, which may rename what is there."""
        found = self[directory]
        if found.resources or not found.bases:
            return False
        below = [overlay for overlay in overlays if is_within(overlay, directory)]
        return self.reached_from(below).issuperset(found.bases)

    def is_component(self, directory: str) -> bool:
        return self[directory].body.get("kind") == "Component"

    def files_of_components(self) -> set[str]:
        """A component deploys nothing by itself, and is read with each overlay that takes it."""
        components = list(filter(self.is_component, self.directories))
        return {path for found in self.reached_from(components) for path in self[found].files}

    def _only_gathers(self, directory: str) -> bool:
        """A list of every environment is not one more environment."""
        found = self[directory]
        names = {environment_of(base) for base in found.bases} - {""}
        plain = found.body.keys() <= {"apiVersion", "kind", "resources", "bases"}
        return plain and len(names) > 1 and not environment_of(directory)

    def _enclosing(self, scope: str) -> list[str]:
        """The kustomization that is not to be checked itself, but uses a file that is."""
        nearest = next((d for d in lineage(scope) if kustomization_in(self._tree, d)), None)
        if nearest is None or nearest in self._listed:
            return []
        return [nearest] if any(path in self._tree for path in self[nearest].files) else []


def unit_for(directory: str) -> Unit:
    return Unit(directory, environment_of(directory), Recipe("kustomize", directory))


def _is_variant(directory: str, base: str) -> bool:
    """overlays/prod is still deployed itself when overlays/staging is built on it."""
    names = {environment_of(directory), environment_of(base)}
    return parent(directory) == parent(base) and len(names - {""}) == 2


def _read(tree: Tree, directory: str) -> Kustomization:
    """What cannot be read here is reported when it is built."""
    found = Kustomization()
    path = kustomization_in(tree, directory) or ""
    found.body = tree.mapping_or_empty(path)
    # Flux objects are often kept in a file of the same name.
    if "fluxcd.io" not in string(found.body, "apiVersion"):
        found.files.append(path)
    for _, entry in items(found.body, "helmCharts"):
        found.files += [
            chart_directory(found.body, entry, directory),
            *chart_values(entry, directory),
        ]
    for reference in references(found.body):
        target = join(directory, reference.target)
        if reference.use in ("resource", "plugin") and kustomization_in(tree, target):
            found.bases.append(target)
        else:
            found.files.append(target)
            if reference.use == "resource":
                found.resources.append(target)
    return found
