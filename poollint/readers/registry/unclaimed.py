"""What no manifest accounts for: applications, configuration files and Terraform."""

from collections.abc import Iterable, Iterator

from poollint.model.config import Config
from poollint.model.finding import InputError
from poollint.model.origin import Origin
from poollint.model.quantity import assumed
from poollint.model.workload import Scale
from poollint.readers.containers.applications import Applications
from poollint.readers.reading import Reading
from poollint.readers.registry.programs import READERS, read_program
from poollint.sources.tree import Tree


def read_declared_poolers(tree: Tree, config: Config) -> Reading:
    reading = Reading()
    for name, declared in config.poolers.items():
        from poollint.readers.poolers.pgbouncer.standalone_ini import read_in_tree

        try:
            found = read_in_tree(tree, declared.config, declared.version, set())
        except InputError as error:
            found = Reading(problems=[error.problem()])
        for pooler in found.poolers:
            why = f"{name} runs as one process"
            pods = declared.pods or assumed(1, why, declared.origin, at_least=1)
            pooler.name, pooler.hosts, pooler.scale = name, declared.hosts, Scale([pods])
        reading.add(found)
    return reading


def read_unused(tree: Tree, applications: Applications, readings: Iterable[Reading]) -> Reading:
    """Call it once every workload has been read. `readings` are theirs."""
    unused = Reading()
    for container in applications.unused():
        unused.add(read_program(container))
    readings = [*readings, unused]
    taken: set[str | None] = set()

    def used(path: str) -> bool:
        if path in applications.deployed:
            return True
        if not taken:
            taken.update([None], (origin.path for each in readings for origin in _origins(each)))
        return path in taken or applications.owns(path)

    for reader in READERS:
        if reader.unclaimed:
            unused.add(reader.unclaimed(tree, used))
    return unused


def _origins(reading: Reading) -> Iterator[Origin]:
    for pool in (*reading.pools, *(pool for each in reading.workloads for pool in each.pools)):
        yield from (pool.origin, pool.size.origin, pool.address.origin)
    yield from (pooler.origin for pooler in reading.poolers)
    yield from (database.max_connections.origin for database in reading.databases)
    yield from (problem.origin for problem in reading.problems)
