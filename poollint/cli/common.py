"""What the commands that read a repository or a cluster share."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from poollint import engine
from poollint.cli.progress import progress
from poollint.deployments import locator_for
from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.model.origin import in_file
from poollint.model.report import Report
from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.readers.registry.kinds import KINDS
from poollint.sources.cache import SWITCH
from poollint.sources.places import Locator
from poollint.sources.pulled import Pulled
from poollint.sources.roots import merged, roots_of, walk_all
from poollint.sources.tree import MAX_FILE_BYTES, Tree
from poollint.sources.walk import find_root, walk

F = TypeVar("F", bound=Callable[..., Any])
_FILE = click.Path(exists=True, dir_okay=False)


class Checked(NamedTuple):
    report: Report
    locator: Locator
    config: Config
    tree: Tree | None  # None for a cluster


def repository_options(command: F) -> F:
    """Adds `environment` and `config_file`."""
    command = click.option(
        "--no-cache",
        is_flag=True,
        expose_value=False,
        callback=_switch_cache_off,
        help="Neither use nor keep the results of earlier runs.",
    )(command)
    command = click.option("--config", "config_file", type=_FILE, help="Use this poollint.yaml.")(
        command
    )
    return click.option("--env", "environment", metavar="NAME", help="Only this environment.")(
        command
    )


def _switch_cache_off(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and not os.environ.get(SWITCH):
        os.environ[SWITCH] = "1"
        context.call_on_close(lambda: os.environ.pop(SWITCH))


def cluster_options(command: F) -> F:
    """Adds `cluster`, `kubeconfig` and `context`."""
    command = click.option(
        "--context", metavar="NAME", help="The kubeconfig context for --cluster."
    )(command)
    command = click.option("--kubeconfig", type=_FILE, help="The kubeconfig for --cluster.")(
        command
    )
    return click.option("--cluster", is_flag=True, help="Read a live cluster instead of files.")(
        command
    )


def check_paths(
    paths: Sequence[str], config_file: str | None = None, environment: str | None = None
) -> Checked:
    """`paths` are as typed: none means the working directory, and - standard input."""
    targets = [path for path in paths or ["."] if path != "-"]
    stdin = _read_stdin() if "-" in paths else None
    with progress("checking"), without_collection() as kept:
        tree, config, _ = open_targets(targets, config_file, stdin)
        locator = locator_for(tree)
        kept += [report := engine.check_tree(tree, config, locator, environment), locator]
        return Checked(report, locator, config, tree)


def open_targets(
    targets: Sequence[str], config_file: str | None, stdin: bytes | None = None
) -> tuple[Tree, Config, Path | None]:
    """The tree, its configuration, and the current repository's own poollint.yaml."""
    if roots := roots_of(targets):
        top = Path(os.path.commonpath([root.directory for root in roots]))
        above = find_root(targets)[1]
        files = [Path(config_file) if config_file else root.config_path or above for root in roots]
        configs = {file: read_config(file, top) for file in files}
        own = {r.directory: (r.targets, configs[f]) for r, f in zip(roots, files, strict=True)}
        tree, path = walk_all(top, own, stdin), files[0]
        config = merged([each for file, each in configs.items() if file])
        tree.pulled = Pulled(tree.root, config.mirrors, tree.scope.roots)
        return tree, config, path
    root, config, path = find_config(targets, config_file)
    return walk(root, targets, config, stdin), config, path


def check_cluster(config_file: str | None, kubeconfig: str | None, context: str | None) -> Checked:
    from poollint.sources.cluster import list_objects

    root, config, _ = find_config([], config_file)
    with progress("reading the cluster"):
        kinds = [kind for kind in KINDS.values() if kind.in_cluster]
        objects, problems = list_objects(kinds, kubeconfig, context)
        report = engine.check_objects(objects, config, problems=problems)
    return Checked(report, Locator(Tree(str(root), [])), config, None)


def find_config(
    targets: Sequence[str], config_file: str | None = None
) -> tuple[Path, Config, Path | None]:
    """The root above `targets`, its configuration, and the file that this came from."""
    root, found = find_root(targets)
    path = Path(config_file) if config_file else found
    return root, read_config(path, root), path


def read_config(path: Path | None, root: Path) -> Config:
    if path is None:
        return Config()
    real = path.resolve()
    is_inside = real.is_relative_to(root)
    name = real.relative_to(root).as_posix() if is_inside else str(path)
    try:
        text = Text(decode(real.read_bytes(), "strict"), in_file(name))
    except (OSError, UnicodeError) as error:
        raise CannotRunError(
            f"{path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}"
        ) from None
    return engine.read_config(text, name.rpartition("/")[0] if is_inside else "")


def emit(text: str, output: str | None = None) -> None:
    """Write to a file, or to standard output with colour only on a terminal that wants it."""
    try:
        if output is None or output == "-":
            click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
        else:
            Path(output).write_text(click.unstyle(text), "utf-8")
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`; the exit status must still be the check's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise CannotRunError(f"{output or 'standard output'}: {error.strerror}") from None


@contextmanager
def without_collection() -> Iterator[list[object]]:
    """A check makes millions of objects and next to no garbage, so searching them is waste.

    So is freeing them just before exit. What is put in the list, a frozen cycle, never is.
    """
    kept: list[object] = []
    kept.append(kept)
    gc.disable()
    try:
        yield kept
    finally:
        gc.freeze()
        gc.enable()


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_FILE_BYTES:
        raise CannotRunError(f"standard input is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    if not data.strip():
        raise CannotRunError("standard input is empty; did the command before the pipe fail?")
    return data
