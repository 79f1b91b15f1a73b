"""Reads the objects of every environment."""

import os
from collections.abc import Sequence
from itertools import islice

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
from poollint.readers.registry.stored import StoredReadings, recipe_of
from poollint.sources.objects import KubeObject
from poollint.sources.parallel import in_parallel

_OBJECTS_TO_A_BATCH = 80


def read_environments(
    environments: Sequence[tuple[Environment, Config]], applications: Applications | None = None
) -> dict[str, tuple[Context, list[Reading]]]:
    """By name. `applications` is None for objects that have no repository beside them."""
    reader = without_repeats(_read_guarded, [each.objects for each, _ in environments])
    stored = applications and applications.cache and StoredReadings(applications, _read_guarded)
    read, stores, tasks = {}, {}, []
    for environment, config in environments:
        store = Store(environment.objects)
        context = Context(store, config, read_program, applications)
        if applications:
            store.place_stray_scalers()
        readings = [Reading(problems=environment.problems + store.problems)]
        read[environment.name] = context, readings
        stores[environment.name] = store
        tasks += [(obj, context) for obj in store.defining if not (stored and recipe_of(obj))]

    def work(task: tuple[KubeObject, Context]) -> Reading | None:
        return reader(*task)

    # Which source a container is linked to may depend on the containers before it.
    is_in_order = applications is None or applications.has_builds
    results = (
        map(work, tasks) if is_in_order else iter([*in_parallel(work, tasks, _OBJECTS_TO_A_BATCH)])
    )
    for name, (context, readings) in read.items():
        objects = stores[name].defining
        found = stored.read(objects, context, results) if stored else islice(results, len(objects))
        readings += filter(None, found)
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
