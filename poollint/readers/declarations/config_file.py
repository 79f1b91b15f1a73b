"""poollint.yaml."""

from __future__ import annotations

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
)
from poollint.model.database import Cutoff
from poollint.model.finding import InputError, Severity
from poollint.model.origin import Origin
from poollint.model.quantity import Setting, known
from poollint.model.text import Text
from poollint.parsing.versions import parse_version
from poollint.parsing.yaml_nodes import compose, node_origin
from poollint.parsing.yaml_values import entries
from poollint.readers.declarations import schema
from poollint.readers.declarations.convert import declared_workload, number
from poollint.sources.places import descend, dotted
from poollint.sources.tree import join


def read_config(text: Text, directory: str) -> Config:
    path = text.origin.path or "poollint.yaml"
    try:
        roots = [root for root in compose(text) if root.value]
        if len(roots) > 1:
            raise InputError("it must be one YAML document", node_origin(text, roots[1]))
        model = schema.ConfigModel.model_validate(plain(roots[0], text) if roots else {})
    except InputError as error:
        line = f":{error.origin.span.line}" if error.origin.span else ""
        raise CannotRunError(f"{path}{line}: {error}") from None
    except ValidationError as error:
        lines = []
        for keys, cause in schema.faults(error):
            key, node, _ = descend(roots[0], keys)
            where = f"{path}:{(key or node).start_mark.line + 1}"
            lines.append(": ".join(filter(None, (where, dotted(keys), cause))))
        raise CannotRunError("\n".join(lines)) from None
    return _config(model, text.origin, directory)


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


def _config(model: schema.ConfigModel, origin: Origin, directory: str) -> Config:
    return Config(
        databases={
            name: _database(each, origin.child("databases", name))
            for name, each in model.databases.items()
        },
        workloads={
            name: declared_workload(each, origin.child("workloads", name), str, directory)
            for name, each in model.workloads.items()
        },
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
    )


def _environment(
    model: schema.EnvironmentModel, origin: Origin, directory: str
) -> DeclaredEnvironment:
    def paths(written: list[str]) -> tuple[str, ...]:
        return tuple(join(directory, path) for path in written)

    charts = (
        DeclaredChart(
            join(directory, chart.path), paths(chart.values), chart.release, chart.namespace
        )
        for chart in model.charts
    )
    return DeclaredEnvironment(origin, paths(model.paths), paths(model.overlays), tuple(charts))
