"""Builds a kustomization with the real kustomize, from a copy with nothing remote in it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

import orjson

from poollint.deployments.database_use import DATABASE_WORDS, UNRELATED
from poollint.deployments.kustomize.batch import Build, run_build
from poollint.deployments.kustomize.kustomization import (
    PLUGINS,
    Reference,
    chart_directory,
    chart_values,
    is_inline,
    kustomization_in,
    localise,
    references,
)
from poollint.deployments.workbench import MAX_DEPTH, RefusedError, Rendered, Workbench, cause_of
from poollint.model.finding import InputError, not_checked, partly_checked
from poollint.model.origin import Inline, Origin, Recipe, in_file
from poollint.parsing.paths import is_within, parent
from poollint.parsing.remotes import chart_at
from poollint.parsing.yaml import load_documents, load_mapping
from poollint.sources.manifests import without_schemas
from poollint.sources.objects import Json, dig, items, mapping, string, strings
from poollint.sources.tree import join

_INCOMPLETE = "poollint.io/incomplete"
_PULL = "run `poollint pull` first"
_WRAPPER = ".poollint"  # a directory that exists only in the copy
_BROUGHT = ".brought"  # beside a kustomization, its copies of files from above it
# Only names are repeated, never text that may come from a Secret.
_CAUSES = {
    r'unknown field \\?"([\w.-]+)': r"kustomize knows no field \1",
    r"(?:no matches for Id|no resource matches [^\n]*?patch) \"?(\w+)\.[\w.\[\]]+/([\w-]+)": (
        r"a patch is for \1 \2, which is not among its resources"
    ),
    r"already registered id: (\w+)\.[\w.\[\]]+/([\w-]+)": r"\1 \2 is defined twice",
    r"kustomization.yaml is empty": "it, or one of its bases, is empty",
    r"cannot merge or replace": "a generator merges into an object that does not exist",
    r"behavior must be merge or replace": "a generator repeats an object of its base",
    r"operation does not apply|doc is missing": "a JSON patch names a field that does not exist",
    r"does not match a config with": "an entry under replicas names no workload",
    r"MalformedYAMLError|error converting YAML|missing (?:Resource )?metadata|missing kind": (
        "one of its files is not a valid manifest"
    ),
}


def copy_for(bench: Workbench, recipe: Recipe) -> _Copy:
    copy = _Copy(bench, recipe.path)
    if recipe.files or recipe.given("kustomization"):
        copy.wrap(recipe)
    else:
        copy.kustomization(kustomization_in(bench.tree, recipe.path) or recipe.path, ())
    return copy


def render_kustomization(bench: Workbench, recipe: Recipe) -> list[Rendered]:
    path = kustomization_in(bench.tree, recipe.path) or recipe.path
    copy = copy_for(bench, recipe)
    bench.has_all = True
    if copy.absent:
        raise copy.absent
    try:
        bodies = _built(copy, path)
    except RefusedError as refusal:
        is_empty = refusal.complaint.rstrip().endswith("Error: kustomization.yaml is empty")
        if is_empty and b"resources" in bench.inputs.get(path, b"") and not copy.remote:
            return []  # every resource is commented out
        if copy.remote:
            bench.problems.clear()
            raise copy.remote from None
        raise _explain(refusal.complaint, copy, path, recipe.path) from None
    doubt = "the schema that is not there does not change how it is patched" * copy.lacks_schema
    return [
        Rendered(body, path, doubt * ("." in string(body, "apiVersion")))
        for body in bodies
        if not dig(body, "metadata", "annotations", _INCOMPLETE)
    ]


def _built(copy: _Copy, path: str) -> list[Json]:
    """Schemas are often most of a build. They go in only if a patch or an alias needs them."""
    lean, manifests = dict(copy.files), copy.manifests - copy.amendments
    if not any(b"openAPIV3Schema" in lean[name] for name in lean.keys() - manifests):
        lean |= {name: without_schemas(lean[name]) for name in manifests}
    try:
        return run_build(Build(copy.top, lean, path))
    except RefusedError as refusal:
        if lean == copy.files or not re.search("yaml: |YAML", refusal.complaint):
            raise
    return run_build(Build(copy.top, copy.files, path))


def _explain(complaint: str, copy: _Copy, path: str, directory: str) -> InputError:
    for name, data in copy.files.items():
        if name.endswith((".yaml", ".yml")) and posixpath.basename(name) in complaint:
            load_documents(data, name)  # raises with the line, if this is the file at fault
    cure = f"run `kustomize build {directory or '.'}` for its own message, and correct it"
    # Any other complaint may be this version's alone, or be about something that was left out.
    is_fault = copy.is_whole and any(re.search(known, complaint) for known in _CAUSES)
    cause = cause_of(complaint, _CAUSES, "kustomize")
    return InputError(cause, in_file(path), cure, is_fault=is_fault)


class _Copy:
    """The files that one build needs, by their paths in the tree."""

    def __init__(self, bench: Workbench, top: str) -> None:
        self.bench, self.top = bench, top  # the directory to build
        self.files: dict[str, bytes] = {}
        self.manifests: set[str] = set()  # the files that are listed as resources
        self.amendments: set[str] = set()  # those that are named for any other use
        self.remote: InputError | None = None  # the first thing that had to be left out
        self.absent: InputError | None = None  # the first file that is needed and not there
        self.is_whole = True  # no file or plugin was struck out
        self.lacks_schema = False

    def wrap(self, recipe: Recipe) -> None:
        """Build the directory under the settings of an Argo CD or Flux object."""
        body: Json = {"resources": [f"../{path}" for path in recipe.files or [recipe.path]]}
        for settings in recipe.given("kustomization"):
            body |= settings
        components = [join(recipe.path, path) for _, path in strings(body, "components")]
        body["components"] = [f"../{path}" for path in components]
        origin = next((i.origin for i in recipe.inline), in_file(recipe.path))
        self._take(body, _WRAPPER, origin, ())
        self.files[f"{_WRAPPER}/kustomization.yaml"] = orjson.dumps(body)
        self.top = _WRAPPER

    def kustomization(self, path: str, above: tuple[str, ...]) -> None:
        if path in above or len(above) > MAX_DEPTH:
            cause = f"it includes itself, or nests over the limit of {MAX_DEPTH} deep"
            raise InputError(cause, in_file(above[-1]), is_fault=path in above)
        if path not in self.files:
            body = load_mapping(self.bench.read(path), path)
            self._take(body, parent(path), in_file(path), (*above, path))
            self.files[path] = orjson.dumps(body)

    def _take(self, body: Json, directory: str, origin: Origin, above: tuple[str, ...]) -> None:
        """Copy what `body` names, and strike from it what cannot be had."""
        localise(self.bench.tree, body, directory)
        struck = [
            reference
            for reference in references(body)
            if reference.use != "plugin"
            and not self._follow(body, reference, directory, origin.child(*reference.keys), above)
        ]
        self.is_whole &= not struck
        for reference in reversed(struck):
            del dig(body, *reference.keys[:-1])[reference.keys[-1]]
            if reference.use == "data" and (generator := mapping(body, *reference.keys[:2])):
                # Part of its data is out of sight, so it is built and then put out of sight too.
                marks = {_INCOMPLETE: "true"}
                generator["options"] = {"disableNameSuffixHash": True, "annotations": marks}
        if body.get("openapi") == {}:
            del body["openapi"]
            body.setdefault("resources", [])  # kustomize refuses one with nothing in it
        for key in [key for key in body if str(key).casefold() in PLUGINS]:
            # Kustomize gets only what was looked at here, in files whose names cannot be misread.
            names = []
            for position, entry in strings(body, key):
                if plugins := self._plugins(entry, directory, origin.child(key, position)):
                    names.append(f".plugin-{len(self.files)}.yaml")
                    self.files[join(directory, names[-1])] = _stream(plugins)
            body[key] = names if isinstance(body[key], list) else body[key]
        self._inflate_charts(body, directory, origin)

    def _path(self, reference: Reference, directory: str, origin: Origin) -> str | None:
        if reference.is_remote:
            self._leave_out("a remote resource", b"", origin, _PULL)
            return None
        path = join(directory, reference.target)
        # A path that leaves the root and comes back would not do so in the copy.
        if path.startswith("/") or path.partition("/")[0] == ".." or "\0" in path:
            raise InputError("it names a path outside the checked tree", origin)
        return path

    def _follow(
        self,
        body: Json,
        reference: Reference,
        directory: str,
        origin: Origin,
        above: tuple[str, ...],
    ) -> bool:
        tree, path = self.bench.tree, self._path(reference, directory, origin)
        if path is None:
            return False
        if reference.use == "resource" and (inner := kustomization_in(tree, path)):
            self.kustomization(inner, above)
        elif tree.is_file(path):
            self.files.setdefault(path, data := self.bench.read(path))
            (self.manifests if reference.use == "resource" else self.amendments).add(path)
            if not is_within(path, directory):  # which kustomize's load restrictor forbids
                self.files[join(directory, f"{_BROUGHT}/{path}")] = data
                reference.redirect(body, f"{_BROUGHT}/{path}")
        elif reference.keys[0] == "openapi":
            self.lacks_schema = True  # it only says how to merge the lists of custom resources
            cure, cause = "correct the path, or add the file", f"{path} is not there"
            problem = not_checked("a schema", cause, origin, cure, is_fault=True, absent=path)
            self.bench.problems.append(replace(problem, reach=None))
            return False
        elif reference.use == "data" or "secret" in posixpath.basename(path).lower():
            if reference.keys[0] != "secretGenerator":
                why, cure = f"{path} is not there", "create the file before poollint runs"
                problem = partly_checked(origin.path or "", why, origin, cure, aspect=path)
                problem.assumed = f"{path} is not written just before each deployment"
                problem.cause = "a file that it names is not there"
                self.bench.problems.append(problem)
            return False
        else:
            tree.absolute(path)  # a link that leads outside has its own message
            what = "has no kustomization" if tree.under(path) else "is not there"
            is_fault = not re.search("[${]", path)  # a script may fill in the path
            cure = "correct the path, or add the file"
            error = InputError(f"{path} {what}", origin, cure, is_fault=is_fault)
            error.absent = path
            if not posixpath.splitext(path)[1]:
                raise error  # a base, which might have held anything
            self.absent = self.absent or error
        return True

    def _plugins(self, entry: str, directory: str, origin: Origin) -> list[Json]:
        """The plugins of one entry, if all are built in. Any other is a program, and never run."""
        texts = self._plugin_texts(entry, directory, origin)
        bodies = [body for path in texts for body in load_documents(texts[path], path) if body]
        for body in bodies:
            kind = string(body, "kind")
            if string(body, "apiVersion") != "builtin" or kind[:4] == "Helm" or "items" in body:
                self.is_whole = False
                if not re.search("sops|secret|vault", kind, re.I):  # those only decrypt Secrets
                    cure = "build it yourself, and pipe the output to `poollint check -`"
                    self._leave_out("a plugin", b" ".join(texts.values()), origin, cure)
                return []
            files = [found._replace(use="file") for found in references(body)]
            if not all(self._follow(body, file, directory, origin, ()) for file in files):
                return []
        return bodies

    def _plugin_texts(self, entry: str, directory: str, origin: Origin) -> dict[str, bytes]:
        if is_inline(entry):
            return {origin.path or "": entry.encode()}
        tree, reference = self.bench.tree, Reference(origin.keys[-2:], entry, "plugin")
        if (path := self._path(reference, directory, origin)) is None:
            return {}
        paths = [inner := kustomization_in(tree, path) or path]
        if not tree.is_file(inner):
            self._follow({}, reference, directory, origin, ())  # which says what is missing
            return {}
        listing = load_mapping(self.bench.read(inner), inner) if inner != path else None
        # A kustomization of plugins must only list them, or it could rewrite what they name.
        if listing is not None and listing.keys() <= {"apiVersion", "kind", "resources"}:
            paths = [join(path, name) for _, name in strings(listing, "resources")]
        return {each: self.bench.read(each) for each in paths}

    def _inflate_charts(self, body: Json, directory: str, origin: Origin) -> None:
        """Kustomize would pull a chart that it lacks, so helm is run from here instead."""
        tree, charts = self.bench.tree, items(body, "helmCharts")
        body.pop("helmCharts", None)
        for position, entry in charts:
            from poollint.deployments.helm.render import render_chart

            place = origin.child("helmCharts", position)
            recipe = _chart_recipe(body, entry, directory, place)
            if (repository := string(entry, "repo")) and not tree.is_chart(recipe.path):
                version = str(entry.get("version") or "")
                pulled = tree.bring(chart_at(repository, string(entry, "name"), version))
                recipe = recipe._replace(path=pulled or recipe.path)
            if not tree.is_chart(recipe.path):
                values = map(self.bench.read, filter(tree.is_file, recipe.files))
                self._leave_out("a remote chart", b" ".join(values), place, _PULL)
                continue
            name = f".chart-{position}.yaml"
            bodies = (one.body for one in render_chart(self.bench, recipe)[0] if one.body)
            self.files[join(directory, name)] = _stream(bodies)
            body["resources"] = [*(path for _, path in strings(body, "resources")), name]

    def _leave_out(self, what: str, evidence: bytes, origin: Origin, cure: str) -> None:
        cause = f"it uses {what}, which a check neither fetches nor runs"
        self.remote = self.remote or InputError(cause, origin, cure)
        matters = DATABASE_WORDS.search(evidence + self.bench.inputs.get(origin.path or "", b""))
        aspect = "/".join(map(str, origin.keys))
        problem = partly_checked(origin.path or "", cause, origin, cure, aspect=aspect)
        self.bench.problems.append(replace(problem, assumed="" if matters else UNRELATED))


def _stream(bodies: Iterable[Json]) -> bytes:
    return b"\n---\n".join(map(orjson.dumps, bodies))


def _chart_recipe(body: Json, entry: Json, directory: str, origin: Origin) -> Recipe:
    """How an entry under helmCharts is rendered."""
    return Recipe(
        "helm",
        chart_directory(body, entry, directory),
        tuple(chart_values(entry, directory)),
        string(entry, "releaseName"),
        string(entry, "namespace") or string(body, "namespace"),
        (Inline.of("values", mapping(entry, "valuesInline"), origin.child("valuesInline")),),
    )
