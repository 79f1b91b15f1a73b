"""Follows deployers to the charts, overlays and directories that they deploy."""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import orjson

from poollint.deployments.database_use import UNRELATED, is_bystander, mentions_database
from poollint.deployments.environments import naming
from poollint.deployments.gitops import argo, flux
from poollint.deployments.gitops.clusters import Registry, name_after_clusters
from poollint.deployments.gitops.delivery import Delivery, doubt_of, is_left_out
from poollint.deployments.gitops.flux_sources import FluxSources
from poollint.deployments.gitops.server_charts import stand_in
from poollint.deployments.helm import values_files
from poollint.deployments.kustomize.kustomization import FILE_NAMES, kustomization_in
from poollint.deployments.listing import Listing
from poollint.deployments.plain_manifests import ByFile, by_file
from poollint.deployments.rendering import Renderer
from poollint.deployments.unit import DELIVERING, Unit, in_namespace
from poollint.model.finding import InputError, Problem, not_checked
from poollint.model.origin import Inline, Origin, Recipe
from poollint.model.text import HOLE
from poollint.parsing.paths import lineage, parent, relative
from poollint.parsing.placeholders import Expansion
from poollint.parsing.scalars import scalars
from poollint.sources.applications import files_in
from poollint.sources.manifests import read_manifests
from poollint.sources.objects import CONFIG_MAP, KubeObject, items, merged, string
from poollint.sources.pulled import PULL, PULLED

MAX_NESTING = 8  # of Applications that deploy Applications
_SIZE = re.compile("replica|pool|size|count|worker|thread|max|min", re.I)


@dataclass(slots=True, eq=False)
class Delivered:
    delivery: Delivery
    unit: Unit
    holders: list[Unit]  # the unit that holds its Argo CD or Flux object, and so on outwards
    chain: list[tuple[str, str]]  # the kinds and names of those objects, outermost first
    uses: list[str]  # the directories and files that it accounts for


