"""Pools in JavaScript, TypeScript, Go, Ruby and C# source. Kotlin's join the JVM reader's."""

from poollint.readers.containers.container import Application, Container
from poollint.readers.reading import Reading


def read_pools(container: Container) -> Reading | None:
    application = container.application
    if application is None or application.language not in ("node", "go", "ruby", "dotnet"):
        return None
    from poollint.readers.clients.sharing import read_once

    return read_once(_read, container, application)


def _read(container: Container, _: Application) -> Reading | None:
    from poollint.readers.clients.languages.runtimes import read_command
    from poollint.readers.clients.other.clients import read_clients

    return read_clients(container, read_command)
