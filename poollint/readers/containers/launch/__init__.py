"""What a container really starts, once shells, entry scripts and wrappers are seen through."""

from poollint.model.text import Text
from poollint.parsing import plain
from poollint.readers.containers.container import Command, Container

_WORTH_STORING = 2_000  # characters of script


def commands_of(container: Container) -> list[Command]:
    """Empty where the program is the image's own and its Dockerfile is not in sight."""
    argv = container.written_command
    if not argv or argv[0].value.startswith("-"):
        return []
    scripts = [*argv, *(text for text in container.files.values() if text.value.startswith("#!"))]
    is_slow = sum(len(text.value) for text in scripts) > _WORTH_STORING
    # With an application, a script may also be read from the tree.
    if not (is_slow and container.cache) or container.application:
        return _followed(container, argv)
    mounts = container.files, container.unseen_mounts
    given = plain.dump([argv, container.env, container.directory, container.origin, mounts])
    return container.cache.remember(lambda: _followed(container, argv), "commands", given)


def _followed(container: Container, argv: list[Text]) -> list[Command]:
    from poollint.readers.containers.launch.programs import launch

    return launch(container, argv)
