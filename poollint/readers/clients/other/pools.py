"""One pool of another stack, from its connection string and the variables beside it."""

from dataclasses import replace

from poollint.model.catalogue import Entry, Figure
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import default_of
from poollint.model.pool import IN_UNSEEN_CODE, Feature, Pool, PoolKind, SessionUse
from poollint.model.quantity import UNLIMITED, Quantity, known, unknown
from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.readers.clients.other.concurrency import concurrency
from poollint.readers.clients.other.recognition import stack_of, version_of
from poollint.readers.containers.addresses import AddressVariable
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import (
    OVERFLOW,
    POOL_SIZE,
    Meaning,
    conventional,
    names_a_database,
    unlabelled_size,
    whole_number,
)
from poollint.readers.containers.places import Lookup
from poollint.readers.reading import Reading

# No driver takes these, so the program does: Ory's servers, say, under a mirror's name.
_URL_LIMIT = Figure(read=("url:max_conns", "url:max_open_conns"), zero="unlimited")
_ACTIVE_RECORD_SETS = tuple(
    SessionUse(
        Feature.SESSION_STATE,
        f"Active Record sets {name} on each new connection",
        default_of("Rails"),
        Remedy("override the adapter's configure_connection, and use ALTER ROLE ... SET"),
        name,
        is_universal=True,
    )
    for name in ("client_min_messages", "intervalstyle", "timezone")
)


class Client:
    """A program and one address that it is given."""

    def __init__(
        self,
        given: AddressVariable,
        command: Command,
        container: Container,
        stack: Entry | None = None,
    ) -> None:
        self._given, self._command, self._container = given, command, container
        self._stack = stack or stack_of(given, command, container)
        self._parameters = given.url.parameters if given.url else {}
        version = version_of(self._stack, container.application)
        self.lookup = Lookup(self._stack, container, command, version, given=given)

    def read(self) -> Reading:
        stack, variable = self._stack, self._given.variable
        pool = Pool(stack.name or "", variable.origin, self._given.address, self._size())
        pool.name, pool.pre_ping = variable.name, None
        pool.overflow = self.lookup.count(stack.overflow)
        if not stack.language:
            pool.overflow = self.conventional(OVERFLOW)
        if stack.name == "Npgsql" and self._parameters.get("pooling", "").lower() == "false":
            pool.kind, pool.size = PoolKind.UNPOOLED, known(UNLIMITED, variable.origin)
        pool.processes, pool.threads = concurrency(stack, self._command, self._container)
        pool.no_more = "" if self._container.language else IN_UNSEEN_CODE
        pool.acquire_timeout = self.lookup.figure(stack.acquire_timeout)
        pool.max_lifetime = self.lookup.figure(stack.max_lifetime)
        pool.idle_timeout = self.lookup.figure(stack.idle_timeout)
        pool.session_uses = self.lookup.session_uses(stack.statements, variable.origin)
        if stack.name == "Rails":
            pool.threads_hold = True
            pool.session_uses += _ACTIVE_RECORD_SETS if pool.address.engine != "mysql" else ()
        return Reading([pool], problems=self._ignored())

    def _size(self) -> Quantity:
        stack, env, figure = self._stack, self._command.env, self._stack.size or Figure()
        in_url = replace(figure, read=tuple(place for place in figure.read if ":" in place))
        size = self.lookup.written(in_url) or self._named_for_address()
        # A library with an address of its own does not share the main pool's variables.
        size = size or (None if stack.address else self.conventional(POOL_SIZE))
        is_unseen_rails = stack.name == "Rails" and self._container.application is None
        if size is None and is_unseen_rails:
            size = self._for_sidekiq()
        if size is None and (text := self.lookup.text(figure.read)) and self._is_read(text):
            size = whole_number(text)
            if stack.name == "Rails":
                size = size.assuming("database.yml reads RAILS_MAX_THREADS, as generated")
        if size is None and not stack.language and (size := self.lookup.written(_URL_LIMIT)):
            size = size.assuming("the program takes its pool's size from its URL")
        if size is None and not stack.address:
            size = self._counted(unlabelled_size(env, ""), POOL_SIZE)
        if size is None and is_unseen_rails:
            threads = concurrency(stack, self._command, self._container)[1]
            if threads and threads.is_known:
                size = threads.assuming("database.yml gives each thread a connection")
        address, variable = self._given.address, self._given.variable
        if size is None and not (variable.name or address.host or env.unseen or env.secrets):
            why = "it has a database driver, and nothing in sight shows that it connects"
            return unknown(why, variable.origin)
        return size or self.lookup.size(in_url, variable.origin)

    def _for_sidekiq(self) -> Quantity | None:
        """RAILS_MAX_THREADS is often meant for Puma, and a smaller pool would starve the jobs."""
        if program_of(self._command.argv) != "sidekiq":
            return None
        threads = concurrency(self._stack, self._command, self._container)[1]
        if threads is None or threads.origin.document is None:
            return None
        shared = self._command.env.get("RAILS_MAX_THREADS")
        if shared and not threads.unknowns and whole_number(shared).value >= threads.value:
            return None
        return threads.assuming("database.yml gives each thread a connection")

    def _named_for_address(self) -> Quantity | None:
        prefix, _, _ = self._given.variable.name.rpartition("_")
        if not prefix or names_a_database(prefix):
            return None
        return self._counted(unlabelled_size(self._command.env, f"{prefix}_"), POOL_SIZE)

    def conventional(self, meaning: Meaning) -> Quantity | None:
        text = conventional(self._command.env, meaning, self._given.variable.name)
        return self._counted(text, meaning)

    def _counted(self, text: Text | None, meaning: Meaning) -> Quantity | None:
        if text is None or not self._is_read(text):
            return None
        number = whole_number(text)
        if number.is_known and number.value == 0 and meaning is POOL_SIZE:
            return unknown(f"what 0 means for {text.name} depends on the library", text.origin)
        return number

    def _is_read(self, text: Text) -> bool:
        """With the source in sight, a variable counts only if the source mentions it."""
        application = self._container.application
        if application is None or not application.language:
            return True
        return source_of(application).mentions(text.name)

    def _ignored(self) -> list[Problem]:
        has_adapter = self._stack.name == "Prisma" and not self._stack.url_keys
        if not has_adapter or "connection_limit" not in self._parameters:
            return []
        message = "connection_limit does nothing with Prisma's pg adapter"
        origin, remedy = self._given.variable.origin, Remedy("pass max to the adapter instead")
        return [Problem(Trouble.IGNORED, message, origin, remedy, "connection_limit")]
