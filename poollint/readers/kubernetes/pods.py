"""A workload, from the readings of its containers, its scale and what is declared about it."""

from collections.abc import Callable
from dataclasses import replace

from poollint.model.account import Accounted, Status
from poollint.model.config import DeclaredWorkload
from poollint.model.finding import InputError, Problem, Remedy, Trouble
from poollint.model.origin import Keys, Origin
from poollint.model.pool import Pool, PoolKind, is_local
from poollint.model.workload import Scale, Workload
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications import Applications
from poollint.readers.containers.container import Container
from poollint.readers.context import Context
from poollint.readers.declarations.workloads import apply_declarations, declarations_for
from poollint.readers.kubernetes.containers import PodReader
from poollint.readers.kubernetes.fields import report_misspelling, unread_object, whole
from poollint.readers.kubernetes.known_fields import doubt_about
from poollint.readers.kubernetes.other_services import leads_to_no_sql
from poollint.readers.kubernetes.routes import request_budget, services_selecting
from poollint.readers.kubernetes.unseen import standing
from poollint.readers.reading import Reading
from poollint.sources.objects import Json, KubeObject, dig, items, mapping

ScaleReader = Callable[[KubeObject, Context, list[Problem]], Scale]
_DEFAULT_GRACE_SECONDS = 30
_INJECT = "sidecar.istio.io/inject"


def read_pods(
    obj: KubeObject,
    context: Context,
    read_scale: ScaleReader,
    template: Keys,
    holder: KubeObject | None = None,
) -> Reading:
    """`holder` has the pod template, where `obj` borrows another object's."""
    pod = PodReader(holder or obj, template, context.objects)
    reading = _read_pods(obj, pod, context, read_scale)
    reading.id = obj.id
    for problem in reading.problems:
        problem.subject = problem.subject or obj.id
    return reading


def _read_pods(
    obj: KubeObject, pod: PodReader, context: Context, read_scale: ScaleReader
) -> Reading:
    try:
        containers = pod.containers()
    except InputError as error:
        return Reading(problems=[error.problem()])
    reading = Reading(problems=pod.unread)
    if not containers:
        keys = (*pod.template, "spec", "containers")
        if not report_misspelling(pod.holder, keys, reading.problems):
            reading.problems.append(unread_object(obj, "it has no containers where they belong"))
        return reading
    if _is_scaffold(containers[0]) and not containers[1:]:
        containers[0].image = "${IMAGE}"
    origin = obj.origin.child("metadata", "name")
    workload = Workload(obj.kind, obj.namespace, obj.name, origin, Scale([]))
    declared = declarations_for(obj, pod.holder, pod.template, context, reading.problems)
    if context.applications:
        _attach_source(workload, containers, context.applications, declared)
    main = _read_containers(containers, context, reading)
    if reading.pools and not reading.product:
        pools = reading.pools
        kept = [p for p in pools if not leads_to_no_sql(p.address, obj.namespace, context.objects)]
        reading.pools = kept if kept or not workload.source else pools  # source shows a driver
    reading.product = reading.product or ("" if workload.source else main.image)
    workload.pools, reading.pools = sorted(reading.pools, key=lambda p: p.stage == "init"), []
    if declared and _is_declared_no_client(declared, context):
        _drop_pools(workload, reading.problems)
        status, why, declared = Status.NOT_A_CLIENT, "it is declared with database: none", []
    elif reading.endpoints or reading.tunnels:
        status, why = Status.NOT_A_CLIENT, "it is a database server, a pooler or a proxy"
    elif any(not pool.tentative for pool in workload.pools):
        status, why = Status.COUNTED, ""
    else:
        status, why = standing(containers, pod.spec, pod.metadata, obj.namespace, context.objects)
    reading.accounted = Accounted(obj.id, obj.kind, origin, status, why)
    if not (workload.pools or declared or reading.endpoints or reading.tunnels):
        return reading

    workload.scale = read_scale(obj, context, pod.refusals)
    if doubt := doubt_about(obj):
        workload.scale.ceilings = [each.assuming(doubt) for each in workload.scale.ceilings]
    workload.scale.slow_to_stop = _slow_to_stop(pod)
    if declared:
        apply_declarations(workload, declared, main, reading.problems)
    _connect(reading, workload, pod.metadata, containers, context)
    # What the API server would refuse is poollint's business only where a database is involved.
    if pod.refusals and (reading.endpoints or any(map(_is_in_sight, workload.pools))):
        reading.problems += pod.refusals
    return reading


def _is_scaffold(container: Container) -> bool:
    """`helm create` names nginx. Unconfigured and given a database, it is there to be replaced."""
    return bool(
        container.image.startswith(("nginx", "docker.io/nginx", "docker.io/library/nginx"))
        and container.repository.endswith("nginx")
        and container.origin.path
        and not (container.command or container.args)
        and not any("nginx" in path for path in (*container.files, *container.unseen_mounts))
        and any(each.variable.name for each in address_variables(container.env))
    )


