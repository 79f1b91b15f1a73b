"""What the rules about session features share: which uses meet a transaction pooler."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from poollint.model.finding import Finding, Label
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Feature, SessionUse
from poollint.model.pooler import Knob, Pooler, Trait
from poollint.model.text import Text

_ALWAYS_TRACKED = frozenset(
    ("client_encoding", "datestyle", "timezone", "standard_conforming_strings", "application_name")
)
# More can be tracked, but only what the server reports back, by its first version to.
_REPORTED_SINCE = {"intervalstyle": 0, "default_transaction_read_only": 14, "search_path": 18}


class Clash(NamedTuple):
    client: Client
    pooler: Pooler
    mode: Text
    use: SessionUse

    def finding(self, outcome: str, *assumptions: str) -> Finding:
        """`outcome` follows "but": "the next transaction may get another server connection"."""
        client, pooler, mode, use = self
        setting = mode.origin.or_else(pooler.origin).or_else(client.pool.address.origin)
        place = use.origin.or_else(client.pool.origin)
        return Finding(
            client.subject,
            f"{client.name} goes through {pooler.name} in {mode.value} mode and"
            f"{' it seems that' * bool(use.assumed)} {use.what}, but {outcome}",
            [Label(place, use.what), Label(setting, f"{mode.value} mode")],
            remedies=[use.remedy],
            assumptions=(use.assumed, client.assumed, mode.assumed, *assumptions),
            aspect=f"{client.pool.name} {use.feature.name} {use.parameter}",
        )


def mode_of(client: Client) -> Text | None:
    """The pool mode that a client gets, if it goes through a pooler."""
    if client.proxy:
        return client.proxy.word(Knob.MODE)
    pooler, entry = client.pooler, client.entry
    if pooler is None or entry is None:
        return None
    return pooler.mode(entry, entry.address.user or client.pool.address.user or "")


def is_multiplexed(mode: Text | None) -> bool:
    return mode is not None and mode.value in ("transaction", "statement")


def clashes(fleet: Fleet, feature: Feature, *, pinned: bool = False) -> Iterator[Clash]:
    """Through the poolers that break a feature, or with `pinned` those that pin its client."""
    for client in fleet.clients:
        pooler = client.pooler or client.proxy
        mode = mode_of(client) if pooler and pooler.has(Trait.PINS) == pinned else None
        if pooler and mode and is_multiplexed(mode):
            for use in client.pool.session_uses:
                if use.feature is feature:
                    yield Clash(client, pooler, mode, use)


def listed(pooler: Pooler, knob: Knob) -> set[str]:
    return set(re.split(r"[\s,]+", pooler.word(knob).value.lower()))


def is_tracked(client: Client, pooler: Pooler, parameter: str) -> bool:
    """Whether the pooler keeps this parameter for each client."""
    if parameter in _ALWAYS_TRACKED:
        return True
    first = _REPORTED_SINCE.get(parameter)
    version = client.database.version if client.database else None
    if first is None or (version is not None and version < first):
        return False
    return pooler.has(Trait.READS_OPTIONS) and parameter in listed(pooler, Knob.TRACKED_PARAMETERS)
