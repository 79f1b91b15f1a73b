"""Looks up a catalogue entry's places in one container, and reads its figures from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from poollint.catalogue.entries import default_in, value_of
from poollint.model.catalogue import Entry, Figure, Places, Statements
from poollint.model.finding import Remedy
from poollint.model.origin import Origin, default_of
from poollint.model.pool import Feature, SessionUse
from poollint.model.quantity import Quantity, Setting, known, unknown
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.durations import parse_duration
from poollint.parsing.options import arguments
from poollint.parsing.paths import absolute, is_within
from poollint.parsing.spans import excerpt
from poollint.parsing.versions import Version, parse_version
from poollint.readers.containers.addresses import AddressVariable
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import whole_number

_UNITS = {"": 1, "ms": 1, "s": 1000, "m": 60_000}


@dataclass
class Lookup:
    entry: Entry
    container: Container
    command: Command
    version: Version = ()
    doubt: str = ""  # why any default is only assumed
    unread: str = ""  # why any figure is
    given: AddressVariable | None = None  # the address, once it is found
    _parsed: dict[str, list[dict[str, Text] | Gap]] = field(default_factory=dict)

    def first(self, places: Places) -> tuple[Text | None, str]:
        """The value that wins, and why something out of sight may come before it."""
        doubt = ""
        for place in places:
            for found in self._at(place):
                if isinstance(found, Gap):
                    doubt = doubt or found.may_set(key_of(place))
                elif found.value.strip():
                    return replace(found, assumed=found.assumed or doubt), doubt
        return None, doubt

    def text(self, places: Places) -> Text | None:
        return self.first(places)[0]

    def string(self, places: Places) -> str:
        text = self.text(places)
        return text.value.strip() if text else ""

    def figure(self, figure: Figure | None) -> Quantity | None:
        return (self.written(figure) or self.default(figure)) if figure else None

    def count(self, figure: Figure | None) -> Quantity | None:
        return (self.written(figure, is_time=False) or self.default(figure)) if figure else None

    def written(self, figure: Figure, is_time: bool = True) -> Quantity | None:
        text = self.text(figure.read)
        if text is None:
            return None
        is_literal = not (self.given and text.origin == self.given.variable.origin)
        if quoted := re.fullmatch(r'"(\d+)"', text.value):  # to be pasted into a settings file
            why = text.assumed or f"the quotes in {text.name} are dropped"
            text, is_literal = replace(text, value=quoted[1], assumed=why), False
        number = whole_number(text, _UNITS[figure.unit], literal=is_literal)
        if number.setting and text.name not in figure.read:
            number = replace(number, setting=number.setting._replace(variable=""))
        value = parse_duration(text.value) if is_time else None
        stands_for = figure.zero if value == 0 or text.value.strip() == "0" else ""
        if re.fullmatch(r"\s*-\d+\s*", text.value):
            stands_for = figure.negative or figure.zero
        if stands_for:
            value = value_of(stands_for)
            if value is None:
                return None
        if value is None:
            return number
        return known(value, text.origin, Setting(text.name, literal=False)).assuming(text.assumed)

    def default(self, figure: Figure) -> Quantity | None:
        value = default_in(figure, self.version)
        if value is None:
            return None
        # The place to suggest: a variable is the easiest to add.
        place = next(filter(str.isidentifier, figure.read), next(iter(figure.read), ""))
        key, unit = key_of(place) or "the pool's size", _UNITS[figure.unit]
        setting = Setting(key, unit, 1, variable=place if place.isidentifier() else "")
        doubt = self.first(figure.read)[1] or figure.assumed or self.doubt
        if figure.per:
            cpus = self.string(figure.per)
            if not cpus.isdecimal():
                return None
            value, doubt = value * int(cpus), f"{self.entry.name} sizes its pool for {cpus} CPUs"
        if self.entry.dependency and not figure.only:
            doubt = f"the code does not set {key}"
        elif figure.before and not self.version:
            newest = max(figure.before, key=parse_version)
            doubt = doubt or f"it is {self.entry.name} {newest} or later"
        return known(value, default_of(self.entry.name or ""), setting).assuming(doubt, 0)

    def size(self, figure: Figure | None, origin: Origin) -> Quantity:
        why = (figure and figure.assumed) or "its size is set in code that is not followed"
        size = self.count(figure) or unknown(why, origin)
        if size.value == 0 and not size.unknowns:
            return unknown(f"what 0 means for {size.name} is not known", size.origin)
        return size

    def session_uses(self, rule: Statements | None, origin: Origin) -> tuple[SessionUse, ...]:
        if not (rule and rule.unless) or any(
            re.fullmatch("|".join(safe), self.string((place,)), re.I)
            for place, safe in rule.unless.items()
        ):
            return ()
        place, (value, *_) = next(iter(rule.unless.items()))
        key, doubt = key_of(place), self.first((place,))[1] or self.doubt
        remedy = Remedy(f"set {key} to {value}")
        if place.startswith("url:"):
            remedy = Remedy(f"add {key}={value} to the URL")
        if self.entry.dependency:
            doubt = f"nothing outside the URL sets {key}"
        what = f"{self.entry.name} {rule.what}"
        return (SessionUse(Feature.NAMED_STATEMENTS, what, origin, remedy, assumed=doubt),)

    def _at(self, place: str) -> Iterator[Text | Gap]:
        """What is written there, after a gap for each thing out of sight that would win."""
        holder, colon, key = place.partition(":")
        env = self.command.env
        if place.startswith("="):
            yield Text(place[1:], default_of(self.entry.name or ""))
        elif place == "go-cpus":
            if cores := self.container.cpu_limit:
                yield Text(str(max(cores, 2)), self.container.origin)
        elif place == "operand":
            last = self.command.argv[1:][-1:]
            yield from (word for word in last if re.search("[./]", word.value))
        elif place.startswith("-D") and place[2:]:
            yield from self._system_property(place[2:])
        elif place.startswith("-"):
            for option in reversed([*arguments(self.command.argv, (place,))]):
                if option.flag == place and option.value:
                    yield replace(option.value, name=place)
        elif not colon:
            text = env.get(place)
            yield from [text] if text else env.unseen[:1]
        else:
            yield from self._within(holder, key)

    def _within(self, holder: str, key: str) -> Iterator[Text | Gap]:
        if holder == "property":
            yield from self._property(key)
        elif holder != "url":
            for keys in self._documents(holder):
                if isinstance(keys, Gap):
                    yield keys
                elif text := keys.get(key.lower()):
                    yield text
        elif self.given and self.given.url and key in self.given.url.parameters:
            yield replace(self.given.variable, value=self.given.url.parameters[key], name=key)
        elif self.given and not self.given.url and not self.given.variable.complete:
            yield self.given.variable.gap

    def _system_property(self, key: str) -> Iterator[Text | Gap]:
        """On the command line, or in a variable such as JAVA_OPTS. Spring spells it --key too."""
        from poollint.readers.containers.settings_files import keys_in

        env = self.command.env
        names = [name for name in env.unwatched if re.search("OPT(?:ION)?S|PARAMS", name)]
        pattern = rf"""-[D-]({re.escape(key)}=(?:"[^"]*"|'[^']*'|[^\s"']*))"""
        for text in reversed([*(env.variables[name] for name in names), *self.command.argv]):
            for match in reversed([*re.finditer(pattern, text.value)]):
                keys = keys_in(excerpt(text, *match.span(1)), "its options", env, [])
                yield from [keys] if isinstance(keys, Gap) else keys.values()
            if text.value == HOLE:
                yield text.gap
        yield from env.unseen[:1]

    def _property(self, key: str) -> Iterator[Text | Gap]:
        """Every spelling that Spring Boot or Quarkus binds, in order of precedence."""
        keys = dict.fromkeys((key, re.sub("-(.)", lambda dash: dash[1].upper(), key)))
        relaxed = re.compile(re.sub(r"\W", "[-_.]?", key), re.I)
        places = [
            f"{holder}{each}" for holder in ("-D", "SPRING_APPLICATION_JSON:") for each in keys
        ]
        places += filter(relaxed.fullmatch, self.command.env.unwatched)
        for place in (*places, *(f"file:{each}" for each in keys)):
            yield from self._at(place)

    def _documents(self, holder: str) -> list[dict[str, Text] | Gap]:
        if holder not in self._parsed:
            self._parsed[holder] = []  # a file's path may not come from a file
            for path, found in self._files() if holder == "file" else self._inline(holder):
                from poollint.readers.containers.settings_files import keys_in

                env, unread = self.command.env, self.container.unread
                self._parsed[holder].append(
                    found
                    if isinstance(found, Gap)
                    else keys_in(found, path, env, unread, is_settings=True)
                )
        return self._parsed[holder]

    def _inline(self, variable: str) -> Iterator[tuple[str, Text | Gap]]:
        return ((f"{variable}.yaml", found) for found in self._at(variable))

    def _files(self) -> Iterator[tuple[str, Text | Gap]]:
        container = self.container
        for place in self.entry.files:
            named = () if place.startswith("/") else self._at(place)
            written = [each.value for each in named if isinstance(each, Text)]
            for path in written or [place] * place.startswith("/"):
                path = absolute(self.command.directory, path)
                found = _mounted(container, path)
                if not found and (copied := container.file(path)):
                    found = [(path, copied)]
                # Charts often have an init container put the real file together.
                for other in container.initialisers if not found else ():
                    why = f"init container {other.name} passes its settings on"
                    for name, file in _mounted(other, path):
                        if isinstance(file, Text):
                            found.append((name, replace(file, assumed=why)))
                yield from found or [(path, Gap.of_file(path))] * bool(written)


def _mounted(container: Container, path: str) -> list[tuple[str, Text | Gap]]:
    """A pattern or a directory stands for its files, of which the last wins."""
    names = [n for n in container.files if fnmatchcase(n, path) or is_within(n, path)]
    hidden = [
        (path, gap)
        for mount, gap in container.unseen_mounts.items()
        if path not in names and (is_within(path, mount) or fnmatchcase(mount, path))
    ]
    return [*hidden, *((name, container.files[name]) for name in sorted(names, reverse=True))]


def key_of(place: str) -> str:
    return place.rpartition(":")[2]
