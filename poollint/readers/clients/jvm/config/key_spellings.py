"""Which spellings of a key each framework binds. Names repeat across a fleet, so all is cached."""

import re
from collections.abc import Callable
from functools import lru_cache

remembered = lru_cache(maxsize=8192)

# How well a spelt name, in the environment or not, matches a kebab-case key: 0 is not at all.
Binding = Callable[[str, bool, str], int]


@remembered
def flat(name: str) -> str:
    """What all spellings of a key share, those that bind and those that only look alike."""
    return re.sub(r"[^a-z0-9%]", "", name.lower())


@remembered
def variable(key: str) -> str:
    """The environment variable for a key, with an underscore for every dot and dash."""
    return re.sub(r"\W", "_", key).upper()


@remembered
def spring_variable(key: str) -> str:
    return variable(key.replace("-", ""))


@remembered
def camel(name: str) -> str:
    return re.sub(r"-(\w)", lambda match: match[1].upper(), name)


def kebab(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"-\1", name).lower()


def parts(name: str) -> list[str]:
    return re.findall(r"(?<=\[)[^\]]*(?=\])|[^.\[\]]+", name)


@remembered
def spring_binding(name: str, in_env: bool, key: str) -> int:
    if name == key or (in_env and name.upper() == spring_variable(key)):
        return 3
    if in_env and name.upper() == variable(key):
        return 2
    if in_env and "." not in name:
        return 0
    return int([flat(part) for part in parts(name)] == [flat(part) for part in parts(key)])


@remembered
def quarkus_binding(name: str, in_env: bool, key: str) -> int:
    if in_env and "." not in name:
        return int(name.upper().replace("__", "_") == variable(key))
    return int(name.replace('"', "") == key)


def exact_binding(name: str, in_env: bool, key: str) -> int:
    return int(name == key)


def micronaut_binding(name: str, in_env: bool, key: str) -> int:
    """Micronaut tries a dot and a dash for each underscore of a variable."""
    return spring_binding(name, in_env, key) or int(in_env)
