"""What the providers' managed servers have in common."""

import glob
import re
from collections.abc import Iterable

from poollint.evaluation.terraform.functions import Value, elements, stand_in_host, text
from poollint.evaluation.terraform.module import Block
from poollint.model.origin import default_of
from poollint.model.quantity import Quantity, Setting, assumed, unknown
from poollint.model.text import HOLE, Text
from poollint.readers.databases.mysql import mysql_database
from poollint.readers.databases.parameters import MODELLED, Parameters
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import named

LIMIT = Setting("max_connections", minimum=1, literal=False)


class Flags:
    """A server's parameters, as its provider's name and value pairs give them."""

    def __init__(self) -> None:
        self.written: dict[str, Text] = {}
        self.unseen = ""  # why there may be more

    def add(self, pairs: Value) -> None:
        for pair in elements(pairs):
            name, value = text(pair, "name"), text(pair, "value")
            if name and not name.complete:
                self.unseen = name.why_unknown
            elif name and value:
                self.written[name.value.lower()] = named(value, name.value)


def estimate(value: float, size: Text) -> Quantity:
    """A default limit that follows from the machine's size."""
    why = f"max_connections is about {value:g}, the default for {size.value}"
    return assumed(value, f"{why}, and {size.assumed}" if size.assumed else why, size.origin, LIMIT)


def no_estimate(block: Block, size: Text | None) -> Quantity:
    if size and size.complete:
        return unknown(f"the default limit for {size.quoted()} is not known", size.origin, LIMIT)
    why = size.why_unknown if size else f"the size of {block.address} is not in sight"
    return unknown(why, block.origin, LIMIT)


def server(
    block: Block,
    engine: str,
    flags: Flags,
    limit: Quantity,
    reserved: Quantity,
    patterns: list[str],
) -> Reading:
    """`limit` applies unless the flags set one. `engine` is the provider's name for it."""
    if flags.unseen:
        limit = limit.assuming(f"no other parameter sets max_connections ({flags.unseen})")
    if "mysql" in engine.lower() or "mariadb" in engine.lower():
        reading = Reading(databases=[mysql_database("", block.origin, flags.written, limit)])
    else:
        defaults = {"max_connections": limit, "superuser_reserved_connections": reserved}
        parameters = Parameters(defaults=defaults)
        for name in MODELLED:
            if name in flags.written:
                parameters.set(name, flags.written[name])
        reading = parameters.reading("", block.origin)
    database = reading.databases[0]
    database.name, database.host_patterns = block.address, [*patterns, stand_in_host(block)]
    return reading


def reserved_by(provider: str, slots: int) -> Quantity:
    """PostgreSQL's own 3 are certain; the provider's share varies by version."""
    why = f"{provider} keeps {slots} connections for itself"
    return assumed(slots, why, default_of(provider), at_least=3, at_most=slots)


def patterns(name: Text | None, shapes: Iterable[str]) -> list[str]:
    """Each shape with the name in place of {}. A name that is all but unknown matches nothing."""
    if name is None or len(re.sub(r"[\W_]", "", name.value)) < 2:
        return []
    return [shape.format(wildcard(name)) for shape in shapes]


def wildcard(part: Text | None) -> str:
    return glob.escape(part.value.lower()).replace(HOLE, "*") if part else "*"
