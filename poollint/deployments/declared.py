"""The units of the environments that poollint.yaml lists."""

from __future__ import annotations

from pathlib import Path

from poollint.deployments.discovery import Discovered, Discovery
from poollint.deployments.kustomize.kustomization import kustomization_in
from poollint.deployments.listing import list_files, scope_of
from poollint.deployments.rendering import Renderer
from poollint.deployments.selection import Selection
from poollint.deployments.unit import Unit
from poollint.model.config import Config, DeclaredEnvironment
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Recipe
from poollint.parsing.paths import is_within
from poollint.sources.tree import STDIN, Tree, join
from poollint.sources.walk import walk


def declared_units(
    tree: Tree, config: Config, wanted: str | None
) -> tuple[dict[str, list[Unit]], set[str]]:
    """Each environment's units, and the files that went into them."""
    declared = config.environments
    found = {name: _to_render(tree, name, environment) for name, environment in declared.items()}
    renderer = Selection(tree, wanted) if wanted else Renderer(tree)
    renderer.fill([unit for units in found.values() for unit in units])
    plain: dict[str, Discovered] = {}
    for name, environment in declared.items():
        for path in (*environment.paths, *([STDIN] if STDIN in tree else [])):
            if path not in plain:
                plain[path] = _at(tree, path, environment, config)
            found[name] += plain[path].units
    return found, renderer.inputs.union(*(each.inputs for each in plain.values()))


def _to_render(tree: Tree, name: str, environment: DeclaredEnvironment) -> list[Unit]:
    recipes = [Recipe("kustomize", path) for path in environment.overlays]
    recipes += [Recipe("helm", *chart) for chart in environment.charts]
    units = []
    for recipe in recipes:
        if recipe.tool == "helm" and not tree.is_file(join(recipe.path, "Chart.yaml")):
            units.append(_missing(recipe.path, "chart", environment))
        elif recipe.tool == "kustomize" and kustomization_in(tree, recipe.path) is None:
            units.append(_missing(recipe.path, "kustomization", environment))
        else:
            units.append(Unit(recipe.path, name, recipe))
    return units


def _at(tree: Tree, path: str, environment: DeclaredEnvironment, config: Config) -> Discovered:
    """Whatever is there, so that a directory with a kustomization is not read patch by patch."""
    files = [path] if path in tree else tree.under(path)
    # The tree may list only a part of what the environment is made of.
    if path != STDIN and not (files and is_within(path, scope_of(tree))):
        target = Path(tree.root, path)
        if not (target.exists() and target.resolve().is_relative_to(tree.root)):
            return Discovered([_missing(path, "file", environment)], set())
        files = list(filter(tree.is_file, walk(Path(tree.root), [str(target)], config).paths))
    return Discovery(list_files(tree.part(files), with_examples=False)).run()


def _missing(path: str, what: str, environment: DeclaredEnvironment) -> Unit:
    message = f"{path or '.'} was not checked: there is no {what} there"
    remedy = Remedy("correct the path under environments in poollint.yaml")
    problem = Problem(
        Trouble.NOT_CHECKED, message, environment.origin, remedy, subject=path, is_fault=True
    )
    return Unit(path, problems=[problem])
