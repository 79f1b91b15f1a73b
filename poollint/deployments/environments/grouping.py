"""Puts units together into environments, and keeps rivals apart."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from poollint.catalogue.images import is_stock, last_segment
from poollint.deployments.database_use import IMAGE, may_be_client
from poollint.deployments.environments.collection import Collection
from poollint.deployments.environments.hosts import without_placeholders
from poollint.deployments.environments.naming import (
    DEFAULT,
    above_stage,
    fold,
    only_mentions_stage,
    stage_in,
)
from poollint.deployments.unit import DELIVERING, Environment, Unit
from poollint.model.fleet import Cluster
from poollint.parsing.paths import lineage, parent
from poollint.sources.objects import SERVICE, GroupKind, KubeObject, ObjectKey, dig, string

# What a unit defines. Two units with the same claim are rivals.
Claim = tuple[object, ...]
Claims = dict[Unit, dict[Claim, KubeObject]]


class _Camp(NamedTuple):
    label: str
    home: str | None  # None if even the unit's own directory holds a rival


def group(units: list[Unit], defining: frozenset[GroupKind]) -> list[Environment]:
    claims = claims_of(units, defining)
    _place_jobs(units, claims)
    firm = [unit for unit in units if not unit.yields]
    holders = Counter(claim for unit in firm for claim in claims[unit])
    contested = {claim for claim, count in holders.items() if count > 1}
    if _is_one_cluster(units, claims, contested):
        return group([replace(unit, name="") for unit in units], defining)
    camps, everywhere = _separate([u for u in units if not u.name], firm, contested, claims)
    named: dict[str, list[Unit]] = defaultdict(list)
    names_below: dict[str | None, set[str]] = defaultdict(set)
    for unit in units:
        if unit.name:
            named[unit.name].append(unit)
            for directory in lineage(unit.path) if camps and not unit.yields else ():
                names_below[directory].add(unit.name)
    stand_ins = [unit for unit in units if unit.stands_in]
    borrowed = {name: _from_stage(name, named, claims) for name in named}
    lacking = {
        name: _lacking(own + borrowed[name], stand_ins, claims) for name, own in named.items()
    }
    for name, lent in borrowed.items():
        lacking[name] += [_as_guess(unit, f"{unit.path} is for {name} too") for unit in lent]
    for camp, own in camps.items():
        # helm/postgres, a rival of k8s/postgres, belongs with the environments under helm/.
        for name in names_below.get(camp.home) or [camp.label]:
            named[name] += own
    collection, environments = Collection(units), []
    unplaced = set(everywhere)
    for name, members in sorted(named.items()):
        for label, own in _split(name, members, claims).items():
            shared = everywhere + lacking.get(name, [])
            if name != DEFAULT and collection.is_trial(own):
                shared = collection.bearing_on(own, shared)
            unplaced.difference_update(shared)
            environments.append(assemble(label, own, shared, name))
    if unplaced or not environments:
        shared = collection.bearing_on([*unplaced], everywhere) if environments else everywhere
        environments.insert(0, assemble(DEFAULT, [], shared))
    return environments


def _place_jobs(units: list[Unit], claims: Claims) -> None:
    """prod-migration is a part of prod, if it only adds Jobs to one of prod's namespaces."""
    for unit in units:
        jobs = [one for one in unit.objects if one.kind in ("Job", "CronJob")]
        if "-" in unit.name and jobs and all(one in jobs for one in claims[unit].values()):
            homes = [
                other.name
                for other in units
                if unit.name.startswith(f"{other.name}-") and other.name
                if claims[unit].keys().isdisjoint(claims[other])
                if {j.namespace for j in jobs} & {o.namespace for o in other.objects} - {"default"}
            ]
            unit.name = max(homes, key=len, default=unit.name)


def _is_one_cluster(units: list[Unit], claims: Claims, contested: set[Claim]) -> bool:
    """A few folders with a lower stage in their names, and no rivals, do not name all the rest."""
    named = [unit for unit in units if unit.name]
    if not named or not all(
        not unit.recipe
        and stage_in(unit.name) not in ("", "prod")
        and only_mentions_stage(unit.path)
        and contested.isdisjoint(claims[unit])
        for unit in named
    ):
        return False
    rest = sum(len(claims[unit]) for unit in units if not (unit.name or unit.recipe))
    return rest > 2 * sum(len(claims[unit]) for unit in named)