class GitOps:
    def __init__(self, listing: Listing, renderer: Renderer, files: ByFile) -> None:
        self._listing, self._renderer = listing, renderer
        self._files = ChainMap({}, files)  # what was pulled counts only where it is delivered
        self._sources = FluxSources(listing)
        self._all: list[Delivered] = []
        self._refused: dict[Origin, Unit] = {}
        self._seen: set[object] = set()
        self._config_maps: dict[tuple[str, str, str], KubeObject] = {}
        self._clusters = Registry(listing)

    def follow(self, units: list[Unit], asked: Iterable[Delivery] = ()) -> None:
        """Deliver what is `asked`, what these units' objects ask for, and so on inwards."""
        roots = (
            self._deliver(one, [Unit(one.source.origin.path or "")], [(one.source.kind, one.name)])
            for one in asked
        )
        new = list(filter(None, roots))
        wave: list[tuple[Unit, Delivered | None]] = [(unit, None) for unit in units]
        for _ in range(MAX_NESTING):
            self._config_maps |= {
                (unit.name, one.namespace, one.name): one
                for unit, _ in wave
                for one in unit.objects
                if one.type == CONFIG_MAP
            }
            self._clusters.add(one for unit, _ in wave for one in unit.objects)
            new += [found for unit, above in wave for found in self._asked_by(unit, above)]
            new = self._from_this_repository(new)
            self._renderer.fill([delivered.unit for delivered in new])
            for delivered in new:
                _finish(delivered)
            self._all += new
            wave, new = [(delivered.unit, delivered) for delivered in new], []

    def units(self) -> list[Unit]:
        """Remote charts that mention no database share a warning, since they come in dozens."""
        units, unrelated = list(self._refused.values()), {}
        kept = self._kept()
        _name_after_clusters(kept)
        for delivered in kept:
            unit, delivery = delivered.unit, delivered.delivery
            if delivery.path is None and self._may_reach_database(delivery):
                unit.problems = [_not_here([delivery], "")]
            elif delivery.path is None:
                unrelated[delivery.name] = delivery
            units.append(unit)
        if unrelated:
            # Those that may yet be clients lead, and without one there is nothing to do.
            remote = sorted(unrelated.values(), key=lambda each: is_bystander(each.remote))
            units.append(Unit("", problems=[problem := _not_here(remote, UNRELATED)]))
            problem.is_harmless = is_bystander(remote[0].remote)
        return units

    def uses(self) -> set[str]:
        """The directories and files that go into what is delivered."""
        return {path for delivered in self._kept() for path in delivered.uses}

    def environments(self) -> set[str]:
        return {delivered.unit.name for delivered in self._all}

    def listed_by_charts(self) -> set[str | None]:
        """What a chart of Applications delivers, in environments that its own values name."""
        return {d.delivery.path for d in self._all if d.holders[0].is_chart and d.holders[0].name}

    def inputs(self) -> set[str]:
        """The files, besides manifests, that say what is delivered."""
        return {p for d in self._all for p in (*d.delivery.inputs, *d.delivery.values_files)}

    def _from_this_repository(self, new: list[Delivered]) -> list[Delivered]:
        """Where two repositories are asked for one path, this is the one that is asked most."""
        every = [each.delivery for each in self._all + new if each.delivery.repository]
        uses, most = Counter(each.repository for each in every), Counter[str | None]()
        for each in every:
            most[each.path] = max(most[each.path], uses[each.repository])
        kept = []
        for delivered in new:
            delivery = delivered.delivery
            if delivery.repository and uses[delivery.repository] < most[delivery.path]:
                problem = _not_here([replace(delivery, name=delivery.source.name)], "")
                name = delivered.holders[0].name
                self._refused[delivery.source.origin] = Unit("", name, problems=[problem])
            else:
                kept.append(delivered)
        return kept

    def _kept(self) -> list[Delivered]:
        """An object that is itself delivered counts as delivered, not as it is written."""
        nested = {d.chain[-1] for d in self._all if len(d.chain) > 1}
        used: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for delivered in self._all:
            for path in delivered.uses:
                used[path].add(delivered.chain[-1])
        return [
            delivered
            for delivered in self._all
            if delivered.chain[0] not in nested
            or used[delivered.holders[-1].path] <= {delivered.chain[0]}
        ]

    def _asked_by(self, unit: Unit, above: Delivered | None) -> Iterator[Delivered]:
        """`above` is how the unit itself is delivered, if it is."""
        holders = [unit, *above.holders] if above else [unit]
        outer = above.chain if above else []
        for source in unit.objects:
            link = source.kind, source.name
            if source.type in DELIVERING and link not in outer:
                for delivery in self._deliveries(source, holders):
                    delivery.cluster = delivery.cluster or (above.delivery.cluster if above else "")
                    if delivered := self._deliver(delivery, holders, [*outer, link]):
                        yield delivered

    def _deliveries(self, source: KubeObject, holders: list[Unit]) -> list[Delivery]:
        if source.type[0] == "argoproj.io":
            found: list[Delivery] = []
            try:
                found += argo.deliveries(source, self._listing, self._clusters)
            except InputError as error:
                subject = f"{source.kind} {source.name}"
                message = f"{subject} was not checked in full: {error}"
                problem = replace(error.problem(), message=message, subject=subject)
                self._refused[source.origin] = Unit("", problems=[problem])
            return found

        def look_up(name: str) -> KubeObject | None:
            environments = [*(holder.name for holder in holders), ""]
            keys = ((environment, source.namespace, name) for environment in environments)
            return next(filter(None, map(self._config_maps.get, keys)), None)

        read = flux.helm_release if source.kind == "HelmRelease" else flux.kustomization
        remote = self._sources.remote(source, holders[0].objects)
        delivery = read(source, self._listing, look_up, remote)
        return [delivery] if delivery else []

    def _deliver(
        self, delivery: Delivery, holders: list[Unit], chain: list[tuple[str, str]]
    ) -> Delivered | None:
        path, source = delivery.path, delivery.source
        name = delivery.environment or _environment(delivery, holders[0])
        what = (delivery.name, path, delivery.values_files, *(i.json for i in delivery.inline))
        where = (name, delivery.cluster, delivery.namespace, delivery.release)
        seen = (what, where, chain[0], source.origin.path, holders[-1].path)
        is_ours = path is not None and not delivery.can_pull
        if seen in self._seen or (is_ours and is_left_out(self._listing, path or "")):
            return None
        self._seen.add(seen)
        files = delivery.values_files
        ours = (each for each in (*reversed(files), path) if each and not each.startswith(PULLED))
        place = next(ours, source.origin.path or "")
        unit = Unit(place, name, deployer=source.type, label=naming.fold(delivery.name))
        uses = [] if path is None else self._prepare(unit, delivery, path)
        if path is None and (objects := stand_in(delivery, self._listing.tree)):
            unit.objects = objects
            delivery.assumed = f"the chart {delivery.remote} takes its values as Bitnami's does"
        return Delivered(delivery, unit, holders, chain, [*uses, *files, *delivery.inputs])

    def _prepare(self, unit: Unit, delivery: Delivery, path: str) -> list[str]:
        """Give the unit its recipe or its objects. Returns what it is made from."""
        tree = self._listing.tree
        settings = tuple(inline for inline in delivery.inline if inline.role == "kustomization")
        is_release = delivery.is_chart or bool(delivery.remote)
        is_kustomization = kustomization_in(tree, path) is not None and not is_release
        may_be_chart = is_release or not (delivery.is_flux or is_kustomization)
        if may_be_chart and tree.is_chart(path):
            values = tuple(inline for inline in delivery.inline if inline not in settings)
            unit.recipe = Recipe(
                "helm", path, delivery.values_files, delivery.release, delivery.namespace, values
            )._replace(has_defaults=delivery.has_defaults)
            unit.recipe = unit.recipe._replace(unset=_unknown_sizes(unit.recipe))
            return [path]
        files, bases = ([], [path]) if is_kustomization else self._contents(delivery, path)
        if any(file.endswith(".jsonnet") for file in files):
            options = tuple(inline for inline in delivery.inline if inline.role == "jsonnet")
            unit.recipe = Recipe("jsonnet", path, tuple(files), "", delivery.namespace, options)
            return files
        if not (bases or (settings and files)):
            # Flux's namespace overrides an object's own; Argo CD's is only for those with none.
            objects = (one for file in files for one in self._files[file])
            unit.objects = [in_namespace(o, delivery.namespace, delivery.is_flux) for o in objects]
            return files
        if delivery.is_flux and delivery.namespace:
            forced = {"namespace": delivery.namespace}
            settings += (Inline.of("kustomization", forced, delivery.source.origin),)
        resources = () if is_kustomization else (*files, *bases)
        unit.recipe = Recipe("kustomize", path, resources, "", delivery.namespace, settings)
        return [*files, *bases]

    def _contents(self, delivery: Delivery, path: str) -> tuple[list[str], list[str]]:
        """A plain directory's manifests, and the kustomizations below it that Flux would build."""
        below = self._listing.under(path)
        if path.startswith(PULLED):
            below = files_in(self._listing.tree, path)
            objects, problems = read_manifests(self._listing.tree, below)
            self._files |= by_file(objects)
            self._refused |= {each.origin: Unit("", problems=[each]) for each in problems}
        named = (file for file in below if file.rpartition("/")[2] in FILE_NAMES)
        nested = {parent(file) for file in named if delivery.is_flux and file not in self._files}

        def outermost(file: str) -> str | None:
            return next((d for d in reversed(lineage(file)) if d in nested), None)

        def is_applied(file: str) -> bool:
            within = relative(file, path)
            is_reached = (delivery.recurse or "/" not in within) and outermost(file) is None
            return is_reached and delivery.wanted(within) and not naming.is_example(file)

        files = [file for file in below if file in self._files and is_applied(file)]
        if not delivery.is_flux:
            every = self._listing.tree.under(path)
            files += [file for file in every if file.endswith(".jsonnet") and is_applied(file)]
        return files, sorted(d for d in nested if outermost(d) == d)

    def _may_reach_database(self, delivery: Delivery) -> bool:
        tree = self._listing.tree
        values = [inline.json.decode() for inline in delivery.inline]
        values += [
            orjson.dumps(tree.mapping_or_empty(path)).decode() for path in delivery.values_files
        ]
        return mentions_database(delivery.remote, values)


