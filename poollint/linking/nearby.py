"""The server that a client most likely uses, where its host is out of sight."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from poollint.linking.directory import Directory
from poollint.linking.points import Endpoint
from poollint.linking.router import Route, Router
from poollint.model.database import Database
from poollint.model.origin import Origin, Recipe
from poollint.model.pool import Address, engines_agree, is_local
from poollint.model.workload import Workload
from poollint.parsing.paths import parent
from poollint.readers.containers.conventions import names_a_database
from poollint.readers.kubernetes.routes import database_services
from poollint.readers.reading import Reading
from poollint.sources.objects import SECRET, Objects

_HOSTED = r"(?i)(?<![a-z])(?:rds|aurora|cloud-?sql)(?![a-z])"  # in the name of a host's Secret
_SECOND = r"(?i)replica|read|(?<![a-z])ro(?![a-z])"  # in a key, for another server than the main
# In a Secret's key, these say how an address is spelt and not which server it is for.
_FORMS = r"jdbc|ur[il]|dsn|host(?:name)?|endpoint|conn(?:ection)?|string|db|database|[\W_]"


def chart_of(origin: Origin) -> tuple[Recipe | None, str] | None:
    """The release that an object is rendered in, and which of its charts has the template.

    The OpenShift Templates of one directory are as one chart.
    """
    trace = origin.document and origin.document.trace
    if trace and trace.written and trace.written.keys[:1] == ("objects",):
        return None, parent(origin.path or "")
    if not (trace and trace.recipe and trace.recipe.tool == "helm"):
        return None
    return trace.recipe, (origin.path or "").rpartition("templates/")[0]


def _home_of(origin: Origin, namespace: str) -> tuple[str, str]:
    """Its namespace, or where it may have been given none, its directory."""
    return namespace, parent(origin.path or "") if namespace == "default" else ""


class Nearby:
    """Only files are judged so. The webhook links a part of a cluster at a time."""

    def __init__(
        self, readings: Sequence[Reading], directory: Directory, router: Router, objects: Objects
    ) -> None:
        self._readings, self._directory = readings, directory
        self._router, self._objects = router, objects
        self._in_secret: dict[Hashable, Database] = {}
        self._nameless: dict[Hashable, list[Database]] = defaultdict(list)

    def only_server(self, workload: Workload, address: Address) -> Route | None:
        """Its chart's one server, or else its namespace's if no chart or client has that."""
        if any(pool.address.host and not is_local(pool.address.host) for pool in workload.pools):
            return None
        if not workload.origin.path or (address.gap and re.search(_HOSTED, address.gap.name)):
            return None
        chart, home = chart_of(workload.origin), _home_of(workload.origin, workload.namespace)
        own = self._within(chart, workload.namespace) if chart else []
        servers = own or self._within(home, workload.namespace)
        if len(servers) != 1 or not isinstance(server := servers[0], Database):
            return None
        is_anothers = not own and (chart_of(server.origin) or server in self._named)
        if is_anothers or address.engine not in ("", server.engine):
            return None
        if not address.engine and self._is_named_for_other_store(workload, server):
            return None
        where = "deployed with it" if own else "the only server beside it"
        doubt = f"{workload.id} uses {server.name}, which is {where}"
        return Route(server, "the only server that is deployed with it", assumed=doubt)

    def only_managed(self, workload: Workload, address: Address) -> Route | None:
        """The one managed server, for a client with its host in a Secret and no server near it."""
        if address.host or not (workload.origin.path and address.gap and address.gap.secret):
            return None
        if len(servers := self._managed) != 1 or re.search(_SECOND, address.gap.key):
            return None
        scopes = chart_of(workload.origin), _home_of(workload.origin, workload.namespace)
        is_near = any(self._within(scope, workload.namespace) for scope in scopes if scope)
        if is_near or not engines_agree(address.engine, (server := servers[0]).engine):
            return None
        doubt = f"{workload.id} uses {server.name}, which is the only managed server in sight"
        return Route(server, "the only managed server in sight", assumed=doubt)

    def _is_named_for_other_store(self, workload: Workload, server: Database) -> bool:
        """api-db-backup is for MongoDB at api-db, and not for the ui-db beside it."""

        def likeness(name: str) -> int:
            return len({*name.split("-")} & {*workload.name.split("-")})

        own = max(map(likeness, [server.name.rpartition("/")[2], *server.services]))
        others = self._objects.referring(("serves documents", workload.namespace))
        return any(likeness(each.name) > own for each in others)

    def same_secret(self, workload: Workload, address: Address, route: Route) -> Route | None:
        """One Secret's DB_HOST and JDBC_URL are for one server. Its REPLICA_URL is not.

        The Secrets that a chart writes from its installer's values are as one.
        """
        gap, server = address.gap, route.endpoint
        if not (workload.origin.path and gap and isinstance(server, Database)):
            return None
        if server.secrets != [gap.secret] or server.hosts:
            return None
        namespace, _, name = gap.secret.partition("/")
        secret = self._objects.get(SECRET, namespace, name)
        key = (
            (secret and chart_of(secret.origin)) or gap.secret,
            re.sub(_FORMS, "", gap.key.lower()),
        )
        first = self._in_secret.setdefault(key, server)
        if first is server or not engines_agree(first.engine, address.engine):
            return None
        return route._replace(endpoint=first, assumed=f"{workload.id} uses {first.name}")

    def same_chart(self, workload: Workload, address: Address, route: Route) -> Route | None:
        """Clients with no host at all share a server if they share a chart, or its password."""
        server = route.endpoint
        if address.host or not (isinstance(server, Database) and server.is_nameless):
            return None
        secrets = (each for each in address.secrets if names_a_database(each.partition("/")[2]))
        if not (workload.origin.path and (scope := chart_of(workload.origin) or tuple(secrets))):
            return None
        earlier = self._nameless[scope, workload.namespace]
        first = next((e for e in earlier if engines_agree(e.engine, address.engine)), None)
        if first is None:
            earlier.append(server)
        if first is None or first is server:
            return None
        first.engine = first.engine or address.engine
        return route._replace(endpoint=first, assumed=f"{workload.id} uses {first.name}")

    def _within(self, scope: Hashable, namespace: str) -> list[Endpoint]:
        """Where no server is in sight, a Service with a database's port stands for one."""
        return self._servers.get(scope) or [
            self._router.by_host(service.name, address, namespace, False).endpoint
            for service, address in database_services(namespace, self._objects)
            if scope in (chart_of(service.origin), _home_of(service.origin, namespace))
        ]

    @cached_property
    def _managed(self) -> list[Database]:
        """One that a platform makes in a namespace is for the application that asks for it."""
        servers = self._directory.databases.values()
        return [each for each in servers if each.host_patterns and not each.namespace]

    @cached_property
    def _servers(self) -> dict[Hashable, list[Endpoint]]:
        """By chart, and by namespace. An operator's replicas are not counted apart."""
        servers: dict[Hashable, list[Endpoint]] = defaultdict(list)
        for each in self._readings:
            for server in each.databases[: None if each.accounted else 1]:
                origin = each.accounted.origin if each.accounted else server.origin
                for scope in (chart_of(origin), _home_of(origin, server.namespace)):
                    servers[scope].append(self._directory.databases[server])
        return servers

    @cached_property
    def _named(self) -> set[Endpoint]:
        """The servers that are known to be in use. No server is run just for its backup job."""
        found = set()
        for pod in self._readings:
            pools = [(e.address, p.namespace) for p in pod.poolers for e in p.entries.values()]
            lasting = (each for each in pod.workloads if not each.kind.lower().endswith("job"))
            pools += [(p.address, each.namespace) for each in lasting for p in each.pools]
            found |= {self._router.route(*each, pod, "").endpoint for each in pools}
        return found
