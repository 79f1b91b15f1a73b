"""What a JVM is started with: system properties, program arguments and a working directory."""

import re
from dataclasses import dataclass

from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.options import arguments, program_of
from poollint.readers.clients.jvm.config.key_spellings import Binding
from poollint.readers.clients.jvm.config.settings import Settings, Source, part_of
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.containers.container import Container, Env

# Lowest first. The command line ranks just below the last.
_READ_BY_THE_JVM = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
_READ_BY_SCRIPTS = ("JAVA_OPTS", "JAVA_OPTIONS", "JAVA_OPTS_APPEND", "JVM_OPTS", "CATALINA_OPTS")
_VALUED = ("-jar", "-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-opens",
           "--add-exports", "--add-modules", "--add-reads")  # fmt: skip
_PROPERTY = re.compile(
    r"""(?<![^\s"'])-D(?P<key>[^=\s]+)=(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'|(?P<c>[^\s"']*))"""
)


@dataclass(slots=True)
class Startup:
    env: Env
    directory: str  # empty if it is not known
    properties: Source
    arguments: list[Text]
    unread: dict[str, Text]  # -D options that never reach the JVM
    hidden: Gap | None = None  # options that cannot be read

    @property
    def sources(self) -> list[Source]:
        return [self.properties, Source(self.env.variables, is_env=True)]

    def settings(self, sources: list[Source], binding: Binding, files: Locations) -> Settings:
        return Settings(sources, self.env, binding, blind=not files.project, hidden=self.hidden)


def startup_of(container: Container) -> Startup:
    javas = [each for each in container.commands if program_of(each.argv) == "java"]
    java = javas[-1] if javas else None
    command = java or container.last_command
    env, directory = command.env, command.directory
    words = command.argv[1:] if container.commands else command.argv
    if container.application and not container.application.dockerfile:
        directory = ""  # Jib and buildpacks each choose their own
    startup = Startup(env, directory, Source({}, is_system=True), words, {})
    values = startup.properties.values
    for name in _READ_BY_THE_JVM[:-1]:
        if name in env.variables:
            values.update(_properties_in(env.variables[name], startup))
    if java:
        options, startup.arguments = _split(words)
        values.update(_options(options, startup))
        startup.unread = _options(startup.arguments, startup)
    for name in _READ_BY_SCRIPTS:
        if name in env.variables:
            _add_script_options(startup, env.variables[name], seen=java is not None)
    if last := env.variables.get(_READ_BY_THE_JVM[-1]):
        values.update(_properties_in(last, startup))
    return startup


def argument_source(words: list[Text]) -> Source:
    """The --key=value arguments. Repeats are joined by commas."""
    values: dict[str, Text] = {}
    for flag, word, start, end in arguments(words, ()):
        if not flag.startswith("--"):
            continue
        key, last = flag[2:], words[end - 1]
        value = part_of(last, start if word else len(flag), len(last.value), key)
        if earlier := values.get(key):
            both = f"{earlier.value},{value.value}"
            value = Text.built(both, value.origin, (earlier, value), key)
        values[key] = value
    return Source(values, written={})


def _split(words: list[Text]) -> tuple[list[Text], list[Text]]:
    """The JVM's options, and what follows the jar or the main class."""
    for flag, word, _, end in arguments(words, _VALUED):
        if flag == "-jar" or (not flag and word and word.value[:1] not in ("", "@", HOLE)):
            return words[: end - 1], words[end:]
    return words, []


def _options(words: list[Text], startup: Startup) -> dict[str, Text]:
    values = {}
    for word in words:
        key, equals, _ = word.value.partition("=")
        if key.startswith("-D") and equals:
            values[key[2:]] = part_of(word, len(key) + 1, len(word.value), key[2:])
        elif word.value == HOLE and word.gaps and word.gaps[0].secret:
            startup.hidden = word.gaps[0]
    return values


def _properties_in(options: Text, startup: Startup) -> dict[str, Text]:
    if options.value == HOLE:
        startup.hidden = Gap(options.why_unknown)
    if "-D" not in options.value:
        return {}
    return {
        match["key"]: part_of(options, *match.span(str(match.lastgroup)), match["key"])
        for match in _PROPERTY.finditer(options.value)
    }


def _add_script_options(startup: Startup, options: Text, *, seen: bool) -> None:
    """The JVM never reads JAVA_OPTS. It counts only where an entry script passes it on."""
    if seen and options.value == HOLE:
        return
    values = startup.properties.values
    for key, value in _properties_in(options, startup).items():
        if not seen:
            value.assumed = value.assumed or f"the image passes {options.name} to java"
            values[key] = value
        elif key not in values:
            startup.unread[key] = value
