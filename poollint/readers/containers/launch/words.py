"""Quotes and $VARIABLES in one word, as shells and Dockerfiles both expand them."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from poollint.evaluation.texts import written_by
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.regex import lazy_regex
from poollint.parsing.spans import excerpt, past_closing
from poollint.readers.containers.launch.arithmetic import calculate

MAX_WORD = 16_384
_MAX_NESTING = 16
# One word of a line, with its quotes and variables.
WORD = lazy_regex(r"""(?:\\.|"(?:\\.|[^"\\])*+"|'[^']*+'|\$\{[^{}]*+\}|\S)++""", re.S)
_PLAIN = lazy_regex(r"""[^\\'"$`]+""")
_NAME = lazy_regex(r"[A-Za-z_]\w*|[0-9@*#?$!-]", re.A)
_BRACED = lazy_regex(
    r"(?P<name>\w+(?:\[[@*]\])?|[@*#])(?P<operator>:?[-=+?]|##?|%%?|,,|\^\^|$)", re.A
)
_ALL_ARGUMENTS = lazy_regex(r'"?\$(?:@|\{@\})"?|\$\*')
# By convention these add optional flags, so an unset one is no sign that something is missing.
_OPTIONAL = lazy_regex(r"(?:OPTS|OPTIONS|ARGS|FLAGS|PARAMS|PATH)$")
_SET_AT_RUN_TIME = lazy_regex(r"HOSTNAME|RANDOM|UID|EUID|[?$!-]|\w+_SERVICE_(?:HOST|PORT)")
_OWN_DIRECTORY = lazy_regex(
    r"(?:\$\( ?(?:cd|dirname|realpath|readlink -f) )+\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"
    r" ?\)*(?P<up>(?:/\.\.)*)(?:[^$]*pwd[^$]*)?\)*"
)
# Stand for white space that splits words, and for the empty quotes that keep a word in being.
_SPLIT, _QUOTED = "\ue001", "\ue002"


def hole(reason: str, at: Text) -> Text:
    return Text.unknown(Gap(reason), at.origin)


