from __future__ import annotations

from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("input-not-checked", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A manifest or a pool's configuration could not be read, or a chart or overlay did not render.

    ## Why it matters

    Whatever it holds is missing from every total, so a pass would mean nothing. Files that are
    neither manifests nor pool configuration are passed over. It is a warning where the input may
    have nothing to do with a database.

    ## How to fix it

    Follow the cure in the finding: correct the file, install helm or kustomize, or fetch the
    chart's dependencies.

    ## When to suppress it

    List the file under `exclude` in poollint.yaml if it is never deployed.
    """
    return problems(fleet, Trouble.NOT_CHECKED)
