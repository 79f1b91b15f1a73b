"""Sorts a tree's manifests, charts and overlays into the environments that they deploy."""

import re

from poollint.deployments.database_use import UNRELATED
from poollint.deployments.deployers.scripts import scripts_with
from poollint.deployments.discovery import Discovery
from poollint.deployments.environments.grouping import assemble, group
from poollint.deployments.listing import list_files, model_overlays
from poollint.deployments.unit import Deployments
from poollint.deployments.unread import add_unread
from poollint.model.config import Config
from poollint.model.origin import Origin, Recipe
from poollint.parsing.paths import is_within
from poollint.sources.objects import GroupKind
from poollint.sources.places import Locator, Wanted
from poollint.sources.tree import Tree


def find_environments(
    tree: Tree, config: Config, defining: frozenset[GroupKind], wanted: str | None = None
) -> Deployments:
    """Units that both define an object of a `defining` kind are rivals.

    With `wanted`, only the environments of that name are sure to have their rendered objects.
    """
    found = add_unread(_find(tree, config, defining, wanted), tree, config, defining)
    if scripts := scripts_with(tree, re.compile(b"--from-literal")):
        from poollint.deployments.deployers.created import add_created

        add_created(found.environments, tree, scripts)
    for problem in (each for environment in found.environments for each in environment.problems):
        # What was not pulled cannot be searched for a database, and one command brings it.
        can_pull = problem.remedy and "poollint pull" in problem.remedy.text
        problem.is_harmless |= problem.assumed == UNRELATED and not (can_pull or problem.is_fault)
    return found


def _find(
    tree: Tree, config: Config, defining: frozenset[GroupKind], wanted: str | None
) -> Deployments:
    if config.environments:
        from poollint.deployments.declared import declared_units

        declared, inputs = declared_units(tree, config, wanted)
        return Deployments([assemble(name, own, []) for name, own in declared.items()], inputs)
    listing = list_files(tree, with_examples=False)
    if wanted:
        from poollint.deployments.selection import units_for

        units, inputs = units_for(listing, wanted, defining)
    else:
        units, inputs = Discovery(listing).run()
    defines = (unit.failed or any(one.type in defining for one in unit.objects) for unit in units)
    # Examples may be all that this repository has to check.
    if not any(defines) and (wider := list_files(tree, with_examples=True)) != listing:
        units, inputs = Discovery(wider).run()
    for model in sorted(model_overlays(tree)):
        doubt = f"{model} is deployed as it stands"
        units = [unit.assuming(doubt) if is_within(unit.path, model) else unit for unit in units]
    return Deployments(group(units, defining), inputs)


def locator_for(tree: Tree) -> Locator:
    """One that also finds the lines behind rendered values."""

    def tracer(wanted: Wanted) -> dict[Recipe, list[Origin | None]]:
        from poollint.deployments.tracing.experiments import trace

        return trace(tree, wanted)

    return Locator(tree, tracer)
