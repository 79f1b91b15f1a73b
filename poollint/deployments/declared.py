"""The units of the environments that poollint.yaml lists."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from poollint.deployments.database_use import is_server
from poollint.deployments.discovery import Discovered, Discovery
from poollint.deployments.environments.naming import environment_of, fold, stage_in, stem
from poollint.deployments.helm.releases import Releases
from poollint.deployments.kustomize.kustomization import kustomization_in
from poollint.deployments.kustomize.overlays import Overlays
from poollint.deployments.listing import Listing, holds_workload, list_files, scope_of
from poollint.deployments.rendering import Renderer
from poollint.deployments.selection import Selection
from poollint.deployments.unit import Unit
from poollint.model.config import Config, DeclaredChart, DeclaredEnvironment
from poollint.model.finding import Problem, Remedy, Trouble, not_checked
from poollint.model.origin import Recipe, in_file
from poollint.parsing.paths import is_within
from poollint.sources.objects import KubeObject, ObjectKey, dig, merged, string
from poollint.sources.tree import STDIN, Tree, join
from poollint.sources.walk import walk


def declared_units(
    tree: Tree, config: Config, wanted: str | None
) -> tuple[dict[str, list[Unit]], set[str]]:
    """Each environment's units, and the files that went into them."""
    declared = config.environments
    listing = list_files(tree, with_examples=False)
    found = {name: _to_render(listing, name, each) for name, each in declared.items()}
    renderer = Selection(tree, wanted) if wanted else Renderer(tree)
    renderer.fill([unit for units in found.values() for unit in units])
    plain: dict[str, Discovered] = {}
    for name, environment in declared.items():
        for path in (*_matches(listing, environment.paths), *([STDIN] if STDIN in tree else [])):
            if path not in plain:
                plain[path] = _at(tree, path, environment, config)
            found[name] += plain[path].units
    inputs = renderer.inputs.union(*(each.inputs for each in plain.values()))
    left_out = list(_left_out(listing, inputs))
    for name, units in found.items():
        units += _namesakes(units)
        units += [
            each
            for each in left_out
            if each.name in ("", fold(name)) or stage_in(each.name) == stage_in(name) != ""
        ]
    return found, inputs


def _matches(listing: Listing, patterns: tuple[str, ...]) -> list[str]:
    """A glob that matches nothing is kept, to be reported."""
    return [path for pattern in patterns for path in listing.matching(pattern) or [pattern]]


def _releases(listing: Listing, chart: DeclaredChart) -> list[DeclaredChart]:
    """One for each match of its first glob. In the rest, `*` stands for what it matched there."""
    pattern = next((path for path in (chart.path, *chart.values) if "*" in path), "")
    shape = re.compile("(.*)".join(map(re.escape, re.split(r"\*+", pattern))))
    found = []
    for match in filter(None, map(shape.fullmatch, listing.matching(pattern))):
        word = match.groups()[-1]
        path, release, namespace, *values = (
            match[0] if text == pattern else text.replace("*", word)
            for text in (chart.path, chart.release or "*", chart.namespace, *chart.values)
        )
        kept = (file for file in values if file in chart.values or listing.tree.is_file(file))
        if pattern != chart.path or listing.tree.is_chart(path):
            found.append(DeclaredChart(path, tuple(kept), release, namespace))
    return found or [chart]


def _namesakes(units: list[Unit]) -> list[Unit]:
    """Two releases that make one workload are both counted, the later under another name."""
    counts, notices = Counter[ObjectKey](), []
    for unit in (unit for unit in units if unit.is_chart):
        workloads = (one for one in unit.objects if dig(one.body, "spec", "template"))
        keys = {one.key for one in workloads if not is_server(one)}
        counts.update(keys)
        if names := {key[2]: f"{key[2]} ({counts[key]})" for key in keys if counts[key] > 1}:
            unit.objects = [_renamed(one, names) for one in unit.objects]
            message = f"{min(names)} is made by two releases of one environment; both are counted"
            cure = "give each its own release or namespace, or each cluster an environment"
            origin = in_file(((unit.recipe and unit.recipe.files) or [unit.path])[-1])
            problem = Problem(Trouble.STALE, message, origin, Remedy(cure), subject=min(names))
            notices.append(Unit(unit.path, problems=[problem]))
    return notices


def _renamed(one: KubeObject, names: dict[str, str]) -> KubeObject:
    if (target := string(one.body, "spec", "scaleTargetRef", "name")) in names:
        body = merged(one.body, {"spec": {"scaleTargetRef": {"name": names[target]}}})
        return replace(one, name=f"{one.name} of {names[target]}", body=body)
    is_workload = one.name in names and dig(one.body, "spec", "template")
    return replace(one, name=names[one.name]) if is_workload else one


def _left_out(listing: Listing, inputs: set[str]) -> Iterator[Unit]:
    """What would be checked if no environment were declared, and is in none of them."""
    tree, overlays, releases = listing.tree, Overlays(listing), Releases(listing)
    units = [u for u in overlays.units() if kustomization_in(tree, u.path) not in inputs]
    units += [u for u in releases.units() if not {u.path, join(u.path, "Chart.yaml")} & inputs]
    for directory, paths in listing.directories.items():
        for path in () if releases.owns(directory) else paths:
            if path not in inputs and path not in overlays.files and holds_workload(tree, path):
                units.append(Unit(path, environment_of(directory) or stage_in(stem(path))))
    cause = "no environment in poollint.yaml lists it"
    cure = "add it to an environment, or list it under exclude"
    for unit in units:
        place = unit.path if tree.is_file(unit.path) else kustomization_in(tree, unit.path)
        origin = in_file(place or join(unit.path, "Chart.yaml"))
        problem = not_checked(unit.path or ".", cause, origin, cure)
        yield Unit(unit.path, unit.name, problems=[problem])


def _to_render(listing: Listing, name: str, environment: DeclaredEnvironment) -> list[Unit]:
    recipes = [Recipe("kustomize", path) for path in _matches(listing, environment.overlays)]
    recipes += [
        Recipe("helm", *one) for each in environment.charts for one in _releases(listing, each)
    ]
    tree, units = listing.tree, []
    for recipe in recipes:
        if recipe.tool == "helm" and not tree.is_chart(recipe.path):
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
    cause = f"there is no {what} there"
    cure = "correct the path under environments in poollint.yaml"
    problem = not_checked(path or ".", cause, environment.origin, cure, subject=path, is_fault=True)
    return Unit(path, problems=[problem])
