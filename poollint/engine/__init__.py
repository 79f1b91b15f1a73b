"""Run the pipeline: sources, readers, the linker, rules."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from poollint import rules
from poollint.deployments import find_environments
from poollint.deployments.environments.naming import (
    environment_of,
    fold,
    is_among,
    is_called,
    is_lower_stage,
    stage_in,
)
from poollint.deployments.listing import passed_over
from poollint.deployments.unit import Environment
from poollint.engine.reading import read_environments
from poollint.errors import CannotRunError
from poollint.linking import link
from poollint.linking.clusters import join_clusters, may_share_beyond_stage
from poollint.linking.unmatched import unmatched
from poollint.model.causes import by_cause, merged
from poollint.model.config import Config, DeclaredWorkload
from poollint.model.finding import Finding, Problem, Trouble
from poollint.model.fleet import Fleet
from poollint.model.load import load_of
from poollint.model.measured import MEASURED_FILE
from poollint.model.report import Assessment, Report
from poollint.model.text import Text
from poollint.readers.containers.applications import Applications
from poollint.readers.context import Context
from poollint.readers.declarations.suppressions import Suppressions
from poollint.readers.reading import Reading
from poollint.readers.registry.kinds import DEFINING, images_in
from poollint.readers.registry.unclaimed import read_declared_poolers, read_unused
from poollint.readers.terraform import read_terraform
from poollint.rules.notes import lower_to_notes
from poollint.rules.shared_lines import qualifier
from poollint.sources.objects import KubeObject
from poollint.sources.places import Locator
from poollint.sources.sharing_out import shareable, staggered
from poollint.sources.tree import STDIN, Tree, join


def read_config(text: Text, directory: str = "") -> Config:
    """Raises CannotRunError, naming each fault and its line."""
    from poollint.readers.declarations import config_file

    config = config_file.read_config(text, directory)
    for name in config.rules:
        rules.rule_named(name, f"{text.origin.path}: rules: ")
    return config


def assess(fleet: Fleet, config: Config) -> Assessment:
    return Assessment(fleet, load_of(fleet), rules.run(fleet, config))


def check_objects(
    objects: Sequence[KubeObject],
    config: Config,
    name: str = "cluster",
    problems: Iterable[Problem] = (),
) -> Report:
    """Check objects that have no repository beside them."""
    return _report([assess(link_objects(objects, config, name, problems), config)], objects)


def link_objects(
    objects: Sequence[KubeObject],
    config: Config,
    name: str = "cluster",
    problems: Iterable[Problem] = (),
) -> Fleet:
    environment = Environment(name, list(objects), list(problems))
    context, readings = read_environments([(environment, config)])[name]
    return link(name, readings, context)


def check_tree(tree: Tree, config: Config, locator: Locator, wanted: str | None = None) -> Report:
    """Check a repository: every environment, or those called `wanted`."""
    # Which workload runs an application, if any does, depends on every environment's images.
    if wanted and not Applications(tree, config).may_use_database():
        report = _check(tree, config, locator, wanted, only=wanted)
        if all(
            is_called(f.environment, wanted)
            and not may_share_beyond_stage(f, stage_in(f.environment), config)
            for f in report.active
        ):
            return report
    return _check(tree, config, locator, wanted, only=None)


def _check(
    tree: Tree, config: Config, locator: Locator, wanted: str | None, only: str | None
) -> Report:
    """With `only`, other environments may be left unrendered."""
    environments, deployed = find_environments(tree, config, DEFINING, only)
    applications = Applications(tree, config, deployed)
    applications.expect(image for each in environments for image in images_in(each.objects))
    has_prod = any(_may_be_prod(each.name) for each in environments)
    configured = [(each, declared_for(each.name, config, has_prod)) for each in environments]
    read = shareable(lambda: read_environments(staggered(configured), applications))
    if any(each.source and each.max_pods for each in config.workloads.values()):
        _add_declared_workloads(read, has_prod)
    declared = read_declared_poolers(tree, config)
    has_limited_poolers = any(each.environments for each in config.poolers.values())
    used = [declared, *(reading for _, readings in read.values() for reading in readings)]
    unused = read_unused(tree, applications, used)
    unused.problems += [*applications.problems, *tree.scope.unlisted]
    terraform = read_terraform(tree, config)

    names = _chosen(list(read), wanted)
    # What belongs to no environment, such as a file that nothing runs, is reported in this one.
    main = max(names, key=lambda name: (any(r.workloads for r in read[name][1]), name == "prod"))
    clusters, objects = {}, {each.name: each.objects for each in environments}
    stages = set(map(stage_in, names)) - {""}
    for name, _, _, cluster in environments:
        if only and name not in names and stage_in(name) not in stages:
            continue
        context, readings = read[name]
        own = read_declared_poolers(tree, context.config) if has_limited_poolers else declared
        shared = [own, *_for_environment(terraform, name)]
        shared += [Reading(problems=applications.unpulled)]
        shared += [unused] if name == main else []
        clusters[link(name, readings + shared, context)] = cluster
    join_clusters(clusters, config)
    _add_measurements(clusters, tree, config)
    fleets = [fleet for fleet in clusters if fleet.environment in names]
    if tree.is_whole(config.directory) and not wanted:
        fleets[names.index(main)].problems += unmatched(config, fleets)
    every = (problem for fleet in fleets for problem in fleet.problems if not problem.assumed)
    if faults := [each for each in every if each.is_fault or each.trouble is Trouble.INVALID]:
        from poollint.deployments.faults import doubt_faults, spare_lower_stages

        doubt_faults(faults, tree, locator)
    assessments = [replace(assess(f, config), objects=objects[f.environment]) for f in fleets]
    lower_to_notes(assessments, clusters, config, is_lower_stage)
    if faults and Trouble.NOT_CHECKED.value not in config.rules:
        spare_lower_stages(assessments)
    qualify = qualifier(assessments, list(clusters), lambda origin: locator.place(origin)[:3])
    for finding, remedies in locator.batched(qualify):
        finding.remedies = remedies

    suppressions = Suppressions(tree, locator)
    if tree.with_directives:  # so that the lines of rendered values are traced together
        locator.batched(lambda: [suppressions.covers(f) for a in assessments for f in a.findings])
    suppressed = [finding for each in assessments for finding in _suppress(each, suppressions)]
    if not wanted:
        stale = Fleet(main, problems=suppressions.stale(config))
        assessments[names.index(main)].findings += rules.run(stale, config)
    report = _report(assessments, [obj for each in environments for obj in each.objects])
    report.suppressed = merged(suppressed)
    report.passed_over = [] if config.environments else passed_over(tree, deployed)
    report.is_partial = tree.paths != [STDIN] and not tree.is_whole(config.directory)
    return report


def _add_declared_workloads(read: dict[str, tuple[Context, list[Reading]]], has_prod: bool) -> None:
    """One that has no manifest runs in the environments that it names, or else in production."""
    from poollint.readers.registry.declared_workloads import read_declared_workloads

    defined = {reading.id for _, readings in read.values() for reading in readings}
    for name, (context, readings) in read.items():
        unplaced = {id for id, each in context.config.workloads.items() if not each.environments}
        elsewhere = unplaced if has_prod and not _may_be_prod(name) else set()
        readings += read_declared_workloads(context, defined | elsewhere)


def _add_measurements(fleets: Iterable[Fleet], tree: Tree, config: Config) -> None:
    if tree.is_file(path := join(config.directory, MEASURED_FILE)):
        from poollint.readers.declarations.measured import apply_measured, read_measured

        measured = read_measured(tree, path)
        for fleet in fleets:
            if fleet.environment in measured:
                apply_measured(fleet, measured[fleet.environment])


def _may_be_prod(environment: str) -> bool:
    return "prod" in map(fold, re.split("[-_/]", environment))


def declared_for(name: str, config: Config, has_prod: bool = False) -> Config:
    """The declarations that hold in one environment."""

    def chosen(declared: DeclaredWorkload | None) -> DeclaredWorkload | None:
        while declared and not is_among(name, declared.environments):
            declared = declared.otherwise
        if declared and has_prod and not (declared.environments or _may_be_prod(name)):
            # A declared peak is production's, which no other environment is sized for.
            return replace(declared, peak_rps=None, traffic=())
        return declared

    return replace(
        config,
        databases={k: e for k, e in config.databases.items() if is_among(name, e.environments)},
        poolers={k: e for k, e in config.poolers.items() if is_among(name, e.environments)},
        workloads={k: own for k, each in config.workloads.items() if (own := chosen(each))},
    )


def _chosen(names: list[str], wanted: str | None) -> list[str]:
    chosen = [name for name in names if wanted is None or is_called(name, wanted)]
    chosen = chosen or [name for name in names if wanted and stage_in(name) == fold(wanted)]
    if not chosen:
        raise CannotRunError(f"there is no environment {wanted}; there are: {', '.join(names)}")
    return chosen


def _for_environment(terraform: dict[str, Reading], environment: str) -> list[Reading]:
    """The Terraform roots whose path names this environment or its stage, or all if none does."""
    name = environment.partition("/")[0]
    names = {name, stage_in(name)} - {""}
    named = {path: {environment_of(path), *map(fold, path.split("/"))} for path in terraform}
    own = [terraform[path] for path in terraform if names & named[path]]
    # iac/shop is production's where iac/shop-staging is not.
    unstaged = [terraform[path] for path in terraform if stage_in(name) and not stage_in(path)]
    return own or unstaged or list(terraform.values())


def _suppress(assessment: Assessment, suppressions: Suppressions) -> list[Finding]:
    kept, suppressed = list[Finding](), list[Finding]()
    for finding in assessment.findings:
        (suppressed if suppressions.covers(finding) else kept).append(finding)
    assessment.findings = kept
    return suppressed


def _report(assessments: list[Assessment], objects: Sequence[KubeObject]) -> Report:
    findings = by_cause(merged(finding for each in assessments for finding in each.findings))
    shown = [each for each in assessments if each.fleet.clients or each.findings]
    shown = shown or assessments[:1]
    kept = {each.fleet for each in shown}
    idle = [each.fleet for each in assessments if each.fleet not in kept]
    return Report(shown, findings, objects, idle=idle)
