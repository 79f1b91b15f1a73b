"""Database servers that run in containers, and the sidecars that lead to managed ones."""

from __future__ import annotations

import re

from poollint.model.finding import InputError
from poollint.readers.container import Container
from poollint.readers.reading import Reading
from poollint.readers.servers.cloud_sql import PROXY, read_proxy
from poollint.readers.servers.loose import read_loose
from poollint.readers.servers.mysql import MYSQL, read_mysql
from poollint.readers.servers.postgres import POSTGRES, read_postgres
from poollint.readers.servers.startup import clues

__all__ = ["read_loose", "read_server"]

_CLUE = re.compile(r"post|pg|sql|maria|percona|timescale|paradedb|citus|gce-proxy")


def read_server(container: Container) -> Reading | None:
    listens = POSTGRES.port in container.ports or MYSQL.port in container.ports
    if not (listens or _CLUE.search(clues(container))):
        return None
    if PROXY.search(container.image):
        return read_proxy(container)
    try:
        if image := POSTGRES.image_of(container):
            return read_postgres(container, image)
        if image := MYSQL.image_of(container):
            return read_mysql(container, image)
    except InputError as error:
        return Reading(problems=[error.problem()])
    return None
