"""Every build in the checked tree, looked up by image, name or directory."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from poollint.catalogue.images import last_segment
from poollint.parsing.paths import is_within, lineage
from poollint.readers.containers.applications.builds import DOCKERFILE, Build, Builder
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.applications.image_sources import Pairing
from poollint.readers.containers.applications.names import NameIndex, Words, words_in
from poollint.readers.containers.applications.projects import Projects, is_deployable
from poollint.sources.tree import Tree, join

_NOT_A_DOCKERFILE = re.compile(
    r"dockerignore|md|py|go|js|ts|rb|java|ya?ml|json|txt|j2|tm?pl|template"
)
READ = ("python", "jvm")  # checked even where no workload runs them
_FOR_LAPTOPS = re.compile(r"(?<![a-z])(?:dev|development|local|tests?|debug|ci|e2e)(?![a-z])")


class BuildIndex:
    def __init__(self, tree: Tree, projects: Projects, pairings: list[Pairing]) -> None:
        self._tree, self._projects = tree, projects
        self._builder = Builder(tree, projects)
        self._from_dockerfile, self.paired = cache(self._read_dockerfile), cache(self._find_paired)
        self._pairings: dict[str, list[Pairing]] = defaultdict(list)  # by image
        self._contexts: dict[str, Pairing] = {}  # by Dockerfile
        for pairing in pairings:
            # Only the context carries over: a target or an argument belongs to one image.
            self._contexts.setdefault(pairing.dockerfile, pairing._replace(target="", arguments=()))
            if pairing.name and not _FOR_LAPTOPS.search(pairing.dockerfile):
                self._pairings[pairing.name].append(pairing)

    @cached_property
    def _builds(self) -> list[Build]:
        """One for each Dockerfile, and one for each application that has none."""
        paths = filter(is_deployable, _dockerfiles(self._tree))
        builds = [each for each in map(self._from_dockerfile, paths) if not self._is_parent(each)]
        built = {build.application.root for build in builds if build.application.language}
        above = {directory for root in built for directory in lineage(root)}
        for root in filter(is_deployable, sorted(self._projects.languages.keys() - built)):
            # Not a workspace's top, a part of something with a Dockerfile, or a shared module.
            is_apart = root not in above and built.isdisjoint(lineage(root))
            is_apart |= join(root, "go.mod") in self._tree and bool(
                self._tree.under(join(root, "cmd"))
            )
            is_module = not self._projects.jvm_parents.isdisjoint(lineage(root))
            build = self._builder.from_source(root)
            is_library = is_module and build.application.language == "jvm"
            if root in self._projects.jvm_applications or (is_apart and not is_library):
                builds.append(build)
        taken = {build.application.root for build in builds if build.application.language in READ}
        without_build_file = [
            *map(self._builder.from_source, self._projects.python_without_build_file()),
            *map(self._builder.from_settings, sorted(self._projects.spring_without_build_file)),
        ]
        return builds + [
            build
            for build in without_build_file
            if taken.isdisjoint(lineage(build.application.root))
            and build.application.root not in above
            and source_of(build.application).uses_database
        ]

    @property
    def is_empty(self) -> bool:
        return not (self._builds or self._pairings)

    def _is_parent(self, build: Build) -> bool:
        application = build.application
        return application.language == "jvm" and application.root in self._projects.jvm_parents

    @cached_property
    def applications(self) -> dict[str, list[Build]]:
        """The builds that run source code, by root."""
        roots = defaultdict(list)
        for build in self._builds:
            if build.application.language:
                roots[build.application.root].append(build)
        return dict(roots)

    @cached_property
    def packaged(self) -> set[str]:
        """The roots that something makes an image of."""
        return {
            root
            for root, builds in self.applications.items()
            if builds[0].application.dockerfile or root in self._projects.jvm_applications
        }

    @cached_property
    def names(self) -> NameIndex[Build]:
        return NameIndex((name, build) for build in self._builds for name in names_of(build))

    def besides(self, used: set[str]) -> Iterator[Build]:
        """One build of each Python or JVM application whose root is not in `used`."""
        for root, builds in self.applications.items():
            build = shipped(builds, ())
            language = build.application.language
            # Python with no image of its own is a part of whatever runs around it.
            is_part = language == "python" and root not in self.packaged
            is_unused = used.isdisjoint(lineage(root) if is_part else [root])
            if is_unused and language in READ and not build.settings:
                yield build

    def _find_paired(self, name: str) -> Build | None:
        """What the strongest build file makes an image of this name from, if it is one thing."""
        pairings = self._pairings.get(name, [])
        contexts = {each.context for each in pairings if each.file == pairings[0].file}
        build = self._builder.from_pairing(pairings[0]) if len(contexts) == 1 else None
        return None if build and self._is_parent(build) else build

    def in_directory(self, name: str) -> Build | None:
        """That of the one directory of this name with a Dockerfile, even if it is called docs."""
        paths = self._by_folder_name.get(name, [])
        if len(set(map(posixpath.dirname, paths))) != 1:
            return None
        builds = [self._from_dockerfile(path) for path in paths]
        return None if self._is_parent(builds[0]) else shipped(builds, ())

    @cached_property
    def _by_folder_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in _dockerfiles(self._tree):
            above, name = posixpath.split(posixpath.dirname(path))
            if name and is_deployable(above):
                index[name].append(path)
        return index

    def _read_dockerfile(self, path: str) -> Build:
        return self._builder.from_dockerfile(path, self._contexts.get(path))

    def at(self, directory: str, image: str) -> Build:
        """The build of a declared directory."""
        name = last_segment(image)
        paired = self.paired(name)
        if paired and directory in _directories(paired):
            return paired
        builds = self._by_directory[directory]
        if not builds:
            modules = self._projects.modules(directory)
            builds.append(self._builder.from_source(modules[0] if len(modules) == 1 else directory))
        return shipped(builds, words_in(name))

    @cached_property
    def _by_directory(self) -> defaultdict[str, list[Build]]:
        index = defaultdict(list)
        for build in self._builds:
            for directory in _directories(build):
                index[directory].append(build)
        return index


def names_of(build: Build) -> set[Words]:
    """Dockerfile.tools does not go by its project's name if it runs none of the source."""
    is_apart = build.variant and not build.application.language
    return build.names if is_apart else build.names | source_of(build.application).names


