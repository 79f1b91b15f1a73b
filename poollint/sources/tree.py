"""The files of a checked directory, listed once and read within limits."""

import copy
import os
import posixpath
import stat
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

from poollint.model.finding import InputError, Problem
from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.parsing import plain
from poollint.parsing.decoding import decode
from poollint.parsing.paths import is_within
from poollint.parsing.remotes import Remote
from poollint.parsing.yaml import load_exactly, load_mapping
from poollint.sources.cache import Cache, digest
from poollint.sources.objects import Json
from poollint.sources.pulled import PULLED, Pulled

MAX_FILE_BYTES = 32 * 1024 * 1024
_SMALL_FILE_BYTES = 16 * 1024
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
STDIN = "<stdin>"
TEMPLATE_SUFFIXES = (
    *(".tpl", ".tmpl", ".template", ".envsubst", ".j2", ".jinja", ".jinja2"),
    *(".yml.erb", ".yaml.erb"),
)
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json", *TEMPLATE_SUFFIXES)
_OF_THE_DISK = ("read_bytes", "entries", "is_file", "absolute")

Question = tuple[str, ...]  # a method or attribute of a Tree, and its arguments


class Scope(NamedTuple):
    """How the files to check were chosen."""

    directories: Sequence[str] = ("",)  # those that were listed whole
    given: Set[str] = frozenset({STDIN})  # the files that were named one by one
    unlisted: Sequence[Problem] = ()  # what the listing could not include
    # Where there are several repositories: each one's directory and names, the current one first.
    roots: Mapping[str, tuple[str, ...]] = {}

    @property
    def home(self) -> str:
        """The directory of the repository that the command is run in."""
        return next(iter(self.roots), "")

    def root_called(self, name: str) -> str | None:
        return next((root for root, names in self.roots.items() if name.lower() in names), None)

    def root_of(self, path: str) -> str:
        return max((each for each in self.roots if is_within(path, each)), key=len, default="")


