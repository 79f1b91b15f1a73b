"""The kinds that the webhook follows. Run as a module, it prints the chart's kinds.yaml."""

from __future__ import annotations

import json

from poollint.readers.kinds import KINDS, is_owned
from poollint.sources.objects import SECRET, GroupKind, Json

# Secrets are never judged, and are watched only in namespaces that are named for it.
JUDGED = {type: kind for type, kind in KINDS.items() if kind.in_cluster and type != SECRET}


def is_counted_with_its_owner(type: GroupKind, body: Json) -> bool:
    return KINDS[type].read is not None and is_owned(body)


def chart_file() -> str:
    resources: dict[tuple[str, str], list[str]] = {}
    scales: dict[tuple[str, str], list[str]] = {}
    for _, kind in sorted(JUDGED.items()):
        resources.setdefault((kind.group, kind.version), []).append(kind.plural)
        if kind.replicas_at:
            scales.setdefault((kind.group, kind.version), []).append(f"{kind.plural}/scale")
    lines = [
        "# Generated: python -m poollint_webhook.kinds > charts/poollint/kinds.yaml",
        "watched:",
    ]
    for (group, _), names in resources.items():
        lines.append(_rule(apiGroups=[group], resources=names))
    lines.append("judged:")
    for (group, version), names in resources.items():
        judged = names + scales.get((group, version), [])
        lines.append(_rule(apiGroups=[group], apiVersions=[version], resources=judged))
    return "\n".join(lines)


def _rule(**fields: list[str]) -> str:
    return f"  - {json.dumps(fields)}"


if __name__ == "__main__":
    print(chart_file())
