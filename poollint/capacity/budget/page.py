"""The budget as one HTML page, with no script and nothing to fetch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from poollint.capacity.budget import wording
from poollint.capacity.budget.accounts import Account, Budget
from poollint.capacity.budget.wording import Table, cell
from poollint.model.fleet import Share
from poollint.model.load import Load
from poollint.model.pooler import Pooler
from poollint.model.quantity import Quantity, total
from poollint.model.workload import Scale
from poollint.reports.safe import printable

_CLIENTS_DRAWN = 12
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Connection budget</title>
"""

Taker = tuple[str, Quantity]


class _Markup(str):
    """Already escaped. Every other string is escaped on its way into a tag."""


def _tag(name: str, *children: str, css: str = "", style: str = "") -> _Markup:
    attributes = f' class="{css}"' * bool(css) + f' style="{style}"' * bool(style)
    inner = "".join(c if isinstance(c, _Markup) else escape(printable(c)) for c in children)
    return _Markup(f"<{name}{attributes}>{inner}</{name}>")


def render(budgets: Sequence[Budget], changes: Sequence[str], notes: Sequence[str]) -> str:
    body = [_tag("h1", "Connection budget")]
    body += [_tag("p", f"With {change}", css="change") for change in changes]
    for budget in budgets:
        body += [_tag("h2", budget.load.fleet.environment)] * (len(budgets) > 1)
        body += _environment(budget)
    css = files(__package__).joinpath("page.css").read_text("utf-8")
    return f"{_HEAD}<style>\n{css}</style>\n{_tag('main', *body, *_notes(notes))}\n</html>\n"


def _environment(budget: Budget) -> Iterator[_Markup]:
    for account in budget.accounts:
        verdict = _tag("span", wording.verdict(budget.load, account), css="verdict")
        yield _tag(
            "section",
            _tag("h3", _tag("span", wording.headline(budget.load, account)), verdict),
            *_bar(account),
            _picture(budget.load, account),
            _table(wording.account_table(account), footer=2),
            css="over" if wording.is_over(account) else "",
        )
    if budget.pooler_limits:
        yield _tag("section", _tag("h3", "Pooler limits"), _table(wording.pooler_table(budget)))
    if budget.rooms:
        notes = ["most and largest each change one setting alone", *wording.footnotes(budget)]
        table = _table(wording.room_table(budget))
        yield _tag("section", _tag("h3", "Room to grow"), table, *_notes(notes))


def _notes(notes: Iterable[str]) -> list[_Markup]:
    return [_tag("p", note, css="note") for note in notes]


def _bar(account: Account) -> Iterator[_Markup]:
    figures = account.total._asdict()
    if not account.database.usable.unknowns:
        figures["usable"] = account.database.usable
    order = [name for name in ("draining", "peak", "steady", "usable") if name in figures]
    widths = {name: wording.share_of_bar(account, figures[name]) for name in order}
    yield _tag("div", *(_tag("i", css=n, style=f"width:{widths[n]:.2%}") for n in order), css="bar")
    keys = (_tag("span", _tag("i", css=n), f"{n} {cell(each)}") for n, each in figures.items())
    yield _tag("div", *keys, css="legend")


def _picture(load: Load, account: Account) -> _Markup:
    """A row for each way in: its workloads, any pooler or proxy, and the database."""
    database = account.database
    takers: dict[Pooler | None, list[Taker]] = defaultdict(list)
    for client in load.fleet.databases[database]:
        if not client.pool.shadowed:
            connections = load.connections(client, Scale.peak)
            takers[client.pooler or client.proxy].append((client.name, connections))
    arriving = defaultdict(list)
    for line in account.lines:
        owner = line.term.owner
        if isinstance(owner, str | Share):
            takers[None].append((line.name, line.figures.peak))
        arriving[owner if isinstance(owner, Pooler) else None].append(line.figures.peak)
    cells = []
    for hop, figures in arriving.items():
        cells.append(_tag("div", *_chips(takers[hop]), css="clients"))
        if hop:
            asked = total(connections for _, connections in takers[hop])
            cells += [_tag("div", cell(asked), css="arrow"), _tag("div", hop.name, css="box")]
        cells.append(_tag("div", cell(total(figures)), css="arrow" if hop else "arrow direct"))
    server = _tag("div", database.name, css="box server", style=f"grid-row:1/span {len(arriving)}")
    return _tag("div", *cells, server, css="picture") if cells else _Markup()


def _chips(takers: list[Taker]) -> list[_Markup]:
    takers = sorted(takers, key=lambda each: -each[1].value)
    if len(rest := takers[_CLIENTS_DRAWN - 1 :]) > 1:
        takers[_CLIENTS_DRAWN - 1 :] = [(f"{len(rest):,} more", total(each for _, each in rest))]
    return [_tag("span", name, _tag("b", cell(each)), css="box") for name, each in takers]


def _table(table: Table, footer: int = 0) -> _Markup:
    def row(cells: Sequence[str], name: str = "td") -> _Markup:
        css = ("figure" if at in table.figures else "" for at in range(len(cells)))
        return _tag("tr", *(_tag(name, each, css=next(css)) for each in cells))

    rows = [row(each) for each in table.rows]
    split = len(rows) - footer
    head = _tag("thead", row(table.heading, "th"))
    parts = head, _tag("tbody", *rows[:split]), _tag("tfoot", *rows[split:])
    return _tag("div", _tag("table", *parts), css="scroll")
