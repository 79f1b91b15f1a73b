"""What Terraform deploys: its Kubernetes resources as objects, and each helm_release."""

import re
from collections.abc import Iterator
from typing import Any

from poollint.deployments.deployers.serverless import SERVICES
from poollint.deployments.environments import naming
from poollint.deployments.gitops.delivery import Delivery, asked_for, set_chart
from poollint.deployments.listing import Listing
from poollint.deployments.unit import Unit
from poollint.evaluation.terraform.functions import Value, elements, resolved, text, word
from poollint.evaluation.terraform.module import Block
from poollint.evaluation.terraform.roots import Stack, read_roots
from poollint.evaluation.texts import Boolean, Number
from poollint.model.finding import InputError
from poollint.model.origin import Keys, Origin, Trace
from poollint.model.text import HOLE, Text
from poollint.parsing.yaml import load_documents, load_mapping
from poollint.sources.manifests import objects_in
from poollint.sources.objects import KubeObject, dig, mapping

_KINDS = {
    "deployment": ("apps/v1", "Deployment"),
    "stateful_set": ("apps/v1", "StatefulSet"),
    "daemonset": ("apps/v1", "DaemonSet"),
    "daemon_set": ("apps/v1", "DaemonSet"),
    "job": ("batch/v1", "Job"),
    "cron_job": ("batch/v1", "CronJob"),
    "horizontal_pod_autoscaler": ("autoscaling/v2", "HorizontalPodAutoscaler"),
    "service": ("v1", "Service"),
    "config_map": ("v1", "ConfigMap"),
    "secret": ("v1", "Secret"),
}
_TYPED = re.compile(rf"kubernetes_({'|'.join(_KINDS)})(?:_v\d\w*)?")
_WHOLE = {"kubernetes_manifest": "manifest", "kubectl_manifest": "yaml_body"}
# A file with any of these may deploy more than is read here.
_OTHERS = re.compile(
    rb'resource\s+"\w*(?:container_(?:app_job|group)|cloud_run_v2_[jw]|kustomiz|nomad|_pod(?:_v1)?")'
    rb'|\becs_target\b|\bsource\s*=\s*"(?![^"]*/lb-http/)[^.]|\bprovisioner\b'
)
# Nested blocks that Kubernetes holds in a list. Any other is one mapping.
_PLURALS = {"container", "init_container", "volume", "volume_mount", "port", "metric", "policy"}
_PLURALS |= {"volume_claim_template"}
_LISTS = {"env", "env_from", "items", "sources", "match_expressions", *_PLURALS}
_HARMLESS = re.compile("_probe$|^(?:affinity|toleration|image_pull_secrets|topology_|host_aliases)")
# The provider converts what it is given, so "3" and 3 are the same to it.
_NUMERIC = re.compile(
    r"(?:[rR]eplicas|[pP]ort|Seconds|Surge|Unavailable|Utilization|Limit|^parallelism|^completions)$"
)
_ALL_TEXT = {"labels", "annotations", "matchLabels", "data", "stringData", "env", "args"}


def deployed_by(
    listing: Listing, holders: set[str], inputs: set[str]
) -> tuple[list[Unit], list[Delivery]]:
    """`holders` are the directories that have such resources."""
    units, releases, files, unread = [], [], set[str](), set[str]()

    def read(stack: Stack) -> tuple[list[KubeObject], list[Delivery]]:
        objects, deliveries = [], []
        for module in stack.modules:
            own = stack.files.get(module.directory, {})
            files.update(path for path in own if not _OTHERS.search(own[path]))
            types = {each for data in own.values() for each in _resource_types(data)}
            for type in sorted(types):
                for block in module.all("resource", type):
                    try:
                        if type == "helm_release":
                            deliveries.append(_release(block, listing))
                        elif type in SERVICES:
                            bodies_of, spellings = SERVICES[type]
                            for body in bodies_of(block, stack):
                                plain = _Plain(block, is_typed=True)
                                plain.spellings |= spellings
                                objects += _placed([plain.of(body)], block, plain)
                        else:
                            objects += _objects(block, type)
                    except InputError:
                        unread.add(block.origin.path or "")
        files.update(stack.modules[0].run.opened)
        return objects, deliveries

    for root, ((objects, deliveries), problems) in read_roots(listing.tree, holders, read).items():
        if listing.is_deployed(f"{root}/main.tf"):
            name = naming.environment_of(root)
            units.append(Unit(root, name, objects=objects, problems=problems))
            has_workloads = any(dig(one.body, "spec", "template") for one in objects)
            for each in deliveries:
                each.environment, each.names_stage = name, not has_workloads
            releases += deliveries
    inputs |= files - unread
    return units, releases


def _resource_types(data: bytes) -> Iterator[str]:
    for type in map(bytes.decode, re.findall(rb'resource\s+"(\w+)"', data)):
        if type in (*_WHOLE, *SERVICES, "helm_release") or _TYPED.fullmatch(type):
            yield type


