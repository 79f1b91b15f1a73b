"""The Applications that an ApplicationSet generates from what is in this repository."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

import orjson

from poollint.deployments.gitops.clusters import OWN_CLUSTER, OWN_SERVER, is_own
from poollint.deployments.helm.go_templates import expand, renamed
from poollint.model.finding import InputError
from poollint.model.origin import Keys
from poollint.model.text import HOLE
from poollint.parsing.paths import lineage, parent, relative
from poollint.parsing.placeholders import Expansion
from poollint.parsing.remotes import git_at
from poollint.parsing.scalars import map_scalars, scalars
from poollint.parsing.yaml import load_documents, load_mapping
from poollint.sources.objects import Json, KubeObject, dig, items, mapping, merged, string, strings
from poollint.sources.tree import Tree, join

MAX_APPLICATIONS = 10_000

_PLACEHOLDER = re.compile(r"\{\{\s*(.*?)(?:\}\}|\Z)", re.S)
_FIELD = re.compile(r"(?:\.\w+)+\s*")
_FUNCTIONS = dict.fromkeys(("normalize", "slugify"), 'include "normalize"')
_HELPERS = (
    '{{ define "normalize" }}'
    '{{ regexReplaceAll "[^a-z0-9.-]" (lower .) "-" | trimAll "-." }}{{ end }}'
)
_OF_ANY_GENERATOR = {"selector", "template"}


class ApplicationSet:
    def __init__(self, source: KubeObject, tree: Tree, clusters: Callable[[], list[Json]]) -> None:
        self._spec, self._origin = mapping(source.body, "spec"), source.origin
        self._tree, self._clusters = tree, clusters
        self.inputs: list[str] = []
        self.left_out = ""  # why it may generate more than is found

    def applications(self) -> list[Json]:
        templates = self._within_limit(
            (merged(self._spec.get("template"), _own_template(generator)), parameters)
            for _, generator in items(self._spec, "generators")
            for parameters in self._generate(generator)
        )
        found = self._filled(templates)
        if patch := string(self._spec, "templatePatch"):
            patches = self._filled([(patch, parameters) for _, parameters in templates])
            found = [
                merged(one, load_mapping(text.encode(), self._origin.path or ""))
                for one, text in zip(found, patches, strict=True)
                if text != HOLE
            ]
        definite = list(filter(_is_definite, found))
        if len(definite) < len(templates):
            self.left_out = "its template needs parameters that are not in sight"
        return definite

    def _within_limit(self, generated: Iterator[Any]) -> list[Any]:
        if len(found := list(islice(generated, MAX_APPLICATIONS + 1))) <= MAX_APPLICATIONS:
            return found
        self.left_out = f"it generates more than the limit of {MAX_APPLICATIONS:,} Applications"
        return []

    def _filled(self, pairs: list[tuple[Any, Json]]) -> list[Any]:
        """Each body under its parameters. Helm is started only for more than a field's name."""
        is_go = self._spec.get("goTemplate") is True
        coded = [
            (number, text)
            for number, (body, _) in enumerate(pairs if is_go else ())
            for text in scalars(body).values()
            if isinstance(text, str) and not all(map(_FIELD.fullmatch, _PLACEHOLDER.findall(text)))
        ]
        rename = cache(lambda text: renamed(text, _FUNCTIONS))
        jobs = [(rename(text), pairs[number][1]) for number, text in coded]
        expanded = dict(zip(coded, expand(self._tree, jobs, self._origin, _HELPERS), strict=True))

        def fill(number: int) -> Any:
            expansion, flat = Expansion(), _flat(pairs[number][1])

            def look_up(match: re.Match[str]) -> str:
                name = re.sub(r"\[(\d+)\]$", r".segments.\1", match[1].rstrip()).removeprefix(".")
                return flat.get(name, flat.get(f"{name}.path", HOLE))

            def change(_: Keys, value: Any) -> Any:
                if not isinstance(value, str):
                    return value
                if (number, value) in expanded:
                    return HOLE if (text := expanded[number, value]) is None else text
                return expansion.string(_PLACEHOLDER, value, look_up, self._origin)

            return map_scalars(pairs[number][0], change)

        return list(map(fill, range(len(pairs))))

    def _generate(self, generator: Json) -> list[Json]:
        kind = next((str(key) for key in generator if key not in _OF_ANY_GENERATOR), "")
        body = mapping(generator, kind)
        generators = {
            "list": self._list,
            "clusters": self._registered,
            "git": self._git,
            "matrix": self._matrix,
            "merge": self._merge,
        }
        if kind not in generators:
            self.left_out = f"its {kind} generator asks a service"
            return []
        found = self._within_limit(generators[kind](body))
        if values := mapping(body, "values"):
            filled = self._filled([({"values": values}, each) for each in found])
            found = list(map(merged, found, filled))
        if selector := mapping(generator, "selector"):
            return [each for each in found if _selects(selector, _flat(each))]
        return found

    def _list(self, body: Json) -> Iterator[Json]:
        yield from (element for _, element in items(body, "elements"))
        if HOLE in (text := string(body, "elementsYaml")):
            self.left_out = "its elementsYaml needs parameters that are not in sight"
        elif text:
            yield from _mappings_in(text.encode(), self._origin.path or "")

    def _registered(self, body: Json) -> Iterator[Json]:
        clusters, selector = self._clusters(), mapping(body, "selector")
        if not clusters:
            self.left_out = "no Secret in sight registers a cluster with Argo CD"
        elif not any(selector.values()) and not any(is_own(each["server"]) for each in clusters):
            clusters = [*clusters, {"name": OWN_CLUSTER, "server": OWN_SERVER}]
        for each in clusters:
            if _selects(selector, _flat(mapping(each, "metadata", "labels"))):
                yield each | {"nameNormalized": _normalized(each["name"])}

    def _git(self, body: Json) -> Iterator[Json]:
        prefix, root = string(body, "pathParamPrefix"), self._root_for(body)
        paths = [relative(path, root) for path in self._tree.under(root)]

        def place(directory: str, file: str = "") -> Json:
            names = {"basename": posixpath.basename(directory), "filename": file}
            names |= {f"{key}Normalized": _normalized(name) for key, name in names.items()}
            path = {"path": {"path": directory or ".", "segments": directory.split("/"), **names}}
            return {prefix: path} if prefix else path

        if rules := [rule for _, rule in items(body, "directories")]:
            every = {above for own in {*map(parent, paths)} for above in lineage(own)}
            visible = [each for each in every if each and "/." not in f"/{each}"]
            yield from map(place, _chosen(visible, rules, crosses_slashes=False))
        for path in _chosen(paths, [rule for _, rule in items(body, "files")]):
            self.inputs.append(file := join(root, path))
            try:
                contents = _mappings_in(self._tree.read_bytes(file), file) or [{}]
            except InputError:
                self.left_out, contents = f"{path} is not valid YAML or JSON", []
            yield from (one | place(parent(path), posixpath.basename(path)) for one in contents)

    def _root_for(self, body: Json) -> str:
        """The repository may be a directory of what is checked out, as for an Application."""
        tree, path = self._tree, self._origin.path or ""
        if (named := tree.scope.root_called(git_at(string(body, "repoURL")).name)) is not None:
            return named
        rules = (rule for key in body for _, rule in items(body, key))
        tops, own = {string(e, "path").partition("/")[0] for e in rules}, tree.scope.root_of(path)
        above = (each for each in reversed(lineage(path)) if len(each) >= len(own))
        return next((each for each in above if any(tree.under(join(each, t)) for t in tops)), own)

    def _matrix(self, body: Json) -> Iterator[Json]:
        if len(pair := [each for _, each in items(body, "generators")]) == 2:
            outers = self._generate(pair[0])
            # A generator's own `values` may name its own parameters, so they are filled in later.
            own = {key: {"values": v} for key in pair[1] if (v := dig(pair[1], key, "values"))}
            seconds = self._filled([(pair[1], outer) for outer in outers])
            generate = cache(lambda text: self._generate(merged(orjson.loads(text), own)))
            for outer, second in zip(outers, seconds, strict=True):
                yield from (merged(inner, outer) for inner in generate(orjson.dumps(second)))

    def _merge(self, body: Json) -> Iterator[Json]:
        def key(parameters: Json) -> tuple[str | None, ...]:
            flat = _flat(parameters)
            names = (name for _, name in strings(body, "mergeKeys"))
            return tuple(flat.get(name, flat.get(f"{name}.path")) for name in names)

        base, *others = [self._generate(each) for _, each in items(body, "generators")] or [[]]
        overrides = [{key(each): each for each in other} for other in others]
        for each in base:
            own = key(each)
            for override in overrides:
                each = merged(each, override.get(own, {}))
            yield each


