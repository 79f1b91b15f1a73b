"""What readers find wrong by themselves: in a setting, an input or a declaration."""

from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.rules.definition import rule


@rule("setting-invalid", Severity.ERROR)
def setting_invalid(fleet: Fleet) -> Iterator[Finding]:
    """The application, PgBouncer, PostgreSQL or the API server would refuse a setting.

    ## Why it matters

    Each has its own grammar. `30s` stops Spring Boot from starting, a comment after a number stops
    PgBouncer, and `value: 20` is refused by Kubernetes. A ConfigMap edit restarts nothing, so the
    failure can come days later, with the next pod.

    ## What you would see

        Failed to bind properties under 'spring.datasource.hikari'
        FATAL cannot load config file

    ## How to fix it

    Write the value as the finding says.

    ## When to suppress it

    When the file is rewritten before its consumer reads it.
    """
    return _problems(fleet, Trouble.INVALID)


@rule("setting-ignored", Severity.WARNING)
def setting_ignored(fleet: Fleet) -> Iterator[Finding]:
    """A pool setting does nothing.

    ## Why it matters

    Spring Boot drops unknown keys without a word, Flask-SQLAlchemy 3 no longer reads
    SQLALCHEMY_POOL_SIZE, and a variable counts only if the code reads it. The pool keeps its
    default while everyone believes otherwise. Totals use the value that really applies.

    ## How to fix it

    Use the key that the finding names, or remove the setting. `--fix` corrects a misspelt key where
    the intended value breaks no rule.

    ## When to suppress it

    When something that poollint does not follow reads it.
    """
    return _problems(fleet, Trouble.IGNORED)


@rule("setting-overridden", Severity.WARNING)
def setting_overridden(fleet: Fleet) -> Iterator[Finding]:
    """The library silently replaces a value.

    ## Why it matters

    HikariCP corrects values that are out of range. `maxLifetime=600`, meant as seconds, becomes 30
    minutes; a keepalive that is not below the lifetime is turned off. The other rules use the
    corrected value.

    ## What you would see

        HikariPool-1 - maxLifetime is less than 30000ms, setting to default 1800000ms.

    ## How to fix it

    Write a value in range. Every HikariCP time is in milliseconds.

    ## When to suppress it

    Write the corrected value instead.
    """
    return _problems(fleet, Trouble.OVERRIDDEN)


@rule("input-not-checked", Severity.ERROR)
def input_not_checked(fleet: Fleet) -> Iterator[Finding]:
    """A manifest or a pool's configuration could not be read, or a chart or overlay did not render.

    ## Why it matters

    Whatever it holds is missing from the totals, so those that it may reach are not complete.

    It is an error only where the input's real consumer would certainly refuse it, as kubectl does
    bad YAML, and where nothing suggests that it is changed first or never deployed. What poollint
    cannot do, such as render a remote chart, is a warning: one for each cause. To fail on those
    too, set `rules: {input-not-checked: error}`. What cannot change a total, or is only a
    lower stage's, is info.

    ## How to fix it

    Take the action that the finding names: correct the file, install helm or kustomize, or run
    `poollint pull`.

    ## When to suppress it

    List the file under `exclude` in poollint.yaml if it is never deployed.
    """
    return _problems(fleet, Trouble.NOT_CHECKED)


@rule("declaration-stale", Severity.WARNING)
def declaration_stale(fleet: Fleet) -> Iterator[Finding]:
    """A declaration or a suppression matches nothing, or disagrees with what was read.

    ## Why it matters

    A second copy of a number drifts from the first, and a misspelt name checks nothing. A
    declaration never lowers a value that was read.

    One that is only unused may be true of something out of sight, so it is info. It is a warning
    when a name, a host or a Secret in it is nearly that of something in sight.

    ## How to fix it

    Correct it, or remove it if the repository now holds the fact.

    ## When to suppress it

    When one poollint.yaml serves several repositories; turn the rule off there.
    """
    return _problems(fleet, Trouble.STALE)


def _problems(fleet: Fleet, trouble: Trouble) -> Iterator[Finding]:
    """Once each, although every workload that shares a file or a ConfigMap meets its faults."""
    seen = set()
    for problem in fleet.problems:
        if problem.trouble is trouble and (problem.message, problem.origin) not in seen:
            seen.add((problem.message, problem.origin))
            is_limit = trouble is Trouble.NOT_CHECKED and not problem.is_fault
            cause = problem.cause or problem.message
            if problem.remedy and problem.remedy.text.startswith("run `poollint pull`"):
                cause = "it needs something remote, which has not been pulled"
            yield Finding(
                problem.subject or problem.origin.path or "",
                problem.message,
                [Label(problem.origin, "")],
                remedies=[problem.remedy] if problem.remedy else [],
                assumptions=(problem.assumed,),
                severity=Severity.INFO if problem.is_harmless else Severity.ERROR,
                aspect=problem.aspect,
                cause=cause * is_limit,
            )
