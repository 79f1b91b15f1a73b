"""Cloud Run, ECS and Container Apps in Terraform, as the Kubernetes objects most like them."""

from poollint.deployments.cloud_run import ON_CLOUD_RUN, REVISION_LIMIT
from poollint.evaluation.terraform.functions import (
    Attribute,
    Value,
    call,
    elements,
    member,
    resolved,
    text,
    word,
)
from poollint.evaluation.terraform.module import Block
from poollint.evaluation.terraform.roots import Stack
from poollint.model.finding import InputError
from poollint.model.text import HOLE, Gap, Text

_SERVICE_LIMIT = "run.googleapis.com/maxScale"
_CONTAINER_APP_REPLICAS = "10"


def _cloud_run(block: Block, stack: Stack) -> list[Value]:
    template = _first(block, "template")
    sockets = (_first(each, "cloud_sql_instance") for each in elements(member(template, "volumes")))
    instances = [one for each in sockets for one in elements(member(each, "instances"))]
    revision: dict[str, Value] = {
        REVISION_LIMIT: member(_first(template, "scaling"), "max_instance_count"),
        "run.googleapis.com/cloudsql-instances": call("join", [_said(",", block), instances]),
    }
    whole = member(_first(block, "scaling"), "max_instance_count")
    containers = member(template, "containers")
    return _knative(block, containers, revision, {_SERVICE_LIMIT: whole})


def _cloud_run_v1(block: Block, stack: Stack) -> list[Value]:
    template = _first(block, "template")
    revision, whole = (member(_first(at, "metadata"), "annotations") for at in (template, block))
    return _knative(block, member(_first(template, "spec"), "containers"), revision, whole)


def _container_app(block: Block, stack: Stack) -> list[Value]:
    template = _first(block, "template")
    limit = member(template, "max_replicas") or _said(_CONTAINER_APP_REPLICAS, block)
    return _knative(block, member(template, "container"), {REVISION_LIMIT: limit}, {})


def _knative(block: Block, containers: Value, revision: Value, whole: Value) -> list[Value]:
    template: Value = {"metadata": {"annotations": revision}, "spec": _pod(block, containers)}
    return [_object(block, "serving.knative.dev/v1", "Service", {"template": template}, whole)]


def _ecs(block: Block, stack: Stack) -> list[Value]:
    task = _task_of(block, stack)
    containers = resolved(task.get("container_definitions"))
    if isinstance(containers, Text):
        wrapped = containers.with_value(f'{{"all": {containers.value}}}')
        containers = member(call("jsondecode", [wrapped]), "all")
    most = text(block, "deployment_maximum_percent") or _said("200", block)
    surge = f"{max(0, int(most.value[:9]) - 100)}%" if most.value.isdecimal() else HOLE
    rolling: Value = {"rollingUpdate": {"maxSurge": most.with_value(surge)}}
    spec: Value = {
        "replicas": block.get("desired_count") or Text.unknown(_NO_COUNT, block.origin),
        "strategy": rolling,
        "template": {"spec": _pod(block, containers)},
    }
    found = [_object(block, "apps/v1", "Deployment", spec)]
    services = stack.find("aws_ecs_service")
    for target in stack.find("aws_appautoscaling_target"):
        scaled, own = word(target, "resource_id"), word(block, "name")
        is_apart = HOLE in own and target.module is not block.module
        is_named = scaled.endswith(f"/{own}") and not is_apart
        if scaled.startswith("service/") and (is_named or len(services) == 1):
            limits: Value = {
                "scaleTargetRef": {"name": _name(block)},
                "maxReplicas": target.get("max_capacity"),
            }
            found[1:] = [_object(block, "autoscaling/v2", "HorizontalPodAutoscaler", limits)]
    return found


_NO_COUNT = Gap("desired_count is set outside Terraform")


def _task_of(service: Block, stack: Stack) -> Block:
    given = service.get("task_definition")
    if isinstance(given, Attribute) and isinstance(given.block, Block):
        return given.block
    tasks = stack.find("aws_ecs_task_definition")
    family = word(given).partition(":")[0]
    named = [each for each in tasks if word(each, "family") == family and HOLE not in family]
    fits = named or [each for each in tasks if each.module is service.module]
    if len(fits) != 1:
        raise InputError("its task definition is not in sight", service.origin)
    return fits[0]


def _pod(block: Block, containers: Value) -> Value:
    found = elements(containers)
    if not found or any(map(text, found)):
        raise InputError("its containers are not in sight", block.origin)
    return {"containers": [_container(block, each) for each in found]}


def _container(block: Block, given: Value) -> Value:
    is_ecs = block.syntax.header[1] == "aws_ecs_service"
    command, args = ("entryPoint", "command") if is_ecs else ("command", "args")
    listed = [
        each for key in ("env", "environment", "secrets") for each in elements(member(given, key))
    ]
    named = [each for each in listed if HOLE not in (word(each, "name") or HOLE)]
    hidden = _said(HOLE, block)
    container: dict[str, Value] = {
        "name": member(given, "name") or _name(block),
        "image": member(given, "image"),
        "command": member(given, command),
        "args": member(given, args),
        "env": [{"name": member(e, "name"), "value": text(e, "value") or hidden} for e in named],
    }
    if len(named) < len(listed) or member(given, "environmentFiles"):
        container["envFrom"] = [{"secretRef": {"name": _name(block)}}]
    return {key: value for key, value in container.items() if value}


def _object(block: Block, version: str, kind: str, spec: Value, annotations: Value = None) -> Value:
    labels: Value = {ON_CLOUD_RUN: None} if block.syntax.header[1].startswith("google") else {}
    return {
        "apiVersion": _said(version, block),
        "kind": _said(kind, block),
        "metadata": {"name": _name(block), "annotations": annotations or {}, "labels": labels},
        "spec": spec,
    }


def _name(block: Block) -> Text:
    name = text(block, "name")
    return Text(name.value, name.origin) if name and name.complete else _said(block.address, block)


def _first(value: Value, name: str) -> Value:
    return member(member(value, name), "0")


def _said(value: str, block: Block) -> Text:
    return Text(value, block.origin)


# With the arguments that stand for Kubernetes's counts.
SERVICES = {
    "google_cloud_run_v2_service": (
        _cloud_run,
        {REVISION_LIMIT: "max_instance_count", _SERVICE_LIMIT: "max_instance_count"},
    ),
    "google_cloud_run_service": (_cloud_run_v1, {}),
    "azurerm_container_app": (_container_app, {REVISION_LIMIT: "max_replicas"}),
    "aws_ecs_service": (_ecs, {"replicas": "desired_count", "maxReplicas": "max_capacity"}),
}
