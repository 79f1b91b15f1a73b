"""Finds the calls that make pools, and what the source gives each."""

import re
from collections.abc import Iterator

from poollint.catalogue.entries import value_of
from poollint.evaluation.limits import LimitReachedError
from poollint.evaluation.values import Possible
from poollint.model.catalogue import Figure
from poollint.model.quantity import Quantity, known
from poollint.model.text import Missing, Text
from poollint.parsing.urls import is_embedded
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.table import Maker
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import (
    NULL,
    At,
    Closure,
    Either,
    Made,
    Value,
    alternatives,
    chosen,
    is_null,
    is_unknown,
    numbers,
    scalar,
    string,
    unfollowed,
)
from poollint.readers.containers.addresses import AddressVariable

_PARTS = {"host": "host", "port": "port", "dbname": "database", "user": "user username"}
_OTHER_SERVERS = r"sqlite|mongo|clickhouse|duckdb|snowflake|trino|bigquery|sqljs"
# Go compiles a test's helpers into the program, unless their file ends in _test.go.
_FOR_TESTS = re.compile(r"(?:^|[/_])(?:test(?:ing|utils?|helpers?|db)?|mocks?|fakes?)(?:/.*)?\.go$")
# Of a function's name. One such as openAndMigrate goes on to return the pool that serves.
_MIGRATES = re.compile(r"(?i)(?!(?:open|connect|new|init|setup)\w*(?:and|with)).*(?:migrat|seed)")
_TOO_LARGE = "the source that is too large to follow leaves it alone"
SERVES = r"ListenAndServe|\.(?:Serve|Run|Start|Listen)\(|\sgo [\w.]+\("


class Site:
    """One run of a call that makes a pool."""

    def __init__(self, process: Process, maker: Maker, at: At, name: str) -> None:
        self.process, self.maker, self.at = process, maker, at
        self.test = process.holds(process.conditions(at))
        if process.unwrapped(*at):
            self.test = self.test.assuming(f"the call at {at.term.place} is of {name}")
        self.made: Value = Made(at, name)
        for variable in self._variables() if process.is_go else ():
            self.made = process.leaked(self.made, process.leaks(variable), at.term)

    def _variables(self) -> Iterator[Term]:
        """Those that get the pool, here or in a caller that it is returned to."""
        call, frame = self.at
        while True:
            if call.parent.kind in ("bind", "assign"):
                target = call.parent.parts[0]
                target = target.parts[0] if target.kind == "list" else target
                if target.kind == "name":
                    yield from (target, *self.process.declarations(target))
            if not (frame and frame.call):
                return
            call, frame = frame.call, frame.caller

    def at_path(self, path: str) -> Value:
        """A limit that one setting reaches, often the address, does not lose the others."""
        try:
            return self._follow(path)
        except (LimitReachedError, RecursionError):
            self.process.program.doubt = _TOO_LARGE
            return unfollowed(self.at.term.origin)

    def _follow(self, path: str) -> Value:
        value = self.made
        for step in path.removeprefix(".").split("."):
            if step.lstrip("-").isdecimal():
                value = self._argument(value, int(step))
            elif isinstance(value, Possible) and value.origin in self.process.read_as:
                value = NULL  # a variable is text, whatever it holds
            elif isinstance(value, Possible) and value.options:
                value = NULL.assuming(value.assumed * is_null(value))  # a URL has no fields
            elif is_unknown(value):
                value = scalar(value, self.at.term.origin)
            else:
                value = self.process.member(value, step, self.at, is_final=path.startswith("."))
        return value

    def _argument(self, made: Value, position: int) -> Value:
        if isinstance(made, Either):
            return chosen(made.test, *(self._argument(each, position) for each in made[1:]))
        if not (isinstance(made, Made) and made.at.term.kind == "call"):
            return made if is_unknown(made) else NULL
        given = made.at.term.parts[1:][position:][:1]
        value = self.process.value(given[0], made.at.frame) if given else NULL
        if self.process.table.meaning(made.type) != "result":
            return value
        factory = self.process.member(value, "useFactory", self.at)
        if isinstance(factory, Closure):
            return self.process.invoke(factory)
        return unfollowed(self.at.term.origin)

    def first(self, paths: str) -> tuple[Value, str]:
        """The first that is set, or null; and its path."""
        unset = NULL
        for path in paths.split():
            value = self.at_path(path.partition("*")[0])
            if not isinstance(value, Possible):
                return value, path
            if not is_null(numbers(value)):
                return value.assuming(unset.assumed), path
            unset = unset.assuming(value.assumed)
        return unset, ""

    def figure(self, paths: str, figure: Figure, default: Quantity | None) -> Quantity | None:
        found, path = self.first(paths)
        value = numbers(scalar(found, self.at.term.origin))
        if not path:
            return default and default.assuming(value.assumed)
        key, _, unit = path.lstrip(".-0123").partition("*")
        if len(value.options) > 1 and None in value.options:
            value = value.if_set().assuming(f"{key} is set")
        given = self.process.count(value, key, float(unit or 1))
        if given.unknowns or given.at_least > 0 or given.value > 0:
            return given
        zero = value_of(figure.zero) if figure.zero else None
        instead = default if zero is None else known(zero, given.origin, given.setting)
        return instead and instead.assuming(value.assumed)

    def address(self) -> AddressVariable | None:
        """None where the source does not show it."""
        for url in map(self.at_path, self.maker.url.split()):
            if found := self.process.address_at(url):
                return found
        for options in self.maker.options.split():
            parts = {part: self._text(options, keys) for part, keys in _PARTS.items()}
            if parts["host"].complete or parts["host"].gap.kind is not Missing.OTHER:
                return self.process.address_from(parts, self._engine)
        return None

    def _text(self, options: str, keys: str) -> Text:
        value, _ = self.first(" ".join(f"{options}.{key}" for key in keys.split()))
        return scalar(value, self.at.term.origin).text(self.process.table.operators)

    @property
    def _engine(self) -> str:
        if self.maker.engine:
            return self.maker.engine
        return "mysql" if re.search("mysql|maria", self.driver) else "postgresql"

    @property
    def driver(self) -> str:
        value = self.first(self.maker.driver)[0]
        return value.type if isinstance(value, Made) else string(value)

    @property
    def is_elsewhere(self) -> bool:
        """It uses another call's pool, or a database that is not counted."""
        makes = self.process.table.maker
        wrapped = (v for path in self.maker.wraps.split() for v in alternatives(self.at_path(path)))
        if any(isinstance(v, Closure) or (isinstance(v, Made) and makes(v.type)) for v in wrapped):
            return True
        urls = (string(self.at_path(path)) for path in self.maker.url.split())
        return bool(re.search(_OTHER_SERVERS, self.driver)) or any(map(is_embedded, urls))

    def resized_at(self) -> str:
        """A place that may write to the settings which the running pool keeps, or nothing."""
        process, field = self.process, self.maker.live
        keys = {path.rpartition(".")[2] for path in self.maker.size.split()}
        paths = process.program.matching(rf"\.{field}\b") if field else ()
        for term in process.program.named_in(paths, field):
            user = term.parent
            is_set = bool(user.kind == "member" and user.binder and user.name in keys)
            is_exposed = user.kind == "bind" or (user.kind == "index" and user.binder)
            is_written = is_set or is_exposed or term.binder
            if term.kind != "member" or not (is_written or process.is_handed_on(term)):
                continue
            owner, frame = term.parts[0], unseen_run(term.function)
            while owner.kind == "member" and is_null(process.value(owner, frame)):
                owner = owner.parts[0]
            for each in alternatives(process.value(owner, frame)):
                is_this = isinstance(each, Made) and each.at.term is self.at.term
                if is_this or (is_set and (is_unknown(each) or is_null(each))):
                    return term.place
        return ""

    @property
    def is_for_tests(self) -> bool:
        term = self.at.term
        is_mock = term.function and re.search("(?:^m|M)ock|(?:^f|F)ake", term.function.name)
        return bool(is_mock or _FOR_TESTS.search(term.file.path))

    @property
    def may_wrap(self) -> bool:
        values = map(self.at_path, self.maker.wraps.split())
        return any(is_unknown(each) and self.address() is None for each in values)

    @property
    def is_brief(self) -> bool:
        """It is for migrations; or it is closed where it is opened, and nothing keeps it."""
        function, binding = self.at.term.function, self.at.term.parent
        if function is None or _MIGRATES.match(function.name):
            return function is not None
        name = re.match(r"\w*", binding.source if binding.kind == "bind" else "")
        if not (self.process.is_go and self.test.options and name and name[0]):
            return False
        return f"{name[0]}.Close()" in function.source and not _keeps(function, name[0])


