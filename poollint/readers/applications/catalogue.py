"""Every build in the checked tree, and the links from an image to one, strongest first."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from poollint.readers.applications.builds import DOCKERFILE, Build, Builder
from poollint.readers.applications.copies import inside
from poollint.readers.applications.evidence import (
    Source,
    contradicts,
    distinctive_variables,
    source_of,
)
from poollint.readers.applications.images import (
    is_placeholder,
    is_stock,
    last_segment,
    likeness,
    words_in,
)
from poollint.readers.applications.pairings import Pairing, find_pairings
from poollint.readers.applications.projects import Projects, is_deployable, upwards
from poollint.readers.container import Container
from poollint.sources.tree import Tree

_NOT_A_DOCKERFILE = re.compile(
    r"dockerignore|md|py|go|js|ts|rb|java|ya?ml|json|txt|j2|tm?pl|template"
)
_FOR_LAPTOPS = re.compile(r"(?<![a-z])(?:dev|development|local|tests?|debug|ci|e2e)(?![a-z])")
_MANY_VARIABLES = 5


class Link(NamedTuple):
    build: Build
    how: str


class Catalogue:
    def __init__(self, tree: Tree, projects: Projects, images: set[str]) -> None:
        self._tree, self._projects, self._images = tree, projects, images
        self._builder = Builder(tree, projects)
        self._paired_links: dict[str, Link | None] = {}
        self._by_name: dict[str, Link | None] = {}
        self._declared: dict[str, Build] = {}

    @cached_property
    def _pairings(self) -> list[Pairing]:
        return find_pairings(self._tree)

    @cached_property
    def builds(self) -> list[Build]:
        """One for each Dockerfile, and one for each application that has none."""
        paired = {pairing.dockerfile: pairing for pairing in reversed(self._pairings)}
        builds = []
        for path in filter(is_deployable, dockerfiles(self._tree)):
            pairing = paired.get(path)
            # Only the context carries over: a target or an argument belongs to one image.
            plain = pairing._replace(target="", arguments=()) if pairing else None
            build = self._builder.from_dockerfile(path, plain)
            build.ships = pairing is not None and not re.search("compose|README", pairing.file)
            if not self._is_parent(build):
                builds.append(build)
        built = {build.application.root for build in builds if build.application.language}
        for root in sorted(self._projects.languages.keys() - built):
            build = self._builder.from_source(root)
            if is_deployable(root) and self._is_application(build, built):
                builds.append(build)
        return builds

    def _is_parent(self, build: Build) -> bool:
        application = build.application
        return application.language == "jvm" and self._projects.is_parent_module(application.root)

    def _is_application(self, build: Build, built: set[str]) -> bool:
        """As against a library, a workspace's top, or a part of something that has a Dockerfile."""
        root, projects = build.application.root, self._projects
        if root in projects.jvm_applications:
            return True
        if any(inside(other, root) for other in built) or not built.isdisjoint(upwards(root)):
            return False
        if build.application.language == "jvm":
            return not any(inside(root, up) and projects.modules(up) for up in self._parents(root))
        return True

    def _parents(self, root: str) -> list[str]:
        return [up for up in upwards(root) if "jvm" in self._projects.languages.get(up, ())]

    def standing_alone(self) -> Iterator[Build]:
        """One build of each application."""
        yield from (_shipped(builds, ()) for builds in self._applications.values())
        yield from map(self._builder.from_source, self._projects.loose_python())

    def declared(self, directory: str, container: Container) -> Build:
        name = last_segment(container.image)
        paired = self._paired(name)
        builds = [build for build in self.builds if _is_at(build, directory)]
        if paired and _is_at(paired.build, directory):
            return paired.build
        if builds:
            return _shipped(builds, words_in(name))
        if directory not in self._declared:
            modules = self._projects.modules(directory)
            root = modules[0] if len(modules) == 1 else directory
            self._declared[directory] = self._builder.from_source(root)
        return self._declared[directory]

    def link(self, container: Container, workload: str) -> Link | None:
        image = container.image
        name = workload if is_placeholder(image) else last_segment(image)
        # A stock name under a maker's own prefix, such as acme/postgres, may be built here.
        if is_stock(image):
            return self._paired(name) if self._is_rebuilt(image) else None
        link = self._paired(name) or self._named(name) or self._only(container, name)
        link = link or self._by_variables(container)
        return None if link is None or contradicts(container, link.build.application) else link

    def _is_rebuilt(self, image: str) -> bool:
        paired = self._paired(last_segment(image))
        stage = paired.build.stage if paired else None
        return "/" in image and not (
            stage and stage.base_image.split(":")[0] == image.split(":")[0]
        )

    def _paired(self, name: str) -> Link | None:
        if name not in self._paired_links:
            found = [pairing for pairing in self._pairings if name and pairing.name == name]
            shipping = [p for p in found if not _FOR_LAPTOPS.search(p.dockerfile)]
            found = [pairing for pairing in shipping if pairing.file == shipping[0].file]
            link = None
            if len({pairing.context for pairing in found}) == 1:
                build = self._builder.from_pairing(found[0])
                if not self._is_parent(build):
                    link = Link(build, f"{found[0].file} builds its image")
            self._paired_links[name] = link
        return self._paired_links[name]

    @cached_property
    def _own_names(self) -> set[str]:
        """The names of the images that may be built from this tree."""
        return {last_segment(image) for image in self._images if not is_stock(image)}

    def _likeness(self, name: str, build: Build) -> int:
        names = build.names | source_of(build.application).names
        return max((likeness(words_in(name), other) for other in names), default=0)

    def _named(self, name: str) -> Link | None:
        if name not in self._by_name:
            self._by_name[name] = self._find_named(name)
        return self._by_name[name]

    def _find_named(self, name: str) -> Link | None:
        scores = {build: self._likeness(name, build) for build in self.builds}
        best = max(scores.values(), default=0)
        builds = [build for build, score in scores.items() if score == best]
        if not best or len({build.application.root for build in builds}) > 1:
            return None
        build = _shipped(builds, words_in(name))
        rivals = (other for other in self._own_names if words_in(other) != words_in(name))
        # Neither shop-api nor billing-api is surely api/, and admin-api is not if api is.
        if best < 99 and any(self._likeness(other, build) >= best for other in rivals):
            return None
        return Link(build, "its image is named after it")

    @cached_property
    def _applications(self) -> dict[str, list[Build]]:
        """The builds that run source code, by root."""
        roots: dict[str, list[Build]] = {}
        for build in self.builds:
            if build.application.language:
                roots.setdefault(build.application.root, []).append(build)
        return roots

    def _only(self, container: Container, name: str) -> Link | None:
        roots = self._applications
        packaged = [root for root, builds in roots.items() if self._is_packaged(builds[0])]
        if len(packaged or roots) != 1:
            return None
        build = _shipped(roots[(packaged or list(roots))[0]], words_in(name))
        source = source_of(build.application)
        variables = distinctive_variables(container)
        is_foreign = len(variables) >= _MANY_VARIABLES and not any(map(source.mentions, variables))
        # Nobody leaves a placeholder for someone else's image.
        unrivalled = is_placeholder(container.image) or self._is_sole_claimant(name, build)
        if (
            (packaged and unrivalled and not is_foreign)
            or source.is_started_by(container)
            or _reads_most(source, variables)
        ):
            return Link(build, "the only application in the repository")
        return None

    def _is_packaged(self, build: Build) -> bool:
        application = build.application
        return bool(application.dockerfile) or application.root in self._projects.jvm_applications

    def _is_sole_claimant(self, name: str, build: Build) -> bool:
        """No other image in the manifests could as well be this application's."""
        for other in self._own_names:
            link = self._paired(other) or self._named(other)
            elsewhere = link and link.build.application.root != build.application.root
            elsewhere = elsewhere or (link and not link.build.application.language)
            if words_in(other) != words_in(name) and not elsewhere:
                return False
        return True

    def _by_variables(self, container: Container) -> Link | None:
        names = distinctive_variables(container)
        if len(names) < 2:
            return None
        read = {
            root: names & source_of(b[0].application).variables
            for root, b in self._applications.items()
        }
        for root, builds in self._applications.items():
            others = set().union(*(found for other, found in read.items() if other != root))
            only_it = others < read[root] and len(read[root] - others) >= 2
            if only_it and _reads_most(source_of(builds[0].application), names):
                return Link(_shipped(builds, ()), "only it reads the pod's variables")
        return None


def dockerfiles(tree: Tree) -> list[str]:
    named = (DOCKERFILE.fullmatch(name) for name in tree.names if "erfile" in name.lower())
    return tree.named(
        *(m[0] for m in named if m and not _NOT_A_DOCKERFILE.fullmatch(m["after"] or ""))
    )


def _is_at(build: Build, directory: str) -> bool:
    application = build.application
    beside = posixpath.dirname(application.dockerfile) if application.dockerfile else None
    return bool(application.language) and directory in (application.root, beside)


def _reads_most(source: Source, names: set[str]) -> bool:
    return len(names) >= 2 and sum(map(source.mentions, names)) >= max(2, len(names) / 2)


def _shipped(builds: list[Build], image: tuple[str, ...]) -> Build:
    """Of several Dockerfiles for one source, the one that this image comes from."""

    def rank(build: Build) -> tuple[bool, ...]:
        path, variant = build.application.dockerfile or "", words_in(build.variant)
        return (
            not _FOR_LAPTOPS.search(path[len(build.application.root) :].lower()),
            bool(variant) and image[-len(variant) :] == variant,
            build.ships,
            "prod" in path[len(build.application.root) :],
            not variant,
        )

    return max(builds, key=rank)
