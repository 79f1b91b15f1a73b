"""A Gradle project's dependencies, from the declarative forms of both DSLs. No script is run."""

import posixpath
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from poollint.model.origin import in_file
from poollint.parsing.paths import lineage
from poollint.parsing.placeholders import Expansion
from poollint.parsing.spans import past_closing
from poollint.readers.clients.jvm.builds.dependencies import Build, is_in_house
from poollint.readers.clients.jvm.config.files import read_properties
from poollint.readers.clients.jvm.config.key_spellings import flat, kebab
from poollint.sources.objects import dig, mapping
from poollint.sources.recording import shared
from poollint.sources.tree import Tree, join

BUILD_FILES = ("build.gradle", "build.gradle.kts")
_SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)
_ASSIGNMENT = re.compile(
    r"""(?:\b(\w+)|\[["']([\w.-]+)["']\]|\bset\(["']([\w.-]+)["'])\s*(?:[=,]|by extra\()\s*"""
    r"""["']([^"'\s]+)["']"""
)
_REFERENCE = re.compile(r"""\$\{[^{}\n]{0,80}?([\w-]{1,80})["')\]]*\}|\$(\w+)""")
_DECLARATION = re.compile(
    r"\b(?P<configuration>implementation|api|compile|runtime|runtimeOnly|classpath|mavenBom"
    r'|dependency)\b(?:",|"(?=\())?[ (]+(?P<rest>[^\n;]{1,400})'
)
_COORDINATES = re.compile(r"""["']([\w.-]+:[\w.-]+)(?::([^"':@]*))?""")
_NAMED_PARTS = re.compile(r"""\b(group|name|version)\s*[:=]\s*["']([^"']*)""")
_PLUGIN = re.compile(
    r"""(?:\bid|\bapply[ (]+plugin *[:=])[ (]*["']([\w.-]+)["']\)?"""
    r"""(?:[ .]+version[ (]*["']?([\w.+-]+))?"""
)
_CATALOGUE = re.compile(r"\blibs\.([\w.]+)")
_PROJECT = re.compile(r"""\bproject\([^"')]*["']([\w:.-]+)["']|\bprojects\.([\w.]+)""")
_APPLIED = re.compile(r"""\bapply[ (]+from *[:=] *["'](?:\$\{?[\w.]+\}?/)?([^"'$]+)["']""")


class _Project(NamedTuple):
    managed: list[tuple[str, str]]
    variables: dict[str, str]
    script: str  # what declares its own dependencies, with the variables filled in


@dataclass(slots=True)
class _Root:
    """What the projects under one settings file share."""

    tree: Tree
    directory: str
    catalogue: dict[str, Any]
    projects: dict[str, _Project] = field(default_factory=dict)  # read once for all their users


def read_gradle(tree: Tree, directory: str) -> Build:
    parents = lineage(directory)
    top = next((each for each in parents if _files(tree, each, *_SETTINGS_FILES)), directory)
    root = _root(tree, top)
    build = Build([directory])
    for module in build.modules:  # it grows as sibling projects are found
        if module not in root.projects:
            root.projects[module] = _read_project(root, module)
        project = root.projects[module]
        for name, version in project.managed:
            build.managed[name] = build.managed.get(name) or version
        if module == directory and build.uses("io.spring.dependency-management"):
            build.overrides = project.variables
        _add_dependencies(build, root, project.script)
    return build


@shared
def _root(tree: Tree, directory: str) -> _Root:
    path = join(directory, "gradle/libs.versions.toml")
    with suppress(ValueError, RecursionError):
        return _Root(tree, directory, tomllib.loads(tree.read(path).value) if path in tree else {})
    return _Root(tree, directory, {})  # each alias stays unresolved, which leaves the build open


def _files(tree: Tree, directory: str, *names: str) -> list[str]:
    return [path for name in names if (path := join(directory, name)) in tree]


def _script(tree: Tree, paths: list[str]) -> str:
    texts = (tree.read(path).value for path in paths)
    return _COMMENT.sub(lambda match: match[1] or "", "\n".join(texts))


def _read_project(root: _Root, module: str) -> _Project:
    tree = root.tree
    above = [each for each in lineage(module)[1:] if len(each) >= len(root.directory)]
    own = _with_conventions(root, module, _script(tree, _files(tree, module, *BUILD_FILES)))
    inherited = _script(tree, [path for each in above for path in _files(tree, each, *BUILD_FILES)])
    common = _script(tree, _files(tree, root.directory, *_SETTINGS_FILES))
    common += _script(tree, _files(tree, join(root.directory, "buildSrc"), *BUILD_FILES))
    variables = {
        key: text.value.strip()
        for each in [*above[::-1], module]
        for path in _files(tree, each, "gradle.properties")
        for key, text in read_properties(tree.read(path)).items()
    }
    for *names, value in _ASSIGNMENT.findall(f"{inherited}\n{own}"):
        variables["".join(names)] = value

    def filled(script: str) -> str:
        return Expansion().string(
            _REFERENCE, script, lambda name: variables.get(name[1] or name[2], "?"), in_file(module)
        )

    everything = filled(f"{own}\n{inherited}\n{common}")
    managed = [
        (f"{plugin}:plugin", variables.get(version, version))
        for plugin, version in _plugins(root, everything)
    ]
    managed += [
        (name, version)
        for configuration, rest in _DECLARATION.findall(everything)
        for name, version in _coordinates(root, rest)
        if "gradle-plugin" in name or configuration in ("mavenBom", "dependency")
    ]
    return _Project(managed, variables, filled(own + _for_subprojects(inherited, module)))


