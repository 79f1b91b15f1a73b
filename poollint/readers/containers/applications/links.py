"""The links from a container to a build, strongest first. Each must be unique."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from poollint.catalogue.images import is_placeholder, is_stock, last_segment, may_be_rebuilt
from poollint.model.text import HOLE
from poollint.parsing.decoding import decode
from poollint.parsing.options import program_of
from poollint.parsing.paths import lineage
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications.build_index import READ, BuildIndex, names_of, shipped
from poollint.readers.containers.applications.builds import Build
from poollint.readers.containers.applications.evidence import (
    Source,
    distinctive_variables,
    language_run_by,
    maker_of,
    modules_started_by,
    source_of,
)
from poollint.readers.containers.applications.names import (
    FRONT_ENDS,
    HELPERS,
    SAME_NAME,
    NameIndex,
    Words,
    product,
    words_in,
)
from poollint.readers.containers.applications.projects import is_deployable
from poollint.readers.containers.container import Container
from poollint.readers.containers.mounted import mounted_settings

_MANY_VARIABLES = 5
# A job that only calls the application's endpoint runs none of its code, whatever its image.
_ONE_REQUEST = re.compile(
    r"(?:\S*sh -\w*c\s+)?(?:\S*/)?(?:curl|wget) (?:\\\n|[^;&|`\n]|&(?=\w+=))*\s*"
)
_STARTER = re.compile(rf"sh$|env$|init$|tini|entrypoint|{HOLE}")
_NAMED = "its image is named after it"


class Link(NamedTuple):
    build: Build
    how: str


class Links:
    def __init__(self, index: BuildIndex, images: Iterable[str]) -> None:
        self._index = index
        # The names of the images that may be built from this tree.
        self.own = {last_segment(image) for image in set(images) if not is_stock(image)}
        # One pod's evidence holds for its whole image.
        self.by_evidence: dict[tuple[str, str], Link] = {}
        self._first: dict[object, str] = {}  # by pod, of the containers whose image is unknown
        self._candidates, self._having = cache(self._find_candidates), cache(self._find_having)
        self._of_image = cache(self._find_of_image)

    def find(self, container: Container, workload: str) -> Link | None:
        link = self._strongest(container, workload)
        # One image's tags may differ in source, as 1.2-rabbitmq does from 1.2.
        tag = words_in(container.image.partition("@")[0].rpartition("/")[2].partition(":")[2])
        if link and tag[1:] and (build := self._index.in_directory(tag[-1])):
            link = Link(build, "its image's tag is named after it")
        elif link and _starts_another(container, link.build):
            program = program_of(container.command or [])
            if (build := self._index.in_directory(program)) and build.application.language:
                link = Link(build, "the program that it starts is named after it")
        if link and link.build.application.root not in self._index.packaged:
            # With no Dockerfile, `uvicorn app.main:app` is what says where the root is.
            source = source_of(link.build.application)
            for home in map(source.home_of, sorted(modules_started_by(container))):
                if home not in (None, link.build.application.root):
                    return link._replace(build=self._index.at(str(home), container.image))
        return link

    def _strongest(self, container: Container, workload: str) -> Link | None:
        image = container.image.strip()  # a space stands in for what a trigger will give
        name = workload if is_placeholder(image) else last_segment(image)
        if is_stock(image):
            return self._rebuilt(container)
        if _ONE_REQUEST.fullmatch(" ".join(word.value for word in container.written_command)):
            return None
        if is_placeholder(image) or HOLE in name:  # a workload's name speaks for one container
            first = self._first.setdefault((container.origin.document, workload), container.name)
            if first != container.name and not (container.is_init or _may_connect(container)):
                return None
        # Two applications may each keep a manifest with the same placeholders.
        key = name, self._home_of(container) if is_placeholder(image) else ""
        if (
            link := self._by_import_path(image, name)
            or self._of_image(name)
            # Images whose names are unknown need not be one image.
            or (HOLE in name and self._of_image(workload))
            or (is_placeholder(image) and self._by_manifest(container, name))
            or self.by_evidence.get(key)
        ):
            return link
        roots = self._candidates(language_run_by(container), bool(address_variables(container.env)))
        link = self._only(container, name, roots) or self._singled_out(container, name, roots)
        if link and not _may_connect(container) and _starts_another(container, link.build):
            words = {*words_in(program_of(container.command or []))}  # sync/ for sync-agent
            mains = (p for p in source_of(link.build.application).paths if p.endswith("main.go"))
            if all(words.isdisjoint(path.split("/")) for path in mains):
                return None
        link = link or self._by_workload(container, workload, roots)
        link = link or self._as_copy(container, name, roots)
        if link:
            self.by_evidence[key] = link
        return link

    def _by_manifest(self, container: Container, workload: str) -> Link | None:
        """The file shop-api.yaml says more than the name of its workload, shop."""
        stem = (container.origin.path or "").rpartition("/")[2].partition(".")[0]
        own, words = words_in(workload), words_in(stem)
        link = self._named(words) if own and words[: len(own)] == own != words else None
        return link and link._replace(how="its manifest is named after it")

    def _home_of(self, container: Container) -> str:
        """The application whose directory holds the manifest."""
        above = lineage(container.origin.path or "")
        return next((each for each in above if each in self._index.applications), "")

    def _by_workload(self, container: Container, name: str, roots: frozenset[str]) -> Link | None:
        """A client whose image is named for the repository, and its workload for the directory."""
        given = [each.variable.name for each in address_variables(container.env)]
        likeness, builds = self._index.names.closest(words_in(name))
        found = {build.application.root for build in builds}
        if container.is_init or likeness < SAME_NAME or len(found) != 1 or not found <= roots:
            return None
        source = self._source(root := found.pop())
        owned = sum(map(source.owns, distinctive_variables(container)))
        if any(map(source.mentions, filter(None, given))) and (owned or not maker_of(container)):
            return self._link(root, name, "its workload is named after it")
        return None

    def _as_copy(self, container: Container, name: str, roots: frozenset[str]) -> Link | None:
        """shop-mirror, where shop is linked and its source reads some of the pod's variables."""
        own, variables = words_in(name), distinctive_variables(container)
        if len(variables) < 2 or container.is_init or _keeps_no_data(own):
            return None
        within = (each for each in self.own if set() < {*words_in(each)} < {*own})
        found = {link.build.application.root for link in map(self._of_image, within) if link}
        if len(found) != 1 or not found <= roots:
            return None
        is_read = sum(map(self._source(root := found.pop()).owns, variables)) > 1
        return (
            self._link(root, name, "its image is named after another that it builds")
            if is_read
            else None
        )

    def _by_import_path(self, image: str, name: str) -> Link | None:
        """ko names an image by the Go package that it builds."""
        roots = self._candidates("go", False) if image.startswith("ko://") else ()
        modules = {f"ko://{self._source(root).go_module}/": root for root in roots}
        module = max(filter(f"{image}/".startswith, modules), key=len, default="")
        return self._link(modules[module], name, "ko builds its image") if module else None

    def _rebuilt(self, container: Container) -> Link | None:
        """A stock name, such as acme/postgres, that the tree has a Dockerfile for."""
        if not may_be_rebuilt(container.repository):
            return None
        name = last_segment(container.image)
        link = self._paired(name) or self._in_directory(name)
        base = link.build.stage.base_image if link and link.build.stage else ""
        return None if base.startswith(container.repository) else link

    def _find_of_image(self, name: str) -> Link | None:
        paired = self._paired(name)
        # Tests may build a stand-in under the image's name.
        built = paired and paired.build.application
        if built and (
            is_deployable(built.dockerfile or "") or built.root in self._index.applications
        ):
            return paired
        link = self._named(words_in(name)) or self._in_directory(name)
        return link or self._by_command(name) or paired

    def _by_command(self, name: str) -> Link | None:
        """shop-api, where the Go module shop has cmd/api."""
        words = words_in(name)
        roots = {
            root
            for root in self._candidates("go", False)
            for own in self._source(root).names
            if words[: len(own)] == own
            and self._source(root).has_command("-".join(words[len(own) :]))
        }
        return self._link(min(roots), name, _NAMED) if len(roots) == 1 else None

    def _in_directory(self, name: str) -> Link | None:
        build = self._index.in_directory(name)
        return Link(build, _NAMED) if build else None

    def _paired(self, name: str) -> Link | None:
        build = self._index.paired(name)
        return Link(build, f"{build.built_by} builds its image") if build else None

    def _named(self, words: Words) -> Link | None:
        likeness, builds = self._index.names.closest(words)
        if len({build.application.root for build in builds}) != 1:
            return None
        build = shipped(builds, words)
        # Neither shop-api nor billing-api is surely api/, and admin-api is not if api is.
        for name in names_of(build) if likeness < SAME_NAME else ():
            theirs, images = self._image_names.closest(name)
            kin = {each for each in images if images[1:] and self._has_sibling(each, name)}
            if theirs >= likeness and (kin or set(images)) != {words}:
                return None
        return Link(build, _NAMED)

    def _has_sibling(self, image: Words, name: Words) -> bool:
        """shop-api is api/, and ocr-api is not, if shop-client is client/."""
        prefix = image[: -len(name)]
        others = (each for each in map(words_in, self.own) if each != image)
        rests = (each[len(prefix) :] for each in others if each[: len(prefix)] == prefix)
        is_prefixed = bool(prefix) and prefix + name == image
        return is_prefixed and any(self._index.in_directory("-".join(rest)) for rest in rests)

    @cached_property
    def _image_names(self) -> NameIndex[Words]:
        names = set(map(words_in, self.own))
        return NameIndex((name, name) for name in names)

    def _find_candidates(self, language: str, is_client: bool) -> frozenset[str]:
        """The applications that neither a pod's language nor its use of a database rules out."""
        return frozenset(
            root
            for root, (build, *_) in self._index.applications.items()
            if language in ("", build.application.language)
            and not (is_client and self._is_front_end(build))
        )

    def _is_front_end(self, build: Build) -> bool:
        application = build.application
        return application.language == "node" and not source_of(application).uses_database

    def _find_having(self, has: Callable[[Source, str], bool], what: str) -> set[str]:
        return {root for root in self._index.applications if has(self._source(root), what)}

    def _only(self, container: Container, name: str, roots: frozenset[str]) -> Link | None:
        """The one application, for the one image that can be it."""
        packaged = self._index.packaged.intersection(roots) or self._unpackaged & roots
        if len(packaged) != 1:
            return None
        root = packaged.pop()
        # Nobody leaves a placeholder for someone else's image.
        if not is_placeholder(container.image) and self._has_rival(container, name, root):
            return None
        variables = distinctive_variables(container)
        is_foreign = not any(map(self._source(root).mentions, variables))
        if is_foreign and (len(variables) >= _MANY_VARIABLES or self._is_stranger(container, root)):
            return None
        return self._link(root, name, "the only application in the repository")

    def _is_stranger(self, container: Container, root: str) -> bool:
        """Someone's published image, with nothing to tie it to the source."""
        source, maker = self._source(root), maker_of(container)
        name = product(words_in(last_segment(container.image)))
        if not (maker and name) or is_placeholder(container.image):
            return False
        modules = modules_started_by(container)
        runs_it = language_run_by(container) or any(map(source.has_module, modules))
        is_named = not _keeps_no_data(name) and source.speaks_of(maker, *name)
        return not (runs_it or _may_connect(container) or is_named)

    @cached_property
    def _unpackaged(self) -> set[str]:
        """With no Dockerfile, only a use of a database tells an application from a tool."""
        return {
            root
            for root, (build, *_) in self._index.applications.items()
            if build.application.language in READ and self._source(root).uses_database
        }

    def _has_rival(self, container: Container, name: str, root: str) -> bool:
        """Whether another image is this application's, or could as well be."""
        own, uses_database = words_in(name), self._source(root).uses_database
        is_client = uses_database and bool(address_variables(container.env))
        for other in self.own:
            words = words_in(other)
            is_twin = words == own or (is_client and product(words) == product(own) != ())
            if is_twin or (uses_database and _keeps_no_data(words) and not _keeps_no_data(own)):
                continue
            link = self._of_image(other)
            application = link.build.application if link else None
            if application is None or (application.root == root and application.language):
                return True
        return False

    def _singled_out(self, container: Container, name: str, roots: frozenset[str]) -> Link | None:
        modules = (self._having(Source.has_module, path) for path in modules_started_by(container))
        programs = self._having(Source.has_command, program_of(container.command or []))
        started = roots & programs.union(*modules)
        if len(started) == 1:
            return self._link(min(started), name, "only it has the module that the pod starts")
        variables = distinctive_variables(container)
        # An init container is often given the application's variables, and runs something else.
        if len(variables) < 2 or container.is_init:
            return None
        readers = [roots & self._having(Source.mentions, variable) for variable in variables]
        readers = [found for found in readers if found]
        # It reads all that any source reads, most of what is set, and two that no other reads.
        sole = [found for found in readers if len(found) == 1]
        if len(sole) < 2 or 2 * len(readers) < len(variables):
            return None
        source = self._source(min(sole[0]))
        own = sum(map(source.owns, variables))
        # Another program may be given the application's ConfigMap, beside variables of its own.
        env, pod = container.env.variables, container.origin.document
        inline = [name for name in variables if name in env and env[name].origin.document == pod]
        if len(inline) >= _MANY_VARIABLES and 2 * sum(map(source.mentions, inline)) < len(inline):
            return None
        if own < 2 or not all(sole[0] <= found for found in readers):
            return None
        return self._link(min(sole[0]), name, "only it reads the pod's variables")

    def _source(self, root: str) -> Source:
        return source_of(self._index.applications[root][0].application)

    def _link(self, root: str, name: str, how: str) -> Link:
        return Link(shipped(self._index.applications[root], words_in(name)), how)


def _may_connect(container: Container) -> bool:
    env = container.env
    return bool(env.unseen or address_variables(env) or mounted_settings(container))


def _starts_another(container: Container, build: Build) -> bool:
    """A Go image holds only what it is built with, so its program is named in the build."""
    application, program = build.application, program_of(container.command or [])
    if application.language != "go" or not application.dockerfile or _STARTER.search(program):
        return False
    source = source_of(application)
    dockerfile = decode(application.tree.read_or_empty(application.dockerfile))
    return program not in " ".join([dockerfile, source.go_module, *source.paths])


def _keeps_no_data(image: Words) -> bool:
    return bool(image) and image[-1] in (*FRONT_ENDS, *HELPERS, "tools", "toolbox", "utils", "cli")
