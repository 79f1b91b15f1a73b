"""How a git revision differs from the working tree. git only reads, and runs no hook or filter."""

import io
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from poollint.errors import CannotRunError
from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.parsing.paths import is_within
from poollint.sources.altered import Changes, File
from poollint.sources.tree import MAX_FILE_BYTES

_BATCHED_BYTES = 64 * 1024
_ABSENT, _LINK, _SUBMODULE = "000000", "120000", "160000"
# git sets these for a hook, relative to a directory that need not be the root.
_WHEREABOUTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_INDEX_FILE")
# A partial clone would fetch what it lacks. Older versions of git know only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_PARTIAL = (
    "this clone is partial and lacks some of the base's files, which poollint does not fetch\n"
    "fetch them with: git diff {} >/dev/null\nin CI, remove the filter from the checkout"
)


class Repository:
    def __init__(self, root: Path, *, is_submodule: bool = False) -> None:
        if not (root / ".git").exists():
            raise CannotRunError(f"{root} is not in a git repository, which this option needs")
        self._root = root
        self._environment = {k: v for k, v in os.environ.items() if k not in _WHEREABOUTS}
        # `git commit -a` and `git commit FILE` show a hook the commit in an index of its own.
        if (index := os.environ.get("GIT_INDEX_FILE")) and not is_submodule:
            self._environment["GIT_INDEX_FILE"] = index

    def fork_point(self, ref: str) -> str:
        """Where HEAD left `ref`, so that what others have added to it since is not undone."""
        if not ref or ref.startswith("-"):
            raise CannotRunError(f"there is no revision {ref!r}; --base takes a branch or commit")
        if ref == "HEAD":
            return self._commit(ref) or self._nothing()
        commit, head = self._commit(ref), self._commit("HEAD")
        shared = commit and head and self._try("merge-base", commit, head)
        if not shared and self._run("rev-parse", "--is-shallow-repository") == "true":
            lacks = f"the history that HEAD shares with {ref}" if commit else ref
            raise CannotRunError(
                f"this clone is shallow and lacks {lacks}\n"
                f"fetch it with: git fetch --unshallow origin {_refspec(ref)}".rstrip()
                + "\nin CI, set fetch-depth: 0 on actions/checkout, or GIT_DEPTH: 0 in GitLab"
            )
        if commit is None:
            cure = f"; if it is not misspelt: git fetch origin {_refspec(ref)}"
            raise CannotRunError(f"there is no revision {ref}{cure.rstrip()}")
        return shared or commit

    def untracked(self) -> list[str]:
        """Files that git neither tracks nor ignores."""
        return self._run("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]

    def tracks(self, path: str) -> bool:
        """Whether the next commit would have it. A checkout with no index has only HEAD."""
        listed = self._try("ls-files", "-z") or self._try("ls-tree", "-rz", "--name-only", "HEAD")
        return any(is_within(each, path) for each in (listed or "").split("\0"))

    def ignores(self, path: str) -> bool:
        return bool(self._try("check-ignore", "--no-index", "--", f"./{path}", f"./{path}/"))

    def changes(self, revision: str) -> Changes:
        """The revision's own copy of each file that may differ.

        Ignored files, such as a chart's downloaded dependencies, stand for both sides.
        """
        try:
            return self._changes(revision)
        except _GitError:
            if self._try("config", "--get-regexp", r"\.promisor$|^extensions\.partialclone$"):
                raise CannotRunError(_PARTIAL.format(revision)) from None
            raise

    def _changes(self, revision: str) -> Changes:
        changes: dict[str, File | None] = dict.fromkeys(self.untracked())
        options = ("-z", "--no-renames", "--ignore-submodules=dirty", revision, "--")
        fields = self._run("diff-index", *options, settings=self._without_filters()).split("\0")
        blobs = []
        for record, path in zip(fields[::2], fields[1::2], strict=False):
            mode, mode_now, name = record[1:].split()[:3]
            if mode_now == _SUBMODULE and (self._root / path / ".git").exists():
                inner = Repository(self._root / path, is_submodule=True)
                files = inner.changes(inner._commit(name) or inner._nothing())
                changes |= {f"{path}/{each}": file for each, file in files.items()}
            elif mode == _ABSENT:
                changes[path] = None
            elif mode != _SUBMODULE:
                blobs.append((path, name, mode == _LINK))
        readers = self._readers({name: path for path, name, _ in blobs})
        return changes | {path: File(readers[name], is_link) for path, name, is_link in blobs}

    def _readers(self, paths: dict[str, str]) -> dict[str, Callable[[], bytes]]:
        """For each blob. Small ones come in one batch, and the rest only if they are read."""
        readers: dict[str, Callable[[], bytes]] = {}
        small = []
        for line in self._batch("--batch-check", paths).decode().splitlines():
            name, *_, size = line.split()
            if not size.isdigit():
                raise _GitError(f"git lacks the base's copy of {paths[name]}; run git fetch")
            readers[name] = partial(self._blob, name, int(size), paths[name])
            small += [name] * (int(size) <= _BATCHED_BYTES)
        stream = io.BytesIO(self._batch("--batch", small))
        for name in small:
            size = stream.readline().decode().split()[-1]
            readers[name] = partial(bytes, stream.read(int(size) + 1)[:-1])
        return readers

    def _batch(self, option: str, names: Iterable[str]) -> bytes:
        return self._output("cat-file", option, stdin="".join(f"{n}\n" for n in names).encode())

    def _blob(self, name: str, size: int, path: str) -> bytes:
        if size > MAX_FILE_BYTES:
            raise InputError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB", in_file(path))
        return self._output("cat-file", "blob", name)

    def _commit(self, ref: str) -> str | None:
        found = self._try("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if found is None:
            # Any other failure, such as a repository of another user's, is git's to explain.
            self._run("rev-parse", "--git-dir")
        return found

    def _nothing(self) -> str:
        return self._run("hash-object", "-t", "tree", "--stdin")

    def _without_filters(self) -> list[str]:
        """git cleans a file that is as new as the index, to see whether it has changed."""
        names = self._try("config", "--name-only", "--get-regexp", r"^filter\.") or ""
        return [f"--config-env={name}=POOLLINT_EMPTY" for name in names.splitlines()]

    def _try(self, *arguments: str) -> str | None:
        try:
            return self._run(*arguments)
        except _GitError:
            return None

    def _run(self, *arguments: str, settings: Iterable[str] = ()) -> str:
        return os.fsdecode(self._output(*arguments, settings=settings)).removesuffix("\n")

    def _output(self, *arguments: str, settings: Iterable[str] = (), stdin: bytes = b"") -> bytes:
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *settings, *arguments],
                cwd=self._root,
                env=self._environment | _OFFLINE | {"POOLLINT_EMPTY": ""},
                input=stdin,
                capture_output=True,
            )
        except FileNotFoundError:
            raise CannotRunError("git is not installed, and this option needs it") from None
        if done.returncode:
            raise _GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout


class _GitError(CannotRunError):
    """git exited with a failure."""


def _refspec(ref: str) -> str:
    """What to fetch so that `ref` resolves, even in a clone of a single branch."""
    name = re.split(r"[~^]", ref)[0]
    if name == "HEAD":
        return ""
    if re.fullmatch(r"[0-9a-f]{7,}", name):
        return name if len(name) >= 40 else ""
    branch = name.removeprefix("origin/")
    return shlex.quote(f"{branch}:{name if branch == name else f'refs/remotes/{name}'}")
