"""How a server's container starts: its image, its program's arguments and the files in reach."""

import posixpath
import re
from typing import NamedTuple

from poollint.catalogue.images import last_segment, never_connects
from poollint.model.pool import is_local
from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.parsing.regex import lazy_regex
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.container import Container
from poollint.readers.servers.setting_text import piece
from poollint.readers.servers.templates import as_applied

# Images that carry a server's name and are something else.
_COMPANION = lazy_regex(
    r"exporter|operator|metrics|backup|dump|restore|client|admin|migrat|postgrest|router|\binit\b"
    r"|-(?:api|meta|ui|cli|mcp)\b"
)
_POOLER = lazy_regex(r"bouncer|pool|proxy|pgcat|odyssey")
_FLAVOUR = lazy_regex(r"-(?:\d.*|ha|repmgr|server|galera)$")
_SERVER_OPTION = lazy_regex(
    r"(?:-c ?|--)?(?:config_file|max_connections|shared_(?:buffers|preload)|wal_level|innodb)"
)
_ENTRY_SCRIPTS = ("docker-entrypoint.sh", "entrypoint.sh", "run.sh", "container-entrypoint")


class Server(NamedTuple):
    """How to tell that a container runs a server, and is not merely its client."""

    images: re.Pattern[str]  # found in the last part of the image's name
    programs: tuple[str, ...]
    port: int
    variables: tuple[str, ...] = ()  # that initialise it, and so give away a renamed image

    def image_of(self, container: Container) -> str | None:
        """The image that the server comes from, or None if the container runs no such server."""
        if container.is_init:
            return None
        image = container.base_image
        if not self._names(image):
            image = container.image.lower()
        if self._seen(container) is not None:
            return image
        given = address_variables(container.env) if container.is_job else ()
        if any(not is_local(each.address.host) for each in given):
            return None  # any server in it is scratch space for work on another
        listens, name = self.port in container.ports, last_segment(image)
        is_initialised = bool(variable(container, *self.variables))
        if not self._names(image):
            others = f"{container.name} {image}"
            is_other = _COMPANION.search(others) or _POOLER.search(others)
            is_server = listens and (is_initialised or self._looks_like_one(container))
            return image if is_server and not is_other else None
        # An application can be called postgres-demo.
        is_set_up = is_initialised and not container.ports
        is_set_up = is_set_up if self.variables else not container.language
        is_likely = is_set_up or self.images.fullmatch(_FLAVOUR.sub("", name))
        return image if listens or (is_likely and self.arguments(container) is not None) else None

    def arguments(self, container: Container) -> list[Text] | None:
        """What follows the server's program. None where some other command is given."""
        if (seen := self._seen(container)) is not None:
            return seen
        given = container.commands[-1].argv[:] if container.commands else container.written_command
        while program_of(given) in _ENTRY_SCRIPTS:
            given.pop(0)
        return given if not given or given[0].value.startswith("-") else None

    def _looks_like_one(self, container: Container) -> bool:
        """An image of any name that runs its own command, under the server's name or options."""
        words = self.arguments(container)
        if words is None or never_connects(container.image):
            return False
        has_its_options = any(_SERVER_OPTION.match(word.value) for word in words)
        return has_its_options or bool(self.images.fullmatch(container.name))

    def _seen(self, container: Container) -> list[Text] | None:
        for argv in [*(command.argv for command in container.commands), container.written_command]:
            for position, word in enumerate(argv):
                if program_of([word]) in self.programs:
                    return argv[position + 1 :]
                if program_of([word]) not in _ENTRY_SCRIPTS:
                    break
        return None

    def _names(self, image: str) -> bool:
        name = last_segment(image)
        if not self.images.search(name) or _COMPANION.search(name):
            return False
        return not _POOLER.search(self.images.sub("", name))


def build_mentions(container: Container, words: str) -> bool:
    """Whether its Dockerfile may change a setting in a way that is not followed."""
    application = container.application
    if application is None or application.dockerfile is None:
        return False
    return re.search(words, application.tree.read(application.dockerfile).value) is not None


def variable(container: Container, *names: str) -> Text | None:
    """The first of `names` that is set. To an entry script, empty means unset."""
    found = (container.env.get(name) for name in names)
    return next((as_applied(text) for text in found if text and text.value), None)


def flags(container: Container, *names: str) -> list[Text]:
    """The words of a variable that an entry script adds to a command line."""
    text = variable(container, *names)
    found = re.finditer(r"\S+", text.value) if text else ()
    return [piece(text, *match.span()) for match in found if text]


def port_number(text: Text) -> int | None:
    return int(text.value) if re.fullmatch(r"[0-9]{1,5}", text.value) else None


def files_in(container: Container, directory: str, suffix: str | tuple[str, ...]) -> list[Text]:
    """The files directly in a directory, in byte order. A hole stands for a mount out of sight."""
    directory = directory.rstrip("/")
    paths = {*container.files, *container.unseen_mounts, *(path for path, _ in container.copies)}
    copied = container.tree_path(directory)
    if container.application and copied:
        inside = container.application.tree.under(copied)
        paths.update(directory + path[len(copied) :] for path in inside)
    found = [
        container.file(path)
        for path in sorted(paths)
        if path.endswith(suffix)
        and posixpath.dirname(path) == directory
        and not posixpath.basename(path).startswith(".")
    ]
    if gap := container.unseen_mounts.get(directory):
        found.append(Text.unknown(gap, container.origin, directory))
    return [text for text in found if text]
