"""poollint export."""

from pathlib import Path

import click

from poollint import engine
from poollint.capacity.choice import one_environment
from poollint.capacity.export import as_yaml, exported
from poollint.cli.checking import check_paths, find_config, without_collection
from poollint.cli.options import repository_options
from poollint.cli.terminal import emit, say
from poollint.edits.image_settings import find_image_settings
from poollint.model.finding import InputError
from poollint.parsing.yaml import load_documents
from poollint.reports.safe import printable
from poollint.reports.summary import some
from poollint.sources.objects import Json, mapping, merged
from poollint.sources.roots import roots_of


@click.command("export")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--values", is_flag=True, help="Write it as a values file for the webhook's chart.")
@click.option("--output", "-o", metavar="FILE", help="Write it to a file.")
@click.option(
    "--check", "copy", metavar="FILE", help="Write nothing; exit 1 if this copy is out of date."
)
@repository_options
def command(
    paths: tuple[str, ...],
    values: bool,
    output: str | None,
    copy: str | None,
    environment: str | None,
    config_file: str | None,
) -> int:
    """Print the configuration for one cluster's webhook: what only the repositories know."""
    if copy and output:
        raise click.UsageError("give --check or --output, not both")
    if "-" in paths:
        raise click.UsageError("export reads repositories, not standard input")
    report, _, config, tree = check_paths(paths, config_file, environment)
    assert tree
    fleet = one_environment(report.active)
    found = next(each for each in report.assessments if each.fleet is fleet)
    name, written = fleet.environment, Json()
    for root in [each.targets for each in roots_of(paths)] or [list(paths)]:
        written = merged(written, _mapping_in(find_config(root, config_file)[2]))
    images = find_image_settings(tree, config, [], name)
    with without_collection():
        document, notes = exported(found, engine.declared_for(name, config), images, written)
    for note in dict.fromkeys(notes):
        say(f"poollint: {note}", err=True)
    if copy is None:
        heading = printable(f"# Written by poollint export --env {name}. Do not edit it.")
        emit(f"{heading}\n{as_yaml({'config': document} if values else document)}", output)
        return 0
    # Compared as data, so that a formatter, or other values beside it, change nothing.
    kept = _mapping_in(Path(copy))
    kept = mapping(kept, "config") if "config" in kept else kept
    stale = [
        f"{section}.{key}"
        for section in sorted({*kept, *document})
        for key in sorted({*mapping(kept, section), *mapping(document, section)})
        if mapping(kept, section).get(key) != mapping(document, section).get(key)
    ]
    if kept == document:
        say(f"{copy} is up to date")
        return 0
    what = f"out of date in {some(stale)}" if kept and stale else "missing, or holds no export"
    say(f"{copy} is {what}; run poollint export --env {name} again")
    return 1


def _mapping_in(path: Path | None) -> Json:
    """Empty for a file that is missing or does not parse."""
    try:
        return mapping(load_documents(path.read_bytes(), str(path)), 0) if path else {}
    except (OSError, InputError):
        return {}
