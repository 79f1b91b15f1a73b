"""Which releases of a library an application's requirements allow."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from poollint.model.finding import InputError
from poollint.readers.containers.container import Application
from poollint.sources.tree import join

Release = tuple[int, ...]

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
_DECLARATIONS = ("pyproject.toml", "Pipfile", "setup.py", "setup.cfg")
_REQUIREMENTS = re.compile(r"(?:(?:requirements|constraints)(?:[\w.-]*|/[\w.-]+))\.(?:txt|in)")
_FOR_DEVELOPERS = re.compile(r"dev|test|docs|lint|local")
_CLAUSE = re.compile(r"(===?|~=|>=?|<=?|!=|\^|~)?\s*(\d{1,6}(?:\.\d{1,6})*)")
_NEWEST: Release = (10**6,)


class Versions:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = [re.sub(r"(?m)(?:^|\s)#.*", "", text.lower()) for text in texts]
        self._ranges: dict[str, tuple[Release, Release] | None] = {}

    @staticmethod
    def of(application: Application | None) -> Versions:
        return application.once(Versions._read) if application else Versions()

    @staticmethod
    def _read(application: Application) -> Versions:
        """Lock files first, since they hold exact releases."""
        tree, root = application.tree, application.root
        folders = dict.fromkeys((root, application.context))
        listed = (path[len(root) :].lstrip("/") for path in tree.under(root))
        own = [n for n in listed if _REQUIREMENTS.fullmatch(n) and not _FOR_DEVELOPERS.search(n)]
        names = (*_LOCKS, *sorted(own, reverse=True), *_DECLARATIONS)
        texts = []
        for path in (join(folder, name) for folder in folders for name in names):
            with suppress(InputError):
                texts += [tree.read(path, "utf-8-sig").value] if path in tree else []
        return Versions(texts)

    def lists(self, name: str) -> bool:
        return self._range(name) is not None

    def at_least(self, name: str, *release: int) -> bool | None:
        """None where the requirements allow releases on both sides."""
        lowest, limit = self._range(name) or ((), _NEWEST)
        if (*lowest, 0, 0) >= release:
            return True
        return False if limit <= (*release, 0, 0)[: max(len(limit), len(release))] else None

    def _range(self, name: str) -> tuple[Release, Release] | None:
        if name not in self._ranges:
            found = [_bounds(spec) for text in self._texts for spec in _specifiers(name, text)]
            bounded = [bounds for bounds in found if bounds != ((), _NEWEST)]
            self._ranges[name] = next(iter(bounded or found), None)
        return self._ranges[name]


def _specifiers(name: str, text: str) -> list[str]:
    spelt = name.replace("-", "[-_]") + "(?:-binary)?"
    forms = (
        rf'name = "{spelt}"\s*\nversion = "([^"]*)"',
        rf'"{spelt}": \{{[^{{}}]*?"version": "([^"]*)"',
        rf"""(?m)^"?{spelt}"?\s*=\s*(?:\{{[^\n]*?version\s*=\s*)?["']([^"']*)""",
        rf"""(?m)(?:^[ \t]*|["']){spelt}(?:\[[^\]\n]*\])?[ (]*"""
        r"""((?:[<>=~!][^;"'\n\\]*)?)(?=[;"'\s\\]|$)""",
    )
    return next((found for form in forms if (found := re.findall(form, text))), [])


def _bounds(specifier: str) -> tuple[Release, Release]:
    """The lowest release allowed, and the lowest above it that is not."""
    lowest: Release = ()
    limit = _NEWEST
    for operator, number in _CLAUSE.findall(specifier):
        release = tuple(map(int, number.split(".")))
        if operator not in ("<", "<=", "!="):
            lowest = release
        fixed = {"~=": len(release) - 1, "~": 2, "^": 1 if release[0] else 2}.get(operator, 9)
        if operator == "<":
            limit = release
        elif operator not in (">", ">=", "!="):
            *head, last = release[: max(fixed, 1)]
            limit = (*head, last + 1)
    return lowest, limit
