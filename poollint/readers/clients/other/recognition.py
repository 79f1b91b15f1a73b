"""Which library a container's connections come from."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from poollint.catalogue.client_libraries import NPGSQL, RAILS, STACKS, UNKNOWN, Stack
from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.readers.containers.addresses import AddressVariable
from poollint.readers.containers.applications.projects import LANGUAGES, language_of
from poollint.readers.containers.container import Application, Container, Env
from poollint.sources.tree import join

_DRIVER = re.compile(r"(?i)\bpgx?\b|lib/pq|postg|npgsql|mysql|myxql|trilogy")
_OWN_KEYS = {key: stack for stack in STACKS for key in stack.own_keys}
_OWN_VARIABLES = [(re.compile(s.own_variables), s) for s in STACKS if s.own_variables]


def stack_of(given: AddressVariable, argv: list[Text], env: Env, container: Container) -> Stack:
    """By its build file, else by its connection string, variables or program."""
    if container.application and (stack := _depended_on(container.application)):
        return stack
    url = given.url
    if url and url.driver == "ado":
        return NPGSQL if url.address.engine == "postgresql" else UNKNOWN
    for key in url.parameters if url else ():
        if key in _OWN_KEYS:
            return _OWN_KEYS[key]
    for pattern, stack in _OWN_VARIABLES:
        if any(map(pattern.fullmatch, env.variables)):
            return stack
    return RAILS if argv and language_of(program_of(argv)) == "ruby" else UNKNOWN


def has_driver(application: Application) -> bool:
    """It depends on a pool library and a database server's driver, so it connects somewhere."""
    return bool(_depended_on(application) and _DRIVER.search(_build_files(application)))


def _depended_on(application: Application) -> Stack | None:
    stacks = (stack for stack in STACKS if stack.language == application.language)
    return next((s for s in stacks if re.search(s.dependency, _build_files(application))), None)


@lru_cache(maxsize=256)
def _build_files(application: Application) -> str:
    tree, pattern = application.tree, re.compile(LANGUAGES[application.language].build_file)
    below = (path[len(application.root) :].lstrip("/") for path in tree.under(application.root))
    texts = (source_file(application, name) for name in below if pattern.fullmatch(name))
    listed = "\n".join(text.value for text in texts if text)
    return re.sub(r"(?m)^\s*#.*|^.*(?:lib/pq|go-sql-driver).*// indirect", "", listed)


def source_file(application: Application | None, name: str) -> Text | None:
    """A file of the application, by its path from the root. One that cannot be read is absent."""
    if application and (path := join(application.root, name)) in application.tree:
        with suppress(InputError):
            return application.tree.read(path)
    return None
