"""What a container really starts, once shells, entry scripts and wrappers are seen through."""

from __future__ import annotations

from poollint.readers.containers.container import Command, Container


def commands_of(container: Container) -> list[Command]:
    """Empty where the program is the image's own and its Dockerfile is not in sight."""
    argv = (container.command or []) + (container.args or [])
    if not argv or argv[0].value.startswith("-"):
        return []
    from poollint.readers.containers.launch.programs import launch

    return launch(container, argv)
