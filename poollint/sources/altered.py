"""The checked directory as it was at a revision, or would be after an edit. Nothing is copied."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.sources.tree import Tree, join

_MAX_LINKS = 40


class File(NamedTuple):
    read: Callable[[], bytes]
    is_link: bool = False  # what is read is its target


Changes = Mapping[str, File | None]  # None where there is no such file


class AlteredTree(Tree):
    """Reads `changes` in place of the disk's own files. Of those, only `added` join the list."""

    def __init__(self, tree: Tree, changes: Changes, added: Iterable[str] = ()) -> None:
        kept = (path for path in tree.paths if changes.get(path, True))
        super().__init__(tree.root, list({*kept, *added}), tree._piped, tree.scope, tree.cache)
        self._changes, self.pulled = changes, tree.pulled
        self._real: dict[str, str] = {}

    def absolute(self, path: str) -> str:
        return super().absolute(self._followed(path))

    def is_file(self, path: str) -> bool:
        try:
            real = self._followed(path)
        except InputError:
            return False
        return bool(self._changes[real]) if real in self._changes else super().is_file(real)

    def entries(self, directory: str) -> dict[str, bool]:
        real = self._followed(directory)
        found = super().entries(real) if os.path.isdir(self.absolute(real)) else {}
        found |= self._changed_entries.get(real, {})
        paths = {name: f"{real}/{name}".lstrip("/") for name in found}
        return {
            name: found[name] or (path not in self and os.path.isdir(self.absolute(path)))
            for name, path in paths.items()
            if self._changes.get(path, True)
        }

    @cached_property
    def _changed_entries(self) -> Mapping[str, dict[str, bool]]:
        index: dict[str, dict[str, bool]] = defaultdict(dict)
        for path in filter(self._changes.get, self._changes):
            parts = path.split("/")
            for depth, name in enumerate(parts):
                index["/".join(parts[:depth])][name] = depth < len(parts) - 1
        return index

    def _read_file(self, path: str) -> bytes:
        # No directory above a listed file is a link, which spares most look-ups.
        real = path if path in self and self._target(path) is None else self._followed(path)
        if real not in self._changes:
            return super()._read_file(real)
        if file := self._changes[real]:
            return file.read()
        raise InputError("no such file or directory", in_file(path))

    def _followed(self, path: str) -> str:
        """The path with each link resolved, as the altered files would resolve it."""
        if path not in self._real:
            self._real[path] = self._follow(path)
        return self._real[path]

    def _follow(self, path: str) -> str:
        real, pending, links = "", path.split("/")[::-1], 0
        while pending:
            step = join(real, pending.pop())
            target = self._target(step)
            links += target is not None
            if step == ".." or links > _MAX_LINKS or path.startswith("/"):
                raise InputError("it is outside the checked tree", in_file(path))
            if target is None:
                real = step
            elif os.path.isabs(target):
                real, pending = "", pending + os.path.relpath(target, self.root).split("/")[::-1]
            else:
                pending += target.split("/")[::-1]
        return real

    def _target(self, path: str) -> str | None:
        if path in self._changes:
            file = self._changes[path]
            return os.fsdecode(file.read()) if file and file.is_link else None
        on_disk = f"{self.root}/{path}"
        return os.readlink(on_disk) if os.path.islink(on_disk) else None
