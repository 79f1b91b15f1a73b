from collections.abc import Iterator

from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.model.pool import Habit
from poollint.rules.definition import rule
from poollint.rules.reported import habits


@rule("pool-shared-across-fork", Severity.WARNING)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool is used before a fork, and again after it.

    ## Why it matters

    Celery's prefork pool, gunicorn with `--preload` and uWSGI without `lazy-apps` import the
    application and then fork. A connection that was opened on import, by `create_all`, reflection
    or a query, is inherited by every child. They all write to one socket, and read each other's
    answers. An engine that is only created on import has no connection yet, and passes.

    ## What you would see

        SSL error: decryption failed or bad record mac
        error with status PGRES_TUPLES_OK and no message from the libpq

    ## How to fix it

    Call `engine.dispose()` after the last use on import, or `engine.dispose(close=False)` in each
    child: from Celery's `worker_process_init`, gunicorn's `post_fork` or uWSGI's `postfork`.

    ## When to suppress it

    When a library that is not in sight replaces the pool in each child.
    """
    return habits(fleet, Habit.SHARED_ACROSS_FORK)
