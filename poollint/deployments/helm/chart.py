"""A copy of a chart that helm can render offline, with its local dependencies in place."""

from __future__ import annotations

import io
import posixpath
import re
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from poollint.deployments.workbench import MAX_DEPTH, Workbench
from poollint.model.finding import InputError
from poollint.model.origin import Origin, in_file
from poollint.parsing.paths import parent
from poollint.parsing.ranges import newest
from poollint.parsing.remotes import chart_at
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import Json, items, string
from poollint.sources.tree import Tree, join

Files = dict[str, bytes]

# A chart's releases share most of their values and of their output. Never change what it gives.
parsed = lru_cache(1024)(load_documents)
_NEVER_READ = ".git", "node_modules"


class Dependency(NamedTuple):
    body: Json
    origin: Origin

    @property
    def alias(self) -> str:
        return string(self.body, "alias") or string(self.body, "name")

    @property
    def has_stand_in(self) -> bool:
        is_bitnamis = "bitnami" in string(self.body, "repository")
        return is_bitnamis and string(self.body, "name") == "common"


@dataclass(slots=True)
class Chart:
    name: str
    home: str  # its directory in the tree, or the archive that it came from
    packed: bool
    files: Files  # without its subcharts
    subcharts: dict[str, Chart] = field(default_factory=dict)  # by alias
    missing: list[Dependency] = field(default_factory=list)

    def path_of(self, file: str) -> str:
        return self.home if self.packed else join(self.home, file)

    def mapping_in(self, file: str) -> Json:
        documents = parsed(self.files.get(file, b""), self.path_of(file))
        return next((body for body in documents if isinstance(body, dict)), {})

    def family(self, keys: tuple[str, ...] = ()) -> dict[tuple[str, ...], Chart]:
        """This chart and all below it, by the keys under which their values go."""
        found = {keys: self}
        for alias, subchart in self.subcharts.items():
            found |= subchart.family((*keys, alias))
        return found

    def copy_to(self, directory: str, prefixes: tuple[str, ...] = ("",)) -> Files:
        files = {
            f"{directory}/{n}": data for n, data in self.files.items() if n.startswith(prefixes)
        }
        distinct = {subchart.name: subchart for subchart in self.subcharts.values()}
        for number, subchart in enumerate(distinct.values()):
            files |= subchart.copy_to(f"{directory}/charts/{number}", prefixes)
        return files


def local_dependency(tree: Tree, chart: str, dependency: Json) -> str | None:
    """The directory that it names, or else the chart beside this one, if that is the very same."""
    name, repository = string(dependency, "name"), string(dependency, "repository")
    is_named = repository.startswith("file://")
    directory = join(chart, repository.removeprefix("file://") if is_named else f"../{name}")
    if not tree.is_file(path := join(directory, "Chart.yaml")):
        return None
    if is_named:
        return directory
    sibling = tree.mapping_or_empty(path)
    is_same = newest(str(dependency.get("version") or ""), [str(sibling.get("version"))])
    return directory if is_same and sibling.get("name") == name and directory != chart else None


def _pulled(bench: Workbench, chart: Chart, dependency: Json) -> str | None:
    """At the version that the lock file holds, as `helm dependency build` takes it."""
    name, repository = string(dependency, "name"), string(dependency, "repository")
    wanted = str(dependency.get("version") or "")
    lock = chart.mapping_in("Chart.lock") or chart.mapping_in("requirements.lock")
    locked = (
        str(e.get("version")) for _, e in items(lock, "dependencies") if e.get("name") == name
    )
    if not repository or repository.startswith("file://"):
        return None
    return bench.tree.bring(chart_at(repository, name, newest(wanted, locked) or wanted))


def load_chart(bench: Workbench, directory: str, depth: int = 0) -> Chart:
    return _assemble(bench, _read_directory(bench, directory), directory, False, depth)


