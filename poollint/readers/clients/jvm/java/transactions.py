"""What @Transactional methods wait for while they hold a connection."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from poollint.model.finding import Label, Remedy
from poollint.model.pool import Habit, Observation
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.data_source import Guard
from poollint.readers.clients.jvm.java.beans import Injector
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    has_modifier,
    simple_name,
)
from poollint.readers.clients.jvm.java.effects import OWN_FLOW
from poollint.readers.clients.jvm.java.evaluate import type_of

MAX_CALL_DEPTH = 3
# Each client of another service, and the methods on it or on its chain that wait for it.
_WAITS = {
    **dict.fromkeys(("RestTemplate", "RestOperations"), r"\w+For\w+|exchange|execute|put|delete"),
    "RestClient": r"retrieve|exchange",
    "WebClient": r"block\w*",
    "HttpClient": r"send|execute",
    "CloseableHttpClient": r"execute",
    "OkHttpClient": r"execute",
    **dict.fromkeys(("RabbitTemplate", "AmqpTemplate", "JmsTemplate"), r"\w*(?:[sS]end|eceive)\w*"),
    "ConnectionFactory": r"newConnection",
    "KafkaTemplate": r"get|join|flush",
    **dict.fromkeys(("SqsClient", "AmazonSQS"), r"(?:send|receive)Message\w*"),
    **dict.fromkeys(("SnsClient", "AmazonSNS"), r"publish\w*"),
    **dict.fromkeys(
        ("S3Client", "AmazonS3", "AmazonS3Client", "MinioClient"),
        r"(?:get|put|copy|delete|remove|head|stat|upload)Objects?(?:As\w+)?|\w*[bB]ucket\w*",
    ),
    "BlobClient": r"(?:upload|download|delete|exists)\w*",
    **dict.fromkeys(("JavaMailSender", "MailSender", "SesClient"), r"send\w*"),
}
_DECLARED_CLIENTS = {"FeignClient", "HttpExchange", "RegisterRestClient"}
_NO_TRANSACTION = re.compile(r"\b(?:NOT_SUPPORTED|NEVER|SUPPORTS)\b")
_BACK_OFF = ".sleep through "  # a helper that sleeps is waiting to try again
_REMEDIES = {
    Habit.REMOTE_CALL: Remedy("make the call before the transaction starts, or after it commits"),
    Habit.NESTED_CHECKOUT: Remedy(
        "drop REQUIRES_NEW, or run that method once the outer transaction has ended"
    ),
}


def held_connections(injector: Injector, paths: list[str]) -> list[tuple[Observation, Guard]]:
    """The first wait of each kind in each method, with what its bean depends on."""
    found, classes = [], injector.classes
    for owner in (each for path in paths for each in classes.in_file(path)):
        for method in owner.methods:
            if (settings := _transaction(owner, method)) is None:
                continue
            name, annotations = part(method, "name"), annotations_of(method)
            place = owner.origin(method.child_by_field_name("name") or method)
            since = Label(place, f"{name}() holds a connection until it returns")
            first: dict[Habit, tuple[Node, str]] = {}
            for habit, call, what in _waits(classes, owner, method, {method.id}):
                if habit not in first or (_BACK_OFF in first[habit][1] and _BACK_OFF not in what):
                    first[habit] = call, what
            # A schedule runs once at a time, and another manager has another pool.
            if "Scheduled" in annotations or _names_a_manager(settings):
                first.pop(Habit.NESTED_CHECKOUT, None)
            for habit, (call, what) in first.items():
                said = f"{name}() calls {what} inside a transaction"
                one = Observation(habit, said, owner.origin(call), _REMEDIES[habit], since)
                one = one._replace(is_rare="Scheduled" in annotations or _BACK_OFF in what)
                found.append((one, injector.guard(owner, method)))
    return found


def _transaction(owner: JavaClass, method: Node) -> str | None:
    """The arguments of its @Transactional, if it runs in a transaction."""
    # A proxy never sees a private or static method.
    if method.type != "method_declaration" or has_modifier(method, "private", "static"):
        return None
    arguments = annotations_of(method).get("Transactional")
    if arguments is None and has_modifier(method, "public"):
        arguments = annotations_of(owner.node).get("Transactional")
    written = " ".join(f"{key}={spelling(node)}" for key, node in (arguments or {}).items())
    return None if arguments is None or _NO_TRANSACTION.search(written) else written


def _names_a_manager(settings: str) -> bool:
    return bool(re.search(r"transactionManager=|value=(?!\S*REQUIRE)", settings))


def _waits(
    classes: Classes, owner: JavaClass, method: Node, seen: set[int], depth: int = 0
) -> Iterator[tuple[Habit, Node, str]]:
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
        is_client = declared and _DECLARED_CLIENTS & annotations_of(declared.node).keys()
        is_listed = not declared and type in _WAITS and re.fullmatch(_WAITS[type], name)
        if name == "sleep" and re.match(r"Thread$|TimeUnit\.", receiver):
            yield Habit.REMOTE_CALL, call, f"{receiver}.sleep"
        elif is_listed or (is_client and declared is not owner):
            yield Habit.REMOTE_CALL, call, f"{type}.{name}"
        elif declared and start == call.child_by_field_name("object") and depth < MAX_CALL_DEPTH:
            declared = classes.find(f"{declared.name}Impl", declared) or declared
            callee = declared.method(name, len(children(call.child_by_field_name("arguments"))))
            if callee and callee.id not in seen and "Async" not in annotations_of(callee):
                seen.add(callee.id)
                # A call within one class does not pass through its proxy.
                settings = "" if declared is owner else _transaction(declared, callee) or ""
                if "REQUIRES_NEW" in settings and not _names_a_manager(settings):
                    yield Habit.NESTED_CHECKOUT, call, f"{type}.{name} (REQUIRES_NEW)"
                for habit, _, what in _waits(classes, declared, callee, seen, depth + 1):
                    yield habit, call, what if " through " in what else f"{what} through {name}()"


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
        if node.type not in OWN_FLOW:
            waiting += reversed(node.named_children)
