"""A poollint.yaml for one cluster's webhook: what only the repositories show."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from poollint import engine
from poollint.edits.image_settings import ImageSettings, as_declared
from poollint.model.config import ANNOTATION_PREFIX, Config, DeclaredDatabase, DeclaredWorkload
from poollint.model.database import DEFAULT_MARGIN, Database
from poollint.model.fleet import Client, Fleet, Share
from poollint.model.load import Load
from poollint.model.measured import MEASURED_FILE
from poollint.model.origin import in_file
from poollint.model.quantity import UNLIMITED, Quantity, total
from poollint.model.report import Assessment
from poollint.model.text import Text
from poollint.model.units import figure
from poollint.model.working import term_name
from poollint.model.workload import ORDINARY, Workload
from poollint.readers.registry.kinds import KINDS
from poollint.sources.objects import SECRET, Json, KubeObject


def exported(
    found: Assessment, config: Config, images: Iterable[ImageSettings], written: Json
) -> tuple[Json, list[str]]:
    """The configuration, and what the webhook would still get wrong with it.

    `config` is what holds in this environment, and `written` the same files as plain data.
    """
    fleet, notes = found.fleet, list[str]()
    workloads: dict[str, Json] = defaultdict(dict)
    for each in images:
        notes += (f"{each.obj.id}: {note}" for note in each.notes)
        for name, value in each.missing.items():
            workloads[each.obj.id][name.removeprefix(ANNOTATION_PREFIX).replace("-", "_")] = value
    for name in fleet.defined & config.workloads.keys():
        workloads[name] |= _declared_workload(config.workloads[name])
    for workload in fleet.workloads:
        workloads[workload.id] |= _traffic(workload, config.workloads.get(workload.id))
    document = {key: written[key] for key in ("images", "policy") if written.get(key)}
    levels = config.rules.items()
    document["rules"] = {name: "off" if level is None else level.label for name, level in levels}
    document["workloads"] = workloads

    sees = cache(partial(_as_the_webhook_sees, found))  # the rest may add nothing
    blind = sees(_as_json(document)).fleet
    seen = {each.name: each for each in blind.databases}
    databases = {}
    for database in fleet.databases:
        if entry := _database(found.load, database, seen.get(database.name), config):
            databases[_key(database)] = entry
    _lead(blind, fleet, databases, workloads)
    document |= {"databases": databases, "workloads": workloads}
    notes += _differences(found, sees(_as_json(document)))
    return _tidied(document), notes


class _Representer(SafeRepresenter):
    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        """Helm reads YAML 1.1, in which a bare `off` is false."""
        is_switch = value.lower() in ("y", "n", "yes", "no", "on", "off")
        return super().represent_scalar(tag, value, '"' if is_switch else style, anchor)


def as_yaml(document: Json) -> str:
    yaml, out = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = _Representer
    yaml.default_flow_style, yaml.width = False, 1 << 16
    yaml.dump(document, out)
    return out.getvalue()


def _as_json(document: Json) -> str:
    return json.dumps(_tidied(document), ensure_ascii=False, sort_keys=True)  # quicker than YAML


def _as_the_webhook_sees(found: Assessment, text: str) -> Load:
    """With no source, no Terraform, no Secret and no other cluster."""
    watched = {type for type, kind in KINDS.items() if kind.in_cluster} - {SECRET}
    objects = [one for one in found.objects if isinstance(one, KubeObject) and one.type in watched]
    config = engine.read_config(Text(text, in_file("the export")))
    return Load(engine.link_objects(objects, config))


def _database(load: Load, database: Database, seen: Database | None, config: Config) -> Json:
    declared, limit = config.databases.get(database.name), database.max_connections
    # What is declared counts as proven, so a guess is never written.
    is_hidden = limit.is_known and not (seen and seen.max_connections.value == limit.value)
    others = {
        term_name(term): round(term.connections.at_least)
        for term in load.terms(database)
        if isinstance(term.owner, Share | str) and 0 < term.connections.at_least < UNLIMITED
    }
    if not (declared or is_hidden or others):
        return {}
    declared = declared or DeclaredDatabase(database.origin)
    return {
        "hosts": sorted({*(() if database.namespace else database.hosts), *declared.hosts}),
        "secrets": [*declared.secrets],
        "max_connections": _number(limit) if is_hidden else None,
        "reserved": round(database.reserved.at_least) if is_hidden or declared.reserved else None,
        "margin": None if database.margin == DEFAULT_MARGIN else _number(database.margin),
        "cores": _number(database.cores),
        "other_clients": others,
        "idle_timeouts": {each.limit.name: _time(each.limit) for each in declared.cutoffs},
    }


def _declared_workload(declared: DeclaredWorkload) -> Json:
    texts = {name: getattr(declared, name) for name in ("database", "pool_size", "processes")}
    return {name: text.value for name, text in texts.items() if text} | {
        "max_pods": _number(declared.max_pods),
        "hold_time": _time(declared.hold_time),
        "request_budget": _time(declared.request_budget),
    }


def _traffic(workload: Workload, declared: DeclaredWorkload | None) -> Json:
    """Declared traffic is the total, of which this cluster serves only its pods' part."""
    entry: Json = {}
    pods = workload.serving_pods().value
    part = workload.scale.steady().value / pods if workload.namesakes and pods else 1
    for each in workload.traffic.classes if part else ():
        is_declared = (declared or workload.namesakes) and each.peak_rps.is_known
        if not (is_declared or _is_measured(each.peak_rps)):
            continue  # too old, or an annotation, which the webhook sees for itself
        figures = {
            "peak_rps": round(each.peak_rps.value * part, 6),
            "hold_time": _time(each.hold_time),
        }
        if each.name == ORDINARY or _is_measured(each.peak_rps):
            entry |= figures
        else:
            entry.setdefault("traffic", {})[each.name] = figures
    if any(_is_measured(pool.size) for pool in workload.serving_pools):
        entry["pool_size"] = _number(total(pool.max_size() for pool in workload.serving_pools))
    return entry


