"""Matching an image's name to a directory's or a project's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")
Words = tuple[str, ...]
SAME_NAME = 100
# Words that tell one copy of an image from another, not one application from another.
_FILLER = ("dev", "development", "staging", "stage", "prod", "production", "qa", "local", "image")
# What one source is run as, each sometimes under an image name of its own.
_ROLES = frozenset(
    ("api", "app", "web", "server", "backend", "worker", "celery", "beat", "scheduler", "cron")
) | {"consumer", "job", "jobs", "migrate", "migration", "migrations"}
FRONT_ENDS = ("ui", "frontend", "webui", "dashboard")
HELPERS = ("sidecar", "proxy", "agent", "exporter", "shipper", "collector")


def product(name: Words) -> Words:
    """The shop of shop-api and shop-worker."""
    return tuple(word for word in name if word not in _ROLES)


def words_in(name: str) -> Words:
    return tuple(word for word in re.findall("[a-z0-9]+", name.lower()) if word not in _FILLER)


class NameIndex(Generic[T]):
    """Things by name, where one name may have gained words: vets, shop-vets, shop-cloud-vets."""

    def __init__(self, named: Iterable[tuple[Words, T]]) -> None:
        self._exact: dict[str, list[T]] = defaultdict(list)
        # Both by a word of the name and its last word, since that must be shared.
        self._starting: dict[Words, list[tuple[Words, T]]] = defaultdict(list)
        self._holding: dict[Words, list[tuple[Words, T]]] = defaultdict(list)
        for name, thing in named:
            if stem := _stem(name):
                self._exact["".join(name)].append(thing)
                self._starting[stem[0], stem[-1]].append((stem, thing))
                for word in set(stem):
                    self._holding[word, stem[-1]].append((stem, thing))

    def closest(self, name: Words) -> tuple[int, list[T]]:
        """How alike the closest are, in words shared up to SAME_NAME, and which they are."""
        if not name or "".join(name) in self._exact:
            return SAME_NAME + 1, self._exact.get("".join(name), [])
        stem = _stem(name)
        longer = min((self._holding[word, stem[-1]] for word in stem), key=len)
        shorter = [entry for word in set(stem) for entry in self._starting[word, stem[-1]]]
        scored = [(_shared(stem, other), thing) for other, thing in longer + shorter]
        best = max((score for score, _ in scored), default=0)
        return best, [thing for score, thing in scored if score and score == best]


def _shared(one: Words, other: Words) -> int:
    if one == other:
        return SAME_NAME
    shorter, longer = (one, iter(other)) if len(one) < len(other) else (other, iter(one))
    return len(shorter) if all(word in longer for word in shorter) else 0


def _stem(words: Words) -> Words:
    return words[:-1] if words[1:] and words[-1] in ("service", "svc") else words