def _is_in_sight(pool: Pool) -> bool:
    """More is known of it than that the pod holds a password."""
    has_host = pool.address.host and not is_local(pool.address.host)
    return not pool.tentative and bool(has_host or pool.size.is_known)


def _is_declared_no_client(declared: list[DeclaredWorkload], context: Context) -> bool:
    name = next((each.database.value for each in declared if each.database), "")
    return name == "none" and name not in context.config.databases


def _drop_pools(workload: Workload, problems: list[Problem]) -> None:
    """But for those whose host was read, which no declaration takes out of a total."""
    workload.pools = [p for p in workload.pools if p.address.is_read and not p.tentative]
    for pool in workload.pools[:1]:
        message = f"{workload.id} is declared with database: none, but it has a database's address"
        remedy = Remedy("remove the declaration; the host that was read is used")
        problems.append(Problem(Trouble.STALE, message, pool.address.origin, remedy, "database"))


def _attach_source(
    workload: Workload,
    containers: list[Container],
    applications: Applications,
    declared: list[DeclaredWorkload],
) -> None:
    source = next((each.source for each in declared if each.source), None) if declared else None
    for container in containers:
        link = applications.attach(container, workload.id, declared=source)
        if container.application and not workload.link:
            workload.source, workload.link = container.application.root or ".", link


def _read_containers(containers: list[Container], context: Context, reading: Reading) -> Container:
    """Returns the container that declarations are about: the first with a serving pool."""
    main, scripted = None, []
    for container in containers:
        container.declared_images = context.config.images
        found = context.read_container(container)
        for pool in found.pools:
            if pool.stage == "init" or (container.is_init and not pool.shadowed):
                pool.stage, pool.shadowed = "init", True
            elif not container.is_init:
                pool.stage = "sidecar" if "initContainers" in container.origin.keys else "main"
                main = main or container
        is_unsure = found.databases and not found.databases[0].max_connections.is_known
        if container.command and is_unsure:
            scripted.append(found)
        else:
            reading.add(found)
    # A pod has each port once, so a script beside the server is only that server's helper.
    for found in scripted:
        if all(each.port != found.databases[0].port for each in reading.databases):
            reading.add(found)
    if len(reading.pools) > 1:
        _place_migrations(reading.pools)
    return main or containers[0]


def _place_migrations(pools: list[Pool]) -> None:
    """A step of start-up whose address was lost is taken to be for the pod's one database."""
    brief = [pool for pool in pools if pool.kind is PoolKind.MIGRATION or pool.shadowed]
    serving = [p.address for p in pools if not (p.tentative or any(p is each for each in brief))]
    for pool in brief if len({(each.host, each.gap) for each in serving}) == 1 else ():
        gap = pool.address.gap
        if pool.address.host is None and not (pool.tentative or (gap and gap.name)):
            pool.address = replace(serving[0], assumed="it is for the pod's one database")


def _connect(
    reading: Reading,
    workload: Workload,
    metadata: Json,
    containers: list[Container],
    context: Context,
) -> None:
    """Record what leads to these pods: Services for a server or pooler, routes for a client."""
    services = services_selecting(workload.namespace, mapping(metadata, "labels"), context.objects)
    for server in reading.endpoints:
        server.name, server.namespace = workload.id, workload.namespace
        server.services = [service.name for service in services]
        reading.ports = {name: port for each in containers for port, name in each.ports.items()}
    if reading.tunnels and not workload.pools:
        names = tuple((service.namespace, service.name) for service in services)
        reading.tunnels = [tunnel._replace(services=names) for tunnel in reading.tunnels]
    for pooler in reading.poolers:
        pooler.scale = workload.scale
    if workload.pools:
        reading.workloads.append(workload)
        inject = dig(metadata, "labels", _INJECT) or dig(metadata, "annotations", _INJECT)
        reading.in_mesh = None if inject is None else inject == "true"
        budget = workload.traffic.request_budget or request_budget(services, context.objects)
        if budget:
            workload.traffic = workload.traffic._replace(request_budget=budget)


def _slow_to_stop(pod: PodReader) -> Origin | None:
    for position, container in items(pod.spec, "containers"):
        if "lifecycle" in container and dig(container, "lifecycle", "preStop"):
            return pod.origin.child("containers", position, "lifecycle", "preStop")
    if (whole(pod.spec.get("terminationGracePeriodSeconds")) or 0) > _DEFAULT_GRACE_SECONDS:
        return pod.origin.child("terminationGracePeriodSeconds")
    return None
