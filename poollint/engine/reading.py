"""Reads the objects of every environment."""

import os
from collections.abc import Sequence

from poollint.deployments.unit import Environment
from poollint.errors import BUG
from poollint.model.config import Config
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.readers.containers.applications import Applications
from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.readers.registry.kinds import read_object
from poollint.readers.registry.programs import read_program
from poollint.readers.registry.repeats import without_repeats
from poollint.readers.registry.store import Store
from poollint.sources.objects import KubeObject
from poollint.sources.parallel import in_parallel

_OBJECTS_TO_A_BATCH = 80


def read_environments(
    environments: Sequence[tuple[Environment, Config]], applications: Applications | None = None
) -> dict[str, tuple[Context, list[Reading]]]:
    """By name. `applications` is None for objects that have no repository beside them."""
    reader = without_repeats(_read_guarded, [each.objects for each, _ in environments])
    read, tasks = {}, []
    for environment, config in environments:
        store = Store(environment.objects)
        context = Context(store, config, read_program, applications)
        if applications:
            store.place_stray_scalers()
        readings = [Reading(problems=environment.problems + store.problems)]
        read[environment.name] = context, readings
        tasks += [(obj, context, readings) for obj in store.defining]

    def work(task: tuple[KubeObject, Context, list[Reading]]) -> Reading | None:
        return reader(task[0], task[1])

    # Which source a container is linked to may depend on the containers before it.
    is_in_order = applications is None or applications.has_builds
    results = map(work, tasks) if is_in_order else in_parallel(work, tasks, _OBJECTS_TO_A_BATCH)
    for (_, _, readings), reading in zip(tasks, results, strict=True):
        if reading:
            readings.append(reading)
    return read


def _read_guarded(obj: KubeObject, context: Context) -> Reading | None:
    try:
        return read_object(obj, context)
    except Exception as error:
        if os.environ.get("POOLLINT_DEBUG"):
            raise
        # The exception's own text could quote a password.
        cause = f"poollint failed on it ({type(error).__name__})"
        message = f"{obj.kind} {obj.id} was not checked: {cause}"
        origin = obj.origin.child("metadata", "name")
        problem = Problem(Trouble.NOT_CHECKED, message, origin, Remedy(BUG), subject=obj.id)
        return Reading(problems=[problem])