def claims_of(units: list[Unit], defining: frozenset[GroupKind]) -> Claims:
    disputed = _disputed_aliases(units)
    defined = {
        unit: [
            one
            for one in unit.objects
            if one.type in defining or (one.name in disputed and one.type == SERVICE)
        ]
        for unit in units
    }
    # With no namespace of its own, an object may be installed in that of any namesake.
    unplaced = {
        (one.type, one.name)
        for unit, objects in defined.items()
        for one in objects
        if one.namespace == "default"
        if unit.is_chart or not dig(one.body, "metadata", "namespace")
    }
    claims: Claims = {
        unit: {
            (one.type, one.name, "" if (one.type, one.name) in unplaced else one.namespace): one
            for one in objects
        }
        for unit, objects in defined.items()
    }
    if any(unit.is_chart for unit in units):
        _claim_copies(defined, claims)
    _claim_siblings(defined, claims)
    return claims


def _disputed_aliases(units: list[Unit]) -> set[str]:
    """Service names that lead to an outside server in one unit, and elsewhere in another."""
    targets = defaultdict(set)
    for one in (one for unit in units for one in unit.objects if one.type == SERVICE):
        targets[one.name].add(str(dig(one.body, "spec", "externalName")))
    return {name for name, found in targets.items() if len(found) > 1}


def _claim_copies(defined: dict[Unit, list[KubeObject]], claims: Claims) -> None:
    """A chart's shop-api and a manifest's api, with one image, are one workload written twice."""
    alike: dict[Claim, list[tuple[Unit, KubeObject]]] = defaultdict(list)
    for unit, objects in defined.items():
        for one in objects:
            image = last_segment(string(one.body, *IMAGE))
            parts = re.sub(r"-(?:deployment|deploy|app)$", "", one.name).split("-")
            for start in range(len(parts) if unit.is_chart else 1) if image else ():
                alike[image, *parts[start:]].append((unit, one))
    for claim, holders in alike.items():
        if len({unit.is_chart for unit, _ in holders}) == 2:
            for unit, one in holders:
                claims[unit][claim] = one


def _claim_siblings(defined: dict[Unit, list[KubeObject]], claims: Claims) -> None:
    """Overlays side by side that run one base's programs are alternatives, whatever they rename."""
    alike: dict[Claim, list[tuple[Unit, KubeObject]]] = defaultdict(list)
    for unit in (unit for unit in defined if unit.bases):
        images = {one: string(one.body, *IMAGE) for one in defined[unit]}
        own = [one for one, image in images.items() if image and not is_stock(image)]
        containers = (dig(one.body, *IMAGE[:-1]) for one in own)
        programs = frozenset(
            repr((last_segment(each["image"]), each.get("command"), each.get("args")))
            for each in containers
        )
        for base in unit.bases if own else ():
            alike[parent(unit.path), base, programs].append((unit, own[0]))
    for claim, holders in alike.items():
        for unit, one in holders if not all(unit.name for unit, _ in holders) else ():
            claims[unit][claim] = one


def _separate(
    units: list[Unit], field: list[Unit], contested: set[Claim], claims: Claims
) -> tuple[dict[_Camp, list[Unit]], list[Unit]]:
    """Put each of `units` that has a rival in `field` at its highest directory with none.

    Units below that directory go with it. The rest are returned apart.
    """
    if not contested:
        return {}, units
    held = Counter(
        (claim, directory)
        for unit in field
        for claim in claims[unit].keys() & contested
        for directory in lineage(unit.path)
    )
    rivals: dict[Unit, _Camp] = {}
    for unit in units:
        if not unit.yields and (own := claims[unit].keys() & contested):
            free = [d for d in lineage(unit.path) if all(held[claim, d] == 1 for claim in own)]
            label = _label(free[-1]) if free else unit.label or _label(unit.path)
            rivals[unit] = _Camp(label, free[-1] if free else None)
    homes = {camp.home: camp for camp in rivals.values()}
    camps: dict[_Camp, list[Unit]] = defaultdict(list)
    rest: list[Unit] = []
    for unit in units:
        camp = rivals.get(unit) or next((homes[d] for d in lineage(unit.path) if d in homes), None)
        (camps[camp] if camp else rest).append(unit)
    return camps, rest


def _label(path: str) -> str:
    return fold(re.sub(r"\.(?:ya?ml|json)$", "", posixpath.basename(path))) or DEFAULT


