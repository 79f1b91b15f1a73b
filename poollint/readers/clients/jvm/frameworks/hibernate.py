"""The pool that Hibernate makes itself, where no framework hands it a data source."""

import re

from poollint.model.text import Text
from poollint.parsing.spans import excerpt
from poollint.readers.clients.jvm.config.key_spellings import kebab
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.pools.libraries import HIKARI, Library, Limit
from poollint.readers.clients.jvm.project import Project
from poollint.readers.clients.jvm.runtime import Runtime

_FILES = ("hibernate.properties", "hibernate.cfg.xml", "META-INF/persistence.xml")
_PROPERTY = re.compile(
    r'(?s:<!--.*?(?:-->|\Z))|<property\s+name="([\w.]+)"\s*(?:value="([^"]*)"|>\s*([^<]*?)\s*<)'
    r"|(?m:^[ \t]*(hibernate\.[\w.]+)[ \t]*[=: ][ \t]*(\S*))"
)
_PREFIX = r"^(?:(?:javax|jakarta)\.persistence\.jdbc\.|(?:hibernate\.)?(?:connection\.)?)"
_BUILT_IN = Library("Hibernate's built-in pool", size=Limit("pool_size", 20))
_C3P0 = Library("c3p0", size=Limit("c3p0.max_size", 15), pre_ping=None)


def open_hibernate(runtime: Runtime, project: Project) -> None:
    found = {}
    for name in _FILES:
        if path := project.resource(name):
            file = project.tree.read(path)
            for match in _PROPERTY.finditer(file.value):
                if key := match[1] or match[4]:
                    text = excerpt(file, *match.span(match.lastindex or 0), key)
                    text.value = text.value.replace("&amp;", "&")
                    found[re.sub(_PREFIX, "", key)] = text
    url = found.get("url") or found.get("hikari.jdbcUrl") or found.get("hikari.dataSource.url")
    if url is None or "datasource" in found:
        return
    provider = found["provider_class"].value.lower() if "provider_class" in found else ""
    values: dict[str, Text] = found | {"url": url}
    if "c3p0.maxPoolSize" in found:  # c3p0's own name, which Hibernate passes on
        values.setdefault("c3p0.max_size", found["c3p0.maxPoolSize"])
    library = _BUILT_IN
    # Its own choice follows the keys that are set, if the module for that pool is there.
    for mark, pool in (("hikari", HIKARI), ("c3p0", _C3P0)):
        is_keyed = any(key.startswith(f"{mark}.") for key in found)
        is_chosen = not provider and is_keyed and project.build.has(f"hibernate-{mark}")
        if mark in provider or is_chosen:
            library = pool
    if library is HIKARI:
        values = {kebab(key[7:]): text for key, text in found.items() if key.startswith("hikari.")}
        values["jdbc-url"] = url
    doubt = "its code does not override Hibernate's settings"
    runtime.open(DataSource(url.origin, library.name, values=values, doubt=doubt), library)
