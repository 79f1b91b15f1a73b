"""Turns recipes into objects: each distinct one once, and several at a time."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from poollint.deployments.database_use import DATABASE_WORDS
from poollint.deployments.unit import Unit, in_namespace
from poollint.deployments.workbench import UNRELATED, Workbench
from poollint.model.finding import InputError, Problem, Remedy, Trouble
from poollint.model.origin import Document, Origin, Recipe, Trace, in_file
from poollint.sources.manifests import objects_in
from poollint.sources.objects import KubeObject
from poollint.sources.threads import map_in_threads
from poollint.sources.tree import Tree

_WORKLOAD_WORDS = re.compile(
    rb"deployment|statefulset|daemonset|rollout|cronjob|replica|containers", re.I
)


class Result(NamedTuple):
    objects: list[KubeObject]
    problems: list[Problem]
    failed: bool = False


class Renderer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._results: dict[Recipe, Result] = {}

    def fill(self, units: list[Unit]) -> None:
        """Give each unit that has a recipe its objects and problems."""
        recipes = dict.fromkeys(unit.recipe for unit in units)
        new = [recipe for recipe in recipes if recipe and recipe not in self._results]
        self._results.update(zip(new, map_in_threads(self._render, new), strict=True))
        for unit in units:
            if unit.recipe:
                unit.objects, unit.problems, unit.failed = self._results[unit.recipe]

    def _render(self, recipe: Recipe) -> Result:
        bench = Workbench(self._tree)
        try:
            objects = make(bench, recipe)[0]
        except InputError as error:
            return Result([], [_failure(error, recipe, bench)], failed=True)
        for position, one in enumerate(objects):
            label, trace = f"{one.kind} {one.id}", Trace(recipe, position)
            one.origin = Origin(Document(one.origin.path, 0, label, one.kind == "Secret", trace))
        return Result(objects, bench.problems)


def make(bench: Workbench, recipe: Recipe) -> tuple[list[KubeObject], Recipe]:
    if recipe.tool == "helm":
        from poollint.deployments.helm.render import render_chart

        rendered, recipe = render_chart(bench, recipe)
    else:
        from poollint.deployments.kustomize.build import render_kustomization

        rendered = render_kustomization(bench, recipe)
    objects = [
        replace(in_namespace(one, recipe.namespace), assumed=assumed)
        for body, path, assumed in rendered
        for one in objects_in(body, in_file(path))
    ]
    return objects, recipe


def _failure(error: InputError, recipe: Recipe, bench: Workbench) -> Problem:
    what = f"the {'chart' if recipe.tool == 'helm' else 'kustomization'} in {recipe.path or '.'}"
    values = recipe.files[-1] if recipe.tool == "helm" and recipe.files else ""
    texts = [*bench.inputs.values(), *(inline.json for inline in recipe.inline)]
    matters = not bench.has_all or any(
        _WORKLOAD_WORDS.search(text) or DATABASE_WORDS.search(text) for text in texts
    )
    return Problem(
        Trouble.NOT_CHECKED,
        f"{what} was not checked: {error}",
        error.origin,
        Remedy(error.cure or "correct it, or list it under exclude in poollint.yaml"),
        aspect=values,
        assumed="" if matters else UNRELATED,
        subject=recipe.path or ".",
    )
