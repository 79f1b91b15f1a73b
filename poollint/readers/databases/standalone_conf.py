"""Configuration files that lie in the tree and that no container is seen to use."""

import posixpath
from functools import partial

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.readers.containers.container import Env
from poollint.readers.databases.conf import Conf
from poollint.readers.databases.parameters import Parameters
from poollint.readers.reading import Reading
from poollint.readers.servers.templates import ELSEWHERE, is_template
from poollint.sources.tree import Tree


def read_files(tree: Tree, paths: list[str]) -> Reading:
    reading = Reading()
    for path in paths:
        try:
            found = _read(tree, path, None)
            is_filled_in = found.problems and is_template(tree, path, tree.read(path))
            reading.add(_read(tree, path, ELSEWHERE) if is_filled_in else found)
        except InputError as error:
            reading.problems.append(error.problem())
    return reading


def _read(tree: Tree, path: str, template: Env | None) -> Reading:
    conf = Conf(Parameters(), partial(_file, tree), partial(_directory, tree), template)
    conf.read(tree.read(path, keep_mark=True), path)
    altered = posixpath.join(posixpath.dirname(path), "postgresql.auto.conf")
    if altered in tree:
        conf.read(tree.read(altered, keep_mark=True), altered)
    return conf.parameters.reading(path, in_file(path))


def _file(tree: Tree, path: str) -> Text | None:
    return tree.read(path, keep_mark=True) if tree.is_file(path) else None


def _directory(tree: Tree, directory: str) -> list[Text]:
    directory = "" if directory == "." else directory
    return [
        tree.read(path, keep_mark=True)
        for path in tree.under(directory)
        if path.endswith(".conf")
        and posixpath.dirname(path) == directory
        and not posixpath.basename(path).startswith(".")
    ]
