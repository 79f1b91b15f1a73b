"""A pgbouncer.ini that lies in the tree and that no container is seen to use."""

import posixpath

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.pooler import Version
from poollint.model.text import Gap, Text
from poollint.readers.poolers.pgbouncer.ini import MAIN_SECTION, read_ini
from poollint.readers.reading import Reading
from poollint.readers.servers.templates import ELSEWHERE, is_template
from poollint.sources.tree import Tree, join


def read_files(tree: Tree, paths: list[str]) -> Reading:
    readings: dict[str, Reading] = {}
    included: set[str] = set()
    for path in paths:
        is_named = posixpath.basename(path) == "pgbouncer.ini"
        try:
            if is_named or _is_pgbouncers(tree.read(path).value):
                readings[path] = read_in_tree(tree, path, None, included)
        except InputError as error:
            readings[path] = Reading(problems=[error.problem()] if is_named else [])
    whole = Reading()
    for path, reading in readings.items():
        if path not in included or included.issuperset(readings):
            whole.add(reading)
    return whole


def read_in_tree(tree: Tree, path: str, version: Version | None, included: set[str]) -> Reading:
    """Its includes are looked for beside it, and added to `included`."""
    directory = posixpath.dirname(path)

    def include(target: str) -> Text | None:
        is_absolute = target.startswith("/")
        found = join(directory, posixpath.basename(target) if is_absolute else target)
        for candidate in (found, join("", target)):
            if tree.is_file(candidate):
                included.add(candidate)
                return tree.read(candidate, keep_mark=True)
        gap = Gap.of_file(posixpath.basename(target))
        return Text.unknown(gap, in_file(path), target) if is_absolute else None

    text = tree.read(path, keep_mark=True)
    reading = read_ini(text, include, version)
    is_filled_in = reading.problems and is_template(tree, path, text)
    return read_ini(text, include, version, ELSEWHERE) if is_filled_in else reading


def _is_pgbouncers(text: str) -> bool:
    """Ansible's inventories and supervisors' files also have a section of that name."""
    header = MAIN_SECTION.search(text)
    keys = ("listen_", "pool_", "max_client_conn", "auth_type", "[databases]")
    return header is not None and any(key in text for key in keys) and "ansible_" not in text
