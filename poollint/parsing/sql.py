"""What SQL text and start-up parameters do to a session."""

import re
from collections.abc import Iterator

from poollint.model.finding import Remedy
from poollint.model.origin import Origin
from poollint.model.pool import Feature, Pool, SessionUse
from poollint.model.quantity import UNLIMITED, Setting, known
from poollint.model.text import HOLE, Text
from poollint.parsing.durations import POSTGRES_UNITS
from poollint.parsing.regex import lazy_regex

_WORTH_READING = lazy_regex(
    r"\b(?:set|listen|prepare|temp|temporary|hold)\b|advisory|set_config", re.I
)
_NAME = rf'(?:"[^"]*"|[\w.{HOLE}])+'
_SET = lazy_regex(
    rf"SET (?:SESSION )?(?:(?P<name>{_NAME}) (?:=|TO) "
    r"|(?P<form>TIME ZONE|NAMES|SCHEMA|ROLE|AUTHORIZATION|CHARACTERISTICS) )"
)
_FORMS = {
    "TIME ZONE": "timezone",
    "NAMES": "client_encoding",
    "SCHEMA": "search_path",
    "ROLE": "role",
    "AUTHORIZATION": "session_authorization",
    "CHARACTERISTICS": "default_transaction_isolation",
}
_SET_CONFIG = lazy_regex(
    r"\bSET_CONFIG \( (?:'(?P<name>[\w.]+)'|[^,]+) , (?:[^(),]|\([^()]*\))* , FALSE \)"
)
DIRECT = "use a connection that goes straight to the server, or through a session-mode pool"
_STATEMENTS = (
    (rf"^LISTEN {_NAME}$", Feature.LISTEN, "it runs LISTEN", f"for LISTEN, {DIRECT}"),
    (
        rf"^PREPARE {_NAME} (?:\(.*?\) )?AS ",
        Feature.SQL_PREPARE,
        "it runs SQL PREPARE",
        "drop PREPARE and EXECUTE, and pass parameters through the driver",
    ),
    (
        r"\bPG_(?:TRY_)?ADVISORY_LOCK(?:_SHARED)? \(",
        Feature.ADVISORY_LOCK,
        "it takes a session advisory lock",
        "use pg_advisory_xact_lock inside a transaction",
    ),
    (
        (
            r"^CREATE (?:GLOBAL |LOCAL )?TEMP(?:ORARY)? TABLE (?!.*ON COMMIT DROP)|\bINTO"
            r" TEMP(?:ORARY)? (?=.*\bFROM\b|\w+$)(?<!INSERT INTO TEMP )"
        ),
        Feature.SESSION_OBJECT,
        "it creates a temporary table that outlives the transaction",
        "add ON COMMIT DROP, and use the table in the same transaction",
    ),
    (
        r"^DECLARE .*? CURSOR WITH HOLD\b",
        Feature.SESSION_OBJECT,
        "it declares a cursor WITH HOLD",
        "drop WITH HOLD, and read the cursor in the same transaction",
    ),
)
# The field of Pool that each parameter gives, and the unit of a bare number.
_TIMEOUTS = {
    "statement_timeout": ("statement_timeout", "ms"),
    "idle_in_transaction_session_timeout": ("idle_in_transaction_timeout", "ms"),
    "idle_session_timeout": ("idle_session_timeout", "ms"),
    "wait_timeout": ("idle_session_timeout", "s"),
}
_TIMEOUT = lazy_regex(
    rf"(?<!global[ .])\b({'|'.join(_TIMEOUTS)})\s*(?:=|\sto\s)\s*"
    r"'?(\d{1,12}(?:\.\d+)?)\s*(us|ms|s|min|h|d)?(?![\w.])",
    re.I,
)


def session_uses(sql: Text) -> list[SessionUse]:
    if not _WORTH_READING.search(sql.value):
        return []
    uses = []
    for statement in _statements(sql.value):
        if match := _SET.match(statement) or _SET_CONFIG.search(statement):
            form = match.groupdict().get("form")
            name = _FORMS[form] if form else (match["name"] or HOLE).strip('"').lower()
            uses.append(_session_state(name, sql))
        uses += [
            SessionUse(feature, what, sql.origin, Remedy(remedy), assumed=sql.assumed)
            for pattern, feature, what, remedy in _STATEMENTS
            if re.search(pattern, statement)
        ]
    return uses


def _session_state(name: str, sql: Text) -> SessionUse:
    if HOLE in name:
        remedy = Remedy("use SET LOCAL in each transaction")
        doubt = "the parameter is not one that PgBouncer tracks"
        return SessionUse(Feature.SESSION_STATE, "it runs SET", sql.origin, remedy, assumed=doubt)
    remedy = Remedy(f"remove it, and use {_role_default(name)} or SET LOCAL in each transaction")
    what = f"it sets {name} for the session"
    return SessionUse(Feature.SESSION_STATE, what, sql.origin, remedy, name, assumed=sql.assumed)


def _role_default(name: str) -> str:
    return f"ALTER ROLE ... SET {name}"


def _statements(sql: str) -> Iterator[str]:
    """Each statement in upper case, one space between tokens, without comments or free text."""
    from sqlparse import lexer, tokens

    words: list[str] = []
    for token, value in lexer.tokenize(sql.replace(HOLE, "__hole__") + "\n;"):
        if value == ";":
            yield " ".join(words).replace(" . ", ".").replace("__HOLE__", HOLE)
            words = []
        elif token in tokens.String.Single or token is tokens.Literal:
            words.append(value.upper() if re.fullmatch(r"'[\w.]+'", value) else "''")
        elif token not in tokens.Comment:
            words += value.upper().split()


def startup_uses(parameters: dict[str, str], origin: Origin) -> list[SessionUse]:
    """`parameters` are those of the start-up packet; `options` is taken apart."""
    sent = [(name.lower(), False) for name in parameters if name != "options"]
    if options := parameters.get("options"):
        inside = re.findall(r"(?:-c\s*|--)([\w.-]+)=", options)
        sent += [(name.lower().replace("-", "_"), True) for name in inside]
    return [
        SessionUse(
            Feature.STARTUP_PARAMETER,
            f"it sends {name} {'in options ' if in_options else ''}at login",
            origin,
            Remedy(f"stop sending it, and use {_role_default(name)}"),
            name,
            in_options,
        )
        for name, in_options in sent
    ]


def add_timeouts(pool: Pool, text: Text) -> None:
    """Those that a SET or an `options` string gives to each of its sessions."""
    for name, number, unit in _TIMEOUT.findall(text.value.lower()):
        field, usual_unit = _TIMEOUTS[name]
        time = float(number) * POSTGRES_UNITS[unit or usual_unit] or UNLIMITED
        timeout = known(time, text.origin, Setting(name, literal=False))
        setattr(pool, field, timeout.assuming(text.assumed))
