"""The applications whose source is declared to be in another git repository."""

from dataclasses import replace
from pathlib import Path

from poollint.model.config import Config, DeclaredWorkload
from poollint.model.finding import Problem, not_checked
from poollint.model.text import Text
from poollint.parsing.remotes import is_address, located
from poollint.sources.pulled import PULL
from poollint.sources.tree import Tree, join
from poollint.sources.walk import walk


def files_in(tree: Tree, directory: str) -> list[str]:
    """Of a directory that the tree does not list."""
    real = tree.absolute(directory)
    return [join(directory, each) for each in walk(Path(real), [real], Config()).paths]


def with_sources(tree: Tree, config: Config) -> tuple[Tree, Config, list[Problem]]:
    """A tree that lists their files too, and declarations that name directories in it.

    One that is among the checked roots is read from there, so that its changes are judged.
    """
    paths, problems = set[str](), []

    def brought(address: Text) -> Text | None:
        remote, directory = located(address.value, is_whole=True)
        home = tree.scope.root_called(remote.name)
        if home is None and (home := tree.bring(remote)) is not None:
            paths.update(files_in(tree, home))
        if home is not None:
            return Text(join(home, directory) or ".", address.origin, address.name)
        name, cause = str(remote), "its source has not been pulled"
        problems.append(not_checked(name, cause, address.origin, PULL, subject=name))
        return None

    def placed(declared: DeclaredWorkload) -> DeclaredWorkload:
        if declared.source and is_address(declared.source.value):
            return replace(declared, source=brought(declared.source))
        return declared

    for address in config.sources:
        brought(address)
    config = replace(config, workloads={k: placed(each) for k, each in config.workloads.items()})
    return tree.part(list({*tree.paths, *paths})) if paths else tree, config, problems
