"""Spring's reactive pool, which is sized by its own keys or in its URL."""

from poollint.model.finding import Remedy
from poollint.readers.clients.jvm.config.settings import Value
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.pools.libraries import R2DBC, unpool
from poollint.readers.clients.jvm.runtime import Opened, Runtime

_BASE = "spring.r2dbc"
_SIZE = "max-size"


def open_r2dbc(runtime: Runtime) -> None:
    prefix = R2DBC.spring_prefix
    source = DataSource(runtime.container.origin, name="r2dbc", base=_BASE, prefix=prefix)
    opened = runtime.open(source, R2DBC)
    url = opened.target.url if opened else None
    if opened and url and url.text.value.startswith("r2dbc:pool:"):
        _size_from_url(opened)
    elif opened and runtime.settings.is_off(f"{prefix}.enabled"):
        unpool(opened.pool)


def _size_from_url(opened: Opened) -> None:
    section, remedy = opened.section, Remedy("remove pool: from the URL")
    for key in sorted(section.values.keys() - {"url", "username"}):
        section.refuse(key, "cannot be used with an r2dbc:pool: URL", remedy)
    if size := opened.target.parameters.get("maxSize"):
        section.values[_SIZE] = Value(size, literal=False)
        opened.pool.size = section.size(_SIZE, 0)
