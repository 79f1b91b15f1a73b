"""`images:` in poollint.yaml, whose entries have the catalogue's schema."""

import re
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from poollint.catalogue.entries import value_of
from poollint.model.catalogue import Entry, Figure, Sizing, Statements
from poollint.parsing.versions import parse_version
from poollint.readers.declarations.schema import ConfigModel


def _repository(name: str) -> str:
    if not name or re.search(r"@|:[^/]*$", name):
        raise ValueError("write the image's name without a tag; `since` and `before` tell releases")
    return name


def _cleared(written: Any) -> Any:
    """A clause that is written empty clears the entry's, where one that is left out keeps it."""
    if isinstance(written, list):
        return [*map(_cleared, written)]
    if not isinstance(written, dict):
        return written
    return {
        key: "" if each is None and key in ("assumed", "no_more") else _cleared(each)
        for key, each in written.items()
    }


def _checked(part: Any) -> Any:
    """Raises ValueError for what the types alone let through."""
    patterns: list[str] = []
    releases: list[str] = []
    if isinstance(part, Figure):
        releases += part.before
        for value in (part.default, *part.before.values(), part.zero, part.negative):
            if value not in ("", "default") and value_of(value) is None:
                raise ValueError("write each value as a number, a duration or unlimited")
    elif isinstance(part, Statements):
        patterns += (pattern for each in part.unless.values() for pattern in each or ["("])
    elif isinstance(part, Sizing):
        patterns += [*part.when.values(), part.variables if isinstance(part, Entry) else ""]
        releases += filter(None, (part.since, part.before))
    if not all(map(parse_version, releases)):
        raise ValueError("write each release as numbers, such as 2.4")
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"a pattern is not a regular expression: {error}") from None
    inner = [getattr(part, each.name) for each in fields(part)] if is_dataclass(part) else ()
    for each in part if isinstance(part, tuple) else inner:
        _checked(each)
    return part


class ConfigWithImages(ConfigModel):
    """What no other file in the repository says."""

    images: dict[
        Annotated[str, AfterValidator(_repository)],
        Annotated[Entry, BeforeValidator(_cleared), AfterValidator(_checked)],
    ] = {}  # noqa: RUF012
    """How each of a team's own images sizes its pools, by its name without a tag."""