def _split(name: str, units: list[Unit], claims: Claims) -> dict[str, list[Unit]]:
    """Rivals that came by the same name. Two services may well include the same database."""
    firm = [unit for unit in units if not unit.yields]
    contested = _contested(firm, claims)
    taken = {claim for unit in firm if unit.deployer for claim in claims[unit].keys() & contested}
    spare = {unit for unit in firm if not (unit.deployer or taken.isdisjoint(claims[unit]))}
    if spare:  # what the deployers deliver runs together, wherever its directories lie
        theirs = {claim for unit in spare for claim in claims[unit].keys() & contested}
        beside = [u for u in units if u in spare or u.yields or theirs.isdisjoint(claims[u])]
        delivered = _split(name, [unit for unit in units if unit not in spare], claims)
        return delivered | _split(f"{name}/undelivered", beside, claims)
    camps, rest = _separate(units, firm, contested, claims)
    if not camps:
        return {name: units}
    labelled: dict[str, list[Unit]] = defaultdict(list)
    for camp, own in camps.items():
        labelled[camp.label] += own
    if len(labelled) == 1:
        (alike,) = labelled.values()
        labelled = {str(number): [unit] for number, unit in enumerate(alike, 1)}
    return {
        inner: members + rest
        for label, own in labelled.items()
        for inner, members in _split(f"{name}/{label}", own, claims).items()
    }


def _contested(units: list[Unit], claims: Claims) -> set[Claim]:
    first: dict[Claim, tuple[Unit, KubeObject]] = {}
    contested = set()
    for unit in units:
        for claim, one in claims[unit].items():
            holder, other = first.setdefault(claim, (unit, one))
            if holder is unit:
                continue
            # Two Applications may both run one Job, and one may be written twice.
            is_repeat = one.kind == "Job" or (
                (unit.label, unit.path, one.body) == (holder.label, holder.path, other.body)
            )
            if unit.deployer and holder.deployer and is_repeat:
                continue
            if other.body != one.body or may_be_client(one):
                contested.add(claim)
    return contested


def _from_stage(name: str, named: dict[str, list[Unit]], claims: Claims) -> list[Unit]:
    """The units of prod, for prod-eu. There are none where prod is an alternative to it."""
    stage = stage_in(name)
    if stage == name or stage not in named or name.startswith(f"{stage}/"):
        return []

    def contents(units: list[Unit]) -> set[object]:
        homes = {above_stage(unit.path) for unit in units}
        return {*homes, *((one.type, one.name) for unit in units for one in claims[unit].values())}

    return named[stage] if contents(named[stage]).isdisjoint(contents(named[name])) else []


def _lacking(own: list[Unit], stand_ins: list[Unit], claims: Claims) -> list[Unit]:
    """The bare values of charts that have none for an environment."""
    releases = {(unit.recipe.path, unit.recipe.release) for unit in own if unit.recipe}
    delivered = {unit.recipe.path for unit in own if unit.recipe and unit.label}
    taken = {claim for unit in own for claim in claims[unit]}
    return [
        _as_guess(unit, f"the chart in {unit.recipe.path or '.'} runs here with its default values")
        for unit in stand_ins
        if unit.recipe and (unit.recipe.path, unit.recipe.release) not in releases
        if unit.recipe.path not in delivered and taken.isdisjoint(claims[unit])
    ]


def _as_guess(unit: Unit, doubt: str) -> Unit:
    return replace(unit.assuming(doubt), yields=True, stands_in=False)


def assemble(name: str, own: list[Unit], shared: list[Unit], cluster: str = "") -> Environment:
    """Of two objects with one name, the environment's own wins. Between equals it is a guess."""
    objects = _union([unit for unit in shared + own if unit.yields])
    objects |= _union([unit for unit in shared if not unit.yields])
    objects |= _union([unit for unit in own if not unit.yields])
    # Bare values that do not render are no fault in a chart that is always given others.
    # Where they give objects, though, what those lack still leaves a total open.
    problems = [
        problem
        for unit in own + shared
        for problem in unit.problems
        if not unit.stands_in or (unit.objects and problem.reach and not problem.assumed)
    ]
    deployers = {unit.deployer for unit in own if unit.name and unit.deployer}
    borrowed = {one.id for unit in shared for one in unit.objects} if name != DEFAULT else set()
    borrowed -= {one.id for unit in own for one in unit.objects} if borrowed else set()
    place = Cluster(
        cluster or name,
        stage_in(cluster or name),
        bool(deployers),
        not deployers.isdisjoint(DELIVERING),
        frozenset(borrowed),
    )
    return Environment(name, without_placeholders(list(objects.values())), problems, place)


def _union(units: list[Unit]) -> dict[ObjectKey, KubeObject]:
    objects: dict[ObjectKey, KubeObject] = {}
    for unit in units:
        for key, one in {one.key: one for one in unit.objects}.items():
            other = objects.setdefault(key, one)
            if other is not one and other.body != one.body and not other.assumed:
                doubt = f"{one.kind} {one.id} is not the one in {one.origin.path}"
                objects[key] = replace(other, assumed=doubt)
    return objects
