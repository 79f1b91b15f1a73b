"""Database servers that run in containers, and the sidecars that lead to managed ones.

Each reader is imported only once there is something for it to read.
"""

import re
from collections.abc import Callable

from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.readers.servers.recognition import identifying_names
from poollint.sources.tree import Tree

_SERVER = re.compile(r"postg|postmaster|pg|sql|maria|percona|timescale|paradedb|citus|gce-proxy")


def read_server(container: Container) -> Reading | None:
    listens = 5432 in container.ports or 3306 in container.ports
    if not (listens or _SERVER.search(identifying_names(container))):
        return None
    from poollint.readers.databases.cloud_sql import PROXY, read_proxy
    from poollint.readers.databases.mysql import MYSQL, read_mysql
    from poollint.readers.databases.postgres import POSTGRES, read_postgres

    if PROXY.search(container.image):
        return read_proxy(container)
    if image := POSTGRES.image_of(container):
        return read_postgres(container, image)
    if image := MYSQL.image_of(container):
        return read_mysql(container, image)
    return None


def read_unclaimed(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """A Database, named by its path, for each postgresql.conf that nothing mounts."""
    paths = [path for path in tree.named("postgresql.conf") if not used(path)]
    if not paths:
        return Reading()
    from poollint.readers.databases.standalone_conf import read_files

    return read_files(tree, paths)
