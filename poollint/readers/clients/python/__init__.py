"""Pools of Python applications: from their source where it is in sight, else from their settings.

Everything but the gate is imported only for a container that may run Python.
"""

import re
from collections.abc import Callable

from poollint.catalogue.images import never_connects
from poollint.model.finding import InputError
from poollint.parsing.options import program_of
from poollint.readers.containers.container import Application, Container, Env
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree

# Patterns are left for `re` to compile on first use, which keeps them out of start-up.
_SQLALCHEMY_NAME = r"SQL_?ALCHEMY|OVERFLOW|PRE_PING|POOL_RECYCLE"
_SQLALCHEMY_URL = r"\+(?:psycopg|asyncpg|pg8000|\w*mysql|asyncmy|pyodbc)\w*://"
_PYTHON_COMMAND = (
    r"python[\d.]*|(?:uvi|guni|hyper)corn|granian|uwsgi|celery|fastapi|flask|rq|.*\.py"
)
_DJANGO_COMMAND = r"\bmanage\.py|django-admin|\.wsgi:application"
_ENGINE_KEY = r"(?i)(?<![^\r\n])[ \t]*sqlalchemy\.(?:url|pool_|max_overflow)"
_INI = (".ini", ".cfg", ".conf")


def read_pools(container: Container) -> Reading | None:
    application = container.application
    if container.runs_only_utilities or (application and application.language != "python"):
        return None
    reading = None
    if application:
        from poollint.readers.clients.sharing import read_once

        reading = read_once(_read_source, container, application)
    reading = reading or _read_mounted(container) or _read_variables(container)
    if reading is None and not application and _is_django(container):
        from poollint.readers.clients.python.without_source.django import read_django

        return read_django(container)
    return reading


def _is_django(container: Container) -> bool:
    is_named = any(name.startswith("DJANGO_") for name in container.env.variables)
    is_run = container.commands and re.search(_DJANGO_COMMAND, container.last_command.line)
    return bool(is_named or is_run) and not never_connects(container.image)


def _read_source(container: Container, application: Application) -> Reading | None:
    from poollint.readers.clients.python.source.project import names_a_library

    if not (names_a_library(container, application) or _requires(container, "django")):
        return None
    from poollint.readers.clients.python.application import read_application

    return read_application(container, application)


def _read_mounted(container: Container) -> Reading | None:
    for path, text in container.files.items():
        if _may_configure_engine(path) and re.search(_ENGINE_KEY, text.value):
            from poollint.readers.clients.python.without_source.ini import read_for

            if reading := read_for(container, text):
                return reading
    return None


def _read_variables(container: Container) -> Reading | None:
    names = " ".join(container.env.variables)
    values = " ".join([text.value for text in container.env.variables.values()])
    programs = [program_of(each.argv) for each in container.commands]
    is_named = re.search(_SQLALCHEMY_NAME, names) or re.search(_SQLALCHEMY_URL, values)
    is_sqlalchemy = bool(is_named) or "alembic" in programs
    if not (is_sqlalchemy or _requires(container, "django")):
        is_sqlalchemy = _requires(container, "sqlalchemy", "sqlmodel", "flask-sqlalchemy")
    if is_sqlalchemy or any(re.fullmatch(_PYTHON_COMMAND, each) for each in programs):
        from poollint.readers.clients.python.without_source.variables import read_variables

        return read_variables(container, is_sqlalchemy)
    return None


def _requires(container: Container, *names: str) -> bool:
    """A dependency may use one of these libraries, where the source itself does not."""
    if container.application is None:
        return False
    from poollint.readers.clients.python.inputs.requirements import Versions

    return any(map(Versions.of(container.application).lists, names))


def _may_configure_engine(path: str) -> bool:
    return path.endswith(_INI) and "alembic" not in path.rpartition("/")[2]


def read_unclaimed(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """The engines of ini files that belong to no application and that no workload mounts."""
    reading = Reading()
    for path in tree.named(*filter(_may_configure_engine, tree.names)):
        try:
            text = None if used(path) else tree.read(path, keep_mark=True)
        except InputError:
            continue
        if text and re.search(_ENGINE_KEY, text.value):
            from poollint.readers.clients.python.without_source.ini import read_ini

            reading.add(read_ini(text, Env()))
    return reading
