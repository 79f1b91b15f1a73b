"""Finds the files and directories that a kustomization refers to."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from poollint.model.origin import Keys
from poollint.parsing.remotes import located
from poollint.sources.objects import dig, items, mapping, string, strings
from poollint.sources.tree import Tree, join

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
PLUGINS = ("generators", "transformers", "validators")

Use = Literal["resource", "plugin", "data", "file"]

_PATHS = ("path", "env", "targetfilepath")
_LISTS: dict[str, Use] = {
    **dict.fromkeys(("resources", "bases", "components"), "resource"),
    **dict.fromkeys(PLUGINS, "plugin"),
    **dict.fromkeys(("configmapgenerator", "secretgenerator"), "data"),
    **dict.fromkeys(("patches", "patchesstrategicmerge", "patchesjson6902"), "file"),
    **dict.fromkeys(("replacements", "crds", "configurations", "paths", "files", "envs"), "file"),
}
_MAY_BE_INLINE = (*PLUGINS, "patchesstrategicmerge", "paths")
_REMOTE = re.compile(r"://|^git(?:@|::)|^[\w.-]+@[\w.-]+:|^(?:github|gitlab)\.com[/:]|\?ref=", re.I)


class Reference(NamedTuple):
    keys: Keys
    target: str
    use: Use

    @property
    def is_remote(self) -> bool:
        return _REMOTE.search(self.target) is not None

    def redirect(self, body: Any, target: str) -> None:
        holder, last = dig(body, *self.keys[:-1]), self.keys[-1]
        holder[last] = holder[last].removesuffix(self.target) + target


def kustomization_in(tree: Tree, directory: str) -> str | None:
    if directory in tree:  # a file, which spares three looks at the disk
        return None
    return next((p for name in FILE_NAMES if tree.is_file(p := join(directory, name))), None)


def references(body: Any) -> Iterator[Reference]:
    """The paths that a kustomization, or a built-in plugin's configuration, names."""
    for key in mapping(body):
        field = str(key).casefold()  # kustomize takes its keys in any letter case
        if field in _PATHS and (target := string(body, key)):
            yield Reference((key,), target, "file")
        elif field == "openapi":
            yield from _within(body[key], (key,), "file")
        elif use := _LISTS.get(field):
            for position, target in strings(body, key):
                if not (field in _MAY_BE_INLINE and is_inline(target)):
                    path = target.split("=", 1)[-1] if field == "files" else target
                    yield Reference((key, position), path, use)
            for position, entry in items(body, key):
                yield from _within(entry, (key, position), "data" if use == "data" else "file")


def localise(tree: Tree, body: Any, directory: str) -> None:
    """Point each remote reference that has been pulled at its copy."""
    for reference in [each for each in references(body) if each.is_remote]:
        remote, inner = located(reference.target)
        if (home := tree.bring(remote)) is not None:
            reference.redirect(body, posixpath.relpath(f"/{join(home, inner)}", f"/{directory}"))


def chart_directory(body: Any, entry: Any, directory: str) -> str:
    """Where the chart of an entry under helmCharts is kept."""
    home = join(directory, string(body, "helmGlobals", "chartHome") or "charts")
    return join(home, string(entry, "name"))


def chart_values(entry: Any, directory: str) -> list[str]:
    """The values files of an entry under helmCharts."""
    more = (path for _, path in strings(entry, "additionalValuesFiles"))
    return [join(directory, path) for path in (string(entry, "valuesFile"), *more) if path]


def is_inline(entry: str) -> bool:
    return "\n" in entry or entry.startswith("{")


def _within(entry: Any, keys: Keys, use: Use) -> Iterator[Reference]:
    return (Reference(keys + inner.keys, inner.target, use) for inner in references(entry))
