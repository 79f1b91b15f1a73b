"""The ConfigMaps and Secrets that `kubectl create --from-literal` makes in scripts and workflows.

One is taken only where a pod asks for it, and nothing else in sight gives it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache

from poollint.deployments.deployers.scripts import VARIABLE, Command, commands_in, is_trial, parsed
from poollint.deployments.environments import naming
from poollint.deployments.environments.hosts import database_hosts, without_placeholders
from poollint.deployments.environments.namespaces import needs_of
from poollint.deployments.unit import Environment
from poollint.model.finding import InputError
from poollint.model.origin import Document, Origin, Trace
from poollint.model.text import HOLE
from poollint.parsing.scalars import scalars
from poollint.sources.objects import CONFIG_MAP, MAY_HOLD_MORE, SECRET, KubeObject, string
from poollint.sources.tree import Tree

_START = re.compile(r"\b(?:kubectl|oc)\b[)}]?(?= .{0,200}?\bcreate\b)", re.I)
_TYPES = {"create configmap": CONFIG_MAP, "create cm": CONFIG_MAP, "create secret generic": SECRET}
_ON_A_LAPTOP = {"localhost", "127.0.0.1", "host.docker.internal"}
_VALUED = {
    *("--from-literal", "--from-env-file", "--from-file", "--type", "-o", "--output"),
    *("-n", "--namespace", "--context", "--kubeconfig"),
}


def add_created(environments: list[Environment], tree: Tree, scripts: dict[str, str]) -> None:
    made = []
    for path, text in scripts.items():
        with suppress(InputError):  # what it makes then stays out of sight
            commands = () if is_trial(path, text) else commands_in(tree, path, text, _START)
            made += [each for command in commands for each in _made_by(command)]
    needs_in = cache(lambda one: [(kind, one.namespace, name) for kind, name in needs_of(one)])
    for environment in environments if made else ():
        stage, objects = naming.stage_in(environment.name) or "prod", environment.objects
        own = [one for where, one in made if where == stage]
        own += [one for where, one in made if not where]
        needs = {need for one in objects for need in needs_in(one)} if own else set()
        if found := list(_wanted(own, needs, objects)):
            objects[:] = without_placeholders(objects + found)


def _made_by(command: Command) -> Iterator[tuple[str, KubeObject]]:
    """The object, with the stage that it is for."""
    given = parsed(command.words, _VALUED)
    operands, last = [value for flag, value in given if not flag], dict(given)
    if not (type := _TYPES.get(" ".join(operands[:-1]))) or "--from-file" in last:
        return
    pairs = (value.partition("=") for flag, value in given if flag == "--from-literal")
    data = {key: command.guessed(value) for key, _, value in pairs if not VARIABLE.search(key)}
    body = {"stringData" if type == SECRET else "data": data, MAY_HOLD_MORE: True}
    name = VARIABLE.sub(HOLE, operands[-1])
    namespace = VARIABLE.sub(HOLE, last.get("-n") or last.get("--namespace") or "")
    path = command.origin.path or ""
    one = KubeObject(type, "" if HOLE in namespace else namespace, name, body, command.origin)
    one.assumed = f"the {one.kind} is as the command in {path} makes it"
    if data and re.search(r"\w", name) and _ON_A_LAPTOP.isdisjoint(database_hosts(one)):
        yield naming.stage_in(f"{path} {namespace} {command.environment}"), one


def _wanted(
    made: list[KubeObject], needs: set[tuple[str, str, str]], objects: list[KubeObject]
) -> Iterator[KubeObject]:
    """A name with variables in it stands for the one missing name that it fits best."""
    given = {
        (kind, one.namespace, string(one.body, "spec", "target", "name") or one.name)
        for one in objects
        for kind in ("ConfigMap", "Secret")
        if one.kind.endswith(kind)  # as an ExternalSecret does
    }
    best = {}
    for kind, namespace, name in sorted(needs):
        fitting = [
            one
            for one in made
            if one.kind == kind and (one.namespace in ("", namespace) or namespace == "default")
            if fnmatchcase(name, one.name.replace(HOLE, "*"))
        ]
        if fitting:
            best[kind, namespace, name] = max(fitting, key=lambda o: len(o.name.replace(HOLE, "")))
    uses = Counter(one for one, _ in {(one, need[2]) for need, one in best.items()})
    for need, one in best.items():
        if need not in given and uses[one] == 1:
            placed = replace(one, namespace=need[1], name=need[2])
            places = tuple((keys, one.origin) for keys in scalars(one.body))
            trace = Trace(written=one.origin, variables=places)
            # A command's line is never quoted, since any literal on it may be a password.
            document = Document(one.origin.path, 0, f"{one.kind} {placed.id}", True, trace)
            yield replace(placed, origin=Origin(document))
