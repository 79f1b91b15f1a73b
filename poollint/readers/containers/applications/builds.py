"""The ways in which the checked tree's source becomes images."""

import posixpath
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from poollint.catalogue.images import last_segment
from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.text import Gap, Text
from poollint.parsing.paths import is_within, lineage, parent
from poollint.readers.containers.applications.copies import (
    Placed,
    ignored_files,
    matches,
    placed_by,
)
from poollint.readers.containers.applications.dockerfile import Dockerfile, Stage
from poollint.readers.containers.applications.image_sources import Pairing
from poollint.readers.containers.applications.names import Words, words_in
from poollint.readers.containers.applications.projects import (
    JVM_SETTINGS,
    LANGUAGES,
    Projects,
    is_deployable,
    language_of,
)
from poollint.readers.containers.container import Application, Container, Env
from poollint.sources.tree import Tree, join

DOCKERFILE = re.compile(
    r"(?:(?P<before>.+)[._-])?(?:docker|container)file(?:[._-](?P<after>[\w-]+(?:\.(?:prod|dev)\w*)?))?",
    re.I,
)
_NO_DOCKERFILE_HOME = "/app"
# An archive that is kept among a project's assets, and that no build of it makes.
_VENDORED = re.compile(r"(?:.*/)?(?:assets|vendor|third.?party|downloads)/.*\.(?:t?gz|tar|zip|deb)")
_WEB_SERVERS = re.compile(r"nginx|httpd|caddy")
# These run their own program, whatever files are added.
_SERVERS = re.compile(r"postg|timescale|pgvector|mysql|mariadb|pgbouncer|redis|flyway|liquibase")


@dataclass(eq=False)
class Build:
    application: Application
    stage: Stage | None = None
    copies: list[Placed] = field(default_factory=list)
    error: InputError | None = None  # why its Dockerfile could not be read
    unseen: Gap | None = None  # why the image may hold more than is in sight
    settings: dict[str, Text] = field(default_factory=dict)  # all that is in sight of it
    built_by: str = ""  # the file that says how it is built, if any does
    # Stages that can run, by name, where no build file says which is the target.
    targets: dict[Words, tuple[Stage, list[Placed]]] = field(default_factory=dict)

    @cached_property
    def variant(self) -> str:
        """The "worker" of Dockerfile.worker."""
        name = DOCKERFILE.fullmatch(posixpath.basename(self.application.dockerfile or ""))
        return (name["before"] or name["after"] or "").lower() if name else ""

    @cached_property
    def names(self) -> set[Words]:
        """What its image may be called, in words."""
        root, dockerfile = self.application.root, self.application.dockerfile
        folders = {root, posixpath.dirname(dockerfile)} if dockerfile else {root}
        names = {posixpath.basename(folder) for folder in folders} | {self.variant}
        names |= {"-".join(root.split("/")[-2:]), f"{posixpath.basename(root)}-{self.variant}"}
        return {words_in(name) for name in names} - {()}

    def apply(self, container: Container) -> None:
        """Put the image under what the manifest says, as Kubernetes does."""
        container.application = self.application
        stage = self.stage
        if self.unseen:
            container.env = replace(container.env, unseen=(*container.env.unseen, self.unseen))
        # They count as mounted, unless some are.
        if not any(JVM_SETTINGS.fullmatch(posixpath.basename(p)) for p in container.files):
            container.files |= self.settings
        if stage is None:
            if self.settings:
                return
            container.directory = container.directory or _NO_DOCKERFILE_HOME
            container.copies = [(container.directory, self.application.root)]
            return
        image = words_in(last_segment(container.image))
        named = (found for name, found in self.targets.items() if image[-len(name) :] == name)
        stage, container.copies = next(named, (stage, self.copies))
        container.directory = container.directory or stage.directory
        env = container.env
        from_image = {
            name: replace(text, assumed=env.doubt(name)) if env.unseen else text
            for name, text in stage.variables.items()
        }
        container.env = Env(from_image | env.variables, env.unseen)
        if not container.command:
            container.command = stage.entrypoint or None
            container.args = container.args or stage.cmd


