"""The kinds that the webhook follows. The chart's kinds.yaml is made from them."""

from __future__ import annotations

from poollint.readers.registry.kinds import KINDS, is_owned
from poollint.sources.objects import SECRET, GroupKind, Json

# Secrets are never judged, and are watched only in namespaces that are named for it.
JUDGED = {type: kind for type, kind in KINDS.items() if kind.in_cluster and type != SECRET}


def is_counted_with_its_owner(type: GroupKind, body: Json) -> bool:
    return KINDS[type].read is not None and is_owned(body)
