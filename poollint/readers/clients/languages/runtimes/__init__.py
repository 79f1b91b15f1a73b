"""How each runtime finds its files and starts its processes, in a module named after it."""

from functools import partial
from importlib import import_module

from poollint.evaluation.limits import LimitReachedError, in_one_block
from poollint.readers.clients.other.clients import by_variables
from poollint.readers.containers.container import Command, Container
from poollint.readers.reading import Reading


def read_command(command: Command, container: Container) -> Reading:
    assert container.application
    runtime = import_module(f"{__package__}.{container.application.language}")
    try:
        if reading := in_one_block(
            partial(runtime.read, command, container, container.application)
        ):
            return reading  # type: ignore[no-any-return]
    except (LimitReachedError, RecursionError):
        doubt = "its source, which is too large to follow, does not size the pool"
        return without_calls(command, container, doubt)
    return without_calls(command, container)


def without_calls(
    command: Command, container: Container, doubt: str = "its source makes no pool but this one"
) -> Reading:
    reading = by_variables(command, container)
    for pool in reading.pools:
        # The library itself reads the URL, but what a variable does is up to the code.
        is_variable = pool.size.setting and pool.size.setting.variable
        pool.size = pool.size.assuming(doubt, 0 if is_variable else pool.size.at_least)
    return reading
