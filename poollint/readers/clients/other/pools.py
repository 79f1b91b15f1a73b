"""One pool of another stack, from its connection string and the variables beside it."""

from __future__ import annotations

from dataclasses import replace

from poollint.catalogue.client_libraries import NPGSQL, PRISMA_ADAPTER, RAILS, Option
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import default_of
from poollint.model.pool import Feature, Pool, PoolKind, SessionUse
from poollint.model.quantity import UNLIMITED, Quantity, Setting, assumed, known, unknown
from poollint.model.text import Text
from poollint.parsing.durations import suffixes, sum_of_terms
from poollint.readers.clients.other.concurrency import concurrency, ruby_setting
from poollint.readers.clients.other.recognition import stack_of
from poollint.readers.containers.addresses import AddressVariable
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import (
    OVERFLOW,
    POOL_SIZE,
    Meaning,
    conventional,
    whole_number,
)
from poollint.readers.reading import Reading

_GO_UNITS = suffixes("ms", "s", "m", "h")


class Client:
    """A program and one address that it is given."""

    def __init__(self, given: AddressVariable, command: Command, container: Container) -> None:
        self._given, self._command, self._container = given, command, container
        self._stack = stack_of(given, command.argv, command.env, container)
        self._parameters = given.url.parameters if given.url else {}

    def read(self) -> Reading:
        stack, variable = self._stack, self._given.variable
        pool = Pool(stack.library, variable.origin, self._given.address, self._size())
        pool.name, pool.pre_ping = variable.name, None
        if not stack.language:
            pool.overflow = self._conventional(OVERFLOW)
        if stack is NPGSQL and self._parameters.get("pooling", "").lower() == "false":
            pool.kind, pool.size = PoolKind.UNPOOLED, known(UNLIMITED, variable.origin)
        pool.processes, pool.threads = concurrency(stack, self._command, self._container)
        pool.acquire_timeout = self._setting(stack.acquire_timeout)
        pool.max_lifetime = self._setting(stack.max_lifetime)
        pool.session_uses = self._statements()
        return Reading([pool], problems=self._ignored())

    def _size(self) -> Quantity:
        stack, env = self._stack, self._command.env
        size = self._parameter(stack.size)
        if size is None and stack is RAILS:
            key = "pool:|max_connections:"
            size = ruby_setting("config/database.yml", key, self._command, self._container)
        size = size or self._conventional(POOL_SIZE)
        if size is None and (text := env.get(stack.size_variable)) and self._is_read(text):
            size = whole_number(text)
            if stack is RAILS:
                size = size.assuming("database.yml reads RAILS_MAX_THREADS, as generated")
        address, variable = self._given.address, self._given.variable
        if size is None and not (variable.name or address.host or env.unseen or env.secrets):
            why = "it has a database driver, and nothing in sight shows that it connects"
            return unknown(why, variable.origin)
        return size or self._default(stack.size) or unknown(stack.no_default, variable.origin)

    def _conventional(self, meaning: Meaning) -> Quantity | None:
        text = conventional(self._command.env, meaning, self._given.variable.name)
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

    def _setting(self, option: Option) -> Quantity | None:
        return self._parameter(option) or self._default(option)

    def _parameter(self, option: Option) -> Quantity | None:
        key = next((key for key in option.keys if key in self._parameters), None)
        if key is None:
            return None
        value = self._parameters[key]
        text = replace(self._given.variable, value=value, name=key)
        if (time := sum_of_terms(value, _GO_UNITS, digits=9)) is not None:
            return known(time, text.origin, Setting(key, literal=False)).assuming(text.assumed)
        number = whole_number(text, option.unit, literal=False)
        if option.zero_is_never and value.strip() == "0":
            return known(UNLIMITED, text.origin, number.setting).assuming(text.assumed)
        return number

    def _default(self, option: Option) -> Quantity | None:
        if option.default is None:
            return None
        library, key = self._stack.library, option.keys[0] if option.keys else "the pool's size"
        why = f"the code does not set {key}"
        return assumed(option.default, why, default_of(library), Setting(key, option.unit, 1))

    def _statements(self) -> tuple[SessionUse, ...]:
        stack, variable = self._stack, self._given.variable
        rule = stack.statements
        if rule is None or self._parameters.get(rule.key) in rule.safe_values:
            return ()
        what = f"{stack.library} names its prepared statements"
        remedy = Remedy(f"add {rule.key}={rule.safe_values[0]} to the URL")
        doubt = f"nothing outside the URL sets {rule.key}"
        return (SessionUse(Feature.NAMED_STATEMENTS, what, variable.origin, remedy, assumed=doubt),)

    def _ignored(self) -> list[Problem]:
        if self._stack is not PRISMA_ADAPTER or "connection_limit" not in self._parameters:
            return []
        return [
            Problem(
                Trouble.IGNORED,
                "connection_limit does nothing with Prisma's pg adapter",
                self._given.variable.origin,
                Remedy("pass max to the adapter instead"),
                aspect="connection_limit",
            )
        ]
