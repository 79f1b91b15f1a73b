"""Flyway and Liquibase, which borrow from the application's pool unless they have their own URL."""

from poollint.model.finding import Remedy
from poollint.model.pool import Feature, Pool, PoolKind, SessionUse
from poollint.readers.clients.jvm.pools.jdbc import add_driver, find_target, is_in_process
from poollint.readers.clients.jvm.runtime import Runtime

_TRANSACTION_LOCK_SINCE = (9, 1, 2)
_LOCK_SETTING_SINCE_BOOT = (3, 2)
_STARTERS_NEEDED_SINCE_BOOT = (4,)
_SEEN_TO_SET_SEARCH_PATH = (4, 29)
_LAST_TO_SET_SEARCH_PATH = (5, 0, 1)


def only_migrating(pools: list[Pool], tool: str) -> list[Pool]:
    """What is left of an application's pools when its image is run as a migration."""
    if own := [pool for pool in pools if pool.kind is PoolKind.MIGRATION]:
        return own
    main = pools[0]
    return [Pool.migration(tool, main.origin, main.address, *main.session_uses)]


def add_spring_migrations(runtime: Runtime) -> None:
    settings, project = runtime.settings, runtime.project
    for tool, prefix in (("Flyway", "spring.flyway"), ("Liquibase", "spring.liquibase")):
        if project is None:
            is_present = settings.has_under(prefix)
        elif (project.build.boot or ()) >= _STARTERS_NEEDED_SINCE_BOOT:
            is_present = project.build.has(f"spring-boot-(?:starter-)?{tool.lower()}$")
        else:
            is_present = project.build.has(rf"(?:org\.|spring-boot-starter-){tool.lower()}")
        if is_present and not settings.is_off(f"{prefix}.enabled"):
            add_migrations(runtime, tool, prefix, f"{prefix}.url", f"{prefix}.user")


def add_migrations(runtime: Runtime, tool: str, prefix: str, url_key: str, user_key: str) -> None:
    settings = runtime.settings
    main = runtime.opened[0] if runtime.opened else None
    url, user = settings.get(url_key), settings.get(user_key)
    if user and not url and main:
        url = main.target.url
    if url and url.text.value and not is_in_process(url):
        target = find_target(settings, url, user, "", url.text.origin)
        target.address.user = target.address.user or (main.pool.address.user if main else None)
        pool = Pool.migration(tool, url.text.origin, target.address)
        add_driver(pool, target, runtime.versions.pgjdbc, "")
        runtime.reading.pools.append(pool)
    elif main and not url:
        pool = main.pool
    else:
        return
    cure = f"point {url_key} straight at the server"
    if tool == "Flyway":
        use = _flyway_lock(runtime, prefix, pool, cure)
    else:
        use = _liquibase_path(runtime, pool, cure)
    if use and pool.address.may_be_postgres:
        switch = settings.get(f"{prefix}.enabled")
        if switch and (switch.text.assumed or not switch.text.complete):
            use = use._replace(assumed=f"{switch.text.name} is not turned off")
        pool.session_uses += (use,)


def _flyway_lock(runtime: Runtime, prefix: str, pool: Pool, cure: str) -> SessionUse | None:
    version, key = runtime.versions.flyway, f"{prefix}.postgresql.transactional-lock"
    boot = runtime.build and runtime.build.boot
    setting = runtime.settings.get(key)
    if version and version < _TRANSACTION_LOCK_SINCE:
        what = f"Flyway {version[0]} takes a session advisory lock at start-up"
        remedy = Remedy(f"{cure}, or upgrade Flyway to 9.1.2 or later")
        return SessionUse(Feature.ADVISORY_LOCK, what, pool.address.origin, remedy)
    if setting and runtime.settings.is_off(key) and not (boot and boot < _LOCK_SETTING_SINCE_BOOT):
        what = f"{setting.text.name} makes Flyway take a session advisory lock"
        origin, doubt = setting.text.origin, setting.text.assumed
        return SessionUse(Feature.ADVISORY_LOCK, what, origin, Remedy(cure), assumed=doubt)
    return None


def _liquibase_path(runtime: Runtime, pool: Pool, cure: str) -> SessionUse | None:
    version = runtime.versions.liquibase
    if not (version and _SEEN_TO_SET_SEARCH_PATH <= version <= _LAST_TO_SET_SEARCH_PATH):
        return None
    is_proven = version[:2] == _SEEN_TO_SET_SEARCH_PATH
    doubt = "" if is_proven else "this release of Liquibase still does as 4.29 did"
    what = "Liquibase sets search_path for the session at start-up"
    return SessionUse(
        Feature.SESSION_STATE, what, pool.address.origin, Remedy(cure), "search_path", assumed=doubt
    )
