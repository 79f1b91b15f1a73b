"""The releases that `helm upgrade` and `helm install` make in scripts and workflows."""

import re
from collections.abc import Iterator
from itertools import chain

from poollint.deployments.database_use import mentions_database
from poollint.deployments.deployers.helm_steps import steps_in
from poollint.deployments.deployers.scripts import (
    HELM,
    VARIABLE,
    Command,
    commands_in,
    is_trial,
    parsed,
)
from poollint.deployments.environments import naming
from poollint.deployments.gitops.delivery import Delivery, asked_for, set_chart
from poollint.deployments.listing import Listing
from poollint.model.finding import InputError, Problem
from poollint.model.text import HOLE
from poollint.parsing.paths import parent
from poollint.sources.tree import join

MAX_RELEASES = 500  # of one command

_SETTING = "--set", "--set-string", "--set-literal"
_UNREAD = "--set-file", "--set-json", "--post-renderer", "--reuse-values"
_VALUED = {
    *(*_SETTING, *_UNREAD[:3], "-f", "--values", "-n", "--namespace", "--kube-context"),
    *("--version", "--timeout", "--repo", "--history-max", "--description", "--kubeconfig"),
    *("--username", "--password", "--labels", "-l", "--output", "-o", "--post-renderer-args"),
    *("--kube-token", "--kube-apiserver", "--ca-file", "--registry-config"),
}
_REPOSITORY = re.compile(r"helm +repo +add +([\w.-]+) +[\"']?(https?://[\w./:-]+)")
_MAY_HOLD_VALUES = re.compile(r"(?<!Chart)(?<!requirements)(?<!schema)\.(?:ya?ml|json)$")
_OF_IMAGE = re.compile("image|tag", re.I)


def deliveries(scripts: dict[str, str], listing: Listing) -> Iterator[Delivery | Problem]:
    for path, text in scripts.items():
        if is_trial(path, text):
            continue
        try:
            written = list(commands_in(listing.tree, path, text, re.compile(HELM)))
        except InputError as error:
            yield error.problem()
            continue
        for command in chain(written, steps_in(path, text)):
            if not any(word.startswith("--dry-run") for word in command.words):
                for words, directory in _bound(command, listing)[:MAX_RELEASES]:
                    yield from _delivery(command._replace(words=words), directory, listing)


def _paths(words: list[str]) -> list[str]:
    """The chart, then the values files."""
    given = parsed(words, _VALUED)
    chart = ["", *(value for flag, value in given if not flag)][:3][-1]  # a name may come first
    lists = (value.split(",") for flag, value in given if flag in ("-f", "--values"))
    # $ROOT/chart is taken to be a path from one of the usual directories.
    return [re.sub(f"^{VARIABLE.pattern}/", "", p) for p in chain([chart], *lists)]


def _bound(command: Command, listing: Listing) -> list[tuple[list[str], str]]:
    """The command's words once for each value that makes its paths exist, with its directory.

    `-f values-$STAGE.yaml` is run for each such file.
    """
    tree, directories = listing.tree, (command.directory, "", parent(command.origin.path or ""))
    for directory in dict.fromkeys(join("", each) for each in directories):
        ways = [command.words]
        for position in range(len(_paths(command.words))):
            ways = [
                way
                for words in ways[:MAX_RELEASES]
                for path in _paths(words)[position : position + 1]
                for way in _bindings(words, join(directory, path), position == 0, command, listing)
            ]
        local = [w for w in ways if any(map(tree.is_file, _files(w, directory)))]
        if local:
            return [(words, directory) for words in local]
    return [(command.words, join("", command.directory))]


def _files(words: list[str], directory: str) -> list[str]:
    chart, *values = _paths(words)
    return [join(directory, path) for path in (f"{chart}/Chart.yaml", *values)]


def _bindings(
    words: list[str], path: str, is_chart: bool, command: Command, listing: Listing
) -> list[list[str]]:
    if not (names := VARIABLE.findall(path)):
        return [words]
    found = []
    # A lone variable could be any file in the script's directory.
    is_lone = not is_chart and any(
        VARIABLE.fullmatch(w) and path.endswith(w) for w in _paths(words)
    )
    if re.search(r"\w", VARIABLE.sub("", path)) and not is_lone:
        path += "/Chart.yaml" if is_chart else ""
        shape = re.compile("([^/]+)".join(map(re.escape, VARIABLE.split(path)[::2])))
        matches = map(shape.fullmatch, listing.matching(VARIABLE.sub("*", path)))
        found = [
            dict(zip(names, match.groups(), strict=True))
            for match in matches
            if match and (is_chart or _MAY_HOLD_VALUES.search(match[0]))
        ]
        found = [each for each in found if all(_may_be(*one, command) for one in each.items())]
    return [
        [VARIABLE.sub(lambda m: values.get(m[1], m[0]), word) for word in words]  # noqa: B023
        for values in found
        or [{name: command.defaults[name] for name in names if name in command.defaults}]
    ]


def _may_be(name: str, value: str, command: Command) -> bool:
    """A variable that the script sets only to plain words is one of them."""
    choices = command.choices.get(name, [])
    if choices and all(re.fullmatch(r"[\w./-]+", each) for each in choices):
        return value in choices
    return value not in naming.SHARED


def _delivery(command: Command, directory: str, listing: Listing) -> Iterator[Delivery]:
    given = parsed([VARIABLE.sub(HOLE, word) for word in command.words], _VALUED)
    last, operands = dict(given), [value for flag, value in given if not flag]
    chart, *files = (VARIABLE.sub(HOLE, path) for path in _paths(command.words))
    name = operands[0] if operands[1:] else ""
    namespace = last.get("--namespace") or last.get("-n") or ""
    delivery = asked_for("helm release", name, command.origin, namespace)
    added = _REPOSITORY.findall(listing.tree.read(command.origin.path or "").value)
    repositories = dict(added) | {"": last.get("--repo", "")}
    set_chart(delivery, directory, chart, listing, last.get("--version", ""), repositories)
    # With no values file or namespace to name it, deploy-production.sh says where it deploys.
    script = "" if files or delivery.namespace else (command.origin.path or "").rpartition("/")[2]
    delivery.environment = command.environment or naming.stage_in(script)
    delivery.cluster = "" if HOLE in (context := last.get("--kube-context", "")) else context
    delivery.unread = [(flag,) for flag in _UNREAD if flag in last]
    if operands[2:]:
        delivery.assumed = f"the other arguments in {command.origin.path} do not change it"
    for path in (join(directory, file) for file in files):
        if listing.tree.is_file(path):
            delivery.values_files += (path,)
        else:
            delivery.assumed = f"the values in {path.replace(HOLE, '*')} do not change it"
    parameters = [
        {"name": key, "value": value, "forceString": flag != "--set"}
        for flag, text in given
        if flag in _SETTING
        for key, value in re.findall(r"([^=,]+)=(\{.*?\}|(?:\\.|[^,])*)", text)
        # A name that is given at run time says less than the chart's own.
        if HOLE not in key and not (HOLE in value and key.lower().endswith("nameoverride"))
    ]
    if parameters:
        delivery.give("parameters", parameters)
    if delivery.path is None:
        if mentions_database(delivery.remote, parameters) or delivery.values_files:
            yield delivery
    # With only an image's tag, or the like, it says no more than the chart does.
    elif (
        set(files) - {HOLE}
        or delivery.unread
        or not all(_OF_IMAGE.search(p["name"]) for p in parameters)
    ):
        yield delivery
