"""Follow one address to the database, pooler or proxy that answers it."""

from dataclasses import replace
from typing import NamedTuple

from poollint.catalogue.hops import load_balancer_cutoffs, mesh_cutoffs
from poollint.catalogue.poolers import hosted_at
from poollint.linking.directory import Directory
from poollint.linking.points import Endpoint, Point, Way, host_points, way_to
from poollint.model.database import Cutoff, Database
from poollint.model.pool import Address, is_local
from poollint.model.pooler import Pooler
from poollint.model.text import Gap, Missing, gap_behind
from poollint.readers.context import Context
from poollint.readers.kubernetes.external_secrets import remote_behind, remotes_in
from poollint.readers.reading import Reading, Tunnel
from poollint.sources.objects import dig, mapping

_PGBOUNCER_PORT = 6432
_USUAL_PORTS = (None, 5432, 3306)


class Route(NamedTuple):
    endpoint: Endpoint
    how: str
    proxy: Pooler | None = None
    cutoffs: tuple[Cutoff, ...] = ()
    assumed: str = ""
    is_outside: bool = False  # nothing in sight defines the endpoint


class Router:
    def __init__(self, directory: Directory, context: Context) -> None:
        self._directory = directory
        self._objects = context.objects
        self._routes: dict[tuple[str, int | None, str, bool | None], Route] = {}

    def route(self, address: Address, namespace: str, pod: Reading, owner: str) -> Route:
        """`pod` is what runs beside the client. `owner` names a database that has no other name."""
        host, gap = address.host, address.gap
        if is_local(host) and (beside := self._beside(address, namespace, pod, owner)):
            return beside
        if gap and gap.secret and (endpoint := self._directory.by_secret(gap.secret, gap.key)):
            return Route(endpoint, f"Secret {gap.secret}")
        if host and not is_local(host):
            route = self.by_host(host, address, namespace, pod.in_mesh)
            if hosted := hosted_at(address):
                if route.is_outside:
                    direct = replace(address, port=None)
                    route = self.by_host(hosted.server, direct, namespace, pod.in_mesh)
                route = route._replace(proxy=route.proxy or hosted.pooler)
            if not (address.assumed and route.is_outside and gap and gap.secret):
                return route._replace(assumed=address.assumed) if address.assumed else route
        used = {self._directory.by_secret(each, ""): each for each in address.secrets}
        if len(found := [each for each in used if each]) == 1:
            # An operator's Secret may give just the password, for a host that is elsewhere.
            is_declared = found[0] in self._directory.declared.values()
            doubt = "" if is_declared else f"{owner} connects straight to {found[0].name}"
            return Route(found[0], f"Secret {used[found[0]]}", assumed=doubt)
        if gap and gap.secret:
            if fetched := self._by_remote_key(gap, address):
                return fetched
            name = f"the database in Secret {gap.secret}" + (f" ({gap.key})" if gap.key else "")
            database = self._directory.outside((gap.secret, gap.key), name, address)
            database.secrets = [gap.secret]
            return Route(database, f"Secret {gap.secret}, which cannot be read", is_outside=True)
        if gap and gap.kind is Missing.CONFIG_MAP and "host" in gap.key.lower():
            name = f"the database in ConfigMap {gap.name} ({gap.key})"
            database = self._directory.outside((name,), name, address)
            return Route(database, gap.reason, is_outside=True)
        database = self._directory.outside((owner,), f"the database of {owner}", address)
        why = gap.reason if gap else f"its host is {host or 'not set'}"
        if not gap and (secret := gap_behind(address.assumed).secret):
            why = f"its host may be in Secret {secret}"  # localhost is only the code's fallback
        return Route(database, why, is_outside=True)

    def _by_remote_key(self, gap: Gap, address: Address) -> Route | None:
        """Secrets that fetch their host from one place lead to one server."""
        if (remote := remote_behind(self._objects, gap.secret, gap.key)) is None:
            return None
        how = f"Secret {gap.secret}, from {remote.name}"
        for database in self._directory.declared.values():
            theirs = remotes_in(self._objects, database.secrets)
            if namespaces := [each.namespace for each in theirs if each[:2] == remote[:2]]:
                break
        else:
            name = f"the database at {remote.name}"
            database = self._directory.outside(remote[:2], name, address)
            database.secrets = list(dict.fromkeys([*database.secrets, gap.secret]))
            namespaces = [database.secrets[0].partition("/")[0]]
        is_apart = remote.namespace not in ("", *namespaces)
        doubt = f"{remote.store} is one store in every namespace" if is_apart else ""
        is_outside = database not in self._directory.declared.values()
        return Route(database, how, assumed=doubt, is_outside=is_outside)

    def by_host(self, host: str, address: Address, namespace: str, in_mesh: bool | None) -> Route:
        key = host, address.usual_port, namespace, in_mesh
        if key not in self._routes:
            way = way_to(host, namespace, self._objects)
            route = self._follow(host, way, address)
            cutoffs = self._mesh(way, address.usual_port, namespace, in_mesh)
            if way.balancer:
                cutoffs += load_balancer_cutoffs(way.balancer, address.usual_port)
            reached = route.endpoint
            if isinstance(reached, Database) and not route.proxy and host not in reached.hosts:
                reached.hosts.append(host)
            self._routes[key] = route._replace(cutoffs=tuple(cutoffs))
        return self._routes[key]

    def _follow(self, host: str, way: Way, address: Address) -> Route:
        directory, port = self._directory, address.port
        services = [point for point in way.points if point.kind == "service"]
        hosts = [point for point in way.points if point.kind == "host"]
        for point in (Point("host", f"{host}:{address.usual_port}"), *services, *hosts):
            if found := directory.at(point, address.usual_port):
                first, service = found[0], f"Service {point.namespace}/{point.name}"
                how = service if point.namespace else "declared host"
                doubt = f"{how}, which selects several servers, leads to {first.name}"
                if point.kind == "service" and isinstance(first, Database):
                    first = directory.member(first, host.partition(".")[0], point.name)
                match = directory.by_pattern(host)
                proxy = match[1] if match and match[0] is first else None
                return Route(first, how, proxy, assumed=doubt if len(found) > 1 else "")
        tunnels = [tunnel for point in services for tunnel in directory.tunnels.get(point, ())]
        for tunnel in [each for each in tunnels if each.port == address.usual_port] or tunnels[:1]:
            if tunnel.target.host != host:
                beyond = self.route(tunnel.target, "", Reading(), host)
                return beyond._replace(how=f"the proxy {host}")
        if match := directory.by_pattern(hosts[-1].name):
            return Route(match[0], "the only managed server that fits its host", match[1])
        last = services[-1] if services and way.points[-1].kind == "service" else None
        if last and (endpoint := directory.by_name_alone(last)):
            doubt = f"{last.name} in namespace {last.namespace} leads to {endpoint.name}"
            return Route(endpoint, "its name alone", assumed=doubt)
        may_be_pooler = "bouncer" in host or port == _PGBOUNCER_PORT
        if may_be_pooler and (pooler := directory.standalone_pooler()):
            doubt = f"{pooler.name} configures {host}"
            return Route(pooler, "the only pgbouncer.ini", assumed=doubt)
        name = hosts[-1].name
        key = (last.name, last.namespace) if last else (name,)
        if last and ("." not in name or ".svc" in name):
            name = f"{last.namespace}/{last.name}"
        suffix = "" if port in _USUAL_PORTS else f":{port}"
        database = directory.outside((*key, suffix), name + suffix, address)
        return Route(database, "its host", is_outside=True)

    def _beside(self, address: Address, namespace: str, pod: Reading, owner: str) -> Route | None:
        """Localhost is a sidecar: a pooler, a tunnel, or the server itself."""
        neighbours: list[Endpoint | Tunnel] = [*pod.endpoints, *pod.tunnels]
        listening = [each for each in neighbours if each.port == address.usual_port]
        for each in listening or [each for each in neighbours if each.port is None]:
            if isinstance(each, Database):
                return Route(self._directory.databases[each], "the server in its pod")
            if isinstance(each, Tunnel):
                route = self.route(each.target, namespace, Reading(), owner)
                return route._replace(how="the proxy in its pod")
            return Route(each, "the pooler in its pod")
        return None

    def _mesh(self, way: Way, port: int, namespace: str, in_mesh: bool | None) -> list[Cutoff]:
        rules = [
            rule
            for rule in self._objects.referring(("directs", way.points[0].name.partition(".")[0]))
            if host_points(str(dig(rule.body, "spec", "host")).lower(), rule.namespace)[-1]
            in way.points
        ]
        if not rules or in_mesh is False:
            return []
        doubt = ""
        if in_mesh is None:
            space = self._objects.get(("", "Namespace"), "default", namespace)
            labels = mapping(space.body, "metadata", "labels") if space else {}
            if labels.get("istio-injection") == "disabled":
                return []
            if labels.get("istio-injection") != "enabled" and "istio.io/rev" not in labels:
                doubt = f"pods in namespace {namespace} have an Istio sidecar"
        return [cutoff for rule in rules for cutoff in mesh_cutoffs(rule, port, doubt)]
