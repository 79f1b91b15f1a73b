"""What one container runs with. Readers of pools, poolers and servers all start from this."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

from poollint.model.finding import Problem
from poollint.model.origin import Origin
from poollint.model.text import Gap, Text
from poollint.parsing.paths import is_within, relative
from poollint.readers.containers.watched import Watched
from poollint.sources.tree import Tree

if TYPE_CHECKING:
    from poollint.model.catalogue import Entry
    from poollint.sources.cache import Cache

T = TypeVar("T")
NO_WORKLOAD = Gap("no manifest in sight runs this application")


@dataclass(slots=True)
class Env:
    variables: dict[str, Text] = field(default_factory=dict)
    # Sources that cannot be read, any of which may set a variable that is not listed.
    unseen: tuple[Gap, ...] = ()
    # Settings in mounted files, which stand in where no variable gives an address or a size.
    mounted: dict[str, Text] = field(default_factory=dict)

    def get(self, name: str) -> Text | None:
        return self.variables.get(name)

    @property
    def unwatched(self) -> dict[str, Text]:
        variables = self.variables
        return dict(dict.items(variables)) if isinstance(variables, Watched) else variables

    @property
    def secrets(self) -> tuple[str, ...]:
        """The unreadable Secrets that it draws on."""
        gaps = (*self.unseen, *(gap for text in self.variables.values() for gap in text.gaps))
        return tuple(dict.fromkeys(gap.secret for gap in gaps if gap.secret))

    def doubt(self, name: str) -> str:
        """Why a default for the unset variable `name` is only assumed; empty if it is known."""
        return self.unseen[0].may_set(name) if self.unseen else ""


@dataclass(slots=True)
class Command:
    """A program that a container starts, once shells and wrappers are seen through."""

    argv: list[Text]
    env: Env  # the image's, the pod's and the entry script's together
    directory: str  # the working directory, inside the container
    is_setup: bool = False  # ends before the container's last program starts

    @property
    def line(self) -> str:
        return " ".join(word.value for word in self.argv)


@dataclass(slots=True, eq=False)
class Application:
    """Source code in the checked tree that builds into an image."""

    tree: Tree
    root: str
    language: str  # a key of LANGUAGES; empty where the image runs none of the source
    dockerfile: str | None = None
    context: str = ""  # the directory that the Dockerfile copies from
    ignores: Callable[[str], bool] | None = None  # its .dockerignore
    base_image: str = ""  # what its Dockerfile builds on
    _made: dict[object, Any] = field(default_factory=dict, init=False)

    def once(self, make: Callable[[Application], T]) -> T:
        """What `make` gives for it, kept for all the workloads and environments that run it."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])


@dataclass(slots=True, eq=False)
class Container:
    name: str
    image: str
    origin: Origin
    namespace: str
    env: Env  # the pod's, over the Dockerfile's
    command: list[Text] | None = None  # as the manifest has them
    args: list[Text] | None = None
    directory: str = ""
    files: dict[str, Text] = field(default_factory=dict)  # mounted, by absolute path
    unseen_mounts: dict[str, Gap] = field(default_factory=dict)  # by mount path
    mount_paths: tuple[str, ...] = ()  # of volumes of every kind
    ports: dict[int, str] = field(default_factory=dict)  # number to name
    cpu_limit: int = 0  # in whole cores, rounded up
    is_init: bool = False  # runs to its end before the main containers; a sidecar does not
    job: str = ""  # the name of the Job that runs it, if one does
    initialisers: list[Container] = field(default_factory=list)  # its pod's init containers
    declared_images: tuple[Entry, ...] = ()  # poollint.yaml's
    cache: Cache | None = None  # in a check of files
    unread: list[Problem] = field(default_factory=list)  # its settings that do not parse
    # Filled in by `applications` and `launch`:
    application: Application | None = None
    commands: list[Command] = field(default_factory=list)  # empty if it cannot be told
    copies: list[tuple[str, str]] = field(default_factory=list)  # (path in image, path in tree)

    @property
    def repository(self) -> str:
        """The image without its tag or digest, in lower case."""
        name = self.image.partition("@")[0].lower()
        head, colon, tag = name.rpartition(":")
        return head if colon and "/" not in tag else name

    @property
    def tag(self) -> str:
        return self.image.partition("@")[0][len(self.repository) + 1 :]

    @property
    def is_job(self) -> bool:
        """A Job or a CronJob runs it."""
        return bool(self.job) or "jobTemplate" in self.origin.keys

    @property
    def language(self) -> str:
        """Of its source; empty where that is not in sight."""
        return self.application.language if self.application else ""

    @property
    def base_image(self) -> str:
        """What its Dockerfile builds on, where that is in the checked tree."""
        return self.application.base_image.lower() if self.application else ""

    @property
    def written_command(self) -> list[Text]:
        return (self.command or []) + (self.args or [])

    @property
    def last_command(self) -> Command:
        """Where the program is the image's own, this has only the manifest's arguments."""
        if self.commands:
            return self.commands[-1]
        return Command(self.args or [], self.env, self.directory)

    @property
    def runs_only_utilities(self) -> bool:
        first = self.args[0].value.rpartition("/")[2] if self.args else ""
        return bool(self.command or first in ("sh", "bash")) and not self.commands

    def tree_path(self, path: str) -> str | None:
        """The file or directory of the checked tree that the Dockerfile puts at `path`."""
        if self.application is None:
            return None
        tree, ignores = self.application.tree, self.application.ignores
        for target, source in reversed(self.copies):
            if is_within(path, target):
                found = f"{source}/{relative(path, target)}".strip("/")
                if (found in tree or tree.under(found)) and not (ignores and ignores(found)):
                    return found
        return None

    def file(self, path: str) -> Text | None:
        """The file at an absolute path: mounted, else copied in. A hole if a mount hides it."""
        if path in self.files:
            return self.files[path]
        for mount, gap in self.unseen_mounts.items():
            if is_within(path, mount):
                return Text.unknown(gap, self.origin, path)
        copied = self.tree_path(path)
        if self.application and copied and copied in self.application.tree:
            return self.application.tree.read(copied, keep_mark=True)
        return None
