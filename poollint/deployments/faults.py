"""Takes back the faults that may be gone by the time of deployment.

What a stored render complains of can depend on git and on scripts, so this comes after the cache.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from poollint.deployments.deployers.scripts import scripts_with
from poollint.deployments.environments.naming import is_lower_stage
from poollint.errors import CannotRunError
from poollint.model.finding import Problem, Remedy, Severity, Trouble
from poollint.model.report import Assessment
from poollint.parsing.decoding import decode
from poollint.parsing.paths import is_within, parent, relative
from poollint.sources.manifests import BLANK
from poollint.sources.places import Locator
from poollint.sources.revision import Repository
from poollint.sources.tree import Tree, join

_ACTION = re.compile(r"\{\{[^{}]*\}\}|<%=")
_EDITS_RESOURCES = re.compile(rb"kustomize +edit +(?:add|remove) +(?:resource|base|component)")


def doubt_faults(problems: Iterable[Problem], tree: Tree, locator: Locator) -> None:
    faults = list(problems)
    locator.batched(lambda: [locator.place(each.origin) for each in faults])
    why_absent = cache(partial(_why_absent, tree))
    for fault in faults:
        if fault.trouble is Trouble.INVALID:
            if _is_placeholder(fault, locator):
                fault.assumed = "the placeholder is not filled in before it is deployed"
        elif fault.absent and (why := why_absent(fault.absent)):
            fault.is_fault, fault.cause = False, f"{fault.absent} is not there, and {why[0]}"
            fault.message, fault.remedy = f"{fault.message}, and {why[0]}", Remedy(why[1])
            fault.is_harmless = fault.reach is None and fault.origin.keys[:1] == ("openapi",)
        elif _is_placeholder(fault, locator) or _is_edited(fault, tree):
            fault.is_fault = False
            fault.remedy = Remedy("fill it in before the check, or exclude it in poollint.yaml")


def spare_lower_stages(assessments: Sequence[Assessment]) -> None:
    """A laptop's overlay that does not build deploys nothing, so it holds nothing up."""
    shipped = [each for each in assessments if not is_lower_stage(each.fleet.environment)]
    if not any(each.fleet.workloads for each in shipped):
        return
    standing = {finding.identity for each in shipped for finding in each.findings}
    for each in assessments:
        for finding in () if each.fleet.shares else each.findings:
            if finding.rule == Trouble.NOT_CHECKED.value and finding.identity not in standing:
                finding.severity = min(finding.severity, Severity.WARNING)


def _is_placeholder(fault: Problem, locator: Locator) -> bool:
    path, line, *_ = locator.place(fault.origin)
    if not (path and line):
        return False
    text = "".join(locator.lines(path)[line - 1 : line]).partition(" # ")[0]
    is_in_chart = "templates/" in path  # where helm has filled in the actions already
    return not is_in_chart and bool(BLANK.search(text.encode()) or _ACTION.search(text))


def _is_edited(fault: Problem, tree: Tree) -> bool:
    is_kustomization = "kustomization" in posixpath.basename(fault.origin.path or "").lower()
    return is_kustomization and bool(scripts_with(tree, _EDITS_RESOURCES))


def _why_absent(tree: Tree, path: str) -> tuple[str, str] | None:
    """Why a deployment may have a file that this checkout lacks, and what brings it."""
    make = "make it before poollint runs"
    root = tree.scope.root_of(path)
    homes = re.findall(rb"path *= *(\S+)", tree.read_or_empty(join(root, ".gitmodules")))
    if any(is_within(path, join(root, decode(home))) for home in homes):
        return "belongs to a submodule", "run `git submodule update --init`"
    with suppress(CannotRunError):
        repository, own = Repository(Path(tree.root, root)), relative(path, root)
        if not tree.under(path) and repository.tracks(own):
            return "git has it", "check it out before poollint runs"
        if repository.ignores(own):
            return "git ignores it", make
    for marker, tool in (".holo/config.toml", "hologit"), ("vendir.yml", "vendir"):
        if tree.is_file(join(root, marker)) and not tree.under(parent(path)):
            return f"{tool} may bring it from another repository", make
    name = posixpath.basename(path)
    stem, suffix = map(re.escape, posixpath.splitext(name))
    form = r"[._-](?:tpl|tmpl|template|j2|jinja2?|in|erb|dist|example|sample|enc|gpg|age|sops)"
    pattern = re.compile(rf"{stem}(?:{suffix}{form}|{form}{suffix}|\.jsonnet|\.cue)")
    for sibling in tree.under(parent(path)):
        if parent(sibling) == parent(path) and pattern.fullmatch(posixpath.basename(sibling)):
            return f"may be made from {sibling}", make
    writes = (
        rb"(?:>[ \t]*(?:\$\{\{[^{}]{0,80}\}\})?\S{0,200}?"
        rb"|(?:\s-o|--out[\w-]*|\b(?:cp|mv|ln|tee|mkdir|clone|curl|wget)\b)[^\n;|&]{0,200}?)"
    )
    whole = rb"(?<![\w.-])%s(?![\w.-])" % re.escape(name).encode(errors="replace")
    sign = re.compile(rb"(?m)%s%s|^\S{0,200}%s:" % (writes, whole, whole))  # or a target of make
    if scripts := scripts_with(tree, sign):
        return f"{next(iter(scripts))} may make it", make
    return None
