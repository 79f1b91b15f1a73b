"""What the readers of PgCat, Pgpool-II and ProxySQL share."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from poollint.model.finding import InputError
from poollint.model.pool import Address
from poollint.model.pooler import Entry, Knob, Pooler, Product, Section
from poollint.model.quantity import known, unknown
from poollint.model.text import HOLE, Gap, Text
from poollint.model.workload import Scale
from poollint.parsing.decoding import unmarked
from poollint.parsing.paths import parent
from poollint.parsing.spans import excerpt
from poollint.parsing.urls import address_from
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import MAX_CHARACTERS, quantity
from poollint.readers.servers.startup import Server


def new_pooler(container: Container, product: Product, port: int) -> Pooler:
    origin = container.origin
    return Pooler(container.name, origin, Scale([known(1, origin)]), product, port=port)


def configuration(container: Container, server: Server, usual: str) -> Text | None:
    """The file that its arguments name, else the one that is mounted under the usual name."""
    name, suffix = posixpath.basename(usual), posixpath.splitext(usual)[1]
    arguments = server.arguments(container) or []
    given = [word.value.rpartition("=")[2] for word in arguments if word.value.endswith(suffix)]
    mounted = [path for path in container.files if posixpath.basename(path) == name]
    paths = (posixpath.join(parent(usual), each) for each in (*given[:1], *mounted, usual))
    text = next(filter(None, map(container.file, paths)), None)
    if text and len(text.value) > MAX_CHARACTERS:
        raise InputError(f"it is over the limit of {MAX_CHARACTERS >> 20} MiB", text.origin)
    return text and replace(text, value=re.sub(r"\r(?!\n)", "\n", unmarked(text.value)))


def may_be_template(container: Container, file: Text) -> bool:
    is_rewritten = container.command or container.initialisers or not file.complete
    return bool(is_rewritten or re.search(r"\$\{|\{\{", file.value))


def out_of_sight(pooler: Pooler, file: Text | None) -> Reading:
    gap = Gap(f"the configuration of {pooler.product.name} is not in sight")
    gap = file.gap if file and file.value == HOLE else gap
    pooler.unseen = gap.despite(f"{pooler.product.name} keeps its defaults")
    for knob in (Knob.POOL_SIZE, Knob.CLIENTS):
        pooler.settings.numbers[pooler.key(knob)] = unknown(gap.reason, pooler.origin)
    pooler.settings.words[pooler.key(Knob.MODE)] = Text.unknown(gap, pooler.origin)
    pooler.entries["*"] = Entry("*", Address(origin=pooler.origin, gap=gap))
    return Reading(poolers=[pooler])


def placed(file: Text, key: str, value: Any) -> Text:
    """A parsed value, at its own place if the file gives this key this value only once."""
    pattern = rf"""\b{key}["']?\s*[=:]\s*["']?({re.escape(str(value))})(?!\w)"""
    found = list(islice(re.finditer(pattern, file.value), 2))
    origin = excerpt(file, *found[0].span(1)).origin if len(found) == 1 else file.origin
    text = Text.built(str(value), origin, [file], key)
    text.gaps = text.gaps if HOLE in text.value else ()
    return text


def set_number(section: Section, key: str, text: Text) -> None:
    is_whole = re.fullmatch("[0-9]{1,12}", text.value)
    section.numbers[key] = quantity(text, int(text.value) if is_whole else None)


def backend(file: Text, servers: Sequence[tuple[Any, Any]], engine: str = "postgresql") -> Address:
    """The first of these hosts and ports. Any other may get as many connections."""
    hosts = list(dict.fromkeys(str(host) for host, _ in servers))
    parts = {"host": ",".join(hosts), "port": str(servers[0][1])} if servers else {}
    address = address_from(parts, engine, file)
    address.gap = address.gap or (None if address.host else Gap("it names no server"))
    return address