def shipped(builds: list[Build], image: Words) -> Build:
    """Of several Dockerfiles for one source, the one that this image comes from."""

    def rank(build: Build) -> tuple[bool, ...]:
        application, variant = build.application, words_in(build.variant)
        path = (application.dockerfile or "").removeprefix(application.root).lower()
        return (
            not _FOR_LAPTOPS.search(path),
            not _idles(build),
            bool(variant) and image[-len(variant) :] == variant,
            is_within(application.root, application.context),  # else it copies only a part
            bool(build.built_by) and not re.search("compose|README", build.built_by),
            "prod" in path,
            not variant,
            "/" not in path.lstrip("/"),
        )

    return max(builds, key=rank)


def _idles(build: Build) -> bool:
    """An image that starts only a shell is there to carry files or tools."""
    argv = build.stage.command if build.stage else []
    return bool(re.fullmatch(r"(?:\S*/)?(?:(?:ba)?sh|sleep \w+)", " ".join(w.value for w in argv)))


def _dockerfiles(tree: Tree) -> Iterable[str]:
    found = (DOCKERFILE.fullmatch(name) for name in tree.names if "erfile" in name.lower())
    real = (each for each in found if each and not _NOT_A_DOCKERFILE.fullmatch(each["after"] or ""))
    return tree.named(*(each[0] for each in real))


def _directories(build: Build) -> set[str]:
    application = build.application
    beside = {posixpath.dirname(application.dockerfile)} if application.dockerfile else set()
    return {application.root} | beside if application.language else set()
