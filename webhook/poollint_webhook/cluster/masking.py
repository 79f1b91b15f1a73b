"""Objects without their passwords, for the ledger, which more people can read than the object.

A variable or file is kept only if it looks like a database setting, and then without any password
inside it. What is left out becomes a hole, which readers take as unknown.
"""

import base64
import re
from collections.abc import Iterable
from typing import Any

from poollint.model.text import HOLE
from poollint.parsing.secrets import SECRET_WORD
from poollint.readers.containers.conventions import names_a_database
from poollint.sources.objects import Json, mapping

MAX_SETTING_LENGTH = 65_536  # anything longer is a dashboard or a bundle
# Wider than in reports, since the ledger keeps whole values and an excerpt does not.
_SECRET = rf"(?:{SECRET_WORD}|pw\b|cred|salt|key(?!cloak)|auth\b|authorization)"
_SECRET_NAME = re.compile(_SECRET, re.I)
_SECRET_FIELD = re.compile(r"password|passwd|token", re.I)  # "key" and "secretName" are references
_SETTING_NAME = re.compile(
    r"pool|conn|overflow|worker|concurrency|process|thread|^pg|host|port|user|dbname|ur[il]|dsn"
    r"|spring|uwsgi|gunicorn|granian|opt(?:ion)?s|flags|auth_|timeout",
    re.I,
)
_DATABASE_TEXT = re.compile(
    r"postgres|mysql|mariadb|jdbc|pgbouncer|hikari|datasource|max.connections|pool.(?:size|mode)"
    r"|\b(?:host|workers|processes) ?=",
    re.I,
)
_SMALL_NUMBER = re.compile(r"\s*-?\d{1,5}\s*")
_VALUE = r"""(?:(?<=')(?:[^'\\]|\\.|'')*|(?<=")(?:[^"\\]|\\.)*|[^\s&]+)"""
_URL_PART = re.compile(r"(?:(?!://)\S)+")
_NOT_BEFORE_A_PORT = re.compile(r":(?!\d+(?:/[\w-]*)?[?;])")
_BEFORE_A_SECRET = rf"--[\w-]{{0,64}}{_SECRET}\w*|password|identified by"
# In each, the first group stays and the rest of the match goes.
_IN_A_LINE = [
    re.compile(rf"""({_SECRET}[\w.-]{{0,64}}["']? *[=:] *["']?){_VALUE}""", re.I),
    re.compile(rf"""((?:{_BEFORE_A_SECRET}) +["']?){_VALUE}""", re.I),
    re.compile(r"((?<!\S)-p)(?!\d{1,5}\b)\S+"),  # mysql -pPASSWORD
    re.compile(r'^( *"[^"]*" +)".*"', re.M),  # a line of PgBouncer's userlist
]
_IN_A_FILE = [
    re.compile(r"^([ \t]*[#;!]).*", re.M),
    # A setting of its own, with any lines that continue it.
    re.compile(
        rf"^(([ \t]*)(?=[\w.-]*{_SECRET})[\w.-]+[ \t]*[=: ][ \t]*)(?:.*\\\r?\n)*.*(?:\n\2[ \t].*)*",
        re.I | re.M,
    ),
]
_SETTINGS_FILES = (".ini", ".conf", ".cnf", ".toml", ".properties", ".yml", ".yaml")
_UNREAD_FIELDS = ("livenessProbe", "readinessProbe", "startupProbe", "affinity", "tolerations")


def is_database_setting(name: str, value: str) -> bool:
    return len(value) <= MAX_SETTING_LENGTH and bool(
        names_a_database(name) or _SETTING_NAME.search(name) or _DATABASE_TEXT.search(value)
    )


def masked(value: Any, field: str = "") -> Any:
    if isinstance(value, dict):
        if field in ("data", "annotations"):
            return {name: _setting(name, str(text)) for name, text in value.items()}
        if isinstance(value.get("name"), str) and isinstance(value.get("value"), str):
            return value | {"value": _setting(value["name"], value["value"])}
        return {key: masked(each, key) for key, each in value.items() if key not in _UNREAD_FIELDS}
    if isinstance(value, list):
        return [
            HOLE if _is_secret_flag(previous) else masked(each, field)
            for previous, each in zip([None, *value], value, strict=False)
        ]
    if not isinstance(value, str) or field.startswith("image"):
        return value
    return HOLE if _SECRET_FIELD.search(field) else _without_passwords(value)


def without_bulk(body: Json) -> Json:
    """A pod may mount hundreds of dashboards, which no reader opens."""
    data = mapping(body, "data")
    long = (name for name, text in data.items() if len(text or "") > MAX_SETTING_LENGTH)
    bulk = [name for name in long if not name.endswith(_SETTINGS_FILES)]
    return body | {"data": data | dict.fromkeys(bulk, HOLE)} if bulk else body


def masked_secret(body: Json) -> Json:
    data = {}
    for name, encoded in mapping(body, "data").items():
        text = _setting(name, base64.b64decode(encoded or "").decode(errors="replace"))
        data[name] = base64.b64encode(text.encode()).decode()
    return body | {"data": data}


def _setting(name: str, value: str) -> str:
    if _SECRET_NAME.search(name):
        return HOLE
    if _SMALL_NUMBER.fullmatch(value):
        return value
    if not is_database_setting(name, value):
        return HOLE
    return _without_passwords(value, _IN_A_FILE if "\n" in value else ())


def _is_secret_flag(word: object) -> bool:
    is_flag = isinstance(word, str) and word.startswith("-") and "=" not in word
    return is_flag and bool(_SECRET_NAME.search(str(word)))


def _without_passwords(text: str, more: Iterable[re.Pattern[str]] = ()) -> str:
    if "@" in text:
        text = _URL_PART.sub(_without_login, text)
    for pattern in (*more, *_IN_A_LINE):
        text = pattern.sub(rf"\1{HOLE}", text)
    return text


def _without_login(part: re.Match[str]) -> str:
    """In user:password@host the password may itself hold any of those marks."""
    login, _, host = part[0].rpartition("@")
    colon = _NOT_BEFORE_A_PORT.search(login)
    return f"{login[: colon.end()]}{HOLE}@{host}" if colon else part[0]
