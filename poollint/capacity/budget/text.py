"""The budget in a terminal."""

from collections.abc import Iterator, Sequence

from click import style

from poollint.capacity.budget import wording
from poollint.capacity.budget.accounts import Account, Budget
from poollint.reports.tables import columns, note, title

_WIDTH = 50
_SHADES = "█▓░"
_LEGEND = "█ steady  ▓ peak  ░ draining  │ usable; most and largest each change one setting alone"


def render(budgets: Sequence[Budget], changes: Sequence[str], notes: Sequence[str]) -> str:
    lines = [title(f"with {change}", "cyan") for change in changes] + [""] * bool(changes)
    for budget in budgets:
        prefix = f"[{budget.load.fleet.environment}] " if len(budgets) > 1 else ""
        lines += _environment(budget, prefix)
    if any(budget.accounts for budget in budgets):
        lines.append(style(_LEGEND, dim=True))
    return "\n".join([*lines, *map(note, notes)]) + "\n"


def _environment(budget: Budget, prefix: str) -> Iterator[str]:
    for account in budget.accounts:
        colour = "red" if wording.is_over(account) else None
        yield title(prefix + wording.headline(budget.load, account))
        verdict = wording.verdict(budget.load, account)
        yield f"  {style(_bar(account), fg=colour)}  {title(verdict, colour)}"
        yield from columns(*wording.account_table(account))
        yield ""
    for heading, table in (
        ("Pooler limits", wording.pooler_table(budget)),
        ("Room to grow", wording.room_table(budget)),
    ):
        if table.rows:
            yield from (title(prefix + heading), *columns(*table), "")
    yield from (note(prefix + each) for each in wording.footnotes(budget))


def _bar(account: Account) -> str:
    usable = account.database.usable
    shares = (wording.share_of_bar(account, each) for each in (*account.total, usable))
    *ends, mark = (round(share * _WIDTH) for share in shares)

    bar = ""
    for shade, end in zip(_SHADES, ends, strict=True):
        bar = bar.ljust(end, shade)
    bar = bar.ljust(_WIDTH, "·")
    return bar if usable.unknowns else f"{bar[:mark]}│{bar[mark:]}"