class _Plain:
    """Turns values into plain data, and keeps where each was written and what it assumes."""

    def __init__(self, block: Block, *, is_typed: bool = False) -> None:
        self.origins: dict[Keys, Origin] = {}
        self.spellings: dict[str, str] = {}
        self.doubt = _doubt_of(block)
        self._is_typed = is_typed

    def of(self, value: Value, keys: Keys = ()) -> Any:
        if len(keys) > 30:  # a block can refer to itself
            return HOLE
        if isinstance(value := resolved(value), Text):
            return self._scalar(value, keys)
        if isinstance(value, list):
            return [self.of(each, (*keys, n)) for n, each in enumerate(value)]
        if isinstance(value, dict):
            return {key: self.of(each, (*keys, key)) for key, each in value.items()}
        return self._fields(value, keys) if isinstance(value, Block) else None

    def _fields(self, block: Block, keys: Keys) -> dict[str, Any]:
        body, nested = {}, [each.header[-1] for each in block.syntax.blocks()]
        for name in dict.fromkeys([*block.syntax.attributes(), *nested]):
            if _HARMLESS.search(name) or (value := block.get(name)) is None:
                continue
            key = re.sub("_(.)", lambda letter: letter[1].upper(), name).replace("Ip", "IP")
            if name in nested and name in _PLURALS:
                key = re.sub("y$", "ie", key) + "s"
            elif name in nested and name not in _LISTS:
                value = elements(value)[0]
            body[key], self.spellings[key] = self.of(value, (*keys, key)), name
        return body

    def _scalar(self, value: Text, keys: Keys) -> Any:
        self.origins[keys] = value.origin
        is_number = value.value.isascii() and value.value.isdecimal() and len(value.value) < 19
        may_count = re.search(r"\d|^true$|^false$", value.value) and keys[-1:] != ("image",)
        if may_count:
            self.doubt = self.doubt or value.assumed
        if not self._is_typed:
            is_number &= isinstance(value, Number)
        elif not _ALL_TEXT.isdisjoint(keys) or keys[-2:-1] == ("selector",):
            return value.value
        else:
            is_number &= bool(_NUMERIC.search(str(keys[-1])))
        if isinstance(value, Boolean) and value.complete:
            return value.value == "true"
        return int(value.value) if is_number else value.value


def _doubt_of(block: Block | None) -> str:
    """Why it may not be made, or not as it is written."""
    while block:
        for name in filter(block.gives, ("count", "for_each")):
            if (given := text(block.get(name))) and (given.assumed or not given.complete):
                return given.assumed or f"{block.address} is made once"
        if block.doubt:
            return block.doubt
        block = block.module.call
    return ""


def _objects(block: Block, type: str) -> list[KubeObject]:
    plain, typed = _Plain(block, is_typed=type not in _WHOLE), _TYPED.fullmatch(type)
    if typed:
        version, kind = _KINDS[typed[1]]
        body: Any = {"apiVersion": version, "kind": kind, "metadata": {}}
        for name in ("metadata", "spec"):
            for each in elements(block.get(name))[:1]:
                body[name] = plain.of(each, (name,))
        key = "stringData" if kind == "Secret" else "data"
        if isinstance(data := plain.of(block.get("data"), (key,)), dict):
            body[key] = data
        elif data:
            return []  # so that it is out of sight, rather than empty
        bodies = [body]
    elif isinstance(whole := plain.of(block.get(_WHOLE[type])), str):
        bodies = load_documents(whole.encode(), block.origin.path or "")
    else:
        bodies = [whole or HOLE]
    return _placed(bodies, block, plain)


def _placed(bodies: list[Any], block: Block, plain: _Plain) -> list[KubeObject]:
    found: list[KubeObject] = []
    for body in filter(None, bodies):
        if HOLE in str(dig(body, "kind") or HOLE):
            raise InputError("its manifest is not in sight", block.origin)
        metadata = mapping(body, "metadata")
        if HOLE in str(metadata.get("name") or HOLE):
            metadata["name"] = block.address
        if HOLE in str(metadata.get("namespace")):
            del metadata["namespace"]
        found += objects_in(body, block.origin)
    for one in found:
        one.origin = one.traced(Trace(written=block.origin, variables=(*plain.origins.items(),)))
        one.assumed, one.spellings = plain.doubt, plain.spellings
    return found


def _release(block: Block, listing: Listing) -> Delivery:
    plain, root = _Plain(block), block.module.root.directory
    name, chart, repository = (word(block, key) for key in ("name", "chart", "repository"))
    delivery = asked_for("helm_release", name, block.origin, word(block, "namespace"))
    delivery.inputs = ()
    if repository.startswith((".", "/")):
        chart, repository = f"{repository}/{chart}", ""
    # path.module starts with a slash, which stands for the root of the tree.
    directory = "" if chart.startswith("/") else root
    set_chart(
        delivery, directory, chart.lstrip("/"), listing, word(block, "version"), {"": repository}
    )
    unseen = f"the values of {block.address} that are out of sight do not change it"
    for each in map(resolved, elements(block.get("values"))):
        path = each.origin.path if isinstance(each, Text) and not each.origin.span else None
        if path and not delivery.inline:
            delivery.values_files += (path,)
        elif isinstance(values := plain.of(each), str) and values.strip() == HOLE:
            plain.doubt = unseen
        else:
            try:
                values = load_mapping(values.encode(), "") if isinstance(values, str) else values
            except InputError:  # a line that is out of sight may stand for a whole block
                values = load_mapping(re.sub(f"(?m)^ *{HOLE}\\s*$", "", values).encode(), "")
                plain.doubt = unseen
            delivery.give("values", values)
    parameters = []
    for each in (*elements(block.get("set")), *elements(block.get("set_sensitive"))):
        plain.of(value := text(each, "value"))
        if HOLE in (key := word(each, "name") or HOLE):
            plain.doubt = unseen
        else:
            parameters.append({"name": key, "value": word(value)})
    if parameters:
        delivery.give("parameters", parameters)
    delivery.unread = [(key,) for key in ("postrender", "set_list") if block.get(key)]
    delivery.assumed = delivery.assumed or plain.doubt
    return delivery
