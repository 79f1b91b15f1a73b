"""What the rules about session features share: which uses meet a transaction pooler."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from poollint.model.finding import Finding, Label
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Feature, SessionUse
from poollint.model.pooler import Pooler
from poollint.model.text import Text

_ALWAYS_TRACKED = frozenset(
    ("client_encoding", "datestyle", "timezone", "standard_conforming_strings", "application_name")
)
# track_extra_parameters works only for what the server reports back, by its first version to.
_REPORTED_SINCE = {"intervalstyle": 0, "default_transaction_read_only": 14, "search_path": 18}


class Clash(NamedTuple):
    client: Client
    pooler: Pooler
    mode: Text
    use: SessionUse

    def finding(self, outcome: str, *assumptions: str) -> Finding:
        """`outcome` follows "but": "the next transaction may get another server connection"."""
        client, pooler, mode, use = self
        setting = mode.origin if mode.origin.document else pooler.origin
        place = use.origin if use.origin.document else client.pool.origin
        return Finding(
            client.subject,
            f"{client.name} goes through {pooler.name} in {mode.value} mode and {use.what}, but"
            f" {outcome}",
            [Label(place, use.what), Label(setting, f"{mode.value} mode")],
            remedies=[use.remedy],
            assumptions=(use.assumed, client.assumed, mode.assumed, *assumptions),
            aspect=f"{client.pool.name} {use.feature.name} {use.parameter}",
        )


def mode_of(client: Client) -> Text | None:
    """The pool mode that a client gets, if it goes through a pooler."""
    pooler, entry = client.pooler, client.entry
    if pooler is None or entry is None:
        return None
    return pooler.mode(entry, entry.address.user or client.pool.address.user or "")


def is_multiplexed(mode: Text | None) -> bool:
    return mode is not None and mode.value in ("transaction", "statement")


def clashes(fleet: Fleet, feature: Feature) -> Iterator[Clash]:
    for client in fleet.clients:
        if client.pooler and (mode := mode_of(client)) and is_multiplexed(mode):
            for use in client.pool.session_uses:
                if use.feature is feature:
                    yield Clash(client, client.pooler, mode, use)


def listed(pooler: Pooler, key: str) -> set[str]:
    return set(re.split(r"[\s,]+", pooler.word(key).value.lower()))


def is_tracked(client: Client, pooler: Pooler, parameter: str) -> bool:
    """Whether PgBouncer keeps this parameter for each client."""
    if parameter in _ALWAYS_TRACKED:
        return True
    if not pooler.since((1, 20)) or parameter not in listed(pooler, "track_extra_parameters"):
        return False
    version = client.database.version if client.database else None
    return parameter in _REPORTED_SINCE and (
        version is None or version >= _REPORTED_SINCE[parameter]
    )
