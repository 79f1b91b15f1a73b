"""Finds every unit in a tree that says nothing about its environments."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from poollint.deployments.deployers.finding import Deployers
from poollint.deployments.environments import naming
from poollint.deployments.environments.namespaces import place
from poollint.deployments.helm.releases import Releases
from poollint.deployments.kustomize.overlays import Kustomization, Overlays, unit_for
from poollint.deployments.listing import Listing
from poollint.deployments.plain_manifests import plain_units, unit_of_file
from poollint.deployments.unit import DELIVERING, Unit
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import in_file
from poollint.parsing.paths import lineage, parent
from poollint.sources.manifests import read_manifests
from poollint.sources.tree import join

if TYPE_CHECKING:
    from poollint.deployments.gitops.delivery import Delivery
    from poollint.deployments.gitops.follow import GitOps
    from poollint.deployments.rendering import Renderer


class Discovered(NamedTuple):
    units: list[Unit]
    inputs: set[str]  # the files that went into them


class Discovery:
    def __init__(self, listing: Listing, renderer: Renderer | None = None) -> None:
        self._listing, self._renderer = listing, renderer
        self._overlays, self._releases = Overlays(listing), Releases(listing)
        self._kustomized, self._charted = self._overlays.units(), self._releases.units()
        self._deployers = Deployers(listing, self._plain_paths())
        self._files = self._deployers.files
        self._gitops: GitOps | None = None  # made when something is first delivered
        self._published: set[str] = set()

    def run(self) -> Discovered:
        self._follow_deployers()
        deployers, rendered = self._deployers, self._filled(self._undelivered())
        rendered = [unit for unit in rendered if not (unit.failed and unit.path in self._published)]
        delivered = self._gitops.units() if self._gitops else []
        used, problems = self._used(), deployers.unreadable
        is_gitops = any(unit.recipe and not unit.failed for unit in delivered)
        has_overlays = any(not (unit.failed or unit.is_chart) and unit.name for unit in rendered)
        for unit in rendered:
            is_base = has_overlays and not naming.SHARED.isdisjoint(unit.path.split("/"))
            if unit.failed and not naming.stage_in(unit.name) and (is_gitops or is_base):
                unit.problems = list(map(_never_installed, unit.problems))
        if is_gitops:
            near = used | {parent(path) for path in used if path in self._files}
            problems = [
                _never_installed(each) if near.isdisjoint(lineage(each.origin.path or "")) else each
                for each in problems
            ]
        files = {path: own for path, own in self._files.items() if path not in used}
        # A mirror inside the repository is no deployment of its own.
        if mirrors := self._listing.tree.pulled.in_use():
            rendered = [unit for unit in rendered if not f"{unit.path}/".startswith(mirrors)]
            files = {path: own for path, own in files.items() if not path.startswith(mirrors)}
        units = rendered + delivered + plain_units(files, problems, self._overlays.directories)
        units += deployers.units
        inputs = {path for path, own in self._files.items() if own} | deployers.inputs
        if left_over := self._left_over(used | self._overlays.files):
            units.append(Unit("", problems=[_not_deployed(left_over)]))
            inputs.update(unit.path for unit in left_over)
        for chart in {unit.recipe.path for unit in left_over if unit.recipe}:
            templates = self._listing.tree.under(join(chart, "templates"))
            inputs.update(templates, [join(chart, "values.yaml")])
        # Its parent may hold a packaged copy, which is then what is rendered.
        for chart in filter(None, self._releases.subcharts):
            own = self._listing.tree.under(chart)
            inputs.update(p for p in own if parent(p) == chart or self._releases.owns(parent(p)))
        units += (fallbacks := self._bases_of_failures(rendered + delivered))
        while rendered and (moved := place(rendered, units)):
            self._filled(moved)
        inputs |= self._overlays.files_of_components()
        inputs |= self._gitops.inputs() if self._gitops else set()
        inputs |= self._renderer.inputs if self._renderer else set()
        inputs |= {one.origin.path or "" for unit in fallbacks for one in unit.objects}
        return Discovered(_without_host_cluster(units) if delivered else units, inputs)

    def _follow_deployers(self) -> None:
        self._deliver(self._deployers.declarative())
        roots, releases = self._deployers.terraform()
        self._deliver(releases)
        self._follow(roots)
        if not DELIVERING.isdisjoint(self._deployers.types):
            self._follow([unit_of_file(path, own) for path, own in self._files.items()])
        # What is nearest the root tends to deliver the rest, which then is rendered only once.
        top = min((unit.path.count("/") for unit in self._undelivered()), default=0)
        nearest = [unit for unit in self._undelivered() if unit.path.count("/") == top]
        nearest = [unit for unit in nearest if not unit.is_chart or self._is_app_of_apps(unit)]
        self._follow(self._filled(nearest))
        self._follow(self._filled(list(filter(self._is_app_of_apps, self._undelivered()))))
        # An overlay may deliver a chart, whose guessed releases then need no render.
        self._follow(self._filled([unit for unit in self._undelivered() if not unit.is_chart]))
        self._follow(self._filled(self._undelivered()))
        used = self._used()
        commanded = (one for one in self._deployers.imperative() if one.path not in used)
        self._deliver(
            [e for e in commanded if e.path is None or not self._releases.delivers(e.path)]
        )

    # What renders is imported only for a tree that needs it.
    def _started_renderer(self) -> Renderer:
        from poollint.deployments.rendering import Renderer

        self._renderer = self._renderer or Renderer(self._listing.tree)
        return self._renderer

    def _started_gitops(self) -> GitOps:
        from poollint.deployments.gitops.follow import GitOps

        self._gitops = self._gitops or GitOps(self._listing, self._started_renderer(), self._files)
        return self._gitops

    def _plain_paths(self) -> list[str]:
        return [
            path
            for directory, paths in self._listing.directories.items()
            if not self._releases.owns(directory)
            for path in paths
            if path not in self._overlays.files
        ]

    def _is_app_of_apps(self, unit: Unit) -> bool:
        return bool(unit.is_chart and unit.recipe and self._releases.delivers(unit.recipe.path))

    def _follow(self, units: list[Unit]) -> None:
        if any(one.type in DELIVERING for unit in units for one in unit.objects):
            self._started_gitops().follow([u for u in units if not (u.stands_in or u.yields)])

    def _deliver(self, asked: list[Delivery]) -> None:
        if asked:
            self._started_gitops().follow([], asked)
        # A chart that its authors deploy only to develop it is published with its bare values.
        stages = defaultdict(set)
        for one in asked:
            stages[one.path].add(naming.stage_in(one.environment))
        for unit in self._charted:
            if unit.path in stages and stages[unit.path] <= {"dev", "local"}:
                unit.name, self._published = naming.DEFAULT, self._published | {unit.path}

    def _used(self) -> set[str]:
        used = self._gitops.uses() if self._gitops else set()
        return (used | self._deployers.inputs) - self._published

    def _undelivered(self) -> list[Unit]:
        used = self._used()
        spoken_for = used | self._overlays.files
        spoken_for |= {unit.path for unit in self._left_over(spoken_for)}
        overlays = [unit for unit in self._kustomized if unit.path not in used]
        return overlays + [unit for unit in self._charted if unit.path not in spoken_for]

    def _left_over(self, used: set[str]) -> list[Unit]:
        """Values files that the deployer of their chart does not name. They make no environment.

        One for a stage may be deployed by hand, unless a chart of Applications lists everything.
        """
        if not self._gitops:
            return []
        names, listed = self._gitops.environments(), self._gitops.listed_by_charts()
        listed |= self._releases.named_by_charts if listed else set()
        return [
            unit
            for unit in self._charted
            if unit.name and unit.recipe and unit.path not in used
            if not self._is_app_of_apps(unit)
            if unit.recipe.path in listed
            or (unit.recipe.path in used and not (unit.name in names or naming.stage_in(unit.name)))
        ]

    def _filled(self, units: list[Unit]) -> list[Unit]:
        if units:
            self._started_renderer().fill(units)
        return units

    def _bases_of_failures(self, units: list[Unit]) -> list[Unit]:
        """Where no overlay of a base builds, the base is the next best thing."""
        overlays = [unit for unit in units if unit.recipe and not unit.is_chart]
        pending = [unit for unit in overlays if unit.failed]
        built = [base for unit in overlays if not unit.failed for base in self._parts(unit).bases]
        done = self._overlays.reached_from(built) if pending else set()
        tree, found = self._listing.tree, []
        while pending:
            below = {base for unit in pending for base in self._parts(unit).bases} - done
            done |= below
            for unit in pending:
                objects, _ = read_manifests(tree, filter(tree.is_file, self._parts(unit).resources))
                found.append(Unit(unit.path, unit.name, objects=objects))
            bases = [unit_for(b) for b in sorted(below) if not self._overlays.is_component(b)]
            found += [base for base in self._filled(bases) if not base.failed]
            pending = [base for base in bases if base.failed]
        doubt = "the kustomization that does not build leaves it as it is"
        return [replace(unit.assuming(doubt), yields=True, problems=[]) for unit in found]

    def _parts(self, unit: Unit) -> Kustomization:
        assert unit.recipe
        if not (files := list(unit.recipe.files)):
            return self._overlays[unit.recipe.path]
        bases = [path for path in files if path not in self._files]
        return Kustomization(bases=bases, resources=files)


def _never_installed(problem: Problem) -> Problem:
    """What the deployers pass over may never be installed. A stage's files may be, by hand."""
    doubt = "it is installed as it stands, though no deployer in sight names it"
    if not problem.is_fault:
        return problem
    return replace(problem, assumed=problem.assumed or doubt, is_harmless=problem.reach is None)


