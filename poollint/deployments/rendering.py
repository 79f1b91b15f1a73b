"""Turns recipes into objects: each distinct one once, several at a time, and through the cache."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import orjson

from poollint.deployments.database_use import UNRELATED, reach_of
from poollint.deployments.lockstep import before_slow_work, in_step
from poollint.deployments.unit import Unit, in_namespace
from poollint.deployments.workbench import MishapError, Workbench, programs_for
from poollint.model.finding import InputError, Problem, Reach, not_checked
from poollint.model.origin import Recipe, Trace, in_file
from poollint.parsing import plain
from poollint.sources.cache import digest
from poollint.sources.manifests import has_blanks, is_template, objects_in
from poollint.sources.objects import KubeObject
from poollint.sources.recording import NotKept, Recording
from poollint.sources.tree import Tree

_MADE_OF = {"helm": "chart", "kustomize": "kustomization", "jsonnet": "Jsonnet"}

_STAND_INS = {
    b"version https://git-lfs": ("a Git LFS pointer", "run `git lfs pull` first"),
    b"\0GITCRYPT": ("encrypted", "run `git-crypt unlock` first"),
    b"$ANSIBLE_VAULT": ("encrypted", "run `ansible-vault decrypt` first"),
}


class Result(NamedTuple):
    objects: list[KubeObject]
    problems: list[Problem]
    failed: bool
    inputs: list[str]  # the files that went into it
    unset: tuple[tuple[str, ...], ...]  # the values that turned out to be given at install time


class _Stored(NamedTuple):
    result: Result
    objects: bytes = b"[]"  # the result's, if they pass as JSON, which is quicker


class Renderer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._results: dict[Recipe, Result] = {}

    @property
    def inputs(self) -> set[str]:
        return {path for result in self._results.values() for path in result.inputs}

    def fill(self, units: list[Unit]) -> None:
        """Give each unit that has a recipe its objects and problems."""
        # Kustomize is never told the namespace, so one build serves for every namespace.
        built = {
            recipe: recipe._replace(namespace="") if recipe.tool == "kustomize" else recipe
            for unit in units
            if (recipe := unit.recipe) and recipe not in self._results
        }
        new = [recipe for recipe in dict.fromkeys(built.values()) if recipe not in self._results]
        self._results |= in_step(partial(render, self._tree), new)
        for recipe in built.keys() - self._results.keys():
            self._results[recipe] = _placed(self._results[built[recipe]], recipe.namespace)
        for unit in units:
            if unit.recipe:
                unit.objects, unit.problems, unit.failed, *_ = self._results[unit.recipe]


def render(tree: Tree, recipe: Recipe) -> Result:
    """From the cache, if neither its inputs nor the programs that render have changed."""
    recording = Recording(tree)
    tool = "kustomize" if recipe.given("post-render") else recipe.tool
    key = digest("render", plain.dump(recipe), programs_for(tool, tree.cache))
    result, objects = recording.remember(key, lambda: _render(recording, recipe))
    tree.count_as_read(result.inputs)
    for group, kind, namespace, name, body, path, assumed in orjson.loads(objects):
        one = KubeObject((group, kind), namespace, name, body, in_file(path), assumed)
        result.objects.append(one)
    for position, one in enumerate(result.objects):
        one.origin = one.traced(Trace(recipe, position))
    return result


def _placed(result: Result, namespace: str) -> Result:
    objects = [replace(in_namespace(one, namespace)) for one in result.objects]
    for one in objects:
        one.origin = one.traced(one.origin.document and one.origin.document.trace)
    problems = [replace(each, reach=each.reach and Reach(namespace)) for each in result.problems]
    return result._replace(objects=objects, problems=problems)


def _render(tree: Tree, recipe: Recipe) -> _Stored:
    before_slow_work()
    bench = Workbench(tree)
    try:
        objects, recipe = make(bench, recipe)
    except InputError as error:
        failed = Result([], [_failure(error, recipe, bench)], True, list(bench.inputs), ())
        if isinstance(error, MishapError):
            raise NotKept(_Stored(failed)) from None
        return _Stored(failed)
    for problem in bench.problems:
        problem.reach = problem.reach and Reach(recipe.namespace)
    result = Result(objects, bench.problems, False, list(bench.inputs), recipe.unset)
    rows = [(*o.type, o.namespace, o.name, o.body, o.origin.path, o.assumed) for o in objects]
    with suppress(orjson.JSONEncodeError):  # a vast number, say, which goes the slow way
        return _Stored(result._replace(objects=[]), orjson.dumps(rows))
    return _Stored(result)


def make(bench: Workbench, recipe: Recipe) -> tuple[list[KubeObject], Recipe]:
    if recipe.tool == "helm":
        from poollint.deployments.helm.render import render_chart

        rendered, recipe = render_chart(bench, recipe)
        if recipe.given("post-render"):
            from poollint.deployments.kustomize.post_render import patched

            rendered = patched(rendered, recipe)
    elif recipe.tool == "jsonnet":
        from poollint.deployments.jsonnet.render import render_jsonnet

        rendered = render_jsonnet(bench, recipe)
    else:
        from poollint.deployments.kustomize.build import render_kustomization

        rendered = render_kustomization(bench, recipe)
    objects = [
        replace(in_namespace(one, recipe.namespace), assumed=assumed)
        for body, path, assumed in rendered
        for one in objects_in(body, in_file(path))
    ]
    return objects, recipe


def _excused(error: InputError, bench: Workbench) -> InputError:
    """The same fault, unless one of the files is not yet as it will be deployed."""
    for path, data in bench.inputs.items():
        for start, (what, cure) in _STAND_INS.items():
            if data.startswith(start):
                return InputError(f"one of its files is {what}", in_file(path), cure)
    path = error.origin.path or ""
    is_unfilled = has_blanks if "templates/" in path else is_template
    if is_unfilled(bench.inputs.get(path, b""), error):
        cure = "fill it in before the check, or list it under exclude in poollint.yaml"
        return InputError("it has placeholders that are yet to be filled in", error.origin, cure)
    return error


def _failure(error: InputError, recipe: Recipe, bench: Workbench) -> Problem:
    what = f"the {_MADE_OF[recipe.tool]} in {recipe.path or '.'}"
    error = _excused(error, bench) if error.is_fault else error
    values = recipe.files[-1] if recipe.tool == "helm" and recipe.files else ""
    given = b"\n".join(inline.json for inline in recipe.inline)
    may_connect = not bench.has_all or any(map(reach_of, (*bench.inputs.values(), given)))
    return not_checked(
        what,
        str(error),
        error.origin,
        error.remedy.text,
        aspect=values,
        assumed="" if bench.may_matter(given) else UNRELATED,
        subject=recipe.path or ".",
        is_fault=error.is_fault,
        absent=error.absent,
        given=digest(*bench.inputs.values(), given).hex(),
        reach=Reach(recipe.namespace) if may_connect else None,
    )
