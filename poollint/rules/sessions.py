"""What the rules about session features share: a pooler's mode, and what it tracks."""

import re

from poollint.model.fleet import Client
from poollint.model.pooler import Knob, Pooler, Trait
from poollint.model.text import Text

_ALWAYS_TRACKED = frozenset(
    ("client_encoding", "datestyle", "timezone", "standard_conforming_strings", "application_name")
)
# More can be tracked, but only what the server reports back, by its first version to.
_REPORTED_SINCE = {"intervalstyle": 0, "default_transaction_read_only": 14, "search_path": 18}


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
