from collections.abc import Iterator

from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule
from poollint.rules.reported import problems


@rule("input-not-checked", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A manifest or a pool's configuration could not be read, or a chart or overlay did not render.

    ## Why it matters

    Whatever it holds is missing from the totals, so those that it may reach are not complete.

    It is an error only where the input's real consumer would certainly refuse it, as kubectl does
    bad YAML, and where nothing suggests that it is changed first or never deployed. Such a fault
    in a lower stage alone is a warning, unless `--base` shows that the change caused it. What
    poollint cannot do, such as render a remote chart, is a warning: one for each cause, or info in
    a lower stage. To fail on those too, set `rules: {input-not-checked: error}`. What cannot change
    a total is info.

    ## How to fix it

    Take the action that the finding names: correct the file, install helm or kustomize, or run
    `poollint pull`.

    ## When to suppress it

    List the file under `exclude` in poollint.yaml if it is never deployed.
    """
    return problems(fleet, Trouble.NOT_CHECKED)
