"""Results of slow, pure steps, kept between runs. Whatever goes wrong here only costs time.

A render or a reading can hold a password. So each entry is encrypted under its own key, which is
made from its inputs and is never stored: only someone who has those inputs can open it.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import poollint
from poollint.parsing import plain

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

T = TypeVar("T")
SWITCH = "POOLLINT_NO_CACHE"
MAX_BYTES = 256 * 1024 * 1024
_SHARDS = 16  # each holds its share of the limit, so that one can be trimmed alone
_LISTINGS = 64  # of a shard, on average, for each time that its share is written
_NONCE_BYTES = 12
_BLOCK_BYTES = 4096
_DAY = 86_400
_awaited: Callable[[], object] | None = None


class Cache:
    """With no directory, it keeps nothing."""

    def __init__(self, directory: Path | None = None) -> None:
        self._directory = directory
        self._room: dict[Path, int] = {}  # bytes left in each shard that was written to

    def __bool__(self) -> bool:
        return self._directory is not None

    def get(self, *key: str | bytes) -> bytes | None:
        if self._directory is None:
            return None
        path, secret = _locate(self._directory, key)
        try:
            sealed, written = _contents(path)
        except OSError:
            return None
        if written < time.time() - _DAY:
            with suppress(OSError):
                os.utime(path)  # what is still in use is the last to be dropped
        cipher, damaged = _cipher()
        try:
            return cipher(secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except (damaged, ValueError):
            return None

    def put(self, value: bytes, *key: str | bytes) -> None:
        """`key` must cover all that `value` depends on, but for poollint and its libraries."""
        if self._directory is None or len(value) > MAX_BYTES // _SHARDS // 2:
            return
        name, secret = _locate(self._directory, key)
        path, nonce = Path(name), os.urandom(_NONCE_BYTES)
        draft = path.with_name(nonce.hex())
        try:
            self._make_room(path.parent, len(value) + _BLOCK_BYTES)
            draft.touch(0o600)
            draft.write_bytes(nonce + _cipher()[0](secret).encrypt(nonce, value, None))
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def remember(self, compute: Callable[[], T], *key: str | bytes) -> T:
        """What `compute` gives, or gave before. It must be plain data, and follow from `key`."""
        if (stored := self.patiently(lambda: self.get(*key))) is not None:
            return cast(T, plain.load(stored))
        result = compute()
        if self:
            self.put(plain.dump(result), *key)
        return result

    def patiently(self, look: Callable[[], bytes | None]) -> bytes | None:
        """What `look` finds now, or else once the process beside this one has stored its work."""
        if (stored := look()) is None and self and _awaited:
            _awaited()
            return look()
        return stored

    def _make_room(self, shard: Path, size: int) -> None:
        if shard not in self._room:
            for directory in () if shard.is_dir() else (shard.parent.parent, shard.parent, shard):
                directory.mkdir(0o700, parents=True, exist_ok=True)
            # Listing a full shard takes longer than a small run's writes, so it is left to chance.
            if int.from_bytes(os.urandom(4)) % (MAX_BYTES // _SHARDS // _LISTINGS) >= size:
                return
        if self._room.get(shard, 0) < size:
            self._room[shard] = _trim(shard)
        self._room[shard] -= size


def wait_on_miss(wait: Callable[[], object]) -> None:
    """For a process beside another that does nearly the same work, and may store it meanwhile."""
    global _awaited
    _awaited = wait


def cache_in_use() -> Cache:
    directory = None if os.environ.get(SWITCH) else user_directory()
    return Cache(directory and directory / "results")


def user_directory() -> Path | None:
    """Where poollint may keep what it can make or fetch again. Never the working directory."""
    homes = os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")
    return next((Path(home, "poollint") for home in homes if os.path.isabs(home)), None)


def digest(*parts: str | bytes) -> bytes:
    whole = sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.digest()


def _locate(directory: Path, key: tuple[str | bytes, ...]) -> tuple[str, bytes]:
    secret = digest(_installation(), *key)
    name = digest(secret).hex()
    return f"{directory}/{name[0]}/{name[1:40]}", secret


def _contents(path: str) -> tuple[bytes, float]:
    """With its time. A run reads thousands, and `open` would double what that takes."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        return os.read(descriptor, status.st_size), status.st_mtime
    finally:
        os.close(descriptor)


@cache
def _cipher() -> tuple[type[AESGCM], type[Exception]]:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM, InvalidTag


def _trim(shard: Path) -> int:
    """Drop the entries that were used longest ago, down to half the limit. Gives the room left."""
    limit, entries = MAX_BYTES // _SHARDS, []
    for entry in list(os.scandir(shard)):
        with suppress(FileNotFoundError):  # another run got there first
            status = entry.stat()
            entries.append((status.st_mtime, status.st_size + _BLOCK_BYTES, entry.name))
    used = sum(size for _, size, _ in entries)
    for _, size, name in sorted(entries):
        if used <= limit // 2:
            break
        (shard / name).unlink(missing_ok=True)
        used -= size
    return limit - used


@cache
def _installation() -> bytes:
    """poollint's own files, since two commits can share a version, and its libraries' versions."""
    parts: list[str | bytes] = [sys.version]
    for directory, folders, names in os.walk(os.path.dirname(poollint.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            parts += [name, _contents(f"{directory}/{name}")[0]]
    for directory in filter(os.path.isdir, sys.path):
        parts += sorted(name for name in os.listdir(directory) if name.endswith(".dist-info"))
    return digest(*parts)
