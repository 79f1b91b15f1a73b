"""The nearest value that would be admitted, found by trying values in the object itself."""

import asyncio
import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from poollint.model.old_pods import OLD_PODS
from poollint.model.origin import Origin
from poollint.readers.reading import Reading
from poollint.sources.cluster import document_of
from poollint.sources.objects import Json, ObjectKey, dig
from poollint_webhook.admission.change import with_value
from poollint_webhook.admission.trial import Bodies, Surveys, Trial, Verdict

MAX_DIALS = 4
HIGHEST = 65_535  # where to search from for a limit that was set too low
_NUMBER = re.compile(r"\d+")


class Dial(NamedTuple):
    """A number written in the object: a whole field, or part of a text."""

    name: str
    key: ObjectKey
    body: Json
    origin: Origin
    match: re.Match[str]

    @property
    def value(self) -> int:
        return int(self.match[0])

    def written(self, value: int) -> str:
        return f"{value}%" if self.match.string[self.match.end() :] == "%" else str(value)

    def turned_to(self, value: int) -> Json:
        text, (start, end) = self.match.string, self.match.span()
        as_written = type(dig(self.body, *self.origin.keys))
        body: Json = with_value(
            self.body, self.origin.keys, as_written(f"{text[:start]}{value}{text[end:]}")
        )
        return body


async def nearest_values(trial: Trial, verdict: Verdict, deadline: float) -> list[str]:
    """A sentence for each number that the change sets and that alone could make it pass."""
    denied = {error.identity for error in verdict.errors}

    async def errors_at(dial: Dial, value: int) -> set[tuple[str, str, str]]:
        await asyncio.sleep(0)
        if time.monotonic() > deadline:
            raise TimeoutError
        return {each.identity for each in trial.verdict({dial.key: dial.turned_to(value)}).errors}

    async def search(dial: Dial, starts: list[int]) -> int | None:
        for good in starts:
            if denied.isdisjoint(await errors_at(dial, good)):
                bad = dial.value
                while abs(good - bad) > 1:
                    middle = (good + bad) // 2
                    cured = denied.isdisjoint(await errors_at(dial, middle))
                    good, bad = (middle, bad) if cured else (good, middle)
                return None if await errors_at(dial, good) else good
        return None

    changes = trial.proposal.changes
    old = _dials({change.key: change.old for change in changes}, trial.before)
    new = _dials({change.key: change.new for change in changes}, trial.after)
    turned = [
        dial for name, dial in new.items() if name not in old or old[name].value != dial.value
    ]
    sentences = []
    try:
        for dial in turned[:MAX_DIALS]:
            former = [old[dial.key, dial.name].value] if (dial.key, dial.name) in old else []
            if (value := await search(dial, [*former, 1, HIGHEST])) is not None:
                end = "largest" if value < dial.value else "smallest"
                name = f"{dial.name} of {dial.key[2]}" if len(changes) > 1 else dial.name
                sentences.append(
                    f"the {end} {name} that would be admitted is {dial.written(value)}"
                )
    except TimeoutError:
        pass  # the denial matters more than its advice
    return sentences


def _dials(bodies: Bodies, surveys: Surveys) -> dict[tuple[ObjectKey, str], Dial]:
    documents = {document_of(key): (key, body) for key, body in bodies.items() if body}
    dials = {}
    for name, origin in (each for s in surveys.values() for each in _numbers(s.expected)):
        if origin.document and origin.document in documents:
            key, body = documents[origin.document]
            field = dig(body, *origin.keys)
            text = str(field) if isinstance(field, int | str) else ""
            if match := _NUMBER.search(text, _offset(text, origin)):
                name = name or str(origin.keys[-1])
                dials[key, name] = Dial(name, key, body, origin, match)
    return dials


def _offset(text: str, origin: Origin) -> int:
    if origin.span is None:
        return 0
    earlier_lines = text.split("\n")[: origin.span.line - 1]
    return sum(len(line) + 1 for line in earlier_lines) + origin.span.column - 1


def _numbers(reading: Reading) -> Iterator[tuple[str, Origin]]:
    workloads = [each for each in reading.workloads if each.kind != OLD_PODS]
    scales = [each.scale for each in workloads] + [each.scale for each in reading.poolers]
    quantities = [ceiling for scale in scales for ceiling in scale.ceilings]
    quantities += (database.max_connections for database in reading.databases)
    for pool in (pool for workload in workloads for pool in workload.pools):
        quantities += filter(None, (pool.size, pool.overflow, pool.processes))
    for pooler in reading.poolers:
        sections = [pooler.settings, *(entry.settings for entry in pooler.entries.values())]
        quantities += (number for section in sections for number in section.numbers.values())
    yield from ((quantity.name, quantity.origin) for quantity in quantities)
    yield from (("", scale.surge.origin) for scale in scales if scale.surge)