class Tree:
    """Paths are relative to `root` and use forward slashes; the root itself is "".

    `paths` are the files to check. Others under the root can still be read when something
    includes them; nothing outside it can.
    """

    def __init__(
        self,
        root: str,
        paths: list[str],
        piped: dict[str, bytes] | None = None,
        scope: Scope | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.root = os.path.realpath(root)
        self.paths = sorted(paths)
        self.scope = scope or Scope()
        self.cache = cache or Cache()
        self.pulled = Pulled()
        self._listed = set(paths)
        self._piped = piped or {}
        # The record of what was read. No answer depends on it.
        self._fingerprints: dict[Question, bytes] = {}
        self._marked: set[str] = set()
        self._real_directories: dict[str, str] = {}
        self.with_directives: set[str] = set()  # the files in use that may hold a suppression

    def __contains__(self, path: str) -> bool:
        return path in self._listed

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths:
            index[path.rpartition("/")[2]].append(path)
        return dict(index)

    @property
    def names(self) -> list[str]:
        """Every distinct file name, which is far quicker to search than every path."""
        return list(self._by_name)

    def named(self, *names: str) -> list[str]:
        return sorted(path for name in names for path in self._by_name.get(name, ()))

    def ending(self, *suffixes: str) -> list[str]:
        return self.named(*(name for name in self.names if name.endswith(suffixes)))

    def under(self, directory: str) -> list[str]:
        if not directory:
            return self.paths
        # "0" is the character after "/".
        start, end = (bisect_left(self.paths, directory + mark) for mark in "/0")
        return self.paths[start:end]

    def may_be_manifest(self, path: str) -> bool:
        """As with kubectl, a file that is named is read whatever its suffix."""
        return path.lower().endswith(_MANIFEST_SUFFIXES) or path in self.scope.given

    def is_whole(self, directory: str) -> bool:
        """Whether all of `directory` is being checked, and not just a part of it."""
        return any(is_within(directory, each) for each in self.scope.directories)

    def part(self, paths: list[str]) -> Self:
        """The same tree, with only these files to check."""
        part = copy.copy(self)
        part.paths, part._listed = sorted(paths), set(paths)
        part.scope = self.scope._replace(directories=[""])
        vars(part).pop("_by_name", None)
        part._fingerprints = {}
        return part

    def ask(self, question: Question) -> Any:
        """The answer, of which a fingerprint is kept. A refusal is an answer too."""
        try:
            found = self._content if question[0] == "read_bytes" else getattr(self, question[0])
            answer = found(*question[1:]) if callable(found) else found
        except InputError as error:
            self._note(question, error)
            raise
        if question[0] in _OF_THE_DISK or question not in self._fingerprints:
            self._note(question, answer)
        return answer

    def fingerprint(self, question: Question) -> bytes:
        if question not in self._fingerprints:
            with suppress(InputError):
                self.ask(question)
        return self._fingerprints[question]

    def _note(self, question: Question, answer: object) -> None:
        text = answer if isinstance(answer, bytes) else repr(answer)
        seen = digest(*question, type(answer).__name__, text)
        if self._fingerprints.setdefault(question, seen) != seen:
            # It was edited during the run, so no later run may take what was made from it.
            self._fingerprints[question] = os.urandom(len(seen))

    def absolute(self, path: str) -> str:
        """The real path, which is refused if it leads outside the root."""
        if "\0" in path:
            raise InputError("its name is not valid", in_file(path))
        brought = self.pulled.on_disk(path)
        real = self._real_path(brought[1] if brought else os.path.join(self.root, path))
        homes = brought[:1] if brought else self._homes
        if not any(f"{real}{os.sep}".startswith(os.path.join(each, "")) for each in homes):
            raise InputError("it is outside the checked tree", in_file(path))
        return real

    def _real_path(self, path: str) -> str:
        """As `realpath`, which would look at each directory above again for every file."""
        above, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):
            return os.path.realpath(path)
        if above not in self._real_directories:
            self._real_directories[above] = self._real_path(above)
        return os.path.join(self._real_directories[above], name)

    @cached_property
    def _homes(self) -> list[str]:
        return [os.path.normpath(f"{self.root}/{each}") for each in self.scope.roots] or [self.root]

    def bring(self, remote: Remote) -> str | None:
        """The directory that holds something remote, if it has been pulled or is mirrored."""
        self.pulled.wanted[remote] = None
        found: str | None = self.ask(("where_is", *remote))
        return found

    def where_is(self, *remote: str) -> str | None:
        return self.pulled.find(Remote(*remote))

    def is_file(self, path: str) -> bool:
        try:
            return path in self._listed or os.path.isfile(self.absolute(path))
        except InputError:
            return False

    def is_chart(self, directory: str) -> bool:
        return self.is_file(join(directory, "Chart.yaml"))

    def entries(self, directory: str) -> dict[str, bool]:
        """Each name in a directory, listed or not, and whether it is a directory itself."""
        try:
            with os.scandir(self.absolute(directory)) as listing:
                return {entry.name: entry.is_dir() for entry in listing}
        except OSError as error:
            raise InputError(str(error.strerror).lower(), in_file(directory)) from None

    def read_bytes(self, path: str) -> bytes:
        data = self._content(path)
        if path in self._marked:
            self.with_directives.add(path)
        return data

    def read_or_empty(self, path: str) -> bytes:
        """For a file that is only searched, so that one which cannot be read is no problem."""
        try:
            return self.read_bytes(path)
        except InputError:
            return b""

    def count_as_read(self, paths: Iterable[str]) -> None:
        """For the inputs of a stored result. What is merely asked depends on what is stored."""
        for path in paths:
            self.fingerprint(("read_bytes", path))
            if path in self._marked:
                self.with_directives.add(path)

    def _content(self, path: str) -> bytes:
        data = self._piped[path] if path in self._piped else self._read_file(path)
        if b"poollint:" in data:
            self._marked.add(path)
        return data

    def _read_file(self, path: str) -> bytes:
        try:
            # The listing holds only regular files; anything else could block on being opened.
            is_plain = path in self._listed and not path.startswith(PULLED)
            real = f"{self.root}/{path}" if is_plain else self._regular(path)
            descriptor = os.open(real, _READ_ONLY)
            try:
                data = os.read(descriptor, _SMALL_FILE_BYTES)
                if len(data) < _SMALL_FILE_BYTES:
                    return data
                if (size := os.fstat(descriptor).st_size) > MAX_FILE_BYTES:
                    limit = f"{MAX_FILE_BYTES >> 20} MiB"
                    raise InputError(f"it is over the limit of {limit}", in_file(path))
                return data + os.read(descriptor, size)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise InputError(str(error.strerror).lower(), in_file(path)) from None

    def _regular(self, path: str) -> str:
        real = self.absolute(path)
        if not stat.S_ISREG(os.stat(real).st_mode):
            raise InputError("it is not a regular file", in_file(path))
        return real

    def read(self, path: str, *, keep_mark: bool = False) -> Text:
        return Text(decode(self.read_bytes(path), keep_mark=keep_mark), in_file(path), path)

    def read_mapping(self, path: str) -> Json:
        return load_mapping(self.read_bytes(path), path, self.load_exactly)

    def load_exactly(self, data: bytes, path: str) -> list[Any]:
        """The slow reader's documents, through the cache. It waits for no other process."""
        if not self.cache:
            return load_exactly(data, path)
        if stored := self.cache.get("documents", data):
            return list(plain.load(stored))
        documents = load_exactly(data, path)
        with suppress(RecursionError):
            self.cache.put(plain.dump(documents), "documents", data)
        return documents

    def mapping_or_empty(self, path: str) -> Json:
        """Empty if it cannot be read or parsed."""
        try:
            return self.read_mapping(path)
        except InputError:
            return {}


def join(directory: str, path: str) -> str:
    """Join and tidy two tree paths."""
    joined = posixpath.normpath(posixpath.join(directory, path))
    return "" if joined == "." else joined
