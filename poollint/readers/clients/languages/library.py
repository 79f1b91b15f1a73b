"""The few functions of the runtime that are modelled, and the process's environment."""

import math
import re
from dataclasses import replace
from functools import partial

from poollint.evaluation import operators, values
from poollint.evaluation.operators import Scalar
from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.model.quantity import Quantity, Setting
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import decode
from poollint.parsing.dotenv import dotenv_entries
from poollint.parsing.durations import BY_NAME
from poollint.parsing.urls import address_from
from poollint.readers.clients.languages.members import Members
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.resolver import ENV
from poollint.readers.clients.languages.values import (
    NULL,
    At,
    Closure,
    Made,
    Outside,
    Value,
    is_null,
    is_unknown,
    numbers,
    scalar,
    string,
    unfollowed,
)
from poollint.readers.clients.other.tools import for_serving
from poollint.readers.containers.addresses import AddressVariable, address_in, address_variables
from poollint.readers.containers.container import Env
from poollint.readers.containers.watched import names_matching

_REFERENCE = re.compile(r"\$(?:\w+|\{[^{}]*\}|\([^()]*\))")
_SETS_ANY_VARIABLE = r"assign\(process\.env|process\.env\[\w+\] *=[^=]|os\.Setenv\(\w"
_TAGGED_NAME = r'\b(?:env|envconfig|mapstructure|koanf):"(\w+)'
_TAGGED_DEFAULT = r'(?:\b(?:envDefault|default|env-default):"|default=)([^",]*)'