def _unknown_sizes(recipe: Recipe) -> tuple[tuple[str, ...], ...]:
    """The values that may be numbers and are out of sight. A template would make 0 of them."""
    if not any(HOLE.encode() in inline.json for inline in recipe.inline):
        return ()
    values = scalars(reduce(merged, recipe.given("values"), {}))
    for _, one in (each for listed in recipe.given("parameters") for each in items(listed)):
        values[tuple(string(one, "name").split("."))] = one.get("value")
    return tuple(
        tuple(map(str, keys))
        for keys, value in values.items()
        if value == HOLE and _SIZE.search(str(keys[-1:]))
        if all(isinstance(key, str) and "[" not in key for key in keys)
    )


def _name_after_clusters(kept: list[Delivered]) -> None:
    # A cluster's directory may deploy an application called shop-dev, and is still one cluster.
    stages = defaultdict(set)
    hosted = [(d.holders[-1].name, d.unit) for d in kept if not d.delivery.cluster]
    for host, unit in hosted:
        if host and not naming.stage_in(host):
            stages[host].add(naming.stage_in(unit.name))
    for host, unit in hosted:
        if host in stages and (len(stages) > 1 or stages[host].isdisjoint(("prod", "staging"))):
            unit.name = host if naming.stage_in(unit.name) else unit.name
    clusters, paths = defaultdict(list), defaultdict(set)
    for delivered in kept:
        cluster = naming.fold(delivered.delivery.cluster)
        clusters[cluster].append(delivered.unit)
        paths[bool(cluster)].add((delivered.unit.name, delivered.delivery.path))
    has_twin = any(path is not None for _, path in paths[True] & paths[False])
    name_after_clusters(clusters.pop("", []), clusters, has_twin)


