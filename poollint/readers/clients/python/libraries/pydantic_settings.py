"""Where pydantic's settings classes look a field up: the environment, then files."""

import re

from poollint.readers.clients.python.interpreter import attributes, calls, operators
from poollint.readers.clients.python.interpreter.models import last_name, model
from poollint.readers.clients.python.interpreter.objects import Call, Class
from poollint.readers.clients.python.libraries import dotenv
from poollint.readers.clients.python.libraries.documents import contents, parsed
from poollint.readers.clients.python.libraries.pydantic_fields import (
    VERSION_1,
    Field,
    configuration,
)
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
    plain,
    string,
    truth,
)
from poollint.readers.containers.watched import names_matching

# What a class's own hook is given, in the usual order of strength.
_SOURCES = {
    name: Value(kind=name)
    for name in ("init_settings", "env_settings", "dotenv_settings", "file_secret_settings")
}


@model(*(f"pydantic_settings.{form}ConfigSettingsSource" for form in ("Toml", "Yaml", "Json")))
def _file_source(call: Call) -> Value:
    cls, form = call.arg(0, "settings_cls"), last_name(call.name)[:4].lower()
    configured = configuration(cls).get(f"{form}_file") if isinstance(cls, Class) else NONE
    made = Dict()
    for path in operators.listed(call.arg(1, f"{form}_file", configured)):
        text = contents(call.machine, path) or Unknown()
        operators.update(call.machine, made, parsed(text, form))
    return Unknown() if made.is_open else made


class Variables:
    def __init__(self, call: Call, cls: Class) -> None:
        self._environ = call.machine.environ
        self._is_version_1 = cls.kind == VERSION_1
        given = {k[1:]: value for k, value in call.keywords.entries().items() if str(k)[:1] == "_"}
        config = self._config = dict_of(configuration(cls).table | given)
        self._fold = str if truth(config.get("case_sensitive")) else str.upper
        self.delimiter = string(config.get("env_nested_delimiter"))
        self.updates_defaults = truth(config.get("nested_model_default_partial_update"))
        paths = [p for p in operators.listed(config.get("env_file")) if truth(p) is not False]
        files = [dotenv.entries_in(call.machine, path) for path in paths]
        self._file = {self._fold(name): v for file in files for name, v in file.entries().items()}
        self._doubt = Trace(assumed=f"nothing else fills {cls.name}")
        self._sources = list(_SOURCES.values())
        if hook := attributes.defined(call.machine, cls, "settings_customise_sources"):
            chosen = calls.call(hook, call.with_args(cls, keywords=dict_of(_SOURCES)))
            found, rest = operators.elements(chosen)
            self._sources = (found or self._sources) + ([rest] if rest else [])
        has_prefix = isinstance(plain(config.get("env_prefix", Const(""))), str)
        has_more = config.table.keys() & {"customise_sources", "secrets_dir"}
        if has_more or not has_prefix or any(file.is_open for file in files):
            self._sources.insert(2, Unknown())

    def names(self, field: Field, prefix: str) -> list[str]:
        """A field's variables, the strongest first. An alias takes no prefix but its parent's."""
        get = self._config.get
        named = field.names_in("env") if self._is_version_1 else field.aliases
        if not named or truth(get("populate_by_name", get("validate_by_name"))):
            named.append(field.name if prefix else string(get("env_prefix")) + field.name)
        return [self._fold(prefix + each) for each in named]

    def any_starts_with(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in (*self._spellings([prefix]), *self._file))

    def _spellings(self, starts: list[str]) -> dict[str, str]:
        found = names_matching(f"^(?:{'|'.join(map(re.escape, starts))})", self._environ.table)
        return {self._fold(str(name)): name for name in found}

    def find(self, field: Field, prefix: str, default: Value) -> Value:
        """MISSING where nothing sets it and it has no default."""
        names, value = self.names(field, prefix), default
        for source in reversed(self._sources):
            if source.kind == "env_settings":
                value = self._in_environment(names, value)
            elif source.kind == "dotenv_settings":
                value = next((self._file[name] for name in names if name in self._file), value)
            elif isinstance(source, Dict):
                value = value if prefix else source.get([*field.aliases, field.name][0], value)
            elif source.kind not in _SOURCES:
                value = value.traced(self._doubt)
        return value

    def _in_environment(self, names: list[str], below: Value) -> Value:
        spellings = self._spellings(names)
        present = [spellings[name] for name in names if name in spellings]
        skips_empty = truth(self._config.get("env_ignore_empty"))
        for value in (self._environ.get(name, below) for name in present):
            if truth(value) or not skips_empty:
                return value
        return below if present else self._environ.get(names[0], below)