class Builder:
    def __init__(self, tree: Tree, projects: Projects) -> None:
        self._tree = tree
        self._projects = projects

    def from_source(self, root: str) -> Build:
        return Build(Application(self._tree, root, self._projects.language(root), None, root))

    def from_settings(self, root: str) -> Build:
        build = Build(Application(self._tree, root, "jvm", None, root))
        return self._with_settings(build, [root, join(root, "config")])

    def _with_settings(self, build: Build, places: list[str]) -> Build:
        """`places` are files, and the folders that hold them."""
        build.unseen = Gap("only the application's settings are in sight, and not its code")
        home = build.stage.directory.rstrip("/") if build.stage else ""
        for place in places:
            for path in self._settings_at(place):
                with suppress(InputError):
                    text = self._tree.read(path, keep_mark=True)
                    build.settings[f"{home}/config/{posixpath.basename(path)}"] = text
        return build

    def _settings_at(self, place: str) -> list[str]:
        names = filter(JVM_SETTINGS.fullmatch, self._tree.names)
        return [path for path in self._tree.named(*names) if place in (path, parent(path))]

    def _configures_its_base(self, stage: Stage, copies: list[Placed]) -> bool:
        """Whether it adds a Spring data source's settings to an image that has the code."""
        homes = self._projects.spring_without_build_file
        paths = (path for _, place in copies for path in self._settings_at(place))
        is_added = homes and any(re.sub("(?:^|/)config$", "", parent(p)) in homes for p in paths)
        return bool(is_added) and language_of(stage.base_image) in ("", "jvm")

    def from_pairing(self, pairing: Pairing) -> Build:
        if not pairing.dockerfile:
            return replace(self.from_source(pairing.context), built_by=pairing.file)
        return self.from_dockerfile(pairing.dockerfile, pairing)

    def from_dockerfile(self, path: str, pairing: Pairing | None) -> Build:
        tree, built_by = self._tree, pairing.file if pairing else ""
        given = pairing.arguments if pairing else ()
        arguments = {name: Text(value, in_file(built_by), name) for name, value in given}
        try:
            dockerfile = Dockerfile(tree.read(path), arguments)
            sources = _context_sources(dockerfile)
            context = pairing.context if pairing else self._context(path, sources)
            ignores = ignored_files(tree, path, context)
        except InputError as error:
            folder = posixpath.dirname(path)
            build = self.from_source(self._projects.around(folder) or folder)
            build.application.dockerfile, build.unseen = path, Gap(f"{path} could not be read")
            return replace(build, error=error, built_by=built_by)
        target = pairing.target if pairing else ""
        stage, placed = dockerfile.stage(target), placed_by(dockerfile.stages, tree, context)
        language = _language(stage, dockerfile)
        copied = [join(context, source.lstrip("/")) for source in sources]
        root = self._root(path, context, copied, language or "")
        written_in = self._projects.languages.get(root, (language,))
        if language == "" or (language and language not in written_in):
            has_own = sources and (language or not all(map(_VENDORED.fullmatch, sources)))
            language = self._projects.language(root) if has_own else ""
        application = Application(
            tree, root, language or "", path, context, ignores, stage.base_image
        )
        build = Build(application, stage, placed[stage], built_by=built_by)
        if self._configures_its_base(stage, placed[stage]):
            application.root, application.language = parent(path), "jvm"
            self._with_settings(build, [place for _, place in placed[stage]])
        if stage.name != target.lower() or not target:
            build.stage = stage if stage is dockerfile.stages[-1] else stage.guessed()
            build.targets = {
                words_in(each.name): (each.guessed(), placed[each])
                for each in dockerfile.stages
                if each is not stage and each.command and words_in(each.name)
            }
        return build

    def _context(self, dockerfile: str, sources: list[str]) -> str:
        """The nearest directory in which its COPY instructions find their files."""
        folder = posixpath.dirname(dockerfile)
        home = self._projects.around(folder)
        candidates = [*([] if home is None else [home]), *lineage(folder)]
        if home != folder and self._projects.language(folder):
            candidates.insert(0, folder)

        def found(context: str) -> int:
            # What a build makes, such as target/app.jar, is not in the tree; its module is.
            paths = (re.sub(r"/(?:target|build|dist)/.*", "", source) for source in sources)
            return sum(bool(matches(self._tree, context, path)) for path in paths)

        best = max(candidates, key=found)
        if found(best) < len(sources) and home != folder:
            best = max([best, *sorted(self._projects.languages)], key=found)
        return best

    def _root(self, dockerfile: str, context: str, copied: list[str], language: str) -> str:
        """The project that the image runs, where the context holds several."""
        projects = self._projects
        home = projects.around(posixpath.dirname(dockerfile), language)
        votes = Counter(projects.around(path, language) for path in copied)
        roots = [root for root, _ in votes.most_common() if root is not None]
        # A folder of pinned requirements has a build file, and no program.
        roots = [
            root
            for root in roots
            if (language or projects.language(root)) != "python" or self._code(root, "python")
        ]
        if home is not None and home != context and is_within(home, context):
            root = home
        elif language == "jvm" and len(apps := projects.jvm_applications.intersection(roots)) == 1:
            root = apps.pop()
        else:
            inside = [root for root in roots if is_within(root, context)]
            root = inside[0] if inside else self._below(context, language)
        if root in projects.jvm_parents and projects.language(root) == "jvm":
            return self._module(root, dockerfile)
        return root

    def _code(self, root: str, language: str) -> list[str]:
        suffixes = LANGUAGES[language].suffixes
        paths = (path for path in self._tree.under(root) if path.endswith(suffixes))
        return [path for path in paths if is_deployable(path[len(root) :])]

    def _below(self, context: str, language: str) -> str:
        """The one project that holds all of a context's code, else the context."""
        code = self._code(context, language) if language else []
        roots = {self._projects.around(d, language) for d in set(map(posixpath.dirname, code))}
        if language != "python":  # which alone runs with no build file
            roots.discard(None)
        root = roots.pop() if len(roots) == 1 else None
        return root if root is not None and is_within(root, context) else context

    def _module(self, parent: str, dockerfile: str) -> str:
        """The one application module that the Dockerfile mentions, else the parent."""
        modules = self._projects.modules(parent)
        if modules[1:]:
            text = self._tree.read(dockerfile).value
            built = [re.escape(posixpath.basename(m)) + "/(?:target|build)/" for m in modules]
            modules = [m for m, mark in zip(modules, built, strict=True) if re.search(mark, text)]
        return modules[0] if len(modules) == 1 else parent


