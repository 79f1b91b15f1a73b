"""The way past a denial in an incident: an annotation that expires, and that few may set."""

from __future__ import annotations

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from poollint.model.config import ANNOTATION_PREFIX
from poollint.sources.objects import Json, mapping
from poollint_webhook.admission.review import User

OVERRIDE = f"{ANNOTATION_PREFIX}override-until"
LONGEST = timedelta(hours=24)


def override_text(body: Json | None) -> str | None:
    text: str | None = mapping(body, "metadata", "annotations").get(OVERRIDE)
    return text


def in_force(body: Json | None) -> bool:
    left = _time_left(override_text(body))
    return left is not None and timedelta(0) < left <= LONGEST


def objection(text: str, user: User, groups: Collection[str]) -> str:
    """Why this user may not write this override; empty if they may."""
    left = _time_left(text)
    if left is not None and left <= timedelta(0):
        return ""  # it grants nothing, and a manifest may well carry an old one
    if not groups:
        return f"nobody may set {OVERRIDE}: policy.override_groups is empty"
    if set(groups).isdisjoint(user.groups or ()):
        return f"only members of {', '.join(groups)} may set {OVERRIDE}"
    if left is None or left > LONGEST:
        return f"{OVERRIDE} takes a time within the next 24 hours, such as {example()}"
    return ""


def example() -> str:
    return f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%dT%H:%M:00Z}"


def _time_left(text: str | None) -> timedelta | None:
    try:
        return datetime.fromisoformat(text or "") - datetime.now(UTC)
    except (ValueError, TypeError):  # TypeError: it names no time zone
        return None
