"""From a workload's container to the source code and Dockerfile that it is built from."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import TYPE_CHECKING

from poollint.model.config import Config
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.parsing import plain
from poollint.readers.containers.applications.consulted import Consulted
from poollint.readers.containers.container import NO_WORKLOAD, Container, Env
from poollint.sources.applications import with_sources
from poollint.sources.cache import digest
from poollint.sources.parallel import leave_to_the_parent
from poollint.sources.tree import Tree, join

if TYPE_CHECKING:
    from poollint.readers.containers.applications.build_index import BuildIndex
    from poollint.readers.containers.applications.builds import Build
    from poollint.readers.containers.applications.image_sources import Pairing
    from poollint.readers.containers.applications.links import Links
    from poollint.readers.containers.applications.projects import Projects

_NO_SOURCE = (".yaml", ".yml", ".json", ".md", ".tpl", ".tf", "ignore", "LICENSE")


class Applications:
    def __init__(self, tree: Tree, config: Config, deployed: Set[str] = frozenset()) -> None:
        self._whole, self._config, self.unpulled = with_sources(tree, config)
        self._tree, self.cache = Consulted(self._whole), tree.cache
        self.attached = 0  # how many containers were given source, or have it declared
        self.deployed = deployed  # the manifests, and the files that a chart or an overlay took in
        self._images: Iterable[str] = ()
        self._used: set[str] = set()  # roots
        self._leading: dict[str, tuple[str, str]] = {}  # container and image, by workload
        self._problems: dict[str, Problem] = {}
        self._unparsed: list[Problem] = []  # build files

    @property
    def problems(self) -> list[Problem]:
        return [*self._problems.values(), *self._unparsed]

    @property
    def has_builds(self) -> bool:
        return self._has_source and not self._index.is_empty

    def may_use_database(self) -> bool:
        from poollint.readers.containers.applications.evidence import source_of

        builds = self._index.applications.values() if self._has_source else ()
        found = (build.application for build, *_ in builds)
        return any(source_of(each).may_hold_pool for each in found)

    def expect(self, images: Iterable[str]) -> None:
        """Name every image in the manifests, before any is attached: a link must be unique."""
        self._images = images

    def attach(self, container: Container, workload_id: str, declared: Text | None = None) -> str:
        """Find the container's source and apply its Dockerfile. Returns the link, in words."""
        container.cache = self.cache
        declaration = self._config.workloads.get(workload_id)
        declared = (declaration.source if declaration else None) or declared
        if declared:
            self.attached += 1
            leave_to_the_parent()
        if declared and self._exists(declared, workload_id) and self._leads(container, workload_id):
            build = self._index.at(join("", declared.value), container.image)
            self._use(build, container)
            return "declared"
        workload = workload_id.rpartition("/")[2]
        link = self._links.find(container, workload) if self._has_source else None
        if link is None:
            return ""
        self.attached += 1
        self._use(link.build, container)
        return link.how

    def learnt(self) -> tuple[tuple[str, str], ...]:
        """The images that earlier containers showed to have source, so that later ones have it."""
        return tuple(self._links.by_evidence) if self.attached and self._has_source else ()

    def consulted(self) -> str | None:
        """A name for what was asked of the tree so far. None if nothing may be stored on it."""
        return self._tree.so_far() if self.has_builds else ""

    def fingerprint(self, consulted: str) -> bytes:
        """With `learnt`, it covers all that made `attach` find no source for a container."""
        return self._given + (self._tree.answers_to(consulted) if self.has_builds else b"")

    @cached_property
    def _given(self) -> bytes:
        if not self.has_builds:
            return digest(plain.dump(self._config))
        names = json.dumps([sorted(self._links.own), sorted(self.deployed)])
        return digest(plain.dump([self._config, self._pairings]), names)

    def unused(self) -> Iterator[Container]:
        """A container for each application that no workload runs, so that it is still checked."""
        for build in self._index.besides(self._used) if self._has_source else ():
            root = build.application.root
            origin = in_file(build.application.dockerfile or root or ".")
            container = Container(root or ".", "", origin, "default", Env({}, (NO_WORKLOAD,)))
            self._use(build, container)
            yield container

    def owns(self, path: str) -> bool:
        """Whether a file is an application's own, so that only its reader says what it means."""
        jvm = self._projects.around(path, "jvm")
        if jvm is not None and path.startswith((join(jvm, "src") + "/", join(jvm, "target") + "/")):
            return True
        is_settings = path.endswith((".ini", ".cfg")) and "pgbouncer" not in path
        return is_settings and self._projects.around(path, "python") is not None

    @cached_property
    def _projects(self) -> Projects:
        from poollint.readers.containers.applications.projects import Projects

        return Projects(self._tree, self.deployed)

    @cached_property
    def _has_source(self) -> bool:
        """A quick look, which spares a repository of manifests everything else here."""
        return any(
            not name.endswith(_NO_SOURCE) or name.startswith(("application", "package.json"))
            for name in self._tree.names
        )

    @cached_property
    def _index(self) -> BuildIndex:
        from poollint.readers.containers.applications.build_index import BuildIndex

        return BuildIndex(self._tree, self._projects, self._pairings)

    @cached_property
    def _pairings(self) -> list[Pairing]:
        from poollint.readers.containers.applications.image_sources import find_pairings

        # It searches charts' templates too, so readings depend on what it finds and not on those.
        return find_pairings(self._whole, self._unparsed)

    @cached_property
    def _links(self) -> Links:
        from poollint.readers.containers.applications.links import Links

        return Links(self._index, self._images)

    def _use(self, build: Build, container: Container) -> None:
        build.apply(container)
        if build.application.language:
            self._used.add(build.application.root)
        if build.error:
            problem = build.error.problem()
            self._problems[problem.message] = problem

    def _leads(self, container: Container, workload_id: str) -> bool:
        """A declaration is of the first container that is no sidecar, and any with its image."""
        from poollint.readers.containers.applications.evidence import is_sidecar

        if is_sidecar(container.name, container.image, workload_id):
            return False
        name, repository = self._leading.get(workload_id, (container.name, ""))
        if container.name == name:
            self._leading[workload_id] = name, container.repository
        return container.name == name or container.repository == repository

    def _exists(self, declared: Text, workload_id: str) -> bool:
        if self._tree.under(join("", declared.value)):
            return True
        self._problems[workload_id] = Problem(
            Trouble.STALE,
            f"the source declared for {workload_id} is not a directory of the checked tree",
            declared.origin,
            Remedy("name the directory that holds its build file, or remove the declaration"),
            aspect="source",
            subject=workload_id,
        )
        return False
