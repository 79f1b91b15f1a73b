"""Entries of Django's DATABASES that a library makes from a URL."""

from poollint.readers.clients.python.conversions import as_string, as_switch
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries import dotenv
from poollint.readers.clients.python.libraries.django import PARTS
from poollint.readers.clients.python.libraries.urls import url_parts
from poollint.readers.clients.python.pools.arguments import keywords_in
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    Const,
    Dict,
    Trace,
    Value,
    dict_of,
    truth,
)

_BACKENDS = {
    **dict.fromkeys(("postgres", "postgresql", "pgsql", "psql"), "django.db.backends.postgresql"),
    **dict.fromkeys(("mysql", "mysql2"), "django.db.backends.mysql"),
    "postgis": "django.contrib.gis.db.backends.postgis",
    "sqlite": "django.db.backends.sqlite3",
    "oracle": "django.db.backends.oracle",
}


@getter("dj_database_url.DEFAULT_ENV")
def _default_variable(machine: Machine, _: Value) -> Value:
    return Const("DATABASE_URL")


@model("dj_database_url.config dj_database_url.parse environ.Env.db_url_config")
def _database_url(call: Call) -> Value:
    if not call.name.endswith("url.config"):
        return entry_from(call, call.arg(0, "url"))
    name = call.arg(0, "env", _default_variable(call.machine, NONE))
    url = dotenv.variable(call.machine, name, call.arg(1, "default"))
    return Dict(trace=url.trace) if truth(url) is False else entry_from(call, url)


@model("environ.Env.db environ.Env.db_url environs.Env.dj_db_url")
@model("environ.FileAwareEnv.db environ.FileAwareEnv.db_url")
def _database_variable(call: Call) -> Value:
    name = call.arg(0, "var", Const("DATABASE_URL"))
    return entry_from(call, dotenv.variable(call.machine, name, call.arg(1, "default", MISSING)))


def entry_from(call: Call, url: Value) -> Dict:
    """An entry of DATABASES from a URL."""
    parts = url_parts(url)
    query = keywords_in(parts["query"]).entries()
    entry = {key: parts[part] for key, part in PARTS.items()}
    entry["ENGINE"] = call.keywords.get("engine", _backend(parts["drivername"]))
    for key in ("conn_max_age", "conn_health_checks", "disable_server_side_cursors"):
        in_url = dotenv.cast(query.pop(key, Const(0)), "int" if key == "conn_max_age" else "bool")
        entry[key.upper()] = call.keywords.get(key, in_url)
    if "pool" in query:
        query["pool"] = as_switch(query["pool"])
    return dict_of({**entry, "OPTIONS": dict_of(query)}, call.origin)


def _backend(scheme: Value) -> Value:
    """Settings often test it, to give PostgreSQL options of its own."""
    name = as_string(scheme)
    if name.complete:
        return name.but(value=_BACKENDS.get(name.value, name.value))
    return Const(_BACKENDS["postgres"], trace=Trace(assumed="its database is PostgreSQL"))
