"""Configuration files that lie in the tree and that no container is seen to use."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from functools import partial

from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.readers.reading import Reading
from poollint.readers.servers.conf import Conf
from poollint.readers.servers.parameters import Parameters
from poollint.readers.servers.templates import ELSEWHERE, is_template
from poollint.sources.tree import Tree


def read_loose(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """A Database, named by its path, for each postgresql.conf that nothing mounts."""
    reading = Reading()
    for path in tree.named("postgresql.conf"):
        if used(path):
            continue
        try:
            text = tree.read(path)
            conf = Conf(Parameters(), partial(_file, tree), partial(_directory, tree))
            conf.template = ELSEWHERE if is_template(tree, path, text) else None
            conf.read(text, path)
            altered = posixpath.join(posixpath.dirname(path), "postgresql.auto.conf")
            if altered in tree:
                conf.read(tree.read(altered), altered)
            reading.add(conf.parameters.reading(path, text.origin))
        except InputError as error:
            reading.problems.append(error.problem())
    return reading


def _file(tree: Tree, path: str) -> Text | None:
    return tree.read(path) if tree.is_file(path) else None


def _directory(tree: Tree, directory: str) -> list[Text]:
    directory = "" if directory == "." else directory
    return [
        tree.read(path)
        for path in tree.under(directory)
        if path.endswith(".conf")
        and posixpath.dirname(path) == directory
        and not posixpath.basename(path).startswith(".")
    ]