class Process(Members):
    """A program with its variables."""

    def __init__(self, program: Program, env: Env, dotenvs: tuple[Text, ...] = ()) -> None:
        super().__init__(program)
        self.env, self._dotenvs = env, dotenvs

    def environment(self, name: str, origin: Origin) -> Possible:
        """Null where it is not set."""
        text = self.env.get(name) or self._in_dotenv(name)
        value = Possible.of_text(text) if text else Possible.of(None, origin)
        self.read_as[value.origin] = name
        if text:
            self.literals.add(text.origin)
            self.from_outside.add(text.origin)
        spelt = re.escape(name)
        setters = self.program.matching(rf"""env\.{spelt} *[|?]*=[^=]|Setenv\("{spelt}\"""")
        setters = setters or self.program.matching(_SETS_ANY_VARIABLE)
        doubt = f"{setters[0]} leaves {name} alone" if setters else ""
        return value.assuming(doubt or ("" if text else self.env.doubt(name)))

    def _in_dotenv(self, name: str) -> Text | None:
        for file in (each for each in self._dotenvs if name in each.value):
            if (text := dotenv_entries(file).get(name)) and text.value:
                called = file.name.rpartition("/")[2]
                # Some loaders fill in a reference to another variable, and some do not.
                value, references = _REFERENCE.subn(HOLE, text.value)
                gaps = (Gap(f"{called} makes {name} from another variable"),) * references
                doubt = f"the application loads {called}"
                return replace(text, value=value, gaps=text.gaps + gaps, assumed=doubt)
        return None

    def setting(self, key: str, origin: Origin) -> Possible:
        """A key of the framework's own configuration."""
        return unfollowed(origin)

    def looked_up(self, key: str, at: At) -> Value:
        """A key that a settings library is asked for."""
        return self.by_convention(key.upper().replace(".", "_"), at.term.origin)

    def count(self, value: Possible, name: str, unit: float = 1) -> Quantity:
        """`name` is the option's; a variable's comes first where the value is that variable's."""
        value, variable = numbers(value), self.read_as.get(value.origin, "")
        scaled = [
            round(each * unit) if isinstance(each, int | float) and math.isfinite(each) else each
            for each in value.options
        ]
        is_default = variable and value.origin not in self.from_outside
        fallback = scaled[0] if is_default and scaled and isinstance(scaled[0], int) else None
        name = variable if variable and not is_default else name
        is_literal = value.origin in self.literals and unit >= 1 and len(scaled) == 1
        setting = Setting(name, max(unit, 1), 1, is_literal, variable, fallback)
        return value._replace(options=tuple(scaled)).quantity(setting)

    def addresses(self) -> list[AddressVariable]:
        """Those that it is given, for a pool whose own cannot be followed."""
        return for_serving(address_variables(self.env))

    def address_at(self, url: Value) -> AddressVariable | None:
        if not isinstance(url, Possible) or is_null(url):
            return None
        return address_in(url.text(self.table.operators, self.read_as.get(url.origin, "")))

    def address_from(self, parts: dict[str, Text], engine: str) -> AddressVariable:
        """From libpq's host, port, dbname and user."""
        host = replace(parts["host"], name=self.read_as.get(parts["host"].origin, ""))
        written = {part: text.value for part, text in parts.items()}
        return AddressVariable(address_from(written, engine, host), host)

    def by_convention(self, name: str, origin: Origin) -> Possible:
        default, variable = None, name if re.fullmatch("[A-Z][A-Z0-9]*_[A-Z0-9_]+", name) else ""
        if self.is_go:
            field = rf"\t{re.escape(name)}\s+\*?([\w.]+)\s+`([^`\n]*)`"
            data = b"".join(map(self.program.data, self.program.matching(field)))
            tags = {tag.decode() for _, tag in re.findall(field.encode(), data)}
            tag = tags.pop() if len(tags) == 1 else ""
            if key := re.search(_TAGGED_NAME, tag):
                prefixed = names_matching(f"(?:^|_){key[1]}$", self.env.variables)
                if len(prefixed) > 1 and key[1] not in prefixed:
                    return unfollowed(origin)
                variable = prefixed[0] if len(prefixed) == 1 else key[1]
                default = re.search(_TAGGED_DEFAULT, tag)
        elif variable:  # in a schema, such as Zod's or Joi's
            schema = rf"{variable}:[^\n]*?\bdefault(?:\(|: *)['\"]?([0-9]+)['\"]? *[),}}]"
            data = b"".join(map(self.program.data, self.program.matching(schema)))
            default = re.search(schema, decode(data))
        found = self.environment(variable, origin) if variable else NULL
        if is_null(found) and default:
            found = scalar(self.or_else(found, Possible.of(default[1], origin)), origin)
        if is_null(found):
            return unfollowed(origin)
        if string(found).isdecimal():
            found = self.converted(found, "convert")
        return found.assuming(f"its settings library reads {variable}")

    def library_call(self, at: At) -> Value:
        (term, frame), origin = at, at.term.origin
        name = self.callee(term, frame)
        if term.source in self.constants:  # Ruby calls a method to get at Rails.env
            return Possible.of(self.constants[term.source], origin)
        meaning, callee = self.table.meaning(name), term.parts[0]
        if meaning == "options" or self.table.maker(name):
            return Made(at, name)
        if not meaning or meaning in ("pure", "soon", "connect"):
            is_outside = not name.startswith(".")
            return Outside(f"{name}()") if is_outside else unfollowed(origin)
        is_method = (name[0] == "." or name not in self.table.calls) and callee.kind == "member"
        terms = callee.parts * is_method + term.parts[1:]
        given = [self.value(each, frame) for each in terms]
        if meaning in ("run", "on_receiver", "once", "env"):  # a block stands for its result
            given = [self.invoke(each) if isinstance(each, Closure) else each for each in given]
        if not given:
            return ENV if meaning == "env" else self._meant(meaning, at, [unfollowed(origin)])
        if meaning == "require":
            return self.module(string(given[0]), term) if string(given[0]) else unfollowed(origin)
        if meaning in ("same", "with_receiver"):
            return self._same(name, given[0])
        if meaning in ("run", "on_receiver"):
            return given[0] if is_null(given[0]) else given[-1]
        if meaning == "math" and isinstance(given[0], Made):  # Ruby's [a, b].max
            given = [self.value(each, given[0].at.frame) for each in given[0].at.term.parts]
        return self._meant(meaning, at, [scalar(each, origin) for each in given])

    def _same(self, name: str, value: Value) -> Value:
        makes_text = re.search(r"(?i)string$|to_s$|itoa$", name)
        if makes_text and isinstance(value, Possible) and None not in value.options:
            return value.mapped(str)
        return value

    def _meant(self, meaning: str, at: At, given: list[Possible]) -> Value:
        first, origin, name = given[0], at.term.origin, at.term.parts[0].name
        if meaning in ("env", "env_and_found", "has_env"):
            found = self.environment(string(first), origin) if string(first) else unfollowed(origin)
            if meaning == "has_env":
                return self.is_set(found)
            return self.or_else(found, given[1]) if given[1:] else found
        if meaning in ("look_up", "setting", "connection_string"):
            return self._configured(meaning, given[1:] or given, at)
        if meaning in ("convert", "leading", "leading_or_zero"):
            is_decimal = len(given) == 1 or given[1].options in ((10,), (0,))
            return self.converted(first, meaning) if is_decimal else unfollowed(origin)
        if meaning == "presence":
            return first.mapped(lambda each: None if each == "" else each)
        if meaning in ("blank", "present"):
            empty = (None,) if name == "nil?" else (None, "")
            tests = {(each in empty) == (meaning == "blank") for each in first.options}
            return first._replace(options=tuple(tests))
        if meaning == "first_set":
            return next((e for e in given if e.options not in ((None,), ("",), (0,))), given[-1])
        if meaning == "math":
            calculate = partial(operators.function, self.table.operators, name)
            return values.applied(lambda *each: calculate(each), given, origin)
        if meaning == "time":
            spelt = at.term.parts[0].source.lower()
            unit = next((size for word, size in BY_NAME.items() if word in spelt), 1)
            factor = Possible.of(unit, origin)
            return values.binary(self.table.operators, "*", first, factor, origin)
        if meaning == "format" and string(first):
            return self._formatted(first, given[1:], origin)
        if meaning == "cpus":
            return Possible.unknown("it follows the node's CPUs", origin)
        return unfollowed(origin)

    def _configured(self, meaning: str, given: list[Possible], at: At) -> Value:
        key, origin = string(given[0]), at.term.origin
        if meaning == "look_up":
            found = self.looked_up(key, at)
            if is_unknown(found) and given[1:] and key.isupper():
                return given[1].assuming(f"nothing but the environment sets {key}")
            return found
        if not key:
            return unfollowed(origin)
        found = self.setting(f"ConnectionStrings:{key}" if meaning != "setting" else key, origin)
        return self.or_else(found, given[1]) if given[1:] else found

    def converted(self, value: Possible, how: str) -> Possible:
        """Where it fails, JavaScript gives NaN and Go an error, which `element` tells from null."""
        is_lenient = self.table.operators.converts_text

        def number(written: Scalar | None) -> Scalar | None:
            if isinstance(written, int | float):
                is_kept = (is_lenient and how == "convert") or not math.isfinite(written)
                return written if is_kept else math.trunc(written)
            pattern = r"\s*([-+]?[0-9]{1,15})" + (r"\s*$" if how == "convert" else "")
            if match := re.match(pattern, written or ""):
                return int(match[1])
            if how == "leading_or_zero" or (is_lenient and how == "convert" and written == ""):
                return 0
            return math.nan if is_lenient else None

        texts = (each for each in value.options if isinstance(each, str))
        is_plain = not any(re.search(rf"{HOLE}|\d[.e_x]\d|^0\d", each) for each in texts)
        return value.mapped(number) if is_plain else value._replace(options=())

    def _formatted(self, layout: Possible, given: list[Possible], origin: Origin) -> Possible:
        texts = re.split("%[sdv]", string(layout))
        if len(texts) != len(given) + 1 or any("%" in each for each in texts):
            return unfollowed(origin)
        pieces = [layout._replace(options=(texts[0],))]
        for value, text in zip(given, texts[1:], strict=True):
            pieces += [value, Possible.of(text, origin)]
        return self.joined(pieces, origin)

    def element(self, whole: Value, position: int, count: int, at: At) -> Value:
        """Go's look-ups and conversions also say whether they succeeded."""
        source = at.term.binder.parts[1] if at.term.binder else at.term
        if position == 1 and source.kind == "call" and isinstance(whole, Possible):
            meaning = self.table.meaning(self.callee(source, at.frame))
            found = self.is_set(whole)
            if meaning == "env_and_found":
                return found
            if meaning == "convert":
                return found.mapped(lambda is_set: None if is_set else "error")
        return super().element(whole, position, count, at)
