"""What each PostgreSQL driver does to a session by itself."""

from poollint.model.finding import Remedy
from poollint.model.pool import Feature, Pool, SessionUse
from poollint.model.text import HOLE, Text
from poollint.parsing.sql import add_timeouts, startup_uses
from poollint.parsing.urls import Url
from poollint.readers.clients.python.conversions import as_text
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.values import (
    MISSING,
    Collection,
    Const,
    Dict,
    Value,
    is_missing,
    is_none,
    plain,
    truth,
)

_ASYNCPG_CURE = (
    'pass connect_args={"statement_cache_size": 0, "prepared_statement_cache_size": 0, '
    '"prepared_statement_name_func": lambda: f"__asyncpg_{uuid4()}__"}'
)
# asyncpg sends every other key of a DSN's query string as a start-up parameter.
_ASYNCPG_DSN_KEYS = ("host", "port", "dbname", "database", "user", "pass", "ssl", "krb", "gss")


def add_libpq_startup(pool: Pool, url: Url, keywords: Dict, environ: Dict) -> None:
    in_url = Const(url.parameters.get("options"), origin=url.address.origin)
    given = [keywords.get("options"), in_url, environ.get("PGOPTIONS")]
    options = next((value for value in given if isinstance(value, Const) and value.value), None)
    if options and pool.address.may_be_postgres:
        text = as_text(options)
        _add_startup(pool, "options", text)
        add_timeouts(pool, text)


def add_asyncpg_startup(pool: Pool, keywords: Dict, dsn: Url | None = None) -> None:
    settings = keywords.get("server_settings")
    sent = settings.entries() if isinstance(settings, Collection) else {}
    for name, setting in dsn.parameters.items() if dsn else ():
        if not name.startswith((*_ASYNCPG_DSN_KEYS, "target_session", "service")):
            sent.setdefault(name, Const(setting, origin=pool.address.origin))
    for name, value in sent.items():
        text = as_text(value)
        _add_startup(pool, str(name), text)
        add_timeouts(pool, text.with_value(f"{name}={text.value}"))


def _add_startup(pool: Pool, name: str, text: Text) -> None:
    origin = text.origin if text.origin.document else pool.origin
    uses = startup_uses({name: text.value}, origin) if HOLE not in name else []
    pool.session_uses += tuple(uses)


def add_psycopg_statements(pool: Pool, keywords: Dict, cure: str, doubt: str = "") -> None:
    """`cure` says where prepare_threshold goes for the library on top."""
    threshold = keywords.get("prepare_threshold", Const(5))
    if not is_none(threshold):
        what = "psycopg prepares and names a statement that it runs often"
        _add_statements(pool, what, threshold, "prepare_threshold", cure, doubt)


def add_asyncpg_statements(pool: Pool, keywords: Dict) -> None:
    cache = keywords.get("statement_cache_size", Const(100))
    if plain(cache) != 0:
        what = "asyncpg prepares and names every statement"
        _add_statements(pool, what, cache, "statement_cache_size", "pass statement_cache_size=0")


def add_sqlalchemy_asyncpg_statements(
    pool: Pool, url: Url, keywords: Dict, versions: Versions, doubt: str
) -> None:
    """Only both caches off with unique names is safe on every asyncpg release."""
    cache = keywords.get("statement_cache_size", Const(100))
    in_url = url.parameters.get("prepared_statement_cache_size") == "0"
    own_cache_off = in_url or plain(keywords.get("prepared_statement_cache_size")) == 0
    cache_off = plain(cache) == 0
    names = keywords.get("prepared_statement_name_func", MISSING)
    # A connection class of the application's own is how names were made unique before 2.0.
    renamed = (not is_missing(names) and truth(names)) or "connection_class" in keywords.table
    keeps_none = own_cache_off or pool.overflow is None
    if renamed and cache_off and keeps_none:
        return
    safe_when_recent = (keeps_none and not pool.pre_ping) if renamed else cache_off
    recent = versions.at_least("asyncpg", 0, 31)
    if safe_when_recent and recent:
        return
    if safe_when_recent and recent is None:
        doubt = doubt or "asyncpg is older than 0.31"
    what = "SQLAlchemy prepares and names every statement on asyncpg"
    _add_statements(pool, what, cache, "statement_cache_size", _ASYNCPG_CURE, doubt)


def _add_statements(
    pool: Pool, what: str, switch: Value, name: str, cure: str, doubt: str = ""
) -> None:
    unsure = switch.trace.assumed if isinstance(switch, Const) else f"{name} leaves them on"
    origin = switch.origin if switch.origin.document else pool.origin
    use = SessionUse(Feature.NAMED_STATEMENTS, what, origin, Remedy(cure), assumed=doubt or unsure)
    pool.session_uses += (use,)
