"""Evaluates Jsonnet with the implementation that Argo CD and Tanka use."""

import importlib.util
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from poollint.deployments.lockstep import jointly
from poollint.deployments.workbench import (
    PYTHON,
    MishapError,
    RefusedError,
    Rendered,
    Workbench,
    cause_of,
    run,
)
from poollint.model.finding import InputError, not_checked
from poollint.model.origin import Recipe, in_file
from poollint.parsing.decoding import decode
from poollint.parsing.paths import parent
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import Json, items, mapping, string, strings
from poollint.sources.tree import join

MAX_SECONDS = 10  # for one file: unlike a template, Jsonnet can loop for ever
_IMPORT = re.compile(r"""\bimport(str|bin)?\s*@?(["'])(.*?)\2""")
_TANKA = b'{ env: std.extVar("tanka.dev/environment") }'

_AT = r"\A!RUNTIME ERROR: ([\w./-]+sonnet:\d+):\d+(?:-\d+)? "
_CAUSES = {  # in our own words, since a complaint may quote a secret
    rf"{_AT}Could not lex the character '\\ufeff'": r"\1 starts with a byte-order mark",
    rf"{_AT}Could not lex": r"\1 has a character that Jsonnet refuses, or is not UTF-8",
    _AT: r"\1 is not valid Jsonnet",
    "max stack frames|max manifest depth": "it nests too deeply, or calls itself without end",
    "importer error": "it imports a file that is not in this repository",
    "Undefined external variable|Missing argument": "it needs a variable that no file gives it",
    "": "it cannot be evaluated from this repository alone",
}


class _Job(NamedTuple):
    entries: list[str]
    imports: dict[tuple[str, str], tuple[str, bytes]]  # by the importer's directory, and the name
    options: Json


def render_jsonnet(bench: Workbench, recipe: Recipe) -> list[Rendered]:
    """The recipe's other files are plain manifests."""
    entries = [path for path in recipe.files if path.endswith(".jsonnet")]
    settings: Json = next(iter(recipe.given("jsonnet")), {})
    imports = _imports(bench, entries, [each for _, each in strings(settings, "libs")])
    bench.has_all = True
    options: Json = defaultdict(dict)
    for key, prefix in (("extVars", "ext"), ("tlas", "tla")):
        for _, one in items(settings, key):
            kind = f"{prefix}_{'codes' if one.get('code') else 'vars'}"
            options[kind][string(one, "name")] = string(one, "value")
    job = _Job(entries, imports, dict(options))
    outputs = jointly(_together, job)
    if not (outputs := _run([job])[0] if outputs is None else outputs):
        cause = f"jsonnet ran over the limit of {MAX_SECONDS} s"
        raise MishapError(cause, in_file(entries[0]))
    rendered = []
    for path, output in zip(entries, outputs, strict=True):
        if output.startswith("!"):
            cure = "run `jsonnet` on it for the reason; libraries need `jb install` first"
            cause = cause_of(output, _CAUSES, "jsonnet")
            bench.problems.append(not_checked(path, cause, in_file(path), cure, aspect=path))
        else:
            rendered += [Rendered(body, path) for body in _objects(orjson.loads(output))]
    for path in recipe.files:
        if path not in entries:
            rendered += [Rendered(body, path) for body in load_documents(bench.read(path), path)]
    return rendered


def _imports(
    bench: Workbench, entries: list[str], libraries: list[str]
) -> dict[tuple[str, str], tuple[str, bytes]]:
    """An import is always a literal. One that is missed here fails, and reads nothing."""
    found = {(".", path): (path, bench.read(path)) for path in entries}
    pending, seen = list(entries), set(entries)
    for importer in pending:
        directory = parent(importer)
        for kind, _, name in _IMPORT.findall(decode(bench.inputs[importer])):
            paths = (join(each, name) for each in (directory, *libraries))
            path = None if name.startswith("/") else next(filter(bench.tree.is_file, paths), None)
            if path is not None:
                data = bench.inputs.get(path) or bench.read(path)
                found[directory or ".", name] = path, data
                pending += [] if kind or path in seen else [path]
                seen.update([] if kind else [path])
            elif name == "tk":
                found[directory or ".", name] = name, _TANKA
    return found


def _together(jobs: list[_Job]) -> list[list[str] | None]:
    with suppress(InputError):
        outputs = _run(jobs)
        return [*outputs, *[None] * (len(jobs) - len(outputs))]
    return [None] * len(jobs)


def _run(jobs: list[_Job]) -> list[list[str]]:
    """It ends at a job that runs over the limit, whose outputs are empty."""
    origin, library = in_file(jobs[0].entries[0]), importlib.util.find_spec("_gojsonnet")
    if not (library and library.origin):
        raise MishapError("gojsonnet is not installed", origin, "run `pip install gojsonnet`")
    numbers: dict[bytes, int] = {}
    tables = []
    for job in jobs:
        imports = {
            "\n".join(key): (path, numbers.setdefault(data, len(numbers)))
            for key, (path, data) in job.imports.items()
        }
        tables.append(job._asdict() | {"imports": imports, "seconds": MAX_SECONDS})
    files = {str(number): data for data, number in numbers.items()}
    files["jobs"] = orjson.dumps(tables)
    files["evaluator.py"] = Path(__file__).with_name("evaluator.py").read_bytes()
    try:
        command = [PYTHON, "-I", "-S", "evaluator.py", library.origin]
        return [*orjson.loads(run([command], files, origin)), []][: len(jobs)]
    except RefusedError:
        raise MishapError("its evaluation did not finish", origin) from None


def _objects(value: Any, namespace: str = "") -> Iterator[Json]:
    """Tanka takes them from any depth, and from the data of an inline environment."""
    if isinstance(value, list):
        for each in value:
            yield from _objects(each, namespace)
    elif string(value, "apiVersion").startswith("tanka.dev/"):
        yield from _objects(value.get("data"), string(value, "spec", "namespace"))
    elif string(value, "apiVersion") and string(value, "kind"):
        placed = {"namespace": namespace} if namespace else {}
        yield value | {"metadata": placed | mapping(value, "metadata")}
    elif isinstance(value, dict):
        yield from _objects(list(value.values()), namespace)
