"""How a Go program takes its settings: by the flag and pflag packages, and by Viper."""

import re

from poollint.evaluation.values import Possible
from poollint.model.text import Text
from poollint.parsing.options import arguments
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import (
    At,
    Frame,
    Made,
    Value,
    is_null,
    is_unknown,
    scalar,
    string,
    unfollowed,
)
from poollint.readers.containers.container import Command

_TYPES = r"(?:U?[iI]nt(?:32|64)?|String)"


class WithSettings(Process):
    def __init__(self, program: Program, command: Command, dotenvs: tuple[Text, ...]) -> None:
        super().__init__(program, command.env, dotenvs)
        self._argv = command.argv

    def library_call(self, at: At) -> Value:
        """flag.Int("size", 4, "usage") returns its value."""
        callee, *given = at.term.parts
        if re.fullmatch(rf"(?i:.*flag\w*(?:\(\))?|fs)\.{_TYPES}P?", callee.source) and given[2:]:
            return self._flag(at.term, self.scalar(given[-2], at.frame))
        return super().library_call(at)

    def member(self, owner: Value, name: str, read: At, *, is_final: bool = False) -> Value:
        found = super().member(owner, name, read, is_final=is_final)
        if not isinstance(found, Possible):
            return found
        # A field that seems settled is a flag's only if that is defined for the same type.
        is_settled = found.options and not found.assumed
        within = owner.type if is_settled and isinstance(owner, Made) else ""
        return self._filled(name, r"[\w.]+\.", found, within) or found

    def _name(self, term: Term, frame: Frame | None) -> Value:
        found = super()._name(term, frame)
        is_open = isinstance(found, Possible) and is_unknown(found)
        return (is_open and self._filled(term.name, "", found)) or found

    def _filled(self, name: str, owner: str, before: Value, within: str = "") -> Possible | None:
        """flag.IntVar(&size, "size", 4, "usage") fills a variable or a field."""
        target = rf"&{owner}{re.escape(name)}"
        calls = [
            call
            for call in self.program.calls_in(rf"\.{_TYPES}VarP?\(\s*{target},", name)
            if call.parts[4:] and re.fullmatch(target, call.parts[1].source)
            if within in (call.function or call).source
        ]
        if len(calls) != 1:
            return None
        (call,) = calls
        default = call.parts[-2]
        if default.source != call.parts[1].source[1:]:
            fallback = self._given(default)
        elif isinstance(before, Possible) and before.options:
            fallback = before
        else:  # it keeps what its constructor gave it
            pairs = [each for each in call.file.kinds["pair"] if each.name == name]
            fallback = self.scalar(pairs[0], None) if len(pairs) == 1 else unfollowed(call.origin)
        return self._flag(call, fallback).assuming(f"only its flag sets {name}")

    def _flag(self, call: Term, default: Possible) -> Possible:
        kind, frame = call.parts[0].name, unseen_run(call.function)
        names = [string(self.value(each, frame)) for each in call.parts[1 + ("Var" in kind) : -2]]
        if not (names and names[0]):
            return unfollowed(call.origin)
        flags = {dashes + name for name in names if name for dashes in ("-", "--")}
        long = f"-{names[0]}"  # Go takes a long name after one dash as well
        words = [
            word.with_value(f"-{word.value}") if word.value.split("=")[0] == long else word
            for word in self._argv
        ]
        given = [each.value for each in arguments(words, flags) if each.flag in flags]
        if not (given and given[-1]):
            return default.assuming(f"nothing but the command line sets --{names[0]}")
        value = Possible.of_text(given[-1])
        self.read_as[value.origin] = f"--{names[0]}"
        return value if kind.startswith("String") else self.converted(value, "convert")

    def looked_up(self, key: str, at: At) -> Value:
        """The variable that Viper reads for a key, else the key's default."""
        if not (key and self.program.matching(r"spf13/viper")):
            return super().looked_up(key, at)
        origin = at.term.origin
        prefixes = [string(self._given(each)) for each, *_ in self._arguments("SetEnvPrefix")]
        spelt = [re.sub("[.-]", "_", f"{each}_{key}").upper() for each in prefixes if each]
        for name in (*spelt, *map(string, self._for_key("BindEnv", key))):
            if name and not is_null(found := self.environment(name, origin)):
                found = self.converted(found, "convert") if string(found).isdecimal() else found
                return found.assuming(f"its settings library reads {name}")
        found = scalar(super().looked_up(key, at), origin)
        if found.options or self.program.matching(r"\.(?:Read|Merge)(?:In|Remote)?Config\("):
            return found
        defaults = self._for_key("SetDefault", key)
        return defaults[0].assuming(f"{key} keeps its default") if len(defaults) == 1 else found

    def _arguments(self, method: str) -> list[list[Term]]:
        calls = self.program.calls_in(rf"\.{method}\(", method)
        return [each.parts[1:] for each in calls if each.parts[0].name == method and each.parts[1:]]

    def _for_key(self, method: str, key: str) -> list[Possible]:
        """What follows the key in each call that names it."""
        calls = self._arguments(method)
        own = (rest for first, *rest in calls if string(self._given(first)).lower() == key.lower())
        return [self._given(each) for rest in own for each in rest]

    def _given(self, term: Term) -> Possible:
        return self.scalar(term, unseen_run(term.function))
