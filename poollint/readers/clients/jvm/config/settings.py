"""An application's layered settings: which source wins a key, and what its placeholders give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from poollint.model.finding import InputError
from poollint.model.text import HOLE, Gap, Missing, Text
from poollint.parsing.placeholders import Expansion, nested_placeholders
from poollint.readers.clients.jvm.config.key_spellings import Binding, flat, parts
from poollint.readers.containers.container import Env

MAX_PLACEHOLDERS = 100
# Before a placeholder's key, where code asks the JVM and no framework stands between.
A_VARIABLE, A_PROPERTY = "$", "-D"


@dataclass(slots=True)
class Source:
    values: dict[str, Text]
    is_env: bool = False
    is_system: bool = False  # the JVM's own properties
    doubt: str = ""  # why its values may be overridden
    # In nested YAML a line holds only the end of a name, which is all that a rename can change.
    written: Mapping[str, str] | None = None
    gap: Gap | None = None  # set on one that is loaded but cannot be read
    overrides: bool = True  # such a source may hold pool settings, and not just secrets


@dataclass(slots=True)
class Value:
    text: Text
    variable: str = ""  # the environment variable that is read for it
    fallback: str = ""  # what it is when that variable is unset
    literal: bool = True  # the origin holds the whole text and nothing else
    dangling: str = ""  # a placeholder in it that nothing sets
    guesses: tuple[Text, ...] = ()  # the defaults in it that something unseen may replace


class Settings:
    """`sources` are highest first. `blind` says that the image's own files are out of sight."""

    def __init__(
        self, sources: list[Source], env: Env, binding: Binding, *, blind: bool, hidden: Gap | None
    ) -> None:
        self.sources = sources
        self.env = env
        self.binding = binding
        self.blind = blind
        self.hidden = hidden  # a source that is loaded but cannot be read
        self.referenced: set[str] = set()  # the flat names that placeholders have looked up
        self.index: dict[str, list[tuple[Source, str]]] = {}
        self.profiles: Sequence[str] = ()
        self._scope: Settings | None = None
        self._steps = 0
        for source in sources:
            for name in source.values:
                self.index.setdefault(flat(name), []).append((source, name))
        self._all_names = " " + " ".join(self.index)

    def get(self, key: str) -> Value | None:
        if flat(key) not in self.index:
            return None
        self._steps = 0
        return self._lookup(key, ())

    def has(self, key: str) -> bool:
        for source, name in self.index.get(flat(key), ()):
            if self.binding(name, source.is_env, key):
                return True
        return False

    def has_under(self, prefix: str) -> bool:
        return f" {flat(prefix)}" in self._all_names

    def over(self, files: list[Source]) -> Settings:
        """These settings with `files`, lowest first, beneath them."""
        sources, hidden, doubt = list(self.sources), self.hidden, ""
        for source in reversed(files):
            sources.append(replace(source, doubt=doubt) if doubt else source)
            if source.gap:
                hidden = hidden or source.gap
                if source.overrides and not doubt:
                    doubt = source.gap.despite("nothing overrides it")
        return Settings(sources, self.env, self.binding, blind=self.blind, hidden=hidden)

    def only(self, source: Source) -> Settings:
        """One source's keys, whose placeholders still see every source."""
        narrow = Settings([source], self.env, self.binding, blind=self.blind, hidden=self.hidden)
        narrow._scope = self
        return narrow

    def string(self, key: str) -> str:
        value = self.get(key)
        return value.text.value.strip() if value else ""

    def is_off(self, key: str) -> bool:
        return self.string(key).lower() in ("false", "off", "no", "0")

    def listed(self, key: str) -> list[Text]:
        """A comma-separated value, or a YAML list."""
        whole = self.get(key)
        values = [whole] if whole else []
        while not whole and (item := self.get(f"{key}[{len(values)}]")):
            values.append(item)
        return [
            value.text.with_value(word.strip())
            for value in values
            for word in value.text.value.split(",")
            if word.strip()
        ]

    def section(self, prefix: str, leaves: Mapping[str, str]) -> dict[str, Value]:
        """The values under `prefix`. `leaves` maps the flat form of each key wanted to the key."""
        head = flat(prefix)
        found = {}
        for name in self.index:
            leaf = leaves.get(name[len(head) :]) if name.startswith(head) else None
            if leaf and (value := self.get(f"{prefix}.{leaf}")):
                found[leaf] = value
        return found

    def names_under(self, prefix: str) -> Iterator[tuple[Source, str]]:
        head = flat(prefix)
        for name, spellings in self.index.items():
            if name.startswith(head):
                yield from spellings

    def groups(self, prefix: str, shape: re.Pattern[str]) -> list[str]:
        """What `shape` captures from the names under `prefix`, spelt as in a file if one has it."""
        found: dict[str, str] = {}
        for source, name in sorted(self.names_under(prefix), key=lambda pair: pair[0].is_env):
            if match := shape.fullmatch(name):
                group = match[1] or ""
                found.setdefault(flat(group), group.lower() if source.is_env else group)
        return sorted(found.values())

    def mapping(self, prefix: str) -> dict[str, Value]:
        """A map's entries, whose keys keep their spelling. The environment's lose their case."""
        found = {}
        for source, name in self.names_under(prefix) if self.has_under(prefix) else ():
            dotted = name.lower().replace("_", ".") if source.is_env and "." not in name else name
            if value := self.get(f"{prefix}.{(entry := parts(dotted)[-1])}"):
                found[entry] = value
        return found

    def doubt(self, key: str, variable: str) -> str:
        """Why the default of an unset key is only assumed; empty if it is known."""
        if self.blind:
            return f"the image does not set {key}"
        return self.hidden.may_set(key) if self.hidden else variable and self.env.doubt(variable)

    def gap(self, variable: str) -> Gap | None:
        """What may set a variable that is not in sight."""
        if unseen := self.env.unseen:
            return next((gap for gap in unseen if gap.secret), unseen[0])._replace(key=variable)
        return self.hidden

    def expand(self, text: Text) -> Value:
        """The text with its placeholders filled in."""
        self._steps = 0
        return self._expand(text, ())

    def _lookup(self, key: str, trail: tuple[str, ...]) -> Value | None:
        winner, best, beneath = None, 0, ""
        for source, name in self.index.get(flat(key), ()):
            rank = self.binding(name, source.is_env, key)
            if rank > best and (winner is None or source is winner):
                winner, best, text = source, rank, source.values[name]
            elif rank and source is not winner:
                beneath = source.values[name].value
                break
        if winner is None:
            return None
        if winner.doubt:
            text = replace(text, assumed=text.assumed or winner.doubt)
        if "${" in text.value:
            return self._expand(text, (*trail, key))
        return Value(text, text.name, beneath) if winner.is_env else Value(text)

    def _of_jvm(self, key: str, only: str) -> Value | None:
        if only == A_VARIABLE:
            return Value(self.env.variables[key], key) if key in self.env.variables else None
        found = (each.values.get(key) for each in self.sources if each.is_system)
        return next((Value(text) for text in found if text), None)

    def _expand(self, text: Text, trail: tuple[str, ...]) -> Value:
        places: list[tuple[int, int, str]] = []
        fillings: list[Value] = []
        for start, colon, end in nested_placeholders(text.value):
            self._steps += 1
            if self._steps > MAX_PLACEHOLDERS:
                raise InputError("its placeholders nest too deeply", text.origin)
            filling = self._fill(text, start, colon, end, trail)
            if end - start == len(text.value):
                own = filling.text
                filling.text = Text.built(own.value, own.origin, (own, text), own.name)
                return filling
            places.append((start, end, filling.text.value))
            fillings.append(filling)
        whole = Expansion().splice(text.value, places, text.origin)
        built = Text.built(whole, text.origin, (text, *(each.text for each in fillings)), text.name)
        dangling = next((each.dangling for each in fillings if each.dangling), "")
        guesses = tuple(guess for each in fillings for guess in each.guesses)
        return Value(built, literal=not fillings, dangling=dangling, guesses=guesses)

    def _fill(self, text: Text, start: int, colon: int, end: int, trail: tuple[str, ...]) -> Value:
        key = self._expand(text.with_value(text.value[start + 2 : colon]), trail).text.value
        only = next((each for each in (A_VARIABLE, A_PROPERTY) if key.startswith(each)), "")
        key = key.removeprefix(only)
        has_default = colon < end - 1
        default = text.value[colon + 1 : end - 1]
        if key in trail:
            return Value(Text.unknown(Gap(f"{key} refers to itself"), text.origin, text.name))
        self.referenced.add(flat(key))
        variable = key if re.fullmatch(r"[A-Z\d_]+", key) and only != A_PROPERTY else ""
        if found := self._of_jvm(key, only) if only else (self._scope or self)._lookup(key, trail):
            found.fallback = found.fallback or default
            return found
        gap = self.gap(variable or key)
        if not has_default:
            cause = gap or Gap("{} is not set anywhere in sight", Missing.VARIABLE, key)
            unset = Text.unknown(cause, text.origin, text.name)
            return Value(unset, variable, literal=False, dangling="" if gap or self.blind else key)
        written = part_of(text, colon + 1, end - 1, text.name)
        # Micronaut puts a default that holds colons in backticks.
        if len(default) > 1 and default[0] == default[-1] == "`":
            written = part_of(written, 1, len(default) - 1, text.name)
        value = self._expand(written, trail)
        if not value.variable:
            value.variable, value.fallback = variable, value.text.value
        if gap and HOLE not in value.text.value and not value.text.assumed:
            value.text.assumed = gap.may_set(key)
            value.guesses = (replace(value.text, gaps=(gap,)),)
        return value


def part_of(text: Text, start: int, end: int, name: str) -> Text:
    """Its place has no width, and so is never rewritten, if escapes or line breaks moved it."""
    span, value = text.origin.span, text.value[start:end]
    is_in_place = not span or span.width == len(text.value)
    origin = text.origin.at(1, start + 1, end - start) if is_in_place else text.origin.at(1, 1, 0)
    return Text(value, origin, name, text.gaps if HOLE in value else (), text.assumed, text.secret)


def is_editable(text: Text) -> bool:
    document, _, span, _ = text.origin
    return not (document is None or document.secret) and (span is None or span.width > 0)
