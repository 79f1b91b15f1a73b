"""What tells that a container may be a server, before its reader is loaded."""

from poollint.readers.containers.container import Container


def identifying_names(container: Container) -> str:
    """Its images and programs as one string, so that most containers need only one search."""
    found = container.image + container.base_image if container.application else container.image
    for command in container.commands:
        found += command.argv[0].value
    return found + container.command[0].value if container.command else found
