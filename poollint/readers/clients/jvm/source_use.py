"""The data sources that an application's code builds, and what its code does with them."""

from collections.abc import Iterator

from poollint.model.finding import Remedy
from poollint.model.pool import Habit, Observation
from poollint.model.quantity import known
from poollint.readers.clients.jvm.data_source import Code, DataSource, Statement
from poollint.readers.clients.jvm.frameworks.spring import default_library
from poollint.readers.clients.jvm.pools import hikari
from poollint.readers.clients.jvm.pools.libraries import HIKARI, UNPOOLED, library_of
from poollint.readers.clients.jvm.runtime import Opened, Runtime, cast_doubt

_SERVES_REQUESTS = r"starter-(?:web(?:mvc)?|jersey|data-rest)$|quarkus-rest|micronaut-http-server"
_THREAD_KEYS = (
    *("server.tomcat.threads.max", "server.tomcat.max-threads", "server.jetty.threads.max"),
    *("server.undertow.threads.worker", "quarkus.thread-pool.max-threads"),
)
_USUAL_THREADS = 200


def open_own_pools(runtime: Runtime, code: Code, has_beans: bool) -> None:
    """These come first, since they can turn off the framework's."""
    default = default_library(runtime) if has_beans else HIKARI
    active = [each for each in code.data_sources if each.guard.passes(runtime.settings)]
    for source in sorted(active, key=lambda each: (not each.is_primary, not each.is_bean)):
        library = library_of(source.type) if source.type else default
        is_incidental = has_beans and not source.is_bean
        if "Embedded" in source.type or (is_incidental and library is UNPOOLED):
            continue
        opened = runtime.open(source, library)
        if opened and is_incidental and not source.per_request:
            doubt = f"the pool that {source.origin.path} builds outside any bean is opened once"
            cast_doubt(opened.pool, doubt)
    names = [each.pool.name for each in runtime.opened]
    for position, each in enumerate(runtime.opened):
        if names.index(each.pool.name) < position:
            each.pool.name = f"{each.pool.name} {position + 1}".strip()


def add_usage(runtime: Runtime, code: Code) -> None:
    pooled = list(runtime.opened)
    for statement in code.statements:
        if statement.guard.passes(runtime.settings):
            _add_statement(runtime, code, pooled, statement)
    if pooled:
        pooled[0].pool.observations += tuple(_observations(runtime, code))
    for each in pooled:
        if each.pool.library == HIKARI.name:
            _observe_leak_detection(each)


def _observations(runtime: Runtime, code: Code) -> Iterator[Observation]:
    for each in (each for each, guard in code.observations if guard.passes(runtime.settings)):
        if each.habit is not Habit.NESTED_CHECKOUT:
            yield each
        elif runtime.build and runtime.build.has(_SERVES_REQUESTS):
            given = next(filter(str.isdecimal, map(runtime.settings.string, _THREAD_KEYS)), "")
            yield each._replace(threads=known(int(given[:9] or _USUAL_THREADS)))


def _observe_leak_detection(opened: Opened) -> None:
    section, pool = opened.section, opened.pool
    if section.string(hikari.LEAK) in ("", "0") and not section.opaque:
        name = section.default(hikari.LEAK, 0).name
        what = f"{name} is not set, so a connection that is never returned goes unnoticed"
        remedy = Remedy(f"set {name} above the longest honest hold, such as 60000")
        pool.observations += (Observation(Habit.NO_LEAK_DETECTION, what, pool.origin, remedy),)


def _add_statement(
    runtime: Runtime, code: Code, pooled: list[Opened], statement: Statement
) -> None:
    use, source, guard = statement
    doubt = use.assumed or guard.doubt
    opened = _carrier(runtime, source) if source else next(iter(pooled), None)
    if source is None and (len(pooled) > 1 or code.connects_directly):
        doubt = doubt or "the statement runs on the application's main pool"
    if opened and opened.pool.address.may_be_postgres:
        opened.pool.session_uses += (use._replace(assumed=doubt),)


def _carrier(runtime: Runtime, source: DataSource) -> Opened | None:
    """A direct connection is counted only here, where it is seen to hold a session."""
    for opened in sorted(runtime.opened, key=lambda each: each.source is not source):
        if (opened.source.origin, opened.source.name) == (source.origin, source.name):
            return opened
    return runtime.open(source, UNPOOLED) if library_of(source.type) is UNPOOLED else None
