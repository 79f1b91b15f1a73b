"""Findings as text for kubectl. Whoever reads it may have no right to see other namespaces."""

from collections.abc import Collection

from poollint.model.finding import LIMIT_UNKNOWN, Finding, Row
from poollint.model.working import subtotal
from poollint.reports.safe import printable
from poollint.reports.tables import aligned
from poollint_webhook.admission.override import OVERRIDE, example

MAX_ERRORS = 3
MAX_TERMS = 10
# Their subject is a database or a pooler.
_SHARED_RULES = (
    "fleet-over-budget",
    "pooler-clients-over-limit",
    "session-pool-starved",
    "rollout-drain-over-budget",
    LIMIT_UNKNOWN,
)


def denial(
    errors: list[Finding], namespace: str, advice: list[str], override_groups: Collection[str]
) -> str:
    lines = []
    for error in errors[:MAX_ERRORS]:
        lines.append(one_line(error, namespace))
        if not _is_about_another_team(error, namespace):
            lines += aligned([row[:4] for row in _folded(error.working, namespace)], figures=[2])
            remedies = _own([remedy.text for remedy in error.remedies], error, namespace)
            lines += (f"  help: {remedy}" for remedy in remedies)
    if len(errors) > MAX_ERRORS:
        lines.append(f"and {len(errors) - MAX_ERRORS} more")
    lines += advice
    who = " or ".join(("a cluster administrator", *override_groups))
    lines.append(f"in an incident, {who} can annotate the workload with {OVERRIDE}={example()}")
    lines.append(f"more: poollint explain {errors[0].rule}")
    return "\n".join(map(printable, lines))


def one_line(finding: Finding, namespace: str) -> str:
    if _is_about_another_team(finding, namespace):
        return f"[{finding.rule}] this affects a workload in another namespace"
    assumptions = _own(finding.assumptions, finding, namespace)
    doubt = f", assuming that {assumptions[0]}" if assumptions else ""
    return printable(f"[{finding.rule}] {finding.message}{doubt}")


def _is_about_another_team(finding: Finding, namespace: str) -> bool:
    """A shared database or pooler may be named; someone else's workload may not."""
    owner, slash, _ = finding.subject.partition("/")
    is_shared = finding.rule in _SHARED_RULES or not slash
    return owner != namespace and not is_shared


def _own(texts: Collection[str], finding: Finding, namespace: str) -> list[str]:
    others = {
        f" {row.namespace}/" for row in finding.working if row.namespace not in ("", namespace)
    }
    return [text for text in texts if not any(other in f" {text}" for other in others)]


def _folded(rows: list[Row], namespace: str) -> list[Row]:
    # A running sum has no origin, and no formula of its own.
    own = [
        row if row.origin.document else row._replace(formula="")
        for row in rows
        if row.namespace == namespace
    ]
    others = [row for row in rows if row.namespace not in ("", namespace)]
    if len(own) > MAX_TERMS:
        rest = own[MAX_TERMS - 1 :]
        own[MAX_TERMS - 1 :] = [subtotal(f"the rest of {namespace}", rest)]
    folded = [subtotal("other namespaces", others)] if others else []
    return [*own, *folded, *(row for row in rows if not row.namespace)]
