"""Keycloak's pool, from its arguments, its variables and keycloak.conf."""

from __future__ import annotations

from dataclasses import replace

from poollint.model.text import Text
from poollint.readers.clients.jvm.config.key_spellings import quarkus_binding
from poollint.readers.clients.jvm.config.settings import Settings, Source, Value
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup, argument_source
from poollint.readers.clients.jvm.pools.libraries import AGROAL, Limit
from poollint.readers.clients.jvm.runtime import Runtime

_KEYCLOAK = replace(
    AGROAL,
    name="Keycloak",
    size=Limit("db-pool-max-size", 100),
    lifetime=Limit("db-pool-max-lifetime", 0),
    wait=None,
    url="db-url",
    keys={},
)
_CONFIGURATION = "/opt/keycloak/conf/keycloak.conf"
_OFFICIAL_IMAGES = ("keycloak/keycloak", "bitnami/keycloak", "bitnamilegacy/keycloak")
_BITNAMI = {
    "KEYCLOAK_DATABASE_VENDOR": "kc.db",
    "KEYCLOAK_DATABASE_HOST": "kc.db-url-host",
    "KEYCLOAK_DATABASE_PORT": "kc.db-url-port",
    "KEYCLOAK_DATABASE_NAME": "kc.db-url-database",
    "KEYCLOAK_DATABASE_USER": "kc.db-username",
}
_SCHEMES = {"postgres": "postgresql", "mssql": "sqlserver", "dev-file": "h2", "dev-mem": "h2"}


def read_settings(files: Locations, startup: Startup) -> Settings:
    variables = startup.env.variables
    sources = [
        argument_source(startup.arguments, "kc.", spaced=True),
        Source(variables, is_env=True),
        Source({key: variables[name] for name, key in _BITNAMI.items() if name in variables}),
    ]
    blind = not files.container.repository.endswith(_OFFICIAL_IMAGES)
    documents = [
        replace(document, values={f"kc.{key}": text for key, text in document.values.items()})
        for document in files.load(_CONFIGURATION, "properties")
    ]
    settings = Settings(sources, startup.env, quarkus_binding, blind=blind).over(documents)
    settings.by_variables = True
    return settings


def open_pools(runtime: Runtime) -> None:
    settings = runtime.settings
    if not (settings.has_under("kc.db") or settings.gap("")):
        return  # it keeps its data in a file
    source = DataSource(runtime.container.origin, prefix="kc", url_key="kc.db-url")
    if opened := runtime.open(source, _KEYCLOAK, _url(settings)):
        user = settings.get("kc.db-username")
        if user and user.text.complete:
            opened.pool.address.user = user.text.value


def _url(settings: Settings) -> Value | None:
    vendor = settings.string("kc.db")
    scheme = _SCHEMES.get(vendor, vendor if vendor.isalpha() else "postgresql")
    host = settings.get("kc.db-url-host") or (settings.get("kc.db") if scheme == "h2" else None)
    if host is None:
        return None
    port, database, rest = (
        settings.string(f"kc.db-url-{each}") for each in ("port", "database", "properties")
    )
    url = f"jdbc:{scheme}://{host.text.value}{port and ':'}{port}/{database or 'keycloak'}{rest}"
    return Value(Text.built(url, host.text.origin.at(1, 1, 0), (host.text,), host.text.name))
