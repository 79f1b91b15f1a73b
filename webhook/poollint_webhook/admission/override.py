"""The way past a denial in an incident: an annotation that expires, and that few may set."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from poollint.model.config import ANNOTATION_PREFIX
from poollint.sources.cluster import Cluster
from poollint.sources.objects import Json, mapping
from poollint_webhook.admission.review import Request

OVERRIDE = f"{ANNOTATION_PREFIX}override-until"
LONGEST = timedelta(hours=24)
_ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"


def override_text(body: Json | None) -> str | None:
    text: str | None = mapping(body, "metadata", "annotations").get(OVERRIDE)
    return text


def in_force(body: Json | None) -> bool:
    left = _time_left(override_text(body))
    return left is not None and timedelta(0) < left <= LONGEST


async def objection(text: str, request: Request, groups: Collection[str], cluster: Cluster) -> str:
    """Why this user may not write this override; empty if they may."""
    left = _time_left(text)
    if left is not None and left <= timedelta(0):
        return ""  # it grants nothing, and a manifest may well carry an old one
    is_member = not set(groups).isdisjoint(request.user.groups or ())
    if not (is_member or await _is_granted(request, cluster)):
        members = f"members of {', '.join(groups)}, " if groups else ""
        return (
            f"only {members}cluster administrators and those who are granted the verb override on"
            f" budgets.poollint.io may set {OVERRIDE}"
        )
    if left is None or left > LONGEST:
        return f"{OVERRIDE} takes a time within the next 24 hours, such as {example()}"
    return ""


async def _is_granted(request: Request, cluster: Cluster) -> bool:
    """No such resource is served, so only a wildcard or a rule written for it grants this."""
    action = {"verb": "override", "group": "poollint.io", "resource": "budgets"}
    spec = request.user.model_dump(exclude={"username"}) | {"user": request.user.username}
    review = {"spec": spec | {"resourceAttributes": action | {"namespace": request.namespace}}}
    answer = await cluster.call("POST", _ACCESS_REVIEWS, review)
    return bool(answer["status"].get("allowed"))


def example() -> str:
    return f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%dT%H:%M:00Z}"


def _time_left(text: str | None) -> timedelta | None:
    try:
        return datetime.fromisoformat(text or "") - datetime.now(UTC)
    except (ValueError, TypeError):  # TypeError: it names no time zone
        return None
