"""Builds a kustomization with the real kustomize, from a copy with nothing remote in it."""

from __future__ import annotations

import posixpath
import re

import orjson

from poollint.deployments.database_use import DATABASE_WORDS
from poollint.deployments.kustomize.batch import Build, run_build
from poollint.deployments.kustomize.kustomization import (
    PLUGINS,
    Reference,
    chart_directory,
    chart_values,
    is_inline,
    kustomization_in,
    references,
)
from poollint.deployments.unit import load_mapping, string, strings
from poollint.deployments.workbench import (
    MAX_DEPTH,
    UNRELATED,
    RefusedError,
    Rendered,
    Workbench,
    cause_of,
)
from poollint.model.finding import InputError
from poollint.model.origin import Inline, Origin, Recipe, in_file
from poollint.parsing.paths import parent
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import Json, dig, items, mapping
from poollint.sources.tree import join

_INCOMPLETE = "poollint.io/incomplete"
_WRAPPER = ".poollint"  # a directory that exists only in the copy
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
        bodies = run_build(Build(copy.top, copy.files, path))
    except RefusedError as refusal:
        is_empty = refusal.complaint.rstrip().endswith("Error: kustomization.yaml is empty")
        if is_empty and b"resources" in bench.inputs.get(path, b"") and not copy.remote:
            return []  # every resource is commented out
        if copy.remote:
            bench.problems.clear()
            raise copy.remote from None
        raise _explain(refusal.complaint, copy, path, recipe.path) from None
    return [
        Rendered(body, path)
        for body in bodies
        if not dig(body, "metadata", "annotations", _INCOMPLETE)
    ]


def _explain(complaint: str, copy: _Copy, path: str, directory: str) -> InputError:
    for name, data in copy.files.items():
        if name.endswith((".yaml", ".yml")) and posixpath.basename(name) in complaint:
            load_documents(data, name)  # raises with the line, if this is the file at fault
    cure = f"run `kustomize build {directory or '.'}` for its own message, and correct it"
    return InputError(cause_of(complaint, _CAUSES, "kustomize"), in_file(path), cure)


