"""Build files that say which directory an image is built from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from poollint.catalogue.images import last_segment
from poollint.model.finding import InputError, Problem
from poollint.model.origin import NOWHERE
from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.parsing.options import arguments
from poollint.parsing.placeholders import Expansion
from poollint.parsing.regex import lazy_regex
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import Json, dig, items, mapping, strings
from poollint.sources.tree import Tree, join

_SKAFFOLD = lazy_regex(r"skaffold[\w.-]*\.ya?ml")
_COMPOSE = lazy_regex(r"(?:docker-)?compose[\w.-]*\.ya?ml")
_GORELEASER = lazy_regex(r"(?i)\.?goreleaser[\w.-]*\.ya?ml")
_SCRIPT = lazy_regex(
    r"Makefile|[Jj]ustfile|Jenkinsfile|Tiltfile|Taskfile\.ya?ml|\.gitlab-ci\.yml|.*\.(?:sh|mk)"
)
_PIPELINE = lazy_regex(
    r"\.?(?:cloudbuild|buildspec|(?:azure|bitbucket)-pipelines|drone|travis)[\w.-]*\.ya?ml"
)
_DOCKER_BUILD = lazy_regex(r"\b(?:docker|podman)(?: +(?:buildx|image))? +build +([^\n;&|]+)")
_TILT_BUILD = lazy_regex(
    r"""docker_build\w*\(\s*["']([^"']+)["'],\s*(?:context\s*=\s*)?["']([^"']+)["']([^()]*)"""
)
_JIB_IMAGE = lazy_regex(r"""\bto *(?:\{[^{}]*?|\.)image *=? *["']([^"']+)|<to>\s*<image>([^<]+)""")
_DEFINITION = lazy_regex(
    r"""^[ \t]*(?:export )?(\w+) *(?:[:?]?=|: ) *["']?([^\s"']+)["']? *$""", re.M
)
_REFERENCE = re.compile(r"\$\{\{ *(?:env\.)?([\w.-]+) *\}\}|\$[({]?(\w+)(?::-([^{}]*))?[)}]?")
_CHANGES_DIRECTORY = lazy_regex(
    r"\s*(?:cd|pushd) +(?P<top>\$\{?\w*(?i:root)\w*\}?/?)?(?!-)(?P<to>[\w./-]*)\s*(?:$|\|\||>)"
)
_OPENSHIFT = lazy_regex(r"(?i)(?:openshift|build|template|\bbc\b|\bocp?\b).*\.(?:ya?ml|json)$")
_IN_ANY_REPOSITORY = ("", "docker", "src", "app")
_LONG_FLAGS = {"-f": "--file", "-t": "--tag"}
_SWITCHES = ("--push", "--load", "--pull", "--no-cache", "--rm", "--quiet", "-q")
_MAX_BUILD_FILE = 256 * 1024


class Pairing(NamedTuple):
    name: str  # the image's last segment; empty if it cannot be read
    file: str
    context: str
    dockerfile: str  # empty where a tool builds without one
    target: str = ""
    arguments: tuple[tuple[str, str], ...] = ()


def find_pairings(tree: Tree, problems: list[Problem]) -> list[Pairing]:
    """Those that ship come first: compose files are for laptops."""

    def named(pattern: re.Pattern[str]) -> list[str]:
        return tree.named(*filter(pattern.fullmatch, tree.names))

    usual = b"build", b"jib"
    readers = (  # each with the words of which a file must have one
        (_skaffold, named(_SKAFFOLD), usual),
        (_jib, tree.named("pom.xml", "build.gradle", "build.gradle.kts"), usual),
        (_goreleaser, named(_GORELEASER), (b"dockers", b"kos")),
        (_build_configs, filter(_OPENSHIFT.search, tree.paths), (b"BuildConfig",)),
        (_workflow, tree.under(".github/workflows"), usual),
        (_script, [*named(_PIPELINE), *tree.under(".circleci"), *named(_SCRIPT)], usual),
        (_compose, named(_COMPOSE), usual),
        (_script, tree.named("README.md"), usual),
    )
    found = []
    for read, paths, signs in readers:
        for path in paths:
            data = tree.read_or_empty(path)
            if any(sign in data for sign in signs) and len(data) <= _MAX_BUILD_FILE:
                compute = partial(list[Pairing], read(path, data))
                try:
                    found += tree.cache.remember(compute, "pairings", read.__name__, path, data)
                except InputError as error:
                    # The others may be templates. Weaker evidence can still link an image.
                    if read in (_goreleaser, _workflow) and path.lower().endswith(("yml", "yaml")):
                        problems.append(replace(error.problem(), is_fault=False, reach=None))
    return [
        pairing
        for pairing in found
        if tree.under(pairing.context) and (not pairing.dockerfile or pairing.dockerfile in tree)
    ]


def _pairing(
    image: Any, file: str, context: str, dockerfile: str, target: Any = "", arguments: Any = None
) -> Pairing:
    name = last_segment(_string(image))
    name = "" if _computed(name) else name
    given = ((key, str(value)) for key, value in mapping(arguments).items() if not _computed(value))
    return Pairing(name, file, context, dockerfile, _string(target), tuple(given))


def _computed(value: Any) -> bool:
    return not isinstance(value, str | int) or any(mark in str(value) for mark in "${")


def _string(value: Any, default: str = "") -> str:
    return value.strip() if isinstance(value, str) else default


def _skaffold(path: str, data: bytes) -> Iterator[Pairing]:
    for document in load_documents(data, path):
        for _, artifact in items(document, "build", "artifacts"):
            context = join(posixpath.dirname(path), _string(artifact.get("context")))
            image, docker = artifact.get("image"), mapping(artifact, "docker")
            if "jib" in artifact or "buildpacks" in artifact:
                project = _string(dig(artifact, "jib", "project")).strip(":").replace(":", "/")
                yield _pairing(image, path, join(context, project), "")
            else:
                dockerfile = join(context, _string(docker.get("dockerfile"), "Dockerfile"))
                target, arguments = docker.get("target"), docker.get("buildArgs")
                yield _pairing(image, path, context, dockerfile, target, arguments)


def _jib(path: str, data: bytes) -> Iterator[Pairing]:
    for spellings in _JIB_IMAGE.findall(decode(data)):
        yield _pairing("".join(spellings), path, posixpath.dirname(path), "")


def _goreleaser(path: str, data: bytes) -> Iterator[Pairing]:
    """An image holds the programs of the builds that it names, or else of all."""
    home = re.sub(r"(?:^|/)\.(?:config|github)$", "", posixpath.dirname(path))
    for document in load_documents(data, path):
        project = _string(dig(document, "project_name"), "$")
        builds = [each for _, each in items(document, "builds")]
        for kind in ("dockers", "dockers_v2", "kos"):
            for _, one in items(document, kind):
                wanted = [name for _, name in strings(one, "ids")] or [_string(one.get("build"))]
                own = [each for each in builds if each.get("id", project) in wanted] or builds
                folders = {_string(each.get("dir")) for each in own}
                context = join(home, folders.pop() if len(folders) == 1 else "")
                dockerfile = join(home, _string(one.get("dockerfile"), "Dockerfile"))
                keys = ("image_templates", "images", "repositories")
                images = [name for key in keys for _, name in strings(one, key)]
                for image in images or [_string(one.get("repository"))]:
                    filled = project.join(re.split(r"\{\{ *\.ProjectName *\}\}", image))
                    name = re.sub(r"\{\{[^{}]*\}\}", "$", filled)
                    if kind != "kos" or one.get("bare"):  # else ko adds to the name
                        yield _pairing(name, path, context, dockerfile * (kind != "kos"))


def _build_configs(path: str, data: bytes) -> Iterator[Pairing]:
    """OpenShift's, alone or under a Template's defaults."""
    for document in load_documents(data, path):
        values = {_string(p.get("name")): p.get("value") for _, p in items(document, "parameters")}
        listed = (one for key in ("objects", "items") for _, one in items(document, key))
        for one in (document, *listed):
            if dig(one, "kind") == "BuildConfig":
                yield from _build_config(path, mapping(one, "spec"), values)


def _build_config(path: str, spec: Json, values: Json) -> Iterator[Pairing]:
    def field(*keys: str) -> str:
        return _filled(dig(spec, *keys), values)

    context = join("", field("source", "contextDir").strip("/"))
    # The repository that it names may be another one, whose directory only shares a name.
    may_be_foreign = "://" in field("source", "git", "uri") and context in _IN_ANY_REPOSITORY
    if may_be_foreign or field("source", "dockerfile") or not dig(spec, "source", "git"):
        return
    image = field("output", "to", "name")
    if source := mapping(spec, "strategy", "sourceStrategy"):
        given = {_string(each.get("name")): each.get("value") for _, each in items(source, "env")}
        project = _filled(given.get("DOTNET_STARTUP_PROJECT"), values)
        folder = posixpath.dirname(project) if project.endswith("proj") else project
        yield _pairing(image, path, join(context, folder), "")
    else:
        dockerfile = field("strategy", "dockerStrategy", "dockerfilePath") or "Dockerfile"
        yield _pairing(image, path, context, join(context, dockerfile))


def _compose(path: str, data: bytes) -> Iterator[Pairing]:
    """Its targets and build arguments are left out, as they are a laptop's."""
    for document in load_documents(data, path):
        for service in mapping(document, "services").values():
            if build := dig(service, "build"):
                folder = _string(build, _string(dig(build, "context")))
                context = join(posixpath.dirname(path), folder)
                dockerfile = join(context, _string(dig(build, "dockerfile"), "Dockerfile"))
                yield _pairing(_filled(dig(service, "image"), {}), path, context, dockerfile)


def _workflow(path: str, data: bytes) -> Iterator[Pairing]:
    for document in load_documents(data, path):
        for job in mapping(document, "jobs").values():
            for row in _matrix(mapping(job, "strategy", "matrix")):
                values = mapping(document, "env") | mapping(job, "env") | row
                yield from _steps(path, job, values)


def _matrix(matrix: Json) -> list[Json]:
    """Each value of each axis by itself, which is enough to name images and directories."""
    rows: list[Json] = []
    for axis, values in matrix.items():
        prefix = "matrix" if axis == "include" else f"matrix.{axis}"
        for value in values if isinstance(values, list) else ():
            fields = {f"{prefix}.{key}": item for key, item in mapping(value).items()}
            rows.append(fields or {prefix: value})
    return rows[:256] or [{}]


def _steps(path: str, job: Any, values: Json) -> Iterator[Pairing]:
    named = ""  # by docker/metadata-action, for the build that follows it
    for _, step in items(job, "steps"):
        inputs = {key: _filled(value, values) for key, value in mapping(step, "with").items()}
        named = inputs.get("images", named)
        if "build-push-action" in _string(step.get("uses")):
            context = join("", inputs.get("context", ""))
            dockerfile = join("", inputs.get("file") or join(context, "Dockerfile"))
            tags = inputs.get("tags", "")
            image = re.split("[,\n]", named if "outputs.tags" in tags else tags)[0]
            lines = inputs.get("build-args", "").splitlines()
            arguments = dict(line.strip().partition("=")[::2] for line in lines)
            yield _pairing(image, path, context, dockerfile, inputs.get("target"), arguments)
        directory = _filled(step.get("working-directory"), values)
        yield from _commands(path, directory, _filled(step.get("run"), values))


def _script(path: str, data: bytes) -> Iterator[Pairing]:
    text = decode(data).replace("\r\n", "\n")
    directory = posixpath.dirname(path)
    for image, folder, options in _TILT_BUILD.findall(text):
        context = join(directory, folder)
        named = re.search(r"""dockerfile\s*=\s*["']([^"']+)""", options)
        dockerfile = join(directory, named[1]) if named else join(context, "Dockerfile")
        yield _pairing(image, path, context, dockerfile)
    if _DOCKER_BUILD.search(text):
        script = _filled(text, dict(_DEFINITION.findall(text)))
        # Make runs where its file is. A script or a pipeline may also run from the top.
        may_move = path.endswith((".sh", ".yml", ".yaml")) and directory
        for start in (directory, "") if may_move else (directory,):
            yield from _commands(path, start, script)


def _commands(path: str, directory: str, script: str) -> Iterator[Pairing]:
    home = directory
    for line in re.sub(r"\$\{\{[^{}]*\}\}", "$", script).replace("\\\n", " ").splitlines():
        # Make starts a shell for each line, so only in a script does a cd last.
        if path.endswith(".sh") and (stays := _CHANGES_DIRECTORY.match(line.replace('"', ""))):
            directory = join("" if stays["top"] else directory, stays["to"])
        elif in_job := re.match(r"\s*working_directory: *~/[\w.-]+/([\w./-]+)", line):  # CircleCI's
            directory = join("", in_job[1])
        elif re.match(r"\s*(?:popd|cd -)|  [\w-]+:$", line):  # or the next job starts
            directory = home
        moved = re.search(r"\bcd +([\w./-]+) *&&", line)
        start = join(directory, moved[1]) if moved else directory
        for rest in _DOCKER_BUILD.findall(line):
            given = defaultdict(list)
            words = [Text(word.strip("\"'"), NOWHERE) for word in rest.split()]
            for each in arguments([word for word in words if word.value not in _SWITCHES]):
                if value := each.value:
                    given[_LONG_FLAGS.get(each.flag, each.flag)].append(value.value.strip("\"'"))
            if "" in given:
                last = {flag: values[-1] for flag, values in given.items()}
                context, named = join(start, given[""][0]), last.get("--file")
                dockerfile = join(start, named) if named else join(context, "Dockerfile")
                values = dict(word.split("=", 1) for word in given["--build-arg"] if "=" in word)
                image, target = last.get("--tag"), last.get("--target")
                yield _pairing(image, path, context, dockerfile, target, values)


def _filled(value: Any, values: Json) -> str:
    """With the variables that the same file defines. Others stay as they are written."""

    def fill(reference: re.Match[str]) -> str:
        found = values.get(reference[1] or reference[2], reference[3])
        return found if isinstance(found, str) and len(found) < 200 else reference[0]

    text = _string(value)
    for _ in range(3):
        text = Expansion().string(_REFERENCE, text, fill, NOWHERE)[:_MAX_BUILD_FILE]
    return text
