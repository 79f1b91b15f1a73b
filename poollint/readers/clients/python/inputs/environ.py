"""os.environ, which knows when a variable's absence is only assumed."""

from __future__ import annotations

import re
from dataclasses import dataclass

from poollint.model.text import Gap, Missing
from poollint.readers.clients.python.conversions import from_text
from poollint.readers.clients.python.values import (
    NONE,
    REST,
    Const,
    Dict,
    Guess,
    Items,
    Trace,
    Value,
    hole,
    is_missing,
    plain,
    truth,
)
from poollint.readers.containers.addresses import addresses_in
from poollint.readers.containers.container import Env
from poollint.readers.containers.conventions import names_a_database
from poollint.readers.containers.watched import Watched

_MAIN_URL = re.compile(r"(?i)(?:^|_)(?:DATABASE|DB|POSTGRES(?:QL)?|PG)_?(?:URL|URI|DSN)$")
_UNSEEN = object()  # the key of the doubt about which variables there are
_SECOND_SERVER = re.compile(r"(?i)REPLICA|READ|TEST|(?:^|_)RO_")


class _Variables(Watched[Value], Items):
    """The table behind os.environ."""


@dataclass(eq=False, repr=False, kw_only=True)
class Environ(Dict):
    env: Env
    kind: str = "environ"
    last_read: tuple[str] = ("",)  # a new tuple for each read

    @staticmethod
    def of(env: Env) -> Environ:
        variables = {name: from_text(text, name) for name, text in env.unwatched.items()}
        asked = env.variables.asked if isinstance(env.variables, Watched) else None
        environ = Environ(_Variables(variables, asked), env=env)
        environ.table.mark_unsure(_UNSEEN, Trace(assumed=env.doubt("a variable")))
        return environ

    def doubt(self, why: str, name: object = REST, overrides: bool = True) -> None:
        """Unseen code may set a variable, or any. It looks at none, which a reading would note."""
        self.table.mark_unsure(name, Trace(assumed=why))
        if overrides and name is REST and not self.trace.assumed:
            self.trace = Trace(assumed=why)

    def get(self, key: object, default: Value = NONE) -> Value:
        name = str(key)
        self.last_read = (name,)
        if key in self.table and not is_missing(self.table[key]):
            found = super().get(key, default)
            if isinstance(found, Const) and found.variable in ("", name):
                # A .env file in the image is itself only a fallback for the pod's variable.
                from_pod = name in self.env.variables
                found = found.but(variable=name, fallback=plain(default if from_pod else found))
            return found
        if self.env.unseen and not _is_given(default) and self._must_be_unseen(name):
            return self.required(name)
        if isinstance(default, Const) and not default.variable:
            default = default.but(variable=name, fallback=plain(default))
        return default.traced(self.absence(name, plain(default)))

    def absence(self, name: str, default: object) -> Trace:
        """The trace of what stands in for a variable that the pod is not seen to set."""
        guesses = (Guess(default, self._gap(name)),) if self.env.unseen else ()
        doubt = f"the code does not set {name} itself" if self.is_open else ""
        doubt = doubt or self.table.doubt_about(name).assumed or self.trace.assumed
        return Trace((), self.env.doubt(name) or doubt, False, frozenset([name]), guesses)

    def required(self, name: str) -> Const:
        """A variable that the application cannot start without, so something must set it."""
        return hole(self._gap(name)).but(variable=name)

    def _gap(self, name: str) -> Gap:
        if not self.env.unseen:
            return Gap("{} is not set in the pod", Missing.VARIABLE, name, name)
        secrets = [gap for gap in self.env.unseen if gap.secret]
        likely = [gap for gap in secrets if names_a_database(gap.secret.partition("/")[2])]
        return (likely or secrets or self.env.unseen)[0]._replace(key=name)

    def _must_be_unseen(self, name: str) -> bool:
        """The database's URL, when nothing in sight says where the database is."""
        if not _MAIN_URL.search(name) or _SECOND_SERVER.search(name):
            return False
        return all(address.gap in self.env.unseen for address in addresses_in(self.env))


def _is_given(default: Value) -> bool:
    return truth(default) is not False and not is_missing(default)
