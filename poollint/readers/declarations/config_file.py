"""poollint.yaml."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from poollint.catalogue.hops import HOPS
from poollint.errors import CannotRunError
from poollint.model.config import (
    Config,
    DeclaredChart,
    DeclaredDatabase,
    DeclaredEnvironment,
    DeclaredPooler,
    DeclaredWorkload,
)
from poollint.model.database import Cutoff
from poollint.model.finding import InputError, Severity
from poollint.model.origin import Keys, Origin
from poollint.model.quantity import Setting, known
from poollint.model.text import Text
from poollint.parsing.remotes import is_address
from poollint.parsing.versions import parse_version
from poollint.parsing.yaml_nodes import compose, node_origin
from poollint.parsing.yaml_values import entries
from poollint.readers.declarations import schema
from poollint.readers.declarations.convert import declared_workload, number
from poollint.sources.objects import dig
from poollint.sources.places import descend, dotted
from poollint.sources.tree import join


def read_config(text: Text, directory: str) -> Config:
    path = text.origin.path or "poollint.yaml"
    try:
        roots = [root for root in compose(text) if root.value]
        if len(roots) > 1:
            raise InputError("it must be one YAML document", node_origin(text, roots[1]))
        written = plain(roots[0], text) if roots else {}
        model = _schema_for(written).model_validate(written)
    except InputError as error:
        line = f":{error.origin.span.line}" if error.origin.span else ""
        raise CannotRunError(f"{path}{line}: {error}") from None
    except ValidationError as error:
        lines = []
        for keys, cause in schema.faults(error):
            keys = _as_written(keys, written)
            key, node, _ = descend(roots[0], keys)
            where = f"{path}:{(key or node).start_mark.line + 1}"
            lines.append(": ".join(filter(None, (where, dotted(keys), cause))))
        raise CannotRunError("\n".join(lines)) from None
    return _config(model, written, text.origin, directory)


def _schema_for(written: Any) -> type[schema.ConfigModel]:
    if isinstance(written, dict) and written.get("images"):
        from poollint.readers.declarations.images import ConfigWithImages

        return ConfigWithImages
    return schema.ConfigModel


def plain(node: Node, text: Text) -> Any:
    """Scalars stay text for the schema to convert, so that 1.20 is not 1.2 and off is not False."""
    if isinstance(node, SequenceNode):
        return [plain(item, text) for item in node.value]
    if not isinstance(node, MappingNode):
        return None if node.value in ("", "~", "null") else node.value
    seen = set()
    for key, _ in node.value:
        if str(key.value) in seen:
            raise InputError("this key is written twice", node_origin(text, key))
        seen.add(str(key.value))
    return {str(key.value): plain(value, text) for key, value in entries(node).values()}


def _as_written(keys: Keys, written: Any) -> Keys:
    """A workload's only declaration is validated as a list of one."""
    is_alone = keys[:1] == ("workloads",) and not isinstance(dig(written, *keys[:2]), list)
    return keys[:2] + keys[3:] if is_alone else keys


def _config(model: schema.ConfigModel, written: Any, origin: Origin, directory: str) -> Config:
    workloads: dict[str, DeclaredWorkload] = {}
    for name, models in model.workloads.items():
        for position, each in reversed(list(enumerate(models))):
            place = origin.child(*_as_written(("workloads", name, position), written))
            workload = declared_workload(each, place, str, directory)
            workload.environments = tuple(each.environments)
            workload.otherwise = workloads.get(name)
            workloads[name] = workload
    return Config(
        databases={
            name: _database(each, origin.child("databases", name))
            for name, each in model.databases.items()
        },
        workloads=workloads,
        images=tuple(
            replace(each, name=each.name or name, images=(name, *each.images))
            for name, each in model.images.items()
        ),
        poolers={
            name: _pooler(each, origin.child("poolers", name), directory)
            for name, each in model.poolers.items()
        },
        environments={
            name: _environment(each, origin.child("environments", name), directory)
            for name, each in model.environments.items()
        },
        rules={name: Severity.__members__.get(word.upper()) for name, word in model.rules.items()},
        count_terminating_pods=model.policy.count_terminating_pods,
        override_groups=tuple(model.policy.override_groups),
        exclude=tuple(model.exclude),
        directory=directory,
        mirrors={
            start.rstrip("/"): target.rstrip("/") if is_address(target) else join(directory, target)
            for start, target in model.mirrors.items()
        },
        sources=tuple(Text(e, origin.child("sources", at)) for at, e in enumerate(model.sources)),
    )


def _database(model: schema.DatabaseModel, origin: Origin) -> DeclaredDatabase:
    return DeclaredDatabase(
        origin,
        hosts=[host if host.startswith("/") else host.lower().rstrip(".") for host in model.hosts],
        secrets=model.secrets,
        terraform=model.terraform,
        max_connections=number(model.max_connections, origin.child("max_connections")),
        reserved=number(model.reserved, origin.child("reserved")),
        margin=number(model.margin, origin.child("margin")),
        cores=number(model.cores, origin.child("cores")),
        other_clients={
            name: known(count, origin.child("other_clients", name))
            for name, count in model.other_clients.items()
        },
        cutoffs=[
            _cutoff(name, limit, origin.child("idle_timeouts", name))
            for name, limit in model.idle_timeouts.items()
        ],
        environments=tuple(model.environments),
    )


def _cutoff(name: str, limit: float | None, origin: Origin) -> Cutoff:
    title, default = HOPS.get(name, (name, 0))
    return Cutoff(title, known(limit or default, origin, Setting(name, literal=False)), silent=True)


def _pooler(model: schema.PoolerModel, origin: Origin, directory: str) -> DeclaredPooler:
    parts = parse_version(model.version or "")
    return DeclaredPooler(
        origin,
        join(directory, model.config),
        [host.lower() for host in model.hosts],
        number(model.pods, origin.child("pods")),
        (parts[0], parts[1]) if parts else None,
        tuple(model.environments),
    )


def _environment(
    model: schema.EnvironmentModel, origin: Origin, directory: str
) -> DeclaredEnvironment:
    def paths(written: list[str]) -> tuple[str, ...]:
        return tuple(join(directory, path) for path in written)

    charts = (
        DeclaredChart(join(directory, each.path), paths(each.values), each.release, each.namespace)
        for each in model.charts
    )
    return DeclaredEnvironment(origin, paths(model.paths), paths(model.overlays), tuple(charts))
