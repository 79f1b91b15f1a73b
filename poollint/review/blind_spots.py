"""What a change does where poollint cannot see. None of it is passed as nothing new."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import orjson

from poollint.model.database import Database
from poollint.model.finding import UNRESOLVED, Finding
from poollint.model.pooler import Pooler
from poollint.model.report import Report
from poollint.parsing.paths import is_within, parent
from poollint.sources.cache import digest
from poollint.sources.objects import KubeObject, dig
from poollint.sources.tree import Tree

_RELEASED = re.compile(rb'"(?:image|checksum/[^"]*)":"[^"]*"')  # these differ with every release
_ASSUMED, _UNKNOWN, _GONE = 1, 2, 4  # how badly something is seen
_Key = tuple[str, str]  # an environment, and a subject or a name


class Sight(NamedTuple):
    """Plain data, since it passes between processes."""

    given: dict[_Key, bytes]  # a digest of what goes into each thing that was not read in full
    read: dict[_Key, tuple[str, int]]  # each client, pooler and server: its file, and its doubts

    @staticmethod
    def of(report: Report) -> Sight:
        parts: dict[_Key, list[bytes | str]] = defaultdict(list)
        read = {}
        for each in report.assessments:
            fleet, name = each.fleet, each.fleet.environment
            doubted = {f.subject for f in each.findings if f.rule == UNRESOLVED}
            places = {p.origin.document: p.subject or p.origin.path or "" for p in fleet.problems}
            for problem in fleet.problems:
                parts[name, problem.subject or problem.origin.path or ""].append(problem.given)
            for obj in each.objects if doubted or places else ():
                assert isinstance(obj, KubeObject)
                scaled = dig(obj.body, "spec", "scaleTargetRef", "name") or obj.name
                subjects = doubted & {f"{obj.namespace}/{scaled}"}
                for subject in subjects | {places.get(obj.origin.document, "")} - {""}:
                    with suppress(orjson.JSONEncodeError):
                        spec = orjson.dumps(obj.body.get("spec"), option=orjson.OPT_SORT_KEYS)
                        parts[name, subject].append(_RELEASED.sub(b"", spec))
            for client in fleet.clients:
                if client.workload:
                    figure = each.load.connections(client)
                    doubts = _ASSUMED * bool(figure.assumptions) + _UNKNOWN * bool(figure.unknowns)
                    read[name, client.subject] = client.workload.origin.path or "", doubts
            servers: list[Database | Pooler] = [*fleet.databases, *fleet.poolers]
            for server in servers:
                if server.namespace:
                    read[name, server.name] = server.origin.path or "", 0
        given = {key: digest(*sorted(map(digest, found))) for key, found in parts.items()}
        return Sight(given, read)

    def is_edited(self, finding: Finding, later: Sight) -> bool:
        keys = ((name, finding.subject) for name in finding.environments)
        return any(key in self.given and self.given[key] != later.given.get(key) for key in keys)

    def is_lost(self, finding: Finding, later: Sight, tree: Tree) -> bool:
        """Whether the input that `finding` is about held something that is now seen less well."""
        path = finding.labels[0].origin.path or ""
        home = parent(path) if path.endswith("Chart.yaml") else finding.subject
        text = tree.read_or_empty(path)
        return any(
            was == path
            or is_within(was, "" if home == "." else home)
            or (not tree.is_file(was) and key[1].rpartition("/")[2].encode() in text)
            for key, (was, doubts) in self.read.items()
            if key[0] in finding.environments and later.read.get(key, ("", _GONE))[1] > doubts
        )