@dataclass
class Expander:
    """Expands words against `variables`, which ${NAME:=value} changes."""

    variables: dict[str, Text]
    doubt: Callable[[str], Gap | None]  # why a variable that is not listed may yet be set
    arguments: Sequence[Text] = ()  # from $0
    testing: bool = False  # a test takes such a variable as unset, and says so

    def word(self, raw: Text) -> Text:
        """One value, as on the right of an assignment."""
        text = self._expand(raw, quoted=False, depth=0)
        return text.with_value(text.value.replace(_QUOTED, "").replace(_SPLIT, " "))

    def fields(self, raw: Text) -> list[Text]:
        """The words that a shell makes of one: unquoted variables split at white space."""
        if _ALL_ARGUMENTS.fullmatch(raw.value):
            return list(self.arguments[1:])
        text = self._expand(raw, quoted=False, depth=0, split=True)
        if _SPLIT not in text.value:
            return [text.with_value(text.value.replace(_QUOTED, ""))] if text.value else []
        parts = (excerpt(text, *match.span()) for match in re.finditer(f"[^{_SPLIT}]+", text.value))
        return [part.with_value(part.value.replace(_QUOTED, "")) for part in parts]

    def _expand(self, raw: Text, *, quoted: bool, depth: int, split: bool = False) -> Text:
        source = raw.value
        if _PLAIN.fullmatch(source) or not source:
            return raw
        if depth > _MAX_NESTING or len(source) > MAX_WORD:
            return hole("a word is too long or too deeply nested", raw)
        parts: list[Text] = []
        at = length = 0
        while at < len(source):
            mark, end = source[at], at + 1
            if plain := _PLAIN.match(source, at):
                end = plain.end()
                parts.append(excerpt(raw, at, end))
            elif mark == '"':
                quoted = not quoted
            elif mark == "'" and not quoted:
                end = past_closing(source, at)
                parts.append(excerpt(raw, at + 1, end - 1))
            elif mark == "\\" and (not quoted or source[end : end + 1] in '$`"\\\n'):
                end += 1
                parts += [] if source[at + 1 : end] == "\n" else [excerpt(raw, at + 1, end)]
            elif mark in "$`":
                end, value = self._substitute(raw, at, depth)
                length += len(value.value)
                if length > MAX_WORD:
                    return hole("a word is too long", raw)
                if split and not quoted:
                    value = value.with_value(re.sub(r"\s", _SPLIT, value.value))
                parts.append(value)
            else:
                parts.append(excerpt(raw, at, end))
            at = end
        text = _joined(parts, raw)
        return text.with_value(_QUOTED) if not text.value and source[0] in "\"'" else text

    def _substitute(self, raw: Text, at: int, depth: int) -> tuple[int, Text]:
        source = raw.value
        if source[at] == "`" or source.startswith("$(", at):
            end = past_closing(source, at + (source[at] == "$"))
            return end, self._output(excerpt(raw, at, end))
        if source.startswith("${", at):
            end = past_closing(source, at + 1)
            return end, self._braced(excerpt(raw, at + 2, end - 1), depth)
        if name := _NAME.match(source, at + 1):
            return name.end(), self._value(name[0], excerpt(raw, at, name.end()))
        return at + 1, excerpt(raw, at, at + 1)

    def _output(self, command: Text) -> Text:
        """Of a command, which is not run. Only the ways to name a script's directory are known."""
        if command.value.startswith("$(("):
            return self.arithmetic(excerpt(command, 3, len(command.value) - 2))
        match = _OWN_DIRECTORY.fullmatch(re.sub(r'"|-- |-P ', "", command.value))
        if match and self.arguments and self.arguments[0].value.startswith("/"):
            return command.with_value(posixpath.dirname(self.arguments[0].value) + match["up"])
        return hole("the script computes it at run time", command)

    def arithmetic(self, inside: Text) -> Text:
        named = inside.with_value(re.sub(r"(?<![\w${#])[A-Za-z_]\w*", r"($\g<0>)", inside.value))
        filled = self.word(named) if named.value.count("$((") == 0 else None
        value = calculate(filled.value) if filled else None
        unknown = hole("the script computes it at run time", inside)
        if names := written_by(inside.value):
            self.variables.update(dict.fromkeys(names, unknown))
        if filled is None or value is None or names:
            return unknown
        return Text.built(str(value), inside.origin.at(1, 1, 0), [filled])

    def _braced(self, inside: Text, depth: int) -> Text:
        match = _BRACED.match(inside.value)
        if match is None:
            return hole("the script computes it at run time", inside)
        name, operator = match["name"], match["operator"]
        operand = excerpt(inside, match.end())
        operand = self._expand(operand, quoted=False, depth=depth + 1)
        if not operator.endswith(("-", "=", "+")):
            return _edited(self._value(name, inside), operator, operand)
        value = self._lookup(name, inside)
        is_set = value is not None and bool(value.value or ":" not in operator)
        if value is not None and is_set and not (operator.endswith("+") and value.complete):
            return value
        doubt = value.assumed if value else self._unset_doubt(name)
        chosen = operand if is_set or not operator.endswith("+") else operand.with_value("")
        result = Text.built(chosen.value, chosen.origin, [chosen], chosen.name or name)
        result.assumed = result.assumed or doubt
        if operator.endswith("="):
            self.variables[name] = result
        return result

    def _lookup(self, name: str, at: Text) -> Text | None:
        arguments = self.arguments
        name = "0" if name == "BASH_SOURCE" else name
        if name.endswith("]"):
            return self.variables.get(f"{name[:-3]}[@]") or self._lookup(name[:-3], at)
        if name.isdigit():
            return arguments[int(name)] if len(name) < 4 and int(name) < len(arguments) else None
        if name in ("@", "*"):
            spaced = [word.with_value(f" {word.value}") for word in arguments[1:]]
            text = _joined(spaced, at)
            return text.with_value(text.value[1:])
        if name == "#":
            is_countable = all(word.value != HOLE for word in arguments)
            count = str(max(len(arguments) - 1, 0)) if is_countable else HOLE
            return Text.built(count, at.origin, arguments[1:])
        if name not in self.variables and _SET_AT_RUN_TIME.fullmatch(name):
            return hole(f"${name} is set at run time", at)
        return self.variables.get(name)

    def _value(self, name: str, at: Text) -> Text:
        if value := self._lookup(name, at):
            return value
        gap = None if name.isdigit() or _OPTIONAL.search(name) else self.doubt(name)
        if gap and not self.testing:
            return Text.unknown(gap, at.origin, name)
        return Text("", at.origin, name, assumed=self._unset_doubt(name) if gap else "")

    def _unset_doubt(self, name: str) -> str:
        gap = None if name.isdigit() else self.doubt(name)
        return gap.may_set(name) if gap else ""


def array(words: Sequence[Text], at: Text) -> Text:
    """The value of NAME[@], which splits into its words again even between quotes."""
    value = "".join(f"{_SPLIT}{word.value or _QUOTED}" for word in words)
    return Text.built(value[1:] or _SPLIT, at.origin, words)


def _joined(parts: list[Text], raw: Text) -> Text:
    if len(parts) == 1:
        return parts[0]
    return Text.built("".join(part.value for part in parts), raw.origin, parts)


def _edited(text: Text, operator: str, pattern: Text) -> Text:
    """${NAME#prefix}, ${NAME%suffix} and changes of case."""
    value = text.value
    if not operator or operator.endswith("?"):
        return text
    if operator in (",,", "^^"):
        return text.with_value(value.lower() if operator == ",," else value.upper())
    if not (text.complete and pattern.complete) or re.search(r"[?[]|\*.*\*", pattern.value):
        return Text.built(HOLE, text.origin, [text, pattern], text.name)
    way = 1 if operator[0] == "#" else -1  # a suffix is a prefix of the reversed text
    star = ".*" if len(operator) == 2 else ".*?"
    cut = re.match(star.join(map(re.escape, pattern.value[::way].split("*"))), value[::way], re.S)
    return text.with_value(value[::way][cut.end() :][::way]) if cut else text
