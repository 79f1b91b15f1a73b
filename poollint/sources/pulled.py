"""Where `poollint pull` keeps what it brings, and the directories that stand in for addresses.

Each appears in the tree as a directory under .pulled/, which is read like any other.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from poollint.parsing.remotes import Remote, bare, is_address
from poollint.sources.cache import digest, user_directory

PULLED = ".pulled/"
PULL = "run `poollint pull`, or map its address to a directory under mirrors in poollint.yaml"


class Pulled:
    def __init__(
        self, root: str = "", mirrors: Mapping[str, str] | None = None, roots: Iterable[str] = ()
    ) -> None:
        self._root = root
        self._repositories = [Path(root, each) for each in roots] or [Path(root)]
        self._mirrors = sorted(((bare(k), v) for k, v in (mirrors or {}).items()), reverse=True)
        self.homes: dict[str, str] = {}  # the real directory behind each under .pulled/
        self.wanted: dict[Remote, None] = {}  # all that was asked for, found or not

    def __getstate__(self) -> object:
        """Another process starts afresh, and this one may be adding to the records meanwhile."""
        return vars(self) | {"homes": {}, "wanted": {}}

    def mirrored(self, remote: Remote) -> Remote | Path:
        """By the longest address under `mirrors` that this one starts with."""
        for start, target in self._mirrors:
            if match := re.fullmatch(rf"{re.escape(start)}(/.*)?", bare(remote.address), re.I):
                rest = (match[1] or "").replace("\0", "")
                if is_address(target):
                    suffix = ".git" if rest and remote.address.endswith(".git") else ""
                    return remote._replace(address=target + rest + suffix)
                return Path(os.path.realpath(os.path.join(self._root, target) + rest))
        return remote

    def find(self, remote: Remote) -> str | None:
        """Its directory in the tree, if it has been pulled or is mirrored."""
        place = self.mirrored(remote)
        if isinstance(place, Remote):
            home = directory = stored(place)
        elif self.refusal(remote, place):
            return None
        elif self._is_checked(place):
            return "/".join(place.relative_to(self._root).parts)
        else:
            # A chart's links and dependencies may lead elsewhere in its checkout.
            home, directory = self._checkout_of(place) or place, place
        if home is None or directory is None:
            return None
        name = re.sub(r"[^\w.-]|^\.|^$", "_", remote.name if home == directory else home.name)
        top = f"{PULLED}{digest(repr(place)).hex()[:10]}/{name}"
        self.homes.setdefault(top, str(home.resolve()))
        return "/".join([top, *directory.relative_to(home).parts])

    def in_use(self) -> tuple[str, ...]:
        """Each directory that stands in for something remote, with a slash after it."""
        found = map(self.find, self.wanted) if self._mirrors else ()
        return tuple(f"{each}/" for each in found if each)

    def refusal(self, remote: Remote, directory: Path) -> str:
        """A pull request can edit `mirrors`, so that must not open any directory to a check."""
        if remote.kind == "chart":
            return (
                "" if os.path.isfile(directory / "Chart.yaml") else "its mirror has no such chart"
            )
        if not os.path.isdir(directory) or remote.kind == "file":
            return "its mirror is not a repository's directory"
        is_open = self._is_checked(directory) or self._checkout_of(directory)
        return "" if is_open else "its mirror is neither in a git checkout nor beside this one"

    def _is_checked(self, directory: Path) -> bool:
        return any(map(directory.is_relative_to, self._repositories))

    def _checkout_of(self, directory: Path) -> Path | None:
        above = {Path.home(), *(each for own in self._repositories for each in own.parents)}
        for each in takewhile(lambda e: e not in above, (directory, *directory.parents)):
            is_beside = any(each.parent == own.parent for own in self._repositories)
            if is_beside or os.path.exists(each / ".git"):
                return None if each.name.startswith(".") else each
        return None

    def on_disk(self, path: str) -> tuple[str, str] | None:
        """For a path under .pulled/: the directory that it may not leave, and the file."""
        if not path.startswith(PULLED):
            return None
        parts = path.split("/", 3)
        home = self.homes.get("/".join(parts[:3]))
        return (home, "/".join([home, *parts[3:]])) if home else None


def pointer(remote: Remote) -> Path | None:
    """A file that names the directory beside it which holds `remote`. It is written last."""
    directory = user_directory()
    return directory and directory / "pulled" / digest(*remote).hex()[:32]


def stored(remote: Remote) -> Path | None:
    if file := pointer(remote):
        with suppress(OSError, ValueError):
            directory = file.with_name(file.read_text())
            return directory if directory.is_dir() else None
    return None
