"""Ini files with sqlalchemy.* keys, as engine_from_config would read them."""

import configparser

from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.parsing.decoding import is_marked
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.inputs.files import ini_sections
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.pools.engines import (
    Surroundings,
    engine_pool,
    options_from_config,
)
from poollint.readers.clients.python.servers import concurrency_of
from poollint.readers.clients.python.values import Dict, dict_of
from poollint.readers.containers.container import Container, Env
from poollint.readers.reading import Reading

PREFIX = "sqlalchemy."


def read_ini(text: Text, env: Env) -> Reading:
    """Alembic's section holds a URL for migrations, which is no application's pool."""
    try:
        sections = ini_sections(text)
    except configparser.Error as error:
        return Reading(problems=[_refusal(error, text).problem()])
    except InputError as error:
        return Reading(problems=[error.problem()])
    for name, entries in sections.items():
        keys = [key for key in entries if key.startswith(PREFIX)]
        if keys and name != "alembic" and "script_location" not in entries:
            origin = entries[keys[0]].origin
            options = options_from_config(dict_of(entries), PREFIX, origin, Dict())
            around = Surroundings(Environ.of(env), Versions())
            pool = engine_pool(options.get("url"), options, around)
            return Reading([pool], problems=options.problems) if pool else Reading()
    return Reading()


def _refusal(error: configparser.Error, text: Text) -> InputError:
    line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
    if is_marked(text.value):
        cause = "configparser refuses the byte-order mark at its start"
    elif isinstance(error, configparser.ParsingError):
        cause = "configparser finds a line that is outside a section or is no key = value"
    else:
        cause = "configparser refuses a key or section that is given twice"
    return InputError(cause, text.origin.at(line, 1, 1), is_fault=True)


def read_for(container: Container, text: Text) -> Reading | None:
    """The engine of a file that the container mounts or its command names, if it has one."""
    reading = read_ini(text, container.env)
    for pool in reading.pools:
        pool.processes, pool.threads = concurrency_of(container)
    return reading if reading.pools or reading.problems else None
