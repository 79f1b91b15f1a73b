"""Cloud SQL: a tier's limit, and which instance lies behind each local port of its proxy."""

from bisect import bisect_right

from poollint.model.pool import Address
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.regex import lazy_regex
from poollint.parsing.urls import host_gap
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading, Tunnel
from poollint.readers.servers.startup import flags, variable

PROXY = lazy_regex(r"cloud-?sql-?proxy|cloud_sql_proxy|gce-proxy")

# project:region:instance, then version 1's =tcp:[host:]port or version 2's ?port=.
_INSTANCE = lazy_regex(
    rf"(?:^|(?<=[=,\s\"']))(?P<name>(?:[\w.{HOLE}-]+:){{2,3}}[\w{HOLE}-]+|{HOLE})"
    r"(?:=tcp:(?:[\d.]+:)?(?P<tcp>\d{1,5})|\?(?:\S*&)?port=(?P<query>\d{1,5}))?(?=$|[,\s?&=\"'])"
)
_PORT = lazy_regex(r"(?:^|\s)(?:--port|-p)[= ](\d{1,5})\b")
# Flags whose value could be an unknown text too, and is no instance.
_OTHER_FLAG = lazy_regex(rf"(?:^|\s)--?(?!instances)[\w-]+={HOLE}|(?:--port|-p|-file) {HOLE}")
_SHARED_CORE = {"db-f1-micro": 25, "db-g1-small": 50}
_GB_STEPS = (6, 7.5, 15, 30, 60, 120)
_LIMITS = (100, 200, 400, 500, 600, 800, 1000)
_CUSTOM = lazy_regex(r"db-custom-(?:\w+-)?\d+-([0-9]{1,7})")


def limit_of_tier(tier: str) -> int | None:
    """PostgreSQL's default max_connections, which follows from the machine's memory."""
    if custom := _CUSTOM.fullmatch(tier):
        return _LIMITS[bisect_right(_GB_STEPS, int(custom[1]) / 1024)]
    return _SHARED_CORE.get(tier)


def read_proxy(container: Container) -> Reading:
    proxies = (each.argv for each in container.commands if PROXY.search(each.argv[0].value))
    given = next(proxies, container.written_command)
    for name in container.env.variables:
        if name.startswith("CSQL_PROXY_INSTANCE_CONNECTION_NAME"):
            given = [*given, *flags(container, name)]
    line = Text.built(" ".join(word.value for word in given), container.origin, given)
    base = variable(container, "CSQL_PROXY_PORT")
    first = _PORT.search(line.value) or _PORT.search(f"-p {base.value}" if base else "")
    tunnels = []
    following = int(first[1]) if first else None
    for match in _INSTANCE.finditer(_OTHER_FLAG.sub("", line.value)):
        own = match["tcp"] or match["query"]
        target = Address(match["name"].lower(), engine="", origin=container.origin)
        if HOLE in match["name"]:
            target.host, target.gap = None, host_gap(line)
        tunnels.append(Tunnel(int(own) if own else following, target))
        # Instances without a port of their own count up from --port.
        following = following + 1 if following and not own else following
    unseen = Address(engine="", origin=container.origin, gap=Gap("the proxy's instance is unknown"))
    return Reading(tunnels=tunnels or [Tunnel(following, unseen)])
