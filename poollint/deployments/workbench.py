"""Runs helm and kustomize on scratch copies, so that they see only what is copied."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import IO, Any, NamedTuple

from poollint.deployments.database_use import COMMENT, DATABASE_WORDS, WORKLOAD_WORDS
from poollint.model.finding import InputError, Problem
from poollint.model.origin import NOWHERE, Origin, in_file
from poollint.sources.cache import Cache
from poollint.sources.tree import Tree

MAX_SECONDS = 60
MAX_BYTES = 64 * 1024 * 1024  # of one render's input, and of its output
MAX_MEMORY = 2 * 1024 * 1024 * 1024
MAX_DEPTH = 32  # of bases within bases, and of charts within charts

PYTHON = os.path.realpath(sys.executable)  # for the Jsonnet evaluator


_STARVED = re.compile(rb"no space left|quota exceeded|too many open files|create new OS thread")
_VERSION = {"helm": ["version"], "kustomize": ["version"], "kubectl": ["version", "--client"]}
# These keep to their own directory unaided: helm has no way out, and kustomize has its restrictor.
_KEEP_TO_THEMSELVES = ("helm", "kustomize", "kubectl")
_NO_PROXY_HERE = "http://127.0.0.1:99999"  # no such port, so nothing is dialled
_running = threading.Semaphore(min(os.cpu_count() or 1, 8) + 1)


class Rendered(NamedTuple):
    body: Any
    path: str  # the template or kustomization that a report names
    assumed: str = ""


@dataclass(slots=True)
class Workbench:
    """One render: the files that it read from the tree, and what it had to leave out."""

    tree: Tree
    altered: dict[str, bytes] = field(default_factory=dict)  # read instead of the tree's own
    inputs: dict[str, bytes] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    size: int = 0
    has_all: bool = False  # `inputs` holds all that there is to read

    def read(self, path: str) -> bytes:
        if path not in self.inputs:
            self.inputs[path] = self.altered.get(path) or self.tree.read_bytes(path)
        self.charge(len(self.inputs[path]), path)
        return self.inputs[path]

    def charge(self, size: int, path: str) -> None:
        self.size += size + 512  # so that a great many empty files count too
        if self.size > MAX_BYTES:
            raise InputError(f"its input is over the limit of {MAX_BYTES >> 20} MiB", in_file(path))

    def may_matter(self, *given: bytes) -> bool:
        """Whether what was read may hold a workload, or anything to do with a database."""
        return not self.has_all or any(
            WORKLOAD_WORDS.search(text) or DATABASE_WORDS.search(text)
            for text in (COMMENT.sub(b"", each) for each in (*self.inputs.values(), *given))
        )


class RefusedError(Exception):
    """A tool exited with a failure. Its complaint can quote a secret, so it is never shown."""

    def __init__(self, complaint: str) -> None:
        super().__init__()
        self.complaint = complaint


class MishapError(InputError):
    """A failure that may not happen next time, so that nothing which rests on it is cached."""


@lru_cache(8)
def programs_for(tool: str, cache: Cache) -> str:
    """What changes when a program that renders this kind of recipe does. Asked once a check."""
    if not cache:
        return ""
    # A kustomization can hold charts.
    builder = "" if tool == "helm" else _identity("kustomize") or _identity("kubectl")
    return builder + _identity("helm")


def _identity(name: str) -> str:
    try:
        real = os.path.realpath(shutil.which(name) or "", strict=True)
        is_itself, status = not _is_shim(name, real), os.stat(real)
    except OSError:
        return ""
    # A version manager's shim stays the same whichever version it leads to.
    version = b"" if is_itself else _version(name)
    return repr((real, status.st_ino, status.st_size, status.st_ctime_ns, version))


def _is_shim(name: str, real: str) -> bool:
    with open(real, "rb") as program:
        return program.read(2) == b"#!" or not os.path.basename(real).startswith(name)


def _version(name: str) -> bytes:
    try:
        return run([[name, *_VERSION[name]]], {}, NOWHERE)
    except (InputError, RefusedError):
        return os.urandom(16)  # matches nothing that is stored


def cause_of(complaint: str, causes: dict[str, str], tool: str) -> str:
    """Our own words for the first pattern in `causes` that the complaint matches."""
    known = (
        m.expand(cause) for regex, cause in causes.items() if (m := re.search(regex, complaint))
    )
    return next(known, f"{tool} refuses it")


def run(commands: list[list[str]], files: dict[str, bytes], origin: Origin) -> bytes:
    """The output of the first of `commands` that is installed, run in a directory of `files`."""
    tool = "jsonnet" if commands[0][0] == PYTHON else commands[0][0]
    found = ([program, *rest] for name, *rest in commands if (program := shutil.which(name)))
    if (command := next(found, None)) is None:
        raise MishapError(f"{tool} is not installed", origin, f"install {tool}, and put it on PATH")
    try:
        with _running, _scratch(files) as scratch, tempfile.TemporaryFile() as output:
            with _start(command, scratch, output, origin) as process:
                try:
                    set_limits(process.pid, MAX_MEMORY, MAX_BYTES)
                    complaint = process.communicate(timeout=MAX_SECONDS)[1]
                finally:
                    process.kill()
            if output.tell() >= MAX_BYTES:
                raise InputError(f"it renders over the limit of {MAX_BYTES >> 20} MiB", origin)
            if b"out of memory" in complaint or b"cannot allocate memory" in complaint:
                raise MishapError(f"{tool} needs over the limit of {MAX_MEMORY >> 30} GiB", origin)
            if process.returncode < 0 or (process.returncode and _STARVED.search(complaint)):
                raise MishapError(f"{tool} was stopped before it finished", origin)
            if process.returncode:
                raise RefusedError(complaint[-20_000:].decode(errors="replace"))
            output.seek(0)
            return output.read()
    except subprocess.TimeoutExpired:
        raise MishapError(f"{tool} ran over the limit of {MAX_SECONDS} s", origin) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "a name holds a null character")
        raise MishapError(f"{tool} could not be run ({cause})", origin) from None


def _start(
    command: list[str], scratch: str, output: IO[bytes], origin: Origin
) -> subprocess.Popen[bytes]:
    from poollint.deployments.confinement import confined

    name, real = os.path.basename(command[0]), os.path.realpath(command[0])
    start: Callable[..., subprocess.Popen[Any]] = partial(
        subprocess.Popen,
        [os.path.abspath(command[0]), *command[1:]],
        cwd=scratch,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
    )
    bare = _bare_environment(scratch)
    # The evaluator's last argument is its library, and Jsonnet can read only what it is handed.
    libraries = [os.path.dirname(os.__file__), command[-1]] if real == PYTHON else []
    if _is_shim(name, real):  # it needs the user's files, to find the program
        bare |= {key: os.environ[key] for key in ("PATH", "HOME") if key in os.environ}
    elif process := confined(partial(start, env=bare), real, scratch, *libraries):
        return process
    if name.removesuffix(".exe") not in _KEEP_TO_THEMSELVES and not libraries:
        cure = "render it yourself, and pipe the output to `poollint check -`"
        raise MishapError(f"{name} cannot be kept from other files on this system", origin, cure)
    return start(env=bare)


@contextlib.contextmanager
def _scratch(files: dict[str, bytes]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="poollint-") as scratch:
        for directory in set(map(os.path.dirname, files)):
            os.makedirs(os.path.join(scratch, directory), exist_ok=True)
        for name, data in files.items():
            with open(os.path.join(scratch, name), "wb") as file:
                file.write(data)
        yield scratch


def _bare_environment(scratch: str) -> dict[str, str]:
    """No plugins, no cluster, no remotes, and none of the caller's secrets."""
    nowhere = os.path.join(scratch, ".absent")
    return {
        **{name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
        **dict.fromkeys(("PATH", "HOME", "HELM_PLUGINS", "KUBECONFIG"), nowhere),
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), _NO_PROXY_HERE),
        # Go reaches loopback without a proxy, unless it takes itself for a CGI script.
        "REQUEST_METHOD": "GET",
        "GIT_ALLOW_PROTOCOL": "none",
        "GOGC": "400",  # fewer collections, which take a fifth of a short run
    }


def set_limits(pid: int, memory: int, file_size: int) -> None:
    if sys.platform == "linux":
        import resource

        # It may have exited already, or be under a stricter limit.
        with contextlib.suppress(OSError):
            resource.prlimit(pid, resource.RLIMIT_DATA, (memory, memory))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (file_size, file_size))