class _Copy:
    """The files that one build needs, by their paths in the tree."""

    def __init__(self, bench: Workbench, top: str) -> None:
        self.bench, self.top = bench, top  # the directory to build
        self.files: dict[str, bytes] = {}
        self.remote: InputError | None = None  # the first thing that had to be left out
        self.absent: InputError | None = None  # the first file that is needed and not there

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
            raise InputError(cause, in_file(above[-1]))
        if path not in self.files:
            body = load_mapping(self.bench.read(path), path)
            self._take(body, parent(path), in_file(path), (*above, path))
            self.files[path] = orjson.dumps(body)

    def _take(self, body: Json, directory: str, origin: Origin, above: tuple[str, ...]) -> None:
        """Copy what `body` names, and strike from it what cannot be had."""
        struck = [
            reference
            for reference in references(body)
            if not self._follow(reference, directory, origin.child(*reference.keys), above)
        ]
        for reference in reversed(struck):
            del dig(body, *reference.keys[:-1])[reference.keys[-1]]
            if reference.use == "data" and (generator := mapping(body, *reference.keys[:2])):
                # Part of its data is out of sight, so it is built and then put out of sight too.
                marks = {_INCOMPLETE: "true"}
                generator["options"] = {"disableNameSuffixHash": True, "annotations": marks}
        for key in [key for key in body if str(key).lower() in PLUGINS]:
            for position, text in reversed(strings(body, key)):
                place = origin.child(key, position)
                if is_inline(text) and not self._plugin(text.encode(), directory, place):
                    del body[key][position]
        self._inflate_charts(body, directory, origin)

    def _follow(
        self, reference: Reference, directory: str, origin: Origin, above: tuple[str, ...]
    ) -> bool:
        tree, path = self.bench.tree, join(directory, reference.target)
        if reference.is_remote:
            cure = "copy it into the repository (`kustomize localize` does), and refer to the copy"
            self._leave_out("a remote resource", b"", origin, cure)
            return False
        # A path that leaves the root and comes back would not do so in the copy.
        if path.startswith("/") or path.partition("/")[0] == ".." or "\0" in path:
            raise InputError("it names a path outside the checked tree", origin)
        if reference.use in ("resource", "plugin") and (inner := kustomization_in(tree, path)):
            if reference.use == "plugin" and not self._lists_plugins(inner, directory, origin):
                return False
            self.kustomization(inner, above)
        elif tree.is_file(path):
            self.files.setdefault(path, self.bench.read(path))
            return reference.use != "plugin" or self._plugin(self.files[path], directory, origin)
        elif reference.use == "data" or "secret" in posixpath.basename(path).lower():
            if reference.keys[0] != "secretGenerator":
                message = f"{origin.path} was not checked in full: {path} is not there"
                doubt = f"{path} is not written just before each deployment"
                self.bench.leave_out(message, origin, f"create {path} first", path, doubt)
            return False
        else:
            tree.absolute(path)  # a link that leads outside has its own message
            what = "has no kustomization" if tree.under(path) else "is not there"
            error = InputError(f"{path} {what}", origin, "correct the path, or add the file")
            if not posixpath.splitext(path)[1]:
                raise error  # a base, which might have held anything
            self.absent = self.absent or error
        return True

    def _lists_plugins(self, path: str, directory: str, origin: Origin) -> bool:
        """A kustomization of plugins must only list them, or it could rewrite what they name."""
        body = load_mapping(self.bench.read(path), path)
        if not body.keys() <= {"apiVersion", "kind", "resources"}:
            return self._plugin(orjson.dumps(body), directory, origin)
        files = (join(parent(path), name) for _, name in strings(body, "resources"))
        return all(self._plugin(self.bench.read(file), directory, origin) for file in files)

    def _plugin(self, data: bytes, directory: str, origin: Origin) -> bool:
        """Copy what built-in plugins name. Any other plugin is a program, which is never run."""
        for body in filter(None, load_documents(data, origin.path or "")):
            kind = string(body, "kind")
            if string(body, "apiVersion") != "builtin" or kind.startswith("Helm"):
                if not re.search("sops|secret|vault", kind, re.I):  # those only decrypt Secrets
                    cure = "build it yourself, and pipe the output to `poollint check -`"
                    self._leave_out("a plugin", data, origin, cure)
                return False
            files = (found._replace(use="file") for found in references(body))
            if not all(self._follow(file, directory, origin, ()) for file in files):
                return False
        return True

    def _inflate_charts(self, body: Json, directory: str, origin: Origin) -> None:
        """Kustomize would pull a chart that it lacks, so helm is run from here instead."""
        charts = items(body, "helmCharts")
        body.pop("helmCharts", None)
        for position, entry in charts:
            from poollint.deployments.helm.render import render_chart

            place = origin.child("helmCharts", position)
            recipe = _chart_recipe(body, entry, directory, place)
            if not self.bench.tree.is_file(join(recipe.path, "Chart.yaml")):
                values = [self.bench.read(p) for p in recipe.files if self.bench.tree.is_file(p)]
                evidence = b" ".join(values)
                cure = f"run `helm pull --untar` to put the chart at {recipe.path}"
                self._leave_out("a remote chart", evidence, place, cure)
                continue
            name = f".chart-{position}.yaml"
            bodies = (one.body for one in render_chart(self.bench, recipe)[0] if one.body)
            self.files[join(directory, name)] = b"\n---\n".join(map(orjson.dumps, bodies))
            body["resources"] = [*(path for _, path in strings(body, "resources")), name]

    def _leave_out(self, what: str, evidence: bytes, origin: Origin, cure: str) -> None:
        cause = f"it uses {what}, which poollint neither fetches nor runs"
        self.remote = self.remote or InputError(cause, origin, cure)
        matters = DATABASE_WORDS.search(evidence + self.bench.inputs.get(origin.path or "", b""))
        message = f"{origin.path} was not checked in full: {cause}"
        aspect = "/".join(map(str, origin.keys))
        self.bench.leave_out(message, origin, cure, aspect, "" if matters else UNRELATED)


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
