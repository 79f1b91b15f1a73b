"""A properties file as `new HikariConfig(path)` reads it, where any unknown key is fatal."""

import re

from poollint.model.finding import Edit, InputError, Problem, Remedy, Trouble
from poollint.model.text import Gap, Text
from poollint.parsing.decoding import is_marked
from poollint.parsing.versions import Version
from poollint.readers.clients.jvm.config.files import problem_of, read_properties
from poollint.readers.clients.jvm.config.key_spellings import camel, flat
from poollint.readers.clients.jvm.config.section import Section, java_number, suffixed_time
from poollint.readers.clients.jvm.config.settings import Value
from poollint.readers.clients.jvm.pools import hikari
from poollint.readers.clients.jvm.pools.look_alikes import meant_key

_LAST_WITHOUT_SUFFIXES = (6, 0, 0)
_DRIVER = "dataSource."


def load_hikari_file(file: Text, section: Section, version: Version | None) -> dict[str, Value]:
    """Adds the pool's settings to `section`, and returns the driver's."""
    try:
        entries = read_properties(file)
    except InputError as error:
        section.problems.append(problem_of(error))
        section.opaque = f"{file.name} cannot be read"
        return {}
    takes_suffixes = not version or version > _LAST_WITHOUT_SUFFIXES
    section.parse_size = java_number
    section.parse_time = suffixed_time if takes_suffixes else java_number
    driver = {}
    for name, text in entries.items():
        key = hikari.KEYS.get(flat(name), "")
        is_too_new = key == hikari.KEEPALIVE and version and version < hikari.KEEPALIVE_SINCE
        if name.startswith(_DRIVER):
            driver[name.removeprefix(_DRIVER)] = Value(text)
        elif key and camel(key) == name[0].lower() + name[1:] and not is_too_new:
            # HikariCP applies maxLifetime and MaxLifetime in the order of a hash table.
            twice = Text.unknown(Gap(f"{name} is set under two spellings"), text.origin, name)
            differs = key in section.values and section.values[key].text.value != text.value
            section.values[key] = Value(twice if differs else text)
        elif text.complete or text.name.isascii():
            section.problems.append(_unknown_key(text, entries))
    # A file that names its own database is no fragment for code to complete.
    section.is_whole = bool(section.string("jdbc-url") or section.string("data-source-class-name"))
    if section.string("data-source-class-name") and section.string("driver-class-name"):
        remedy = Remedy("remove one of the two")
        section.refuse("driver-class-name", "cannot be used with dataSourceClassName", remedy)
    return driver


def _unknown_key(text: Text, entries: dict[str, Text]) -> Problem:
    name = text.name
    if is_marked(name):
        cause = "the byte-order mark as part of the first key"
        remedy = Remedy("save it without the mark")
    else:
        # A line that is no setting at all may be a stray password.
        is_a_name = text.value and re.fullmatch(r"[A-Za-z][A-Za-z._-]{0,60}", name)
        cause = f"the unknown key {name}" if is_a_name and not text.secret else "an unknown key"
        meant = camel(meant_key(flat(name)))
        remedy = Remedy("remove it; settings for the driver start with dataSource.")
        if meant and meant not in entries:
            edit = Edit(text.origin, meant, "rename")
            remedy = Remedy(f"rename it to {meant}", edit, safe=True)
    message = f"HikariCP refuses {cause}, so the application will not start"
    return Problem(Trouble.INVALID, message, text.origin, remedy, cause, text.assumed)