def _own_template(generator: Json) -> Json:
    """Its required fields are written empty where the ApplicationSet's template is to stand."""

    def pruned(body: Json) -> Json:
        inner = {k: pruned(v) if isinstance(v, dict) else v for k, v in body.items()}
        return {key: value for key, value in inner.items() if value}

    templates = (pruned(mapping(each, "template")) for each in generator.values())
    return next(filter(None, templates), {})


def _is_definite(application: Any) -> bool:
    values = scalars(application)
    may_lack = any(keys[-1:] == ("ignoreMissingValueFiles",) and values[keys] for keys in values)
    needed = {"path", "destination", "releaseName", "" if may_lack else "valueFiles"}
    return isinstance(application, dict) and not any(
        HOLE in str(value)
        for keys, value in values.items()
        if needed.intersection(keys) or keys == ("metadata", "name")
    )


def _selects(selector: Json, labels: dict[str, str]) -> bool:
    for _, rule in items(selector, "matchExpressions"):
        key, operator = string(rule, "key"), string(rule, "operator")
        is_among = labels.get(key) in _flat({"values": rule.get("values") or []}).values()
        holds = is_among if operator.endswith("In") else key in labels
        if holds == ("Not" in operator):
            return False
    return _flat(mapping(selector, "matchLabels")).items() <= labels.items()


def _chosen(paths: list[str], rules: list[Json], crosses_slashes: bool = True) -> list[str]:
    found: dict[bool, set[str]] = {False: set(), True: set()}
    for rule in rules:
        glob = string(rule, "path")
        matching = filter(re.compile(fnmatch.translate(glob.replace("**/", "*"))).match, paths)
        found[bool(rule.get("exclude"))].update(
            path for path in matching if crosses_slashes or path.count("/") == glob.count("/")
        )
    return sorted(found[False] - found[True])


def _mappings_in(data: bytes, path: str) -> list[Json]:
    body = next(iter(load_documents(data, path)), None)
    return [body] if isinstance(body, dict) else [each for _, each in items(body)]


def _normalized(name: str) -> str:
    return re.sub(r"[^a-z0-9.-]", "-", name.lower()).strip("-.")


def _flat(body: Json) -> dict[str, str]:
    return {
        ".".join(map(str, keys)): value if isinstance(value, str) else orjson.dumps(value).decode()
        for keys, value in scalars(body).items()
    }
