"""The Helm releases of a Skaffold configuration, and of each of its profiles."""

import copy
import re
from collections.abc import Iterator
from typing import Any

from poollint.deployments.environments.naming import DEFAULT, fold
from poollint.deployments.gitops.delivery import Delivery, asked_for, set_chart
from poollint.deployments.listing import Listing
from poollint.model.origin import NOWHERE, Document, Keys, Origin
from poollint.model.text import HOLE
from poollint.parsing.paths import parent
from poollint.parsing.scalars import scalars, spelt
from poollint.parsing.yaml import load_documents
from poollint.sources.fields import Fields
from poollint.sources.objects import Json, dig, items, mapping, merged, string, strings
from poollint.sources.places import dotted
from poollint.sources.tree import join

_ACTION = re.compile(r"\{\{.*?(?:\}\}|\Z)", re.S)
_RELEASE = Fields(
    understood={
        "": "name namespace chartPath remoteChart valuesFiles overrides setValues setValueTemplates"
    },
    harmless={
        "": "repo version createNamespace wait recreatePods skipBuildDependencies skipTests"
        " upgradeOnChange packaged artifactOverrides imageStrategy dependsOn"
    },
)


def deliveries(path: str, listing: Listing) -> Iterator[Delivery]:
    for position, body in enumerate(load_documents(listing.tree.read_bytes(path), path)):
        if not string(body, "apiVersion").startswith("skaffold/"):
            continue
        origin, own = Origin(Document(path, position)), _releases(body)
        profiles = {}
        for number, profile in items(body, "profiles"):
            if (changed := _releases(_under(body, profile))) != own:
                name = fold(string(profile, "name"))
                profiles[name] = changed, origin.child("profiles", number), profile
        for name, (releases, place, written) in {"": (own, origin, body), **profiles}.items():
            for keys, release in releases.items():
                is_literal = dig(written, *keys) == release
                at = place.child(*keys) if is_literal else place
                delivery = _delivery(release, at, is_literal, listing)
                delivery.environment = name or (DEFAULT if profiles else "")
                yield delivery


def _releases(body: Json) -> dict[Keys, Json]:
    lists = [(section, "helm", "releases") for section in ("manifests", "deploy")]
    return {(*keys, n): release for keys in lists for n, release in items(body, *keys)}


def _under(body: Json, profile: Json) -> Any:
    """A profile's lists replace the configuration's, and then its patches are applied."""
    body = copy.deepcopy(merged(body | {"profiles": None}, profile))
    for _, patch in items(profile, "patches"):
        parts = string(patch, "path").replace("~1", "\0").split("/")[1:] or [""]
        *above, last = (
            int(p) if re.fullmatch(r"\d{1,9}", p) else p.replace("\0", "/") for p in parts
        )
        holder, operation = dig(body, *above), patch.get("op") or "replace"
        if operation != "add" and dig(holder, last) is not None and not isinstance(holder, str):
            del holder[last]
        if operation != "remove" and isinstance(holder, dict):
            holder[last] = patch.get("value")
        elif operation != "remove" and isinstance(holder, list):
            holder.insert(last if isinstance(last, int) else len(holder), patch.get("value"))
    return body


def _delivery(release: Json, origin: Origin, is_literal: bool, listing: Listing) -> Delivery:
    def text(key: str) -> str:
        return _ACTION.sub(HOLE, string(release, key))

    directory, written = parent(origin.path or ""), origin if is_literal else NOWHERE
    delivery = asked_for("Skaffold release", text("name"), origin, text("namespace"))
    chart = text("chartPath") or text("remoteChart")
    set_chart(delivery, directory, chart, listing, text("version"), {"": text("repo")})
    delivery.unread = _RELEASE.others(release)
    for _, name in strings(release, "valuesFiles"):
        if "{{" in name:
            delivery.assumed = f"the values in {name} do not change it"
        else:
            delivery.values_files += (join(directory, name),)
    if overrides := mapping(release, "overrides"):
        delivery.give("values", overrides, written.child("overrides"))
    parameters = [
        {"name": dotted(keys), "value": _ACTION.sub(HOLE, spelt(value))}
        for key in ("setValues", "setValueTemplates")
        for keys, value in scalars(mapping(release, key)).items()
    ]
    if parameters:
        delivery.give("parameters", parameters)
    return delivery