def _assemble(bench: Workbench, files: Files, home: str, packed: bool, depth: int) -> Chart:
    own = {name: data for name, data in files.items() if not name.startswith("charts/")}
    # A schema can refer to a URL, which helm would fetch.
    own.pop("values.schema.json", None)
    own.pop(".helmignore", None)  # already applied, and it might hide the subcharts' copies
    chart = Chart("", home, packed, own)
    if depth > MAX_DEPTH:
        cause = f"its dependencies nest over the limit of {MAX_DEPTH} deep"
        raise InputError(cause, in_file(chart.path_of("Chart.yaml")))
    metadata = chart.mapping_in("Chart.yaml")
    chart.name = string(metadata, "name")
    vendored = {sub.name: sub for sub in _vendored(bench, files, chart, depth)}
    listing = "requirements.yaml" if "requirements.yaml" in own else "Chart.yaml"
    listed = chart.mapping_in(listing)
    own.pop(listing, None)
    present = []
    load_local = cache(lambda local: load_chart(bench, local, depth + 1))  # aliases share one
    for position, body in items(listed, "dependencies"):
        origin = in_file(chart.path_of(listing))
        dependency = Dependency(body, origin if packed else origin.child("dependencies", position))
        is_wanted = string(body, "repository").startswith("file://") or not (
            packed or string(body, "name") in vendored
        )
        local = local_dependency(bench.tree, home, body) if is_wanted else None
        if is_wanted and local is None:
            local = _pulled(bench, chart, body)
        if local is not None:
            vendored[string(body, "name")] = found = load_local(local)
            # A mirror stands for every version, and helm gives no alias to another than it asks.
            body = body | {"version": str(found.mapping_in("Chart.yaml").get("version"))}
        if subchart := vendored.get(string(body, "name")):
            chart.subcharts[dependency.alias] = subchart
            present.append(body)
        else:
            chart.missing.append(dependency)
            if dependency.has_stand_in:
                _stand_in_for_common(own)
    declared = {string(body, "name") for body in present}
    chart.subcharts |= {name: sub for name, sub in vendored.items() if name not in declared}
    if not depth and re.fullmatch(r"\D*|.*[$_<].*", str(metadata.get("version", 0))):
        metadata = metadata | {"version": "0.0.0"}  # a pipeline stamps it as it packages the chart
    # The cluster's version is not known, so the chart is taken to suit it.
    own["Chart.yaml"] = orjson.dumps(metadata | {"dependencies": present, "kubeVersion": ""})
    return chart


def _stand_in_for_common(files: Files) -> None:
    """A subchart that is named through `.Subcharts` may be absent too."""
    call = rb'"common\.names\.fullname" +\$?\.Subcharts\.(\w+)'
    by_name = rb'"common.names.dependency.fullname" (dict "chartName" "\1" "context" $'
    for name, text in files.items():
        files[name] = re.sub(call, by_name + rb' "chartValues" $.Values.\1)', text)
    # Of two definitions, helm keeps that in the shallower file: the chart's own.
    # No `PLACE` has a ~, so a failure in this file is put down to its caller.
    files["templates/~/_common.tpl"] = Path(__file__).with_name("common.tpl").read_bytes()


def _vendored(bench: Workbench, files: Files, chart: Chart, depth: int) -> list[Chart]:
    found = []
    for name, data in files.items():
        if parent(name) == "charts" and name.endswith(".tgz"):
            archive = chart.path_of(name)
            found.append(_assemble(bench, _unpack(bench, data, archive), archive, True, depth + 1))
        elif parent(parent(name)) == "charts" and name.endswith("/Chart.yaml"):
            prefix = f"{parent(name)}/"
            inner = {n.removeprefix(prefix): d for n, d in files.items() if n.startswith(prefix)}
            home = chart.path_of(parent(name))
            found.append(_assemble(bench, inner, home, chart.packed, depth + 1))
    return found


def _read_directory(bench: Workbench, directory: str) -> Files:
    """Unlisted files too: what `helm dependency build` vendors is usually ignored by git."""
    tree = bench.tree
    rules = join(directory, ".helmignore")
    lines = tree.read(rules).value.splitlines() if tree.is_file(rules) else []
    try:
        ignored = _ignoring(*lines)
    except (ValueError, re.error):
        raise InputError("it has a pattern that is not valid", in_file(rules)) from None
    files = {}
    pending: list[tuple[str, tuple[str, ...]]] = [("", ())]
    while pending:
        folder, above = pending.pop()
        path = join(directory, folder)
        bench.charge(0, path)
        if (real := tree.absolute(path)) in above:
            continue  # a link to a directory above it
        for entry, is_directory in sorted(tree.entries(path).items()):
            name = join(folder, entry)
            if ignored(f"{name}/" if is_directory else name):
                continue
            if not is_directory:
                files[name] = bench.read(join(directory, name))
            elif not tree.is_file(join(path, f"{entry}/pyvenv.cfg")):
                pending.append((name, (*above, real)))
    return files


@lru_cache(64)
def _ignoring(*lines: str) -> Callable[[str], bool]:
    if not lines:
        return lambda name: posixpath.basename(name.rstrip("/")) in _NEVER_READ
    from poollint.parsing.ignore_patterns import ignore_patterns

    return ignore_patterns((*_NEVER_READ, *lines)).match_file


def _unpack(bench: Workbench, data: bytes, path: str) -> Files:
    files = {}
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as archive:
            for member in archive:
                bench.charge(member.size, path)
                name = posixpath.normpath(f"/{member.name}")[1:].partition("/")[2].lstrip("/")
                if name and member.isfile() and (content := archive.extractfile(member)):
                    files[name] = content.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        cure = "run `helm dependency build` again"
        raise InputError("it is not a chart archive", in_file(path), cure) from None
    return files