def _keeps(function: Term, name: str, depth: int = 3) -> bool:
    """Whether Go code may store or share a handle, itself or in a function of its file."""
    source, kept = function.source, rf"(?:[(,:=]|return) *{name}\b(?!\.)"
    body = source[source.find("{\n") + 1 :]
    for call in re.finditer(rf"(?<![\w.])(\w+)\((?:\w+, )*{name}\b(?!\.)", body):
        callee = next((f for f in function.file.kinds["function"] if f.name == call[1]), None)
        own = callee and re.search(r"(\w+) \*\w+\.DB\b", callee.source.partition("{\n")[0])
        if callee and own and depth and not _keeps(callee, own[1], depth - 1):
            body = body.replace(call[0], "")
    return re.search(rf"{kept}|(?<!defer )func\(|{SERVES}", body) is not None


def sites_in(process: Process) -> tuple[list[Site], str]:
    """And why there may be connections beside theirs."""
    table, sites, more = process.table, [], ""
    for call, name in _calls_in(process):
        if table.meaning(name) == "connect":
            more = f"{name} in {call.file.path} adds no connections"
        if maker := table.maker(name):
            for frame in process.runs(call.function):
                site = Site(process, maker, At(call, frame), name)
                if site.test.options == (False,):
                    more = more or site.test.assumed
                else:
                    site.first(maker.size)  # while there is most room to follow it
                    sites.append(site)
    sites = [each for each in sites if not each.is_elsewhere]
    if shipped := [each for each in sites if not each.is_for_tests]:
        more = more or "its code for tests does not run" * (len(shipped) < len(sites))
        sites = shipped
    sure = [each for each in sites if not each.may_wrap]
    if sure and len(sure) < len(sites):
        return sure, "the code that is not followed makes no other pool"
    return sites, more


def _calls_in(process: Process) -> Iterator[tuple[Term, str]]:
    """Each call that may connect, with the full name of what it calls."""
    table = process.table
    known = " ".join([*table.calls, *(each.calls for each in table.pools)])
    names = set(re.findall(r"\.(\w+)", known)) | {*table.by_own_name, "default"}
    for call in process.program.calls_in(table.marks):
        callee = call.parts[0]
        if callee.kind == "member" and callee.name not in names:
            continue  # an import does not rename a member, and a receiver is slow to follow
        try:
            name = process.callee(call, unseen_run(call.function))
        except (LimitReachedError, RecursionError):
            process.program.doubt = _TOO_LARGE
        else:
            yield call, name