def _not_deployed(units: list[Unit]) -> Problem:
    paths = [unit.path for unit in units]
    what = f"{paths[0]} and {len(paths) - 1} more were" if paths[1:] else f"{paths[0]} was"
    message = f"{what} not checked: what deploys the chart passes other values files"
    remedy = Remedy("remove what is not deployed, or list it under environments in poollint.yaml")
    doubt, subject = "it is deployed all the same", "unused values files"
    problem = Problem(Trouble.NOT_CHECKED, message, in_file(paths[0]), remedy, "", doubt, subject)
    problem.is_harmless = all(naming.is_lower_stage(unit.name) for unit in units)
    return problem


def _without_host_cluster(units: list[Unit]) -> list[Unit]:
    """A lone cluster that runs both staging and prod is not a third environment."""
    held = [(unit, re.search(r"(?:^|/)clusters/([^/]+)", unit.path)) for unit in units]
    folders = {match[1] for unit, match in held if match and unit.name}
    # Below a lone cluster's folder, an overlay may be named for a stage.
    names = {unit.name for unit, match in held if match or unit.path.endswith("clusters")} - {""}
    clusters = {name for name in names if not naming.stage_in(name)}
    is_lone = len(names) == 1 or (len(folders) == 1 and not naming.stage_in(min(folders)))
    if is_lone and len(clusters) == 1 and any(naming.stage_in(unit.name) for unit in units):
        return [replace(unit, name="") if unit.name in clusters else unit for unit in units]
    return units