def _with_conventions(root: _Root, module: str, script: str) -> str:
    """A script with those that it applies: other files, and the tree's own convention plug-ins."""
    paths: list[str] = []
    while True:
        ids = [plugin for plugin, _ in _PLUGIN.findall(script)] + re.findall(r"`([\w.-]+)`", script)
        found = root.tree.named(*(f"{each}.gradle{end}" for each in ids for end in ("", ".kts")))
        for name in _APPLIED.findall(script):
            found += _files(root.tree, module, name) or _files(root.tree, root.directory, name)
        if not (new := [path for path in dict.fromkeys(found) if path not in paths]):
            return script
        paths += new
        script += "\n" + _script(root.tree, new)


def _for_subprojects(script: str, module: str) -> str:
    """The blocks of a parent's script that configure this project."""
    name = re.escape(posixpath.basename(module))
    opening = (
        rf"""\b(?:subprojects|allprojects|configure\(.*\)|project\(.*[:"']{name}["']\))\s*\{{"""
    )
    blocks, end = [], 0
    for block in re.finditer(opening, script):
        if block.start() >= end:
            end = past_closing(script, block.end() - 1) - 1
            blocks.append(script[block.end() : end])
    return "\n".join(["", *blocks])


def _add_dependencies(build: Build, root: _Root, script: str) -> None:
    group = re.search(r"""(?m)^\s*group\s*=?\s*["']([\w.-]+)""", script)
    build.excludes_hikari |= re.search(r"exclude.*(?:HikariCP|com\.zaxxer)", script) is not None
    for configuration, rest in _DECLARATION.findall(script):
        if configuration in ("classpath", "mavenBom", "dependency"):
            continue
        if project := _PROJECT.search(rest):
            _add_sibling(build, root, project[1] or kebab(project[2]).replace(".", ":"))
            continue
        found = _coordinates(root, rest)
        build.closed &= bool(found) or rest.startswith(("kotlin(", "platform("))
        for name, version in found:
            into = build.managed if "latform(" in rest else build.dependencies
            into[name] = into.get(name) or version
            build.closed &= not (group and is_in_house(name, group[1]))


def _add_sibling(build: Build, root: _Root, name: str) -> None:
    directory = join(root.directory, name.strip(":").replace(":", "/"))
    if not root.tree.under(directory):
        folders = map(posixpath.dirname, root.tree.named(*BUILD_FILES))
        last = "/" + name.rpartition(":")[2]
        directory = next((each for each in folders if each.endswith(last)), "")
    if not directory:
        build.closed = False
    elif directory not in build.modules:
        build.modules.append(directory)


def _coordinates(root: _Root, declaration: str) -> list[tuple[str, str]]:
    if alias := _CATALOGUE.match(declaration.rpartition("latform(")[2]):
        if alias[1].startswith("bundles."):
            members = _entry(root, "bundles", alias[1].removeprefix("bundles."))
            aliases = members if isinstance(members, list) else []
        else:
            aliases = [alias[1].removesuffix(".get")]
        entries = (_entry(root, "libraries", str(each)) for each in aliases)
        return [_library(root, entry) for entry in entries if entry]
    parts = dict(_NAMED_PARTS.findall(declaration))
    if {"group", "name"} <= parts.keys():
        return [(f"{parts['group']}:{parts['name']}", parts.get("version", ""))]
    return _COORDINATES.findall(declaration)


def _plugins(root: _Root, script: str) -> list[tuple[str, str]]:
    aliases = (each for each in _CATALOGUE.findall(script) if each.startswith("plugins."))
    entries = (_entry(root, "plugins", alias.removeprefix("plugins.")) for alias in aliases)
    return _PLUGIN.findall(script) + [_library(root, entry) for entry in entries if entry]


def _entry(root: _Root, table: str, alias: str) -> Any:
    entries = mapping(root.catalogue, table).items()
    return next((entry for key, entry in entries if flat(key) == flat(alias)), None)


def _library(root: _Root, entry: Any) -> tuple[str, str]:
    if not isinstance(entry, dict):
        name, _, version = str(entry).rpartition(":")
        return (name, version) if version[:1].isdigit() else (str(entry), "")
    name = entry.get("module") or entry.get("id") or f"{entry.get('group')}:{entry.get('name')}"
    reference = dig(entry, "version", "ref")
    written = dig(root.catalogue, "versions", reference) if reference else entry.get("version")
    return str(name), str(dig(written, "strictly") or dig(written, "require") or written or "")
