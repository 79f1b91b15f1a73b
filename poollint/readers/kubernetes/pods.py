"""Hand each container of a workload to the reader that knows what it runs."""

from __future__ import annotations

from collections.abc import Callable

from poollint.model.finding import Problem
from poollint.model.origin import Keys, Origin
from poollint.model.pool import Pool
from poollint.model.workload import Scale, Workload
from poollint.readers.container import Container
from poollint.readers.declarations.workloads import apply_declarations, declarations_for
from poollint.readers.kind import Context
from poollint.readers.kubernetes.containers import PodReader
from poollint.readers.kubernetes.fields import not_checked, report_misspelling, whole
from poollint.readers.kubernetes.routes import request_budget, services_selecting
from poollint.readers.programs import read_program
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
    holder = holder or obj
    reading, refusals = Reading(), list[Problem]()
    pod = PodReader(holder, (*template, "spec"), context.objects, refusals)
    containers = pod.containers()
    if not containers:
        if not report_misspelling(holder, (*template, "spec", "containers"), reading.problems):
            reading.problems.append(not_checked(obj, "it has no containers where they belong"))
        return reading
    workload = Workload(
        obj.kind, obj.namespace, obj.name, obj.origin.child("metadata", "name"), Scale([])
    )
    declared = declarations_for(obj, holder, template, context, reading.problems)
    source = next((each.source for each in declared if each.source), None)
    starting: list[Pool] = []
    users = []
    for container in containers:
        if context.applications:
            link = context.applications.attach(container, workload.id, declared=source)
            if container.application and not workload.link:
                workload.source, workload.link = container.application.root or ".", link
        found = read_program(container)
        for pool in found.pools:
            if container.is_init and not pool.shadowed:
                pool.stage, pool.shadowed = "init", True
            elif not container.is_init and "initContainers" in container.origin.keys:
                pool.stage = "sidecar"
        (starting if container.is_init else workload.pools).extend(found.pools)
        users += [container] * bool(found.pools and not container.is_init)
        reading.add(found)
    reading.pools = []
    if not (workload.pools or starting or declared or reading.endpoints):
        reading.problems += pod.unread
        return _owned(reading, workload)

    workload.scale = read_scale(obj, context, refusals)
    workload.scale.slow_to_stop = _slow_to_stop(pod.spec, holder, template)
    if declared:
        apply_declarations(workload, declared, (users or containers)[0], reading.problems)
    workload.pools += starting
    metadata = mapping(holder.body, *template, "metadata")
    _connect(reading, workload, metadata, containers, context)
    if reading.endpoints or not all(pool.tentative for pool in workload.pools):
        reading.problems += refusals + pod.unread
    return _owned(reading, workload)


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
    for pooler in reading.poolers:
        pooler.scale = workload.scale
    if workload.pools:
        reading.workloads.append(workload)
        inject = dig(metadata, "labels", _INJECT) or dig(metadata, "annotations", _INJECT)
        reading.in_mesh = None if inject is None else inject == "true"
        if budget := not workload.traffic.request_budget and request_budget(
            services, context.objects
        ):
            workload.traffic = workload.traffic._replace(request_budget=budget)


def _owned(reading: Reading, workload: Workload) -> Reading:
    for problem in reading.problems:
        problem.subject = problem.subject or workload.id
    return reading


def _slow_to_stop(spec: Json, holder: KubeObject, template: Keys) -> Origin | None:
    for position, container in items(spec, "containers"):
        if "lifecycle" in container and dig(container, "lifecycle", "preStop"):
            return holder.origin.child(
                *template, "spec", "containers", position, "lifecycle", "preStop"
            )
    if (whole(spec.get("terminationGracePeriodSeconds")) or 0) > _DEFAULT_GRACE_SECONDS:
        return holder.origin.child(*template, "spec", "terminationGracePeriodSeconds")
    return None
