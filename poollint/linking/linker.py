"""Build one environment's Fleet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from poollint.linking.account import account_for
from poollint.linking.directory import Directory
from poollint.linking.nearby import Nearby, chart_of
from poollint.linking.points import declared_address
from poollint.linking.router import Route, Router
from poollint.model.database import SUPERUSER_SLOTS, Database
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.fleet import Client, Fleet
from poollint.model.load import Load
from poollint.model.pool import Address, Pool, PoolKind, engines_agree, is_local
from poollint.model.pooler import Entry, Pooler
from poollint.model.quantity import ONE, ZERO
from poollint.model.text import gap_behind
from poollint.model.workload import Scale, Workload
from poollint.readers.containers.conventions import names_a_database
from poollint.readers.context import Context
from poollint.readers.reading import Reading

_ADMIN_CONSOLE = "pgbouncer"


def link(name: str, readings: Sequence[Reading], context: Context) -> Fleet:
    """`readings` are left unchanged, and may be any part of an environment."""
    return _Linker(name, readings, context).fleet


class _Linker:
    def __init__(self, name: str, readings: Sequence[Reading], context: Context) -> None:
        self._context, self._readings = context, readings
        self._directory = Directory(readings, context)
        self._router = Router(self._directory, context)
        self._chained: list[tuple[Pooler, Entry, Route]] = []
        self._adrift: list[Client] = []
        self._owners: dict[tuple[object, ...], str] = {}
        self._nearby = Nearby(readings, self._directory, self._router, context.objects)
        self.fleet = fleet = Fleet(name)
        fleet.count_terminating_pods = context.config.count_terminating_pods
        for reading in readings:
            fleet.problems += reading.problems
            for pooler in reading.poolers:
                self._add_pooler(pooler, reading)
        for reading in readings:
            for workload in reading.workloads:
                self._add_workload(workload, reading)
            for pool in reading.pools:
                self._add_without_workload(pool)
        for pooler, entry, route in self._chained:
            self._add_chained(pooler, entry, route)
        fleet.defined = {reading.id for reading in readings}
        self._directory.adopt_standalone_limit()
        self._tidy()
        fleet.problems += self._directory.problems
        account_for(fleet, readings)
        fleet.partial = any(
            problem.trouble is Trouble.NOT_CHECKED and not problem.assumed
            for problem in fleet.problems
        )

    def _add_pooler(self, pooler: Pooler, pod: Reading) -> None:
        self.fleet.poolers[pooler] = []
        beside = Reading(databases=pod.databases, tunnels=pod.tunnels)
        for entry in pooler.entries.values():
            route = self._router.route(entry.address, pooler.namespace, beside, pooler.name)
            if isinstance(route.endpoint, Database):
                self.fleet.backends[pooler, entry.name] = route.endpoint
                self.fleet.databases.setdefault(route.endpoint, [])
            elif route.endpoint is not pooler:
                self._chained.append((pooler, entry, route))
            for host in entry.address.other_hosts:
                other = self._router.by_host(host, entry.address, pooler.namespace, None)
                if other.endpoint not in (route.endpoint, pooler):
                    doubt = f"{pooler.name} sends all its connections to {host}"
                    self._chained.append((pooler, entry, other._replace(assumed=doubt)))

    def _add_workload(self, workload: Workload, pod: Reading) -> None:
        before = len(self.fleet.clients)
        declared = self._directory.named(workload.database) if workload.database else None
        for pool in workload.pools:
            self._add_pool(workload, pool, pod, declared, self.fleet.clients[before:])
        clients = self.fleet.clients[before:]
        if clients:
            self.fleet.workloads.append(workload)
        if declared and all(client.database not in (declared, None) for client in clients):
            message = (
                f"{workload.id} is declared to use {declared.name}, but its host leads elsewhere"
            )
            remedy = Remedy("remove the declaration; the host that was read is used")
            problem = Problem(Trouble.STALE, message, workload.origin, remedy, "database")
            self.fleet.problems.append(replace(problem, subject=workload.id))

    def _add_pool(
        self,
        workload: Workload,
        pool: Pool,
        pod: Reading,
        declared: Database | None,
        earlier: list[Client],
    ) -> None:
        address = pool.address
        if workload.database and not declared:
            address = declared_address(workload, address, self._context)
        owner = self._owner(workload, address, pod.product)
        route = self._router.route(address, workload.namespace, pod, owner)
        if declared and (route.is_outside or not (address.is_read or is_local(address.host))):
            route = Route(declared, "declared")
        elif route.is_outside and not pool.tentative:
            route = self._likely(workload, pool, address, pod, route)
        alongside = [each for each in earlier if each.target is route.endpoint]
        if pool.tentative and (alongside or (route.is_outside and not self._is_used(address))):
            return
        client = self._add_client(workload, pool, address, route)
        if client and pool.stage == "init":
            later = (each for each in alongside if each.pool.stage != "sidecar")
            client.followed_by = tuple(each for each in later if each.is_counted)
        if client and route.is_outside and not (client.database and client.database.hosts):
            self._adrift.append(client)
        for host in address.other_hosts:
            other = self._router.by_host(host, address, workload.namespace, pod.in_mesh)
            if other.endpoint is not route.endpoint:
                doubt = f"{workload.id} fails over to {host}"
                self._add_client(workload, pool, address, other._replace(assumed=doubt))

    def _is_used(self, address: Address) -> bool:
        """HOST=orders.rds.example is a database's if a client in the same files connects to it."""
        host = address.host or ""
        return bool(address.origin.path) and names_a_database(host) and host in self._hosts_in_use

    @cached_property
    def _hosts_in_use(self) -> set[str | None]:
        workloads = (workload for pod in self._readings for workload in pod.workloads)
        return {pool.address.host for w in workloads for pool in w.pools if not pool.tentative}

    def _owner(self, workload: Workload, address: Address, product: str) -> str:
        """Of workloads with one program and one configuration, the first names their database."""
        if not (workload.source or product) or address.is_read:
            return workload.id
        hidden: tuple[object, ...] = (address.gap.name if address.gap else "",)
        if product and (chart := chart_of(workload.origin)):
            hidden = (chart,)
        elif address.gap:
            hidden += tuple(sorted(address.secrets))
        if not (workload.source or any(hidden)):
            return workload.id
        key = workload.namespace, workload.source or product, *hidden
        return self._owners.setdefault(key, workload.id)

    def _likely(
        self, workload: Workload, pool: Pool, address: Address, pod: Reading, route: Route
    ) -> Route:
        """In place of a `route` that ends out of sight. Each of these is an assumption."""
        if not pod.tunnels and (
            only := self._nearby.only_server(workload, address)
            or self._nearby.only_managed(workload, address)
        ):
            return only
        return (
            self._migrated(workload, pool)
            or self._prepared(workload, pool, pod)
            or self._nearby.same_secret(workload, address, route)
            or self._nearby.same_chart(workload, address, route)
            or route
        )

    def _prepared(self, workload: Workload, pool: Pool, pod: Reading) -> Route | None:
        """A pool with no address at all uses the one database that its own pod migrates."""
        if pool.kind is PoolKind.MIGRATION or not self._is_nameless(workload, pool, pod):
            return None
        steps = [
            each
            for each in workload.pools
            if each.kind is PoolKind.MIGRATION and not self._is_nameless(workload, each, pod)
            if engines_agree(each.address.engine, pool.address.engine)
        ]
        routes = [
            self._router.route(e.address, workload.namespace, pod, workload.id) for e in steps
        ]
        if len({route.endpoint for route in routes}) != 1:
            return None
        route = self._nearby.same_secret(workload, steps[0].address, routes[0]) or routes[0]
        return route._replace(assumed=f"{workload.id} uses the database that its pod migrates")

    def _is_nameless(self, workload: Workload, pool: Pool, pod: Reading) -> bool:
        found = self._router.route(pool.address, workload.namespace, pod, workload.id).endpoint
        return isinstance(found, Database) and found.is_nameless

    def _migrated(self, workload: Workload, pool: Pool) -> Route | None:
        """A migration is for the database that its own application may find in the same Secret."""
        gap = pool.address.gap
        if pool.kind is not PoolKind.MIGRATION or not (gap and gap.secret) or gap.key:
            return None
        if not (found := self._falling_back.get((workload.source, gap.secret))):
            return None
        other, address, pod = found
        owner = self._owner(other, address, pod.product)
        route = self._router.route(address, other.namespace, pod, owner)
        return route._replace(assumed=f"{workload.id} migrates the database of {other.id}")

    @cached_property
    def _falling_back(self) -> dict[tuple[object, str], tuple[Workload, Address, Reading]]:
        """By source and Secret, the first client whose host is localhost unless that says not."""
        found: dict[tuple[object, str], tuple[Workload, Address, Reading]] = {}
        for pod in self._readings:
            for workload in (each for each in pod.workloads if each.source and not each.database):
                for address in (pool.address for pool in workload.serving_pools):
                    if is_local(address.host) and not address.gap:
                        key = workload.source, gap_behind(address.assumed).secret
                        found.setdefault(key, (workload, address, pod))
        return found

    def _add_client(
        self, workload: Workload | None, pool: Pool, address: Address, route: Route
    ) -> Client | None:
        client = Client(
            workload, pool, None, None, None, route.proxy, route.cutoffs, route.how, route.assumed
        )
        if isinstance(route.endpoint, Database):
            client.database = database = route.endpoint
            if address.engine == "mysql" and database.reserved == SUPERUSER_SLOTS:
                # Declared with no engine. MySQL's administrator slot is an extra one.
                database.engine, database.reserved = "mysql", ZERO
        elif address.database == _ADMIN_CONSOLE:
            return None
        else:
            self._enter(client, route.endpoint, address)
        self.fleet.clients.append(client)
        if workload and client.pooler:
            self.fleet.poolers[client.pooler].append(client)
        if workload and client.database:
            self.fleet.databases.setdefault(client.database, []).append(client)
        return client

    def _enter(self, client: Client, pooler: Pooler, address: Address) -> None:
        client.pooler, client.entry = pooler, pooler.entry_for(address.database)
        if address.database is None and client.entry is None and pooler.entries:
            client.entry = next(iter(pooler.entries.values()))
            if len(pooler.entries) > 1:
                client.assumed = f"{client.subject} uses {pooler.name}'s entry {client.entry.name}"
        if client.entry:
            if pooler.users and not (address.user or client.entry.address.user):
                client.assumed = f"{client.subject} logs in as a user with no line in [users]"
            client.database = self.fleet.backends.get((pooler, client.entry.name))

    def _add_without_workload(self, pool: Pool) -> None:
        route = self._router.route(pool.address, "default", Reading(), "")
        client = self._add_client(None, pool, pool.address, route)
        if client and route.is_outside:
            client.database = None
        elif client and client.database:
            self.fleet.strays.setdefault(client.database, []).append(client)

    def _add_chained(self, pooler: Pooler, entry: Entry, route: Route) -> None:
        """A pooler is a client of another pooler, or of an entry's further hosts, pool for pool."""
        load = Load(self.fleet)
        namespace, _, name = pooler.name.rpartition("/")
        host, port = entry.address.host, entry.address.port
        product, origin = pooler.product.name, pooler.origin
        workload = Workload("Pooler", namespace, name, origin, Scale([ONE]))
        for each in load.server_pools(pooler):
            if each.entry is entry and each.clients:
                database = entry.address.database or each.database or None
                address = Address(host, port, database, each.user or None)
                size = load.server_connections(pooler, [each])
                pool = Pool(product, origin, address, size, name=each.name, pre_ping=None)
                workload.pools.append(pool)
                self._add_client(workload, pool, address, route)

    def _tidy(self) -> None:
        """List the servers in sight that nothing uses, and note who else may be using each."""
        fleet = self.fleet
        in_sight = [each for each in self._directory.databases.values() if each.namespace]
        shown = {each.origin for each in fleet.databases}
        for database in in_sight:
            # An operator's replicas share their primary's origin, and matter only with clients.
            if database not in fleet.databases and database.origin not in shown:
                fleet.databases[database] = []
                shown.add(database.origin)
        known = [each for each in fleet.databases if each.namespace or each.hosts]
        nearby = defaultdict(list)
        for database in known if self._adrift else ():
            users = {each.workload.namespace for each in fleet.databases[database] if each.workload}
            for namespace in users | {database.namespace}:
                nearby[namespace].append(database)
        for client in self._adrift:
            assert client.workload
            for database in known if len(known) == 1 else nearby[client.workload.namespace]:
                if engines_agree(client.pool.address.engine, database.engine):
                    fleet.strays.setdefault(database, []).append(client)
