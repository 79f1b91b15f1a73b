"""The kinds that the webhook follows. The chart's kinds.yaml is made from them."""

from poollint.readers.registry.kinds import KINDS, is_owned
from poollint.sources.cluster import cluster_object
from poollint.sources.objects import SECRET, GroupKind, Json

# Secrets are never judged, and are watched only in namespaces that are named for it.
JUDGED = {type: kind for type, kind in KINDS.items() if kind.in_cluster and type != SECRET}


def is_counted_with_its_owner(type: GroupKind, body: Json) -> bool:
    """Then it is not even kept, unless its owner's reading looks for it."""
    kind = KINDS[type]
    if kind.read is None or not is_owned(body):
        return False
    return not (kind.refers_to and any(kind.refers_to(cluster_object(type, body))))


def follows_its_owner(type: GroupKind, body: Json) -> bool:
    """Its owner was judged. To deny a ReplicaSet would only stall the rollout."""
    is_a_revision = type == ("apps", "ReplicaSet") and is_owned(body)
    return is_a_revision or is_counted_with_its_owner(type, body)
