"""What a container really starts, once shells, entry scripts and wrappers are seen through."""

from dataclasses import replace

from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.parsing import plain
from poollint.readers.containers.container import Application, Command, Container

_WORTH_STORING = 2_000  # characters of script
_Launches = dict[Origin, tuple[object, list[Command]]]  # each with all that it follows from


def commands_of(container: Container) -> list[Command]:
    """Empty where the program is the image's own and its Dockerfile is not in sight."""
    argv = container.written_command
    if not argv or argv[0].value.startswith("-"):
        return []
    if container.application:  # then a script may also be read from the tree
        return _once(container, argv, container.application.once(_launches))
    scripts = [*argv, *(text for text in container.files.values() if text.value.startswith("#!"))]
    is_slow = sum(len(text.value) for text in scripts) > _WORTH_STORING
    if not (is_slow and container.cache):
        return _followed(container, argv)
    mounts = container.files, container.unseen_mounts
    given = plain.dump([argv, container.env, container.directory, container.origin, mounts])
    return container.cache.remember(lambda: _followed(container, argv), "commands", given)


def _launches(_: Application) -> _Launches:
    return {}


def _once(container: Container, argv: list[Text], known: _Launches) -> list[Command]:
    """Many environments may hold one container. Each gets a copy, since readers add to `env`."""
    files = dict(container.files), container.unseen_mounts, container.copies
    env, key = container.env, container.origin
    given = argv, dict(env.variables), env.unseen, container.directory, files
    if key not in known or known[key][0] != given:
        known[key] = given, _followed(container, argv)
    return [replace(each, env=replace(each.env)) for each in known[key][1]]


def _followed(container: Container, argv: list[Text]) -> list[Command]:
    from poollint.readers.containers.launch.programs import launch

    return launch(container, argv)
