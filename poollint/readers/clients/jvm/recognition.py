"""Quick tests of which JVM framework a container or a file configures a database for."""

import re
from enum import Enum
from functools import lru_cache

from poollint.parsing.decoding import MARK
from poollint.parsing.regex import lazy_regex
from poollint.readers.containers.container import Container


class Framework(Enum):
    """Each value is how its database settings start, as a first word and the one that follows."""

    QUARKUS = "quarkus", "datasource"
    MICRONAUT = "datasources", r"(?:\w+[._])?(?:url|max)"
    SPRING = "spring", "(?:datasource|r2dbc|flyway|liquibase)"
    PLAIN = "hikaricp", "configurationFile"


_HOLDS_SETTINGS = lazy_regex(r"_?J(?:AVA|DK|VM)_\w*OPT\w*|SPRING_APPLICATION_JSON|CATALINA_OPTS")
_WORTH_A_LOOK = lazy_regex(r"datasource|r2dbc|spring.flyway|hikaricp", re.I)
SETTINGS_FILES = (".properties", ".yml", ".yaml")
_HIKARI_KEY = lazy_regex(
    rf"(?:^|[\r\n{MARK}])[ \t]*(jdbcUrl|dataSourceClassName|maximumPoolSize)[=: \t]", re.I
)


def framework_of(container: Container) -> Framework | None:
    texts = []
    for name in container.env.variables:
        found = _framework_of_variable(name)
        if isinstance(found, Framework):
            return found
        if found:
            texts.append(container.env.variables[name].value)
    for words in [each.argv for each in container.commands] or [container.args or []]:
        texts += [word.value for word in words if word.value.startswith("-")]
    for path, file in container.files.items():
        if path.endswith(SETTINGS_FILES):
            if is_hikari_file(path, file.value):
                return Framework.PLAIN
            texts.append(file.value)
    return next(filter(None, map(framework_in, texts)), None) if texts else None


def framework_in(text: str) -> Framework | None:
    if not _WORTH_A_LOOK.search(text):
        return None
    for framework in Framework:
        first, second = framework.value
        start = re.search(rf"(?:(?<![\w.])|-D){first}[._:\"]", text, re.I)
        if start and re.search(rf"\b{second}", text[start.end() :], re.I):
            return framework
    return None


def is_hikari_file(path: str, text: str) -> bool:
    """By its name and a key with no prefix, or by keys that only HikariCP has."""
    if not path.endswith(".properties"):
        return False
    found = {key.lower() for key in _HIKARI_KEY.findall(text)}
    if "hikari" in path.rpartition("/")[2].lower():
        return bool(found or re.search(r"(?m)^\w+ *[=:]", text))
    return "datasourceclassname" in found or len(found) > 1


@lru_cache(maxsize=8192)
def _framework_of_variable(name: str) -> Framework | bool:
    """True for a variable whose value may hold settings."""
    named = (each for each in Framework if re.match("[._]".join(each.value), name, re.I))
    return next(named, None) or _HOLDS_SETTINGS.fullmatch(name) is not None
