"""Workloads that no manifest defines, such as those on ECS, Heroku or a virtual machine."""

from collections.abc import Iterator, Set

from poollint.model.account import Accounted, Status
from poollint.model.workload import Scale, Workload
from poollint.readers.containers.container import NO_WORKLOAD, Container, Env
from poollint.readers.context import Context
from poollint.readers.declarations.workloads import apply_declarations
from poollint.readers.reading import Reading

_KIND = "declared"


def read_declared_workloads(context: Context, defined: Set[str]) -> Iterator[Reading]:
    """Those with `source` and `max_pods`. `defined` are the workloads that have a manifest."""
    for id, declared in context.config.workloads.items():
        if id in defined or not (declared.source and declared.max_pods and context.applications):
            continue
        namespace, _, name = id.rpartition("/")
        env = Env({}, (NO_WORKLOAD,))
        container = Container(name, "", declared.origin, namespace, env)
        if context.applications.attach(container, id) != "declared":
            continue
        reading = context.read_container(container)
        workload = Workload(_KIND, namespace, name, declared.origin, Scale([declared.max_pods]))
        workload.source, workload.link = declared.source.value, "declared"
        workload.pools, reading.pools, reading.id = reading.pools, [], id
        apply_declarations(workload, [declared], container, reading.problems)
        if workload.pools:
            reading.workloads.append(workload)
            reading.accounted = Accounted(id, _KIND, declared.origin, Status.COUNTED, "")
        for problem in reading.problems:
            problem.subject = problem.subject or id
        yield reading