def _context_sources(dockerfile: Dockerfile) -> list[str]:
    copies = (copy for stage in dockerfile.stages for copy in stage.copies if copy.stage is None)
    return list(dict.fromkeys(source for copy in copies for source in copy.sources))


def _language(stage: Stage, dockerfile: Dockerfile) -> str | None:
    """By its command, else its base images. None for a server that runs none of the source."""
    # An option such as -python is no interpreter.
    command = re.sub(r"\s--?[a-z]+\b", "", " ".join(word.value for word in stage.command))
    base = last_segment(stage.base_image)
    if _SERVERS.search(base) or (_WEB_SERVERS.match(base) and not language_of(command)):
        return None
    latest_first = dockerfile.stages[::-1]
    builders = sorted(latest_first, key=lambda each: _unlikeliness(each, stage))
    names = (stage.base_image, command, *(other.base_image for other in builders))
    return next(filter(None, map(language_of, names)), "")


def _unlikeliness(builder: Stage, final: Stage) -> tuple[bool, ...]:
    """That an earlier stage made the program, and not its web pages or a tool to go with it."""
    started = {posixpath.basename(part) for word in final.command for part in word.value.split()}
    taken = [copy for copy in final.copies if copy.stage is builder]
    names = {posixpath.basename(p) for copy in taken for p in (*copy.sources, copy.destination)}
    is_node = language_of(builder.base_image) == "node"
    return not builder.copies, started.isdisjoint(names - {"", "."}), not taken, is_node
