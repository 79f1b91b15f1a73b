"""HikariCP and Exposed in Kotlin. What is read from outside becomes a ${placeholder}."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeGuard

from poollint.evaluation.limits import LimitReachedError
from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Text
from poollint.parsing.decoding import decode
from poollint.parsing.spans import excerpt
from poollint.readers.clients.jvm.config.key_spellings import kebab
from poollint.readers.clients.jvm.data_source import DataSource, Guard
from poollint.readers.clients.jvm.source_code import SourceCode
from poollint.readers.clients.languages.flow import IF_NULL
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.table import table_of
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import (
    At,
    Frame,
    Made,
    Value,
    is_null,
    scalar,
    string,
    unfollowed,
)
from poollint.readers.containers.container import Env

_KEYS = """jdbcUrl username maximumPoolSize minimumIdle connectionTimeout validationTimeout
    maxLifetime keepaliveTime idleTimeout leakDetectionThreshold connectionInitSql schema
    transactionIsolation dataSourceClassName"""
_NOT_MODELLED = re.compile(
    r"DataSourceBuilder\s*\.create|@Conditional|@Profile\((?!\"[^\"]*\"\))|: *HikariDataSource\("
)
_HOCON = re.compile(
    r"(?m)#.*|^\s*//.*|(?P<close>\})|(?P<key>[\w.-]+) *(?:[=:]? *(?P<open>\{)|[=:] *"
    r'(?:"(?P<quoted>[^"\n]*)"|\$\{\??(?P<variable>\w+)\}|(?P<bare>[\w.]+))'
    r'(?= *(?:[,}#\r]|//|$)))|\$\{[^{}]*\}|"[^"\n]*"'
)


def _is_outside(value: Value) -> TypeGuard[Possible]:
    return isinstance(value, Possible) and any("${" in str(each) for each in value.options)


class Kotlin(Process):
    def environment(self, name: str, origin: Origin) -> Possible:
        return Possible.of(f"${{{name}}}", origin.at(1, 1, 0))

    def setting(self, key: str, origin: Origin) -> Possible:
        text = self._ktor_settings.get(key)
        return Possible.of_text(text) if text else self.environment(key, origin)

    @cached_property
    def _ktor_settings(self) -> dict[str, Text]:
        """Plain keys of application.conf, where `key = ${?NAME}` overrides the line before."""
        found: dict[str, Text] = {}
        modules = {path.partition("src/main/")[0] for path in self.program.paths}
        paths = [f"{each}src/main/resources/application.conf" for each in sorted(modules)]
        for file in (self.program.tree.read(p) for p in paths if p in self.program.tree):
            within: list[str] = []
            for match in _HOCON.finditer(file.value):
                key = ".".join([*within, match["key"] or ""])
                if match["open"] or match["close"]:
                    within = [*within, match["key"]] if match["open"] else within[:-1]
                elif match["key"]:
                    text = excerpt(file, *match.span(str(match.lastgroup)))
                    default = f":{found[key].value}" if key in found else ""
                    if match["variable"]:
                        text = Text(f"${{{text.value}{default}}}", text.origin.at(1, 1, 0))
                    found[key] = text
        return found

    def by_convention(self, name: str, origin: Origin) -> Possible:
        return unfollowed(origin)

    def or_else(self, value: Value, default: Value, *, only_null: bool = True) -> Value:
        if not _is_outside(value):
            return super().or_else(value, default, only_null=only_null)
        if not (bare := re.fullmatch(r"\$\{([^:{}]+)\}", string(value))) or is_null(default):
            return value
        fallback = scalar(default, value.origin).text(self.table.operators)
        whole = fallback.with_value(f"${{{bare[1]}:{fallback.value}}}")
        return Possible.of_text(whole)._replace(origin=value.origin)

    def converted(self, value: Possible, how: str) -> Possible:
        return value if _is_outside(value) else super().converted(value, how)

    def truth(self, value: Value) -> Possible:
        return unfollowed(value.origin) if _is_outside(value) else super().truth(value)

    def combine(self, term: Term, sign: str, left: Value, frame: Frame | None) -> Value:
        sides = left, self.value(term.parts[1], frame)
        joins = sign == "+" and any(part.kind == "string" for part in term.parts)
        if sign in IF_NULL or joins or not any(map(_is_outside, sides)):
            return super().combine(term, sign, left, frame)
        return unfollowed(term.origin)

    def argument(self, parameter: Term, frame: Frame | None) -> Value:
        before = parameter.node.prev_named_sibling
        marks = before.text if before and before.type == "parameter_modifiers" else b""
        written = decode(marks or b"") + parameter.source
        if value := re.search(r'@(?:\w+:)?Value\("\\(\$\{[^"]*\})"\)', written):
            return Possible.of(value[1], parameter.origin.at(1, 1, 0))
        return super().argument(parameter, frame)

    def text(self, value: Value, at: At) -> Text:
        found = scalar(value, at.term.origin)
        if len(found.options) == 2 and None in found.options:
            found = found.if_set().assuming(found.gap.despite("it is set"))
        text = found.text(self.table.operators)
        text.origin = text.origin if text.origin in self.literals else text.origin.at(1, 1, 0)
        return text

    def data_sources(self, path: str) -> Iterator[DataSource]:
        for call in self.program.file(path).kinds["call"]:
            name = ".".join(each.name for each in (*call.parts[0].parts[:1], call.parts[0]))
            if name not in ("HikariDataSource", "Database.connect"):
                continue
            for frame in self.runs(call.function):
                at = At(call, frame)
                source = self._hikari(at) if name == "HikariDataSource" else self._exposed(at)
                if source and self.may_run(at):
                    yield self._placed(source, at)

    def _exposed(self, at: At) -> DataSource | None:
        """Given a URL and no data source, Exposed opens a connection for each transaction."""
        given = at.term.parts[1:]
        labelled = [e for e in given if e.node.parent and (e.node.parent.text or b"")[:3] == b"url"]
        url = self.value((labelled or given or [at.term])[0], at.frame)
        if not string(url):
            return None
        values = {"url": self.text(url, at)}
        return DataSource(at.term.origin, "DriverManagerDataSource", values=values)

    def _as_made(self, value: Value) -> Value:
        """A field of an instance that was lost on the way is that of the only one that is made."""
        frame = value.at.frame if isinstance(value, Made) else None
        runs = self.runs(frame.function) if frame and not frame.call else []
        if isinstance(value, Made) and len(runs) == 1:
            return replace(value, at=At(value.at.term, runs[0]))
        return value

    def _hikari(self, at: At) -> DataSource:
        source, path = DataSource(at.term.origin, "HikariDataSource"), at.term.file.path
        given = [self._as_made(self.value(each, at.frame)) for each in at.term.parts[1:2]]
        owners = [each for each in (*given, Made(at, "HikariDataSource")) if isinstance(each, Made)]
        made_from = (each.at.term.parts[1:] for each in owners[:-1] if each.at.term.kind == "call")
        if len(owners) <= len(given) or any(made_from):
            source.opaque = f"its HikariConfig in {path} is not followed"
        for owner in owners:
            is_pool = owner.at == at
            if () in owner.leaks or owner.assumed:
                why = f"the code that {path} calls leaves its settings alone"
                source.doubt = owner.assumed or why
            for key in _KEYS.split():
                for name in (key, f"set{key[0].upper()}{key[1:]}"):
                    if not is_null(value := self.member(owner, name, at, is_final=is_pool)):
                        source.values[kebab(key)] = text = self.text(value, at)
                        text.name = key
            for change in self.changes_to(owner, "addDataSourceProperty", at):
                call, frame = change.at
                key = string(self.value(call.parts[1], frame)) if call.parts[2:] else ""
                if key and self.may_run(change.at):
                    source.driver_properties[key] = text = self.text(change.make(owner), change.at)
                    text.name = key
        return source

    def _placed(self, source: DataSource, at: At) -> DataSource:
        """A bean is made once, by Spring; anything else by whatever calls it."""
        frame, bean, marks = at.frame, None, ""
        while frame and not bean:
            marks = frame.function.source.partition("fun ")[0]
            if frame.function.kind == "function" and "@Bean" in marks:
                bean = frame.function
            frame = frame.caller or frame.outer
        conditions = self.conditions(at)
        if bean:
            prefix = re.search(r'@ConfigurationProperties\([^")]*"([^"]*)', marks)
            source.name, source.is_bean, source.is_primary = bean.name, True, "@Primary" in marks
            classes = (each for each in bean.above if each.kind == "class")
            marks += "".join(each.source.partition("class ")[0] for each in classes)
            source.guard = Guard(tuple((each,) for each in re.findall(r'@Profile\("(.*)"', marks)))
            if "jdbc-url" in source.values and source.values["jdbc-url"].value == HOLE:
                del source.values["jdbc-url"]
                source.base = "spring.datasource"  # as it is when DataSourceProperties gives it
            if prefix:
                source.prefix, source.under, source.values = prefix[1], source.values, {}
            if conditions:  # those under which Spring calls it are in the guard
                given = self.conditions(At(bean.parts[1], self.runs(bean)[0]))
                conditions = [each for each in conditions if each not in given]
        doubt = self.holds(conditions).doubt("it makes this pool once")
        if (at.term.function or at.term).node.has_error:
            doubt = doubt or "the Kotlin that cannot be parsed leaves it alone"
        source.doubt = source.doubt or doubt
        return source


def data_sources(source: SourceCode, paths: list[str]) -> dict[str, list[DataSource]]:
    """By file, for those that could be followed."""
    kotlin = (path for path in source.sources if path.endswith(".kt"))
    reader = Kotlin(Program(source.tree, table_of("kotlin"), kotlin), Env())
    with suppress(LimitReachedError, RecursionError):
        plain = (path for path in paths if not _NOT_MODELLED.search(source.uncommented(path)))
        found = {path: _distinct(reader.data_sources(path)) for path in plain}
        # A file that only fills in a HikariConfig is followed from the one that uses it.
        return found if any(found.values()) else {}
    return {}


def _distinct(sources: Iterator[DataSource]) -> list[DataSource]:
    """Calls that may not happen, with the same settings, are taken for one pool."""
    alike = defaultdict(list)
    for each in sources:
        alike[each.origin, each.name, str(each.values)].append(each)
    found = [
        each for same in alike.values() for each in [s for s in same if not s.doubt] or same[-1:]
    ]
    # So is one for a laptop, beside another that the same line makes.
    deployed = {each.origin for each in found if not _is_for_laptop(each)}
    return [each for each in found if not (_is_for_laptop(each) and each.origin in deployed)]


def _is_for_laptop(source: DataSource) -> bool:
    url = source.values.get("jdbc-url")
    return bool(source.doubt and url and re.match(r"[\w:]+//(?:localhost|127\.0\.0\.1)", url.value))
