"""The objects of OpenShift Templates, under their defaults or their parameter files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from poollint.deployments.deployers.scripts import commands_in, scripts_with
from poollint.deployments.environments import naming
from poollint.deployments.listing import Listing
from poollint.deployments.plain_manifests import ByFile
from poollint.deployments.unit import Unit
from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE, Keys, Origin, Trace, in_file
from poollint.model.text import HOLE
from poollint.parsing.paths import parent
from poollint.parsing.placeholders import Expansion
from poollint.parsing.scalars import map_scalars
from poollint.sources.manifests import objects_in
from poollint.sources.objects import TEMPLATES, Json, KubeObject, items, mapping, string, strings
from poollint.sources.tree import Tree

Parameters = dict[str, tuple[str, Origin]]

_PARAMETER = re.compile(r"\$\{\{(\w+)\}\}|\$\{(\w+)\}")
_LINE = re.compile(r"(\s*(?:export +)?)(\w+)\s*=\s*+([\"']?)(.*?)\3(?:(?<!\s)\s++#.*)?")
_ON_COMMAND_LINE = r"""(?:-p|--param)[ =]+(?=["']?\w+=)"""
_PARAMETER_FILE = re.compile(r"\.(?:env|params?|parameters|properties)$|^\.env\.", re.I)


def process(files: ByFile, listing: Listing, inputs: set[str]) -> list[Unit]:
    """Puts each Template's objects in its place. Those under a parameter file are returned."""
    templates = [one for own in files.values() for one in own if one.type in TEMPLATES]
    in_names = {
        "".join(name)
        for one in templates
        for _, body in items(one.body, "objects")
        for name in _PARAMETER.findall(string(body, "metadata", "name"))
    }
    scripts = scripts_with(listing.tree, re.compile(_ON_COMMAND_LINE.encode()))
    settings = {path: _settings(listing.tree, path, text) for path, text in scripts.items()}
    anywhere = _by_name(settings.values())
    # A name that every command spells alike is the one that other objects know it by.
    names = {name: name.lower().replace("_", "-") for name in in_names}
    for name in in_names:
        values = anywhere.get(name, set())
        if len(values) == 1 and re.fullmatch("[a-z0-9-]+", min(values)):
            names[name] = min(values)
    candidates = dict(_parameter_files(listing))
    defaults = {one: _defaults(one, names) for one in templates}
    served: dict[KubeObject, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    nearby = defaultdict(list)
    for one in templates:
        for place in _places(one.origin.path or ""):
            nearby[place].append(one)
    for path, given in candidates.items():
        for one in _served_by(path, given, defaults, nearby):
            name = naming.stage_in(path.rpartition("/")[2]) or naming.environment_of(parent(path))
            served[one][name].append(path)
            inputs.add(path)
    units = []
    for one in templates:
        path, by_name = one.origin.path or "", served[one]
        files[path].remove(one)
        inputs.update(users := [p for p, text in scripts.items() if _is_processed_by(text, one)])
        passed = anywhere | _by_name(settings[each] for each in users)
        common = by_name.pop("", []) if len(by_name.get("", ())) == 1 else []
        own = defaults[one] | (candidates[common[0]] if common else {})
        try:
            files[path] += [] if by_name else _objects(one, own, passed)
            units += [
                Unit(file, name, objects=_objects(one, own | candidates[file], passed))
                for name, paths in by_name.items()
                for file in paths
            ]
        except InputError as error:
            units.append(Unit(path, problems=[error.problem()]))
        inputs.update([] if files[path] else [path])  # else it is a plain manifest from now on
    return units


def _settings(tree: Tree, path: str, text: str) -> list[tuple[str, str]]:
    """Each parameter that a script sets, with the script's own variables filled in."""
    try:
        commands = list(commands_in(tree, path, text, re.compile(_ON_COMMAND_LINE)))
    except InputError:
        commands = []
    pairs = (each.guessed(word).partition("=") for each in commands for word in each.words[:1])
    found = [(name, value) for name, _, value in pairs]
    return found or re.findall(_ON_COMMAND_LINE + r"""["']?(\w+)=["']?([^\s"']*)""", text)


def _by_name(settings: Iterable[list[tuple[str, str]]]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for name, value in chain.from_iterable(settings):
        found[name].add(value)
    return dict(found)


def _is_processed_by(script: str, template: KubeObject) -> bool:
    name = (template.origin.path or "").rpartition("/")[2]
    return any(name in line for line in re.findall(r"\boc +(?:process|new-app) .*", script))


def _defaults(template: KubeObject, names: dict[str, str]) -> Parameters:
    """One with no value is unknown. Where it names objects, a stand-in keeps them linked."""
    found = {}
    for position, each in items(template.body, "parameters"):
        name, value = string(each, "name"), each.get("value")
        if value not in (None, ""):
            found[name] = str(value), template.origin.child("parameters", position, "value")
        else:
            found[name] = names.get(name, HOLE), NOWHERE
    return found


def _parameter_files(listing: Listing) -> Iterator[tuple[str, Parameters]]:
    tree = listing.tree
    for path in tree.named(*filter(_PARAMETER_FILE.search, tree.names)):
        with suppress(InputError):
            written = map(str.rstrip, tree.read(path).value.splitlines())
            lines = enumerate(map(_LINE.fullmatch, written), 1)
            at = in_file(path).at
            if not re.search("example|sample", path):
                yield path, {m[2]: (m[4], at(n, m.start(4) + 1, len(m[4]))) for n, m in lines if m}


def _places(path: str) -> tuple[str, str]:
    """What a file is named after, and its directory."""
    return path.rpartition("/")[2].partition(".")[0], f"{parent(path)}/"


def _served_by(
    path: str,
    given: Parameters,
    defaults: dict[KubeObject, Parameters],
    nearby: dict[str, list[KubeObject]],
) -> list[KubeObject]:
    """Of the Templates that know most of its keys: its namesake, those beside it, or else all."""
    stem, directory = _places(path)
    anywhere = defaults if stem else ()  # an application's own .env may share a few names
    for group in (nearby[stem], nearby[directory], anywhere):
        if fitting := [one for one in group if 2 * len(given.keys() & defaults[one]) > len(given)]:
            return fitting
    return []


def _objects(
    template: KubeObject, parameters: Parameters, passed: dict[str, set[str]]
) -> list[KubeObject]:
    expansion, found, doubts, sources = Expansion(), [], [], {}

    def value_of(match: re.Match[str], depth: int = 0) -> str:
        if (name := match[1] or match[2]) not in parameters or depth > 1:
            return match[0]
        value = parameters[name][0]
        others = passed.get(name, set()) - {value}
        if others and (numbers := [n for n in (value, *others) if re.fullmatch(r"\d{1,9}", n)]):
            value = max(numbers, key=int)
            if not re.search("port|tag|version|zone|(?:^|_)(?:id|pr)(?:_|$)", name, re.I):
                doubts.append(f"{name}, which a command line sets, is {value}")
        return expansion.string(
            _PARAMETER, value, partial(value_of, depth=depth + 1), template.origin
        )

    def fill(keys: Keys, value: Any) -> Any:
        if not isinstance(value, str) or "${" not in value:
            return value
        text = expansion.string(_PARAMETER, value, value_of, template.origin)
        whole = _PARAMETER.fullmatch(value)
        given, source = parameters.get(whole[1] or whole[2] if whole else "", ("", NOWHERE))
        sources[keys] = source if given == text else NOWHERE
        is_number = whole and (whole[1] or str(keys[-1]).lower().endswith("replicas"))
        return int(text) if is_number and re.fullmatch(r"\d{1,18}", text) else text

    for position, written in items(template.body, "objects"):
        doubts.clear()
        sources.clear()
        body = map_scalars(written, fill)
        for holder in (body, mapping(body, "spec", "scaleTargetRef")):
            if holder.get("kind") == "DeploymentConfig":
                holder["apiVersion"] = "apps.openshift.io/v1"  # a Template may still say v1
        origin = template.origin.child("objects", position)
        for one in objects_in(body, origin):
            trace = Trace(written=origin, variables=tuple(sources.items()))
            found.append(replace(one, origin=one.traced(trace), assumed=next(iter(doubts), "")))
    _resolve_images(found)
    return found


def _resolve_images(objects: list[KubeObject]) -> None:
    """A trigger replaces a container's image with the one that an ImageStream's tag imports."""
    tags = {
        f"{one.name}:{tag.get('name')}": (one.name, mapping(tag, "from"))
        for one in objects
        if one.kind == "ImageStream"
        for _, tag in items(one.body, "spec", "tags")
    }
    for one in objects:
        for _, trigger in items(one.body, "spec", "triggers"):
            change = mapping(trigger, "imageChangeParams")
            stream, source = tags.get(string(change, "from", "name"), ("", {}))
            if source.get("kind") == "ImageStreamTag":  # another name for a tag
                alias = string(source, "name")
                _, source = tags.get(alias if ":" in alias else f"{stream}:{alias}", ("", {}))
            image = string(source, "name") if source.get("kind") == "DockerImage" else ""
            names = [name for _, name in strings(change, "containerNames")]
            for _, container in items(one.body, "spec", "template", "spec", "containers"):
                is_blank = not string(container, "image").strip()
                given = image or _stream_named(change) * is_blank
                if given and HOLE not in given and container.get("name") in names:
                    container["image"] = given


def _stream_named(change: Json) -> str:
    """A stream that is out of sight, such as the cluster's openshift/postgresql:12."""
    parts = string(change, "from", "namespace"), string(change, "from", "name")
    return "/".join(each for each in parts if each and HOLE not in each) if parts[1] else ""