def _is_measured(figure: Quantity) -> bool:
    return figure.is_known and (figure.origin.path or "").endswith(MEASURED_FILE)


def _lead(
    blind: Fleet, fleet: Fleet, databases: dict[str, Json], workloads: dict[str, Json]
) -> None:
    """Say where each client leads whose host the cluster does not show."""
    real: dict[str, list[Client]] = defaultdict(list)
    for client in fleet.clients:
        real[client.subject].append(client)
    lost = [each for each in blind.clients if not each.pool.address.is_read]
    behind: dict[str, set[object]] = defaultdict(set)
    for client in lost:
        if (gap := client.pool.address.gap) and gap.secret:
            behind[gap.secret] |= {each.target for each in real[client.subject]}
    for secret, (end, *more) in ((s, list(ends)) for s, ends in behind.items() if ends):
        if not more and isinstance(end, Database) and _key(end) in databases:
            # So that a workload which the repository has yet to hear of is counted too.
            entry = databases[_key(end)]
            entry["secrets"] = sorted({*entry["secrets"], secret})
    shown = {each.subject for each in blind.clients} - {each.subject for each in lost}
    for name, (first, *rest) in ((n, c) for n, c in real.items() if c and n not in shown):
        address, end = first.pool.address, first.target
        if not first.workload or any(each.target is not end for each in rest):
            continue
        if isinstance(end, Database) and _key(end) in databases and not first.proxy:
            workloads[name]["database"] = _key(end)
        elif address.host and not address.assumed:
            workloads[name]["database"] = as_declared(address)


def _differences(real: Assessment, seen: Load) -> Iterator[str]:
    by_name = {_key(each): each for each in seen.fleet.databases}
    for database in (each for each in real.fleet.databases if not each.usable.unknowns):
        demand, same = real.load.demand(database), by_name.get(_key(database))
        if same is None or seen.demand(same).value != demand.value:
            counted = figure(seen.demand(same)) if same else "none"
            yield f"{database.name}: the webhook will count {counted} of {figure(demand)}"
        doubts = [t.connections for t in real.load.terms(database) if isinstance(t.owner, Share)]
        doubts.append(database.max_connections)
        for why in (each.assumptions[0] for each in doubts if each.assumptions):
            yield f"{database.name}: a figure is left out, since it is only assumed that {why}"
        if not real.load.is_complete(database):
            yield f"{database.name}: its total is not complete; poollint check says why"


def _key(database: Database) -> str:
    """As a workload's `database` can spell it."""
    return re.sub(r"[^\w./:\[\]-]+", "-", database.name)


def _number(quantity: Quantity | None) -> int | None:
    return round(quantity.value) if quantity and quantity.value < UNLIMITED else None


def _time(quantity: Quantity | None) -> str | None:
    return f"{quantity.value:f}".rstrip("0").rstrip(".") + "ms" if quantity else None


def _tidied(value: Any) -> Any:
    """Without what is empty."""
    if not isinstance(value, dict):
        return value
    tidy = {key: _tidied(each) for key, each in value.items()}
    return {key: each for key, each in tidy.items() if each not in (None, [], {})}
