"""Pick what a command is about, and say what it leaves out."""

from collections.abc import Collection, Sequence

from poollint.errors import CannotRunError
from poollint.model.fleet import Fleet
from poollint.parsing.spelling import suggestion
from poollint.reports.summary import some


def one_environment(fleets: Sequence[Fleet]) -> Fleet:
    """The only one, or production."""
    for fleet in fleets:
        if len(fleets) == 1 or fleet.environment == "prod":
            return fleet
    raise CannotRunError(f"choose one with --env: {', '.join(f.environment for f in fleets)}")


def full_name(wanted: str | None, names: Collection[str], kind: str, option: str) -> str:
    """`wanted` may leave out the namespace, and may be None where there is only one."""
    if wanted in names:
        return str(wanted)
    matching = sorted({name for name in names if wanted in (None, name.rpartition("/")[2])})
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise CannotRunError(f"give {option} the full name of one {kind}: {some(matching)}")
    if not names:
        raise CannotRunError(f"no {kind} was found")
    advice = suggestion(str(wanted), names, f"there are: {some(sorted(names))}")
    raise CannotRunError(f"there is no {kind} called {wanted}; {advice}")


def omissions(fleets: Sequence[Fleet]) -> list[str]:
    """What an answer about these fleets leaves out."""
    clients = [client for fleet in fleets for client in fleet.clients]
    notes = [] if clients else ["no connection pool was found"]
    if undeployed := [client.subject for client in clients if not client.workload]:
        notes.append(f"left out, since no workload in sight runs them: {some(undeployed)}")
    if any(fleet.partial for fleet in fleets):
        notes.append("some inputs could not be read; poollint check names them")
    return notes
