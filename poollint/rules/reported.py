"""Findings for what readers noticed by themselves."""

from collections.abc import Iterable, Iterator

from poollint.model.finding import MAY_DEPLOY, Finding, Label, Severity, Trouble
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Habit


def problems(fleet: Fleet, trouble: Trouble) -> Iterator[Finding]:
    """Once each, although every workload that shares a file or a ConfigMap meets its faults."""
    seen = set()
    runs_none = fleet.clients and not fleet.workloads
    for problem in fleet.problems:
        if problem.trouble is trouble and (problem.message, problem.origin) not in seen:
            seen.add((problem.message, problem.origin))
            is_limit = trouble is Trouble.NOT_CHECKED and not problem.is_fault
            cause = problem.cause or problem.message
            if problem.remedy and problem.remedy.text.startswith("run `poollint pull`"):
                cause = "it needs something remote, which has not been pulled"
            # It mentions no database, but nothing else in sight runs the pools that were found.
            is_wanted = cause == MAY_DEPLOY and problem.assumed and runs_none
            yield Finding(
                problem.subject or problem.origin.path or "",
                problem.message,
                [Label(problem.origin, "")],
                remedies=[problem.remedy] if problem.remedy else [],
                assumptions=(problem.assumed,),
                severity=Severity.INFO if problem.is_harmless and not is_wanted else Severity.ERROR,
                aspect=problem.aspect,
                cause=cause * is_limit,
            )


def habits(fleet: Fleet, habit: Habit) -> Iterator[Finding]:
    return (finding for _, finding in observed(fleet.clients, habit))


def observed(clients: Iterable[Client], habit: Habit) -> Iterator[tuple[Client, Finding]]:
    """Once for each place, however many workloads run its code."""
    seen = set[object]()
    for client in clients:
        for each in client.pool.observations:
            origin = each.origin.or_else(client.pool.origin)
            if each.habit is habit and (each.what, origin) not in seen:
                seen.add((each.what, origin))
                labels = [Label(origin, ""), *([each.since] if each.since else [])]
                message, remedies = f"in {client.name}, {each.what}", [each.remedy]
                # One transaction is one thing to change, however many calls it waits for.
                is_note = each.is_rare or (habit is Habit.REMOTE_CALL and each.since in seen)
                seen |= {each.since} if each.since and not each.is_rare else set()
                finding = Finding(client.subject, message, labels, [], remedies, aspect=each.what)
                finding.severity = Severity.INFO if is_note else finding.severity
                yield client, finding
