"""A Maven module's dependencies, through its parents, BOMs and sibling modules in the tree."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from xml.etree import ElementTree

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.parsing.placeholders import Expansion
from poollint.readers.clients.jvm.builds.dependencies import Build, is_in_house
from poollint.sources.recording import shared
from poollint.sources.tree import Tree

MAX_PARENTS = 20
_PROPERTY = re.compile(r"\$\{([^${}]+)\}")
_KNOWN_PARENTS = ("org.springframework.boot:", "io.micronaut", "org.sonatype.oss:", "org.apache:")


class _Dependency(NamedTuple):
    name: str
    version: str
    scope: str
    is_optional: bool = False
    excluded: frozenset[str] = frozenset()  # artifacts


class _Pom(NamedTuple):
    directory: str
    own: _Dependency
    parent: _Dependency | None
    properties: dict[str, str]
    dependencies: list[_Dependency]
    in_profiles: list[_Dependency]
    managed: list[_Dependency]


def read_maven(tree: Tree, path: str) -> Build:
    build = Build([])
    waiting = [(_read(tree, path), frozenset[str]())]
    while waiting:
        pom, excluded = waiting.pop(0)
        if pom.directory not in build.modules:
            build.modules.append(pom.directory)
            for dependency in _add_module(build, tree, pom, excluded):
                if sibling := _find(tree, dependency.name, pom.directory):
                    waiting.append((sibling, excluded | dependency.excluded))
                elif is_in_house(dependency.name, pom.own.name):
                    build.closed = False
    return build


def _add_module(build: Build, tree: Tree, pom: _Pom, excluded: frozenset[str]) -> list[_Dependency]:
    """Adds and returns what the module puts on the application's class path."""
    lineage, filled = _add_management(build, tree, pom, set())
    added = []
    for ancestor in lineage:
        # A profile that is chosen at build time is trusted for drivers and nothing else.
        drivers = [each for each in ancestor.in_profiles if re.search("sql|maria|jdbc", each.name)]
        for written in ancestor.dependencies + drivers:
            name, version = (filled(each) for each in written[:2])
            is_private = written.is_optional or written.scope == "provided"
            stays_behind = is_private and len(build.modules) > 1
            if not (written.scope == "test" or stays_behind or name.partition(":")[2] in excluded):
                build.dependencies[name] = build.dependencies.get(name) or version
                build.excludes_hikari |= "HikariCP" in written.excluded
                added.append(written._replace(name=name))
    return added


def _add_management(
    build: Build, tree: Tree, pom: _Pom, seen: set[str]
) -> tuple[list[_Pom], Callable[[str], str]]:
    seen.add(pom.directory)
    lineage = [pom]
    while (parent := lineage[-1].parent) and len(lineage) < MAX_PARENTS:
        if not (found := _find(tree, parent.name, pom.directory)):
            break
        lineage.append(found)
    properties = {key: value for each in lineage[::-1] for key, value in each.properties.items()}
    filled = partial(_filled, pom, properties)
    if parent:
        build.managed.setdefault(parent.name, filled(parent.version))
        build.closed &= parent.name.startswith(_KNOWN_PARENTS)
        if parent.name.startswith(_KNOWN_PARENTS[0]) and len(build.modules) == 1:
            build.overrides = {key: filled(value) for key, value in properties.items()}
    for written in (each for ancestor in lineage for each in ancestor.managed):
        name, version = (filled(each) for each in written[:2])
        build.managed[name] = build.managed.get(name) or version
        bom = _find(tree, name, pom.directory) if written.scope == "import" else None
        if bom and bom.directory not in seen and len(seen) < MAX_PARENTS:
            _add_management(build, tree, bom, seen)
    return lineage, filled


def _filled(pom: _Pom, properties: dict[str, str], value: str) -> str:
    origin = in_file(posixpath.join(pom.directory, "pom.xml"))
    for _ in range(5):
        value = Expansion().string(_PROPERTY, value, lambda m: properties.get(m[1], m[0]), origin)
        value = value[:200]
    return value


def _find(tree: Tree, name: str, near: str) -> _Pom | None:
    poms = _index(tree).get(name, ())
    return max(poms, key=lambda pom: len(posixpath.commonpath([pom.directory, near])), default=None)


@shared
def _index(tree: Tree) -> dict[str, list[_Pom]]:
    index = defaultdict(list)
    for path in tree.named("pom.xml"):
        try:
            pom = _read(tree, path)
        except InputError:
            continue  # reported if it is an application's own
        index[pom.own.name].append(pom)
    return index


def _read(tree: Tree, path: str) -> _Pom:
    try:
        root = ElementTree.fromstring(tree.read_bytes(path).lstrip())
    except ElementTree.ParseError as error:
        origin = in_file(path).at(error.position[0], error.position[1] + 1, 0)
        raise InputError("it is not well-formed XML", origin, is_fault=True) from None
    except (LookupError, ValueError):
        raise InputError("its encoding is not supported", in_file(path)) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    parent = next(iter(_dependencies(root, "parent")), None)
    own = _dependency(root, parent.name.partition(":")[0] if parent else "")
    properties = {each.tag: (each.text or "").strip() for each in root.iterfind("properties/*")}
    properties["project.groupId"] = own.name.partition(":")[0]
    plugins = _dependencies(root, "build/plugins/plugin")
    return _Pom(
        posixpath.dirname(path),
        own,
        parent,
        properties,
        _dependencies(root, "dependencies/dependency"),
        _dependencies(root, "profiles/profile/dependencies/dependency"),
        _dependencies(root, "dependencyManagement/dependencies/dependency")
        # A plug-in names the framework, but its version may be another than the libraries'.
        + [plugin._replace(version="") for plugin in plugins],
    )


def _dependencies(root: ElementTree.Element, path: str) -> list[_Dependency]:
    return [_dependency(element) for element in root.iterfind(path)]


def _dependency(element: ElementTree.Element, inherited_group: str = "") -> _Dependency:
    group, artifact, version, scope = (
        element.findtext(tag, "").strip() for tag in ("groupId", "artifactId", "version", "scope")
    )
    is_optional = element.findtext("optional") == "true"
    excluded = frozenset(each.text or "" for each in element.iterfind("exclusions/*/artifactId"))
    name = f"{group or inherited_group}:{artifact}"
    return _Dependency(name, version, scope, is_optional, excluded)
