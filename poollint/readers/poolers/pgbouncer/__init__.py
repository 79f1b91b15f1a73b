"""PgBouncer: its ini file, and the images that write one from variables.

The readers are imported only once there is something for them to read.
"""

from collections.abc import Callable

from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.readers.servers.recognition import identifying_names
from poollint.sources.tree import Tree


def read_pooler(container: Container) -> Reading | None:
    if not (6432 in container.ports or "bouncer" in container.name + identifying_names(container)):
        return None
    from poollint.readers.poolers.pgbouncer.container import read_container

    return read_container(container)


def read_unclaimed(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """A Pooler, named by its path, for each .ini file of PgBouncer's that nothing mounts."""
    paths = [path for path in tree.ending(".ini") if not used(path)]
    if not paths:
        return Reading()
    from poollint.readers.poolers.pgbouncer.standalone_ini import read_files

    return read_files(tree, paths)
