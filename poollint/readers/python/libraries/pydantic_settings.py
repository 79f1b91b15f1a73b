"""Where pydantic's settings classes look a field up: the environment, then .env files."""

from __future__ import annotations

from poollint.readers.python.interpreter import attributes, operators
from poollint.readers.python.interpreter.models import model
from poollint.readers.python.interpreter.objects import Call, Class
from poollint.readers.python.libraries import dotenv
from poollint.readers.python.libraries.stdlib import as_field, declaration
from poollint.readers.python.values import (
    CLEAN,
    NONE,
    Const,
    Dict,
    Seq,
    Trace,
    Value,
    dict_of,
    is_missing,
    plain,
    string,
    truth,
)

VERSION_1 = "pydantic.BaseSettings"
# Each of these can give a field a value in a way that is not followed.
_HOOKS = ("settings_customise_sources", "customise_sources", "secrets_dir", "alias_generator")


@model("pydantic_settings.SettingsConfigDict pydantic.ConfigDict")
def _config(call: Call) -> Value:
    return call.keywords


def _configuration(cls: Class, given: Dict) -> Dict:
    config: dict[object, Value] = {}
    for ancestor in reversed(cls.lineage):
        for name in ("Config", "model_config"):
            config |= attributes.members(ancestor.table.get(name, NONE))
        config |= ancestor.keywords.table
    config |= {key[1:]: value for key, value in given.entries().items() if str(key)[:1] == "_"}
    return dict_of(config)


def _listed(value: Value) -> list[Value]:
    return operators.elements(value)[0] if isinstance(value, Seq) else [value]


class Variables:
    def __init__(self, call: Call, cls: Class) -> None:
        self._environ = call.machine.environ
        self._is_version_1 = cls.kind == VERSION_1
        config = self._config = _configuration(cls, call.keywords)
        self._fold = str if truth(config.get("case_sensitive")) else str.upper
        self.delimiter = string(config.get("env_nested_delimiter"))
        paths = [path for path in _listed(config.get("env_file")) if truth(path) is not False]
        files = [dotenv.entries_in(call.machine, path) for path in paths]
        self._file = {self._fold(name): v for file in files for name, v in file.entries().items()}
        self._spelling = {self._fold(str(name)): name for name in self._environ.table}
        has_hook = any(n in config.table or not is_missing(declaration(cls, n)) for n in _HOOKS)
        has_prefix = isinstance(plain(config.get("env_prefix", Const(""))), str)
        is_followed = has_prefix and not has_hook and not any(file.is_open for file in files)
        self._doubt = CLEAN if is_followed else Trace(assumed=f"nothing else fills {cls.name}")

    def names(self, name: str, declared: Value, prefix: str) -> list[str]:
        """A field's variables, the strongest first. An alias takes no prefix."""
        if prefix:
            return [self._fold(prefix + name)]
        field, get = as_field(declared), self._config.get
        alias = field.get("validation_alias", field.get("alias"))
        named = [
            *filter(None, map(string, _listed(field.get("env") if self._is_version_1 else alias)))
        ]
        if not named or truth(get("populate_by_name", get("validate_by_name"))):
            named.append(string(get("env_prefix")) + name)
        return [self._fold(each) for each in named]

    def any_starts_with(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in (*self._spelling, *self._file))

    def find(self, names: list[str], default: Value) -> Value:
        """MISSING where nothing sets it and it has no default."""
        below = next((self._file[name] for name in names if name in self._file), default)
        below = below.traced(self._doubt)
        present = [self._spelling[name] for name in names if name in self._spelling]
        skips_empty = truth(self._config.get("env_ignore_empty"))
        for value in (self._environ.get(name, below) for name in present):
            if truth(value) or not skips_empty:
                return value
        return below if present else self._environ.get(names[0], below)