def _not_here(deliveries: list[Delivery], doubt: str) -> Problem:
    first, *others = deliveries
    subject = f"{first.source.kind} {first.name}"
    what = f"{subject} and {len(others)} more were" if others else f"{subject} was"
    cause = "the chart or manifests are not in this repository"
    cure = (
        "copy them into the repository; or declare the database, or the connections under "
        "other_clients, in poollint.yaml and list this file under exclude"
    )
    if any(each.can_pull for each in deliveries):
        cause, cure = "the chart or manifests have not been pulled", PULL
    problem = not_checked(subject, cause, first.source.origin, cure, assumed=doubt)
    subject = "remote charts" if doubt else subject
    return replace(problem, message=f"{what} not checked: {cause}", subject=subject)


def _environment(delivery: Delivery, holder: Unit) -> str:
    """`holder` is the unit that holds the Argo CD or Flux object."""
    chart, around = (delivery.path or "").rpartition("/")[2], holder.name
    names = [chart, delivery.release, *naming.words(delivery.release)[:1]]
    not_environments = [name for name in names if not naming.stage_in(name)]
    said = {*naming.words(f"{delivery.name} {delivery.source.origin.path} {delivery.cluster}")}
    candidates = [
        name
        for path in reversed(delivery.values_files)
        if (name := values_files.environment_of(path, *not_environments))
        # values-large.yaml names no environment, unless the deployer does too.
        if naming.stage_in(name)
        or naming.environment_of(parent(path))
        or said >= {*naming.words(name)}
    ]
    candidates.append(naming.environment_of(delivery.path or ""))
    own = next(filter(naming.stage_in, candidates), "") or next(filter(None, candidates), "")
    # clusters/prod-eu may deploy apps/prod, and clusters/home both that and apps/staging.
    stage = naming.stage_in(own)
    is_same = stage == naming.stage_in(around) if stage else holder.is_chart or not own
    if around and (is_same or own in naming.words(around)):
        return around
    named = naming.stage_in(delivery.name) or naming.stage_in(delivery.namespace)
    return own or (named if delivery.names_stage else "")


def _finish(delivered: Delivered) -> None:
    unit, delivery = delivered.unit, delivered.delivery
    if delivery.variables:
        variables, expansion = delivery.variables, Expansion()
        try:
            unit.objects = [flux.substituted(one, variables, expansion) for one in unit.objects]
        except InputError as error:
            unit.objects, unit.problems = [], [*unit.problems, error.problem()]
    unread = doubt_of(delivery) if delivery.path is not None else None
    if doubt := delivery.assumed or delivery.source.assumed:
        doubted = unit.assuming(doubt)
        unit.objects, unit.problems = doubted.objects, doubted.problems
    if unread:
        matters = not unit.objects or mentions_database("", [o.body for o in unit.objects])
        unit.problems = [*unit.problems, replace(unread, assumed="" if matters else UNRELATED)]
