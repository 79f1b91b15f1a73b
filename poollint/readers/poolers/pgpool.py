"""Pgpool-II, from pgpool.conf and from the variables of its own image and Bitnami's."""

import re

from poollint.catalogue.poolers import PGPOOL
from poollint.model.pooler import Entry, Knob
from poollint.model.text import HOLE, Text
from poollint.parsing.spans import excerpt
from poollint.readers.containers.container import Container, Env
from poollint.readers.poolers import configured
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import named
from poollint.readers.servers.startup import Server, port_number, variable
from poollint.readers.servers.templates import filled

_PGPOOL = Server(re.compile(r"pgpool(?:2|-ii)?"), ("pgpool",), 9999)
_BITNAMI_PORT = 5432
_LINE = re.compile(r"^[ \t]*(\w+)[ \t]*+=?[ \t]*+(?:'([^'\n]*)'|([^\s#]+))", re.M)
_MAX_BACKENDS = 128
_OFF = "off", "no", "false", "0"


def read(container: Container) -> Reading | None:
    if (image := _PGPOOL.image_of(container)) is None:
        return None
    pooler = configured.new_pooler(container, PGPOOL, _BITNAMI_PORT if "bitnami" in image else 9999)
    file = configured.configuration(container, _PGPOOL, "/etc/pgpool2/pgpool.conf")
    written = _settings_in(file, container.env) if file else {}

    def setting(key: str) -> Text | None:
        names = f"PGPOOL_PARAMS_{key.upper()}", f"PGPOOL_{key.upper()}"
        return variable(container, *names) or written.get(key)

    hosts = [
        (setting(f"backend_hostname{n}"), setting(f"backend_port{n}")) for n in range(_MAX_BACKENDS)
    ]
    servers = [(host.value, port.value if port else 5432) for host, port in hosts if host]
    source = hosts[0][0]
    if nodes := setting("backend_nodes"):  # 0:HOST:PORT,1:HOST:PORT
        parts = (each.split(":") for each in re.split("[,;]", nodes.value))
        servers, source = [(p[1], [*p, "5432"][2]) for p in parts if p[1:]], nodes
    if not (servers and source) or (file and file.value == HOLE):
        return configured.out_of_sight(pooler, file)
    pooler.entries["*"] = Entry("*", configured.backend(source, servers))
    pooler.unseen = container.env.doubt("PGPOOL_NUM_INIT_CHILDREN")
    if "include" in written:
        pooler.unseen = "the file that pgpool.conf includes changes no limit"
    if port := setting("port") or setting("port_number"):
        pooler.port = port_number(port)
    if children := setting("num_init_children"):
        configured.set_number(pooler.settings, "num_init_children", children)
    cache = setting("connection_cache") or setting("enable_connection_cache")
    if not (cache and cache.value.lower() in _OFF):
        doubt = "each of Pgpool-II's children comes to keep a connection for each login"
        kept = pooler.number(Knob.POOL_SIZE).assuming(doubt)
        pooler.settings.numbers[pooler.key(Knob.KEPT_OPEN)] = kept
    return Reading(poolers=[pooler])


def _settings_in(file: Text, env: Env) -> dict[str, Text]:
    return {
        line[1].lower(): named(filled(excerpt(file, *line.span(line.lastindex or 0)), env), line[1])
        for line in _LINE.finditer(file.value)
    }
