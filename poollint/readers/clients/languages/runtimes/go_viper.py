"""The variable that Viper reads for a key, and the key's default."""

import re

from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.runtimes.go_flags import WithFlags
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import is_null, string


class WithViper(WithFlags):
    def looked_up(self, key: str, origin: Origin) -> Possible:
        if not (key and self.program.matching(r"spf13/viper")):
            return super().looked_up(key, origin)
        prefixes = [string(self._given(each)) for each, *_ in self._arguments("SetEnvPrefix")]
        spelt = [re.sub("[.-]", "_", f"{each}_{key}").upper() for each in prefixes if each]
        for name in (*spelt, *map(string, self._for_key("BindEnv", key))):
            if name and not is_null(found := self.environment(name, origin)):
                found = self.converted(found, "convert") if string(found).isdecimal() else found
                return found.assuming(f"its settings library reads {name}")
        found = super().looked_up(key, origin)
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
