"""Remote calls and sleeps inside @Transactional methods, which hold a connection meanwhile."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from poollint.model.finding import Remedy
from poollint.model.pool import Habit, Observation
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    children,
    has_modifier,
    part,
    simple_name,
    spelling,
)
from poollint.readers.clients.jvm.java.evaluate import type_of

MAX_CALL_DEPTH = 3
# Each HTTP client, and the methods on it or on its chain that wait for the other side.
_WAITS = {
    "RestTemplate": r"\w+For\w+|exchange|execute|put|delete",
    "RestOperations": r"\w+For\w+|exchange|execute|put|delete",
    "RestClient": r"retrieve|exchange",
    "WebClient": r"block\w*",
    "HttpClient": r"send|execute",
    "CloseableHttpClient": r"execute",
    "OkHttpClient": r"execute",
}
_DECLARED_CLIENTS = {"FeignClient", "HttpExchange", "RegisterRestClient"}
_RUNS_LATER = ("lambda_expression", "class_body")
_NO_TRANSACTION = re.compile(r"\b(?:NOT_SUPPORTED|NEVER|SUPPORTS)\b")
_REMEDY = Remedy("make the call before the transaction starts, or after it commits")


def remote_calls(classes: Classes, paths: list[str]) -> list[Observation]:
    found = []
    for owner in (each for path in paths for each in classes.in_file(path)):
        for method in owner.methods:
            if _is_transactional(owner, method):
                for call, what in _waits(classes, owner, method, {method.id}):
                    said = f"{part(method, 'name')}() calls {what} inside a transaction"
                    found.append(Observation(Habit.REMOTE_CALL, said, owner.origin(call), _REMEDY))
                    break
    return found


def _is_transactional(owner: JavaClass, method: Node) -> bool:
    # A proxy never sees a private or static method.
    if (
        method.type != "method_declaration"
        or has_modifier(method, "private")
        or has_modifier(method, "static")
    ):
        return False
    arguments = annotations_of(method).get("Transactional")
    if arguments is None and has_modifier(method, "public"):
        arguments = annotations_of(owner.node).get("Transactional")
    return arguments is not None and not _NO_TRANSACTION.search(
        " ".join(map(spelling, arguments.values()))
    )


def _waits(
    classes: Classes, owner: JavaClass, method: Node, seen: set[int], depth: int = 0
) -> Iterator[tuple[Node, str]]:
    nodes = list(_descendants(method))
    types = {name: type_of(declaration) for name, (declaration, _) in owner.fields.items()}
    for node in nodes:
        if node.type in ("formal_parameter", "local_variable_declaration"):
            types[part(node.child_by_field_name("declarator") or node, "name")] = type_of(node)
    for call in (node for node in nodes if node.type == "method_invocation"):
        name, start = part(call, "name"), _start_of_chain(call)
        receiver = spelling(start).removeprefix("this.")
        is_new = start is not None and start.type == "object_creation_expression"
        type = type_of(start) if start and is_new else types.get(receiver, simple_name(receiver))
        declared = owner if receiver in ("", "this") else classes.find(type, owner)
        if name == "sleep" and re.match(r"Thread$|TimeUnit\.", receiver):
            yield call, f"{receiver}.sleep"
        elif (type in _WAITS and not declared and re.fullmatch(_WAITS[type], name)) or (
            declared
            and declared is not owner
            and _DECLARED_CLIENTS & annotations_of(declared.node).keys()
        ):
            yield call, f"{type}.{name}"
        elif declared and start == call.child_by_field_name("object") and depth < MAX_CALL_DEPTH:
            callee = declared.method(name, len(children(call.child_by_field_name("arguments"))))
            if callee and callee.id not in seen and "Async" not in annotations_of(callee):
                seen.add(callee.id)
                for _, what in _waits(classes, declared, callee, seen, depth + 1):
                    yield call, what if " through " in what else f"{what} through {name}()"


def _start_of_chain(call: Node) -> Node | None:
    target = call.child_by_field_name("object")
    while target and target.type == "method_invocation":
        target = target.child_by_field_name("object")
    return target


def _descendants(method: Node) -> Iterator[Node]:
    waiting = [method]
    while waiting:
        node = waiting.pop()
        yield node
        if node.type not in _RUNS_LATER:
            waiting += reversed(node.named_children)
