"""Which library a container's connections come from."""

import re
from contextlib import suppress
from functools import lru_cache

from poollint.catalogue.entries import libraries, library
from poollint.model.catalogue import Entry, Figure
from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.parsing.paths import relative
from poollint.parsing.versions import Version, parse_version
from poollint.readers.containers.addresses import AddressVariable
from poollint.readers.containers.applications.projects import LANGUAGES, language_of
from poollint.readers.containers.container import Application, Command, Container
from poollint.sources.tree import join

_DRIVER = re.compile(r"(?i)\bpgx?\b|lib/pq|postg|npgsql|mysql|myxql|trilogy")
UNKNOWN = Entry(name="unknown", size=Figure(assumed="nothing in sight says how large its pool is"))
_OWN_VARIABLES = [(re.compile(each.variables), each) for each in libraries() if each.variables]


def stack_of(given: AddressVariable, command: Command, container: Container) -> Entry:
    """A library that goes with the main one is known by the variable that holds its address."""
    main = _main_stack(given, command, container)
    others = (each for each in libraries() if each.language == main.language)
    return next((s for s in others if s.address and given.variable.name in s.address.url), main)


def _main_stack(given: AddressVariable, command: Command, container: Container) -> Entry:
    """By its build file, else by its connection string, variables or program."""
    if container.application and (stack := _depended_on(container.application)):
        return stack
    url, env = given.url, command.env
    if url and url.driver == "ado":
        return library("Npgsql") if url.address.engine == "postgresql" else UNKNOWN
    for stack in libraries() if url and url.parameters else ():
        if url and url.parameters.keys() & stack.url_keys:
            return stack
    if given.variable.value.startswith("ecto://"):
        return library("Ecto")
    language = container.language or language_of(program_of(command.argv))
    if language == "ruby":
        return library("Rails")
    for pattern, stack in _OWN_VARIABLES:
        fits = stack.name != "Npgsql" or given.address.engine == "postgresql"
        fits &= bool(stack.dependency) or container.application is None
        if fits and language in ("", stack.language) and any(map(pattern.fullmatch, env.variables)):
            return stack
    if container.application is None and language in ("jvm", "node"):
        return library("JDBC" if language == "jvm" else "Node.js")
    return library("JDBC") if url and url.driver == "jdbc" and not language else UNKNOWN


def has_driver(application: Application) -> bool:
    """It depends on a pool library and a database server's driver, so it connects somewhere."""
    return bool(_depended_on(application) and _DRIVER.search(_build_files(application)))


def version_of(stack: Entry, application: Application | None) -> Version:
    if not (application and stack.language and stack.language == application.language):
        return ()
    found = re.search(stack.dependency, _build_files(application))
    return parse_version(found[1]) if found and found.lastindex else ()


def _depended_on(application: Application) -> Entry | None:
    stacks = (s for s in libraries() if s.dependency and s.language == application.language)
    return next((s for s in stacks if re.search(s.dependency, _build_files(application))), None)


@lru_cache(maxsize=256)
def _build_files(application: Application) -> str:
    tree, pattern = application.tree, re.compile(LANGUAGES[application.language].build_file)
    below = (relative(path, application.root) for path in tree.under(application.root))
    texts = (source_file(application, name) for name in below if pattern.fullmatch(name))
    listed = "\n".join(text.value for text in texts if text)
    return re.sub(r"(?m)^\s*#.*|^.*(?:lib/pq|go-sql-driver).*// indirect", "", listed)


def source_file(application: Application | None, name: str) -> Text | None:
    """A file of the application, by its path from the root. One that cannot be read is absent."""
    if application and (path := join(application.root, name)) in application.tree:
        with suppress(InputError):
            return application.tree.read(path)
    return None
