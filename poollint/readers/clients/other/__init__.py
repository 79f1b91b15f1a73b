"""Clients that no other reader claims. They share the database, so they must count."""

from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading


def read_pools(container: Container) -> Reading | None:
    from poollint.readers.clients.other.clients import read_clients

    return read_clients(container)
