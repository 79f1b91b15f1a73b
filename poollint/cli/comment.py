"""poollint comment."""

import hashlib
import os

import click

from poollint.cli import CANNOT_RUN
from poollint.cli.checking import check_change
from poollint.cli.options import repository_options
from poollint.cli.reporting import exit_status, report_options, write_report
from poollint.cli.terminal import say
from poollint.forges.api import ForgeError
from poollint.forges.github import GitHub
from poollint.forges.gitlab import GitLab
from poollint.forges.thread import Thread, required
from poollint.reports import markdown
from poollint.reports.change import listed
from poollint.reports.view import View

_FORGES: dict[str, type[GitHub | GitLab]] = {"github": GitHub, "gitlab": GitLab}
_SHORT_BYTES = 8000


@click.command("comment")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--forge", type=click.Choice(list(_FORGES)), help="By default, the one running CI.")
@click.option("--api-url", metavar="URL", help="The only address that the token is sent to.")
@click.option("--repo", metavar="OWNER/NAME", help="The repository, or the GitLab project.")
@click.option("--pr", type=click.IntRange(1), metavar="N", help="The pull or merge request.")
@report_options
@repository_options
def command(
    paths: tuple[str, ...],
    forge: str | None,
    api_url: str | None,
    repo: str | None,
    pr: int | None,
    format_name: str,
    output: str | None,
    fail_on: str,
    verbose: bool,
    base: str | None,
    environment: str | None,
    config_file: str | None,
) -> int:
    """Check a pull or merge request, and keep one comment on it up to date.

    The token is read from GITHUB_TOKEN or GITLAB_TOKEN. CI supplies the rest.
    """
    forge = forge or ("gitlab" if os.environ.get("GITLAB_CI") else "github")
    thread = _FORGES[forge](api_url, repo, pr)
    base = required(base or thread.base, "--base")
    view = check_change(paths, config_file, environment, base, tracked=False)
    view = view._replace(verbose=verbose)
    write_report(view, format_name, output)
    status = exit_status(view.charged, fail_on)
    try:
        _say(_publish(thread, view, _marker(view, paths, environment)))
    except ForgeError as error:
        advice = f"; {thread.token_advice}" if error.status in (401, 403) else ""
        _say(f"no comment was posted: {error}{advice}")
        _summarise(view)
        is_read_only = error.status == 403
        return status if is_read_only else status or CANNOT_RUN
    return status


def _publish(thread: Thread, view: View, marker: str) -> str:
    if not thread.token:
        raise ForgeError("there is no token", 403)
    is_clean = not listed(view.charged)
    try:
        return thread.publish(marker, markdown.render(view), only_update=is_clean)
    except ForgeError as error:
        if error.status != 422:
            raise
        # The server may have a lower limit than GitHub's own.
        return thread.publish(marker, markdown.render(view, _SHORT_BYTES), only_update=is_clean)


def _marker(view: View, paths: tuple[str, ...], environment: str | None) -> str:
    """Jobs that check different paths or environments each keep a comment of their own."""
    parts = sorted(os.path.relpath(os.path.realpath(path), view.root) for path in paths or ["."])
    scope = hashlib.sha256(repr((parts, environment)).encode()).hexdigest()[:8]
    return f"<!-- poollint {scope} -->"


def _summarise(view: View) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8") as summary:
                summary.write(markdown.render(view))
        except OSError as error:
            _say(f"the job summary could not be written either: {error.strerror}")
        else:
            _say("the report is in the job summary")


def _say(text: str) -> None:
    say(f"poollint: {text}", err=True)
