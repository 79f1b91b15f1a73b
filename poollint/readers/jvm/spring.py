"""Spring Boot's data source."""

from __future__ import annotations

from poollint.readers.container import Container
from poollint.readers.jvm import hikari
from poollint.readers.jvm.jdbc import add_driver, find_target, is_local
from poollint.readers.jvm.section import Section
from poollint.readers.jvm.settings import Settings, Source
from poollint.readers.reading import Reading

HIKARI = "spring.datasource.hikari"


def read_spring(container: Container) -> Reading:
    settings = Settings([Source(container.env.variables, True)], container.env, blind=True)
    section = Section(hikari.LIBRARY, settings, HIKARI, settings.section(HIKARI, hikari.KEYS))
    url = section.values.get("jdbc-url") or settings.get("spring.datasource.url")
    if is_local(url):
        return Reading()
    user = settings.get("spring.datasource.username")
    origin = url.text.origin if url else container.origin
    target = find_target(settings, url, user, "SPRING_DATASOURCE_URL", origin)
    pool = hikari.hikari_pool(section, origin, target.address, None)
    add_driver(pool, target, None, settings.doubt("prepareThreshold", ""))
    return Reading([pool], problems=section.problems)
