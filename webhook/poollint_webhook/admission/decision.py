"""Judges a proposal against everything admitted before it, and reserves it before it is allowed."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.sources.cluster import ApiError
from poollint_webhook import logs
from poollint_webhook.admission.change import Proposal
from poollint_webhook.admission.denial import denial, one_line
from poollint_webhook.admission.nearest import nearest_values
from poollint_webhook.admission.review import HARMLESS, Answer, Request
from poollint_webhook.admission.trial import Trial, Verdict
from poollint_webhook.cluster.ledger import MAX_ENTRY_BYTES, encode
from poollint_webhook.cluster.replica import POLL_SECONDS, Replica
from poollint_webhook.outcome import Outcome

ADVICE_SECONDS = 1  # the most to spend on finding the values that would be admitted
MAX_ADVISED = 8  # with more decisions than this under way, a denial comes without those values
MAX_CONFIRMED_INPUTS = 16
# The event loop has nothing else to do once this many of its passes in a row are this short.
QUIET_PASSES, QUIET_SECONDS, MAX_PASSES = 3, 0.0001, 500
CONTENDED = Answer(
    Outcome.RETRY, "too many changes are competing for capacity; nothing was changed, so retry"
)
_APPLY_AGAIN = (
    "if this apply also lowers another figure or raises the limit, kubectl goes on to apply that,"
    " and applying again will finish it"
)


class NotReadyError(Exception):
    """Its text says what the replica is waiting for."""


class Caller(NamedTuple):
    """The API server's side of one request."""

    request: Request
    deadline: float  # after which no work is begun
    has_left: Callable[[], Awaitable[bool]]


@dataclass
class Queue:
    """A replica's own decisions wait for each other here, and not at the API server."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0
    _gate: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def give_way(self) -> None:
        """Let the server take in all that has arrived, before one more decision is worked on.

        The API server's clock already runs for a request that waits in a socket, and ours does not.
        """
        async with self._gate:
            quiet = 0
            for _ in range(MAX_PASSES if self.length > 1 else 0):
                began = time.thread_time()
                await asyncio.sleep(0)
                quiet = quiet + 1 if time.thread_time() - began < QUIET_SECONDS else 0
                if quiet == QUIET_PASSES:
                    return


class Decision:
    def __init__(self, replica: Replica, proposal: Proposal, caller: Caller, queue: Queue) -> None:
        self._replica = replica
        self._proposal = proposal
        self._caller = caller
        self._queue = queue
        self._reserves = not caller.request.dry_run and replica.settings.mode == "enforce"
        self._trial: Trial | None = None
        self._entry = ""
        self._vouched = self._confirmed = False

    async def make(self) -> Answer:
        proposal = self._proposal
        only_reveals = not proposal.release and all(c.baseline() == c.new for c in proposal.changes)
        if why := self._replica.why_unready:
            if only_reveals:
                return HARMLESS
            raise NotReadyError(why)
        self._reserves &= not only_reveals
        self._queue.length += 1
        try:
            while True:
                try:
                    if answer := await self._attempt():
                        return answer
                except ApiError:
                    await asyncio.sleep(POLL_SECONDS)
                    if self._is_late(margin=2 * POLL_SECONDS):
                        raise
        finally:
            self._queue.length -= 1

    async def _attempt(self) -> Answer | None:
        """None if it must be judged again."""
        if not self._vouched:
            await self._queue.give_way()
            if (await self._current_trial()).is_harmless() or await self._already_exists():
                return HARMLESS
            await self._check_old_object()
            self._vouched = True
        ledger = self._replica.ledger
        async with self._queue.turn if self._reserves else contextlib.nullcontext():
            while True:
                if not self._is_late():
                    await self._queue.give_way()
                if self._is_late() or await self._caller.has_left():
                    return CONTENDED
                trial = await self._current_trial()
                number, verdict = ledger.head + 1, trial.verdict()
                in_doubt = verdict.leaves_errors or bool(verdict.errors)
                in_doubt &= not self._confirmed
                denied = bool(verdict.errors) and not trial.is_overridden()
                if in_doubt or denied:
                    break
                # What goes past a limit holds nothing, or a forged override could hold any amount.
                if not self._reserves or verdict.errors or verdict.reveals_errors:
                    return self._admitted(trial, verdict)
                if ledger.is_full:
                    return CONTENDED
                if await self._reserve(trial, number):
                    return self._admitted(trial, verdict)
                await ledger.catch_up()
        if in_doubt:
            await self._confirm(trial, denied)
            return None
        return await self._denied(trial, verdict)

    async def _already_exists(self) -> bool:
        """The API server finds that out only after admission."""
        change, cache = self._proposal.write, self._replica.cache
        if change is None or change.replaces:
            return False
        is_known = change.key in cache.stored or change.key in cache.pending
        return is_known and bool(await self._replica.refresher.live(change.key))

    async def _check_old_object(self) -> None:
        """Anyone can post a review, so an edit holds capacity only if its old object is real."""
        if not (change := self._proposal.write) or not change.replaces:
            return
        cache = self._replica.cache
        if not (stored := cache.stored.get(change.key)) or stored.version < change.replaces:
            if live := await self._replica.refresher.live(change.key):
                cache.put(change.key[0], live)
            stored = cache.stored.get(change.key)
        if not stored or stored.version != change.replaces:
            self._reserves = False  # such a write conflicts, and is sent again
        elif (obj := cache.observed(change.key)) and obj.body != change.old:
            self._proposal = self._proposal._replace(changes=[change._replace(old=obj.body)])
            self._trial = None

    async def _current_trial(self) -> Trial:
        replica = self._replica
        await replica.refresher.settle()
        while self._trial is None or self._trial.generation != replica.cache.generation:
            self._trial = Trial(replica.index, self._proposal)
            if unfetched := set(filter(replica.cache.is_unfetched, self._trial.inputs)):
                self._trial = None
                await replica.refresher.fetch(unfetched)
                await replica.refresher.settle()
        return self._trial

    async def _confirm(self, trial: Trial, denied: bool) -> None:
        """Falls are not in the ledger, so a cache that has missed one misjudges a full database."""
        if denied:
            await asyncio.sleep(POLL_SECONDS)
            while self._replica.is_interrupted and not self._is_late(margin=4 * POLL_SECONDS):
                await asyncio.sleep(POLL_SECONDS)
            await self._replica.refresher.drop_lost_creations()
        else:
            # The change may seem to add nothing only because of a ceiling that has since come down.
            await self._replica.refresher.fetch(sorted(trial.inputs)[:MAX_CONFIRMED_INPUTS])
        self._confirmed = True

    async def _reserve(self, trial: Trial, number: int) -> bool:
        self._entry = self._entry or encode(list(trial.reservations()), self._proposal.release)
        if len(self._entry.encode()) > MAX_ENTRY_BYTES:
            logs.warning(
                "too large to reserve; it counts once stored", uid=self._caller.request.uid
            )
            return True
        return await self._replica.ledger.append(number, self._entry)

    def _admitted(self, trial: Trial, verdict: Verdict) -> Answer:
        namespace = self._proposal.namespace
        warnings = [*(one_line(each, namespace) for each in verdict.warnings), *trial.blind_spots()]
        if not verdict.errors:
            return Answer(Outcome.ADMITTED, warnings=tuple(warnings))
        errors = [one_line(error, namespace) for error in verdict.errors]
        noted = [f"admitted only by override: {error}" for error in errors]
        return Answer(Outcome.OVERRIDDEN, errors[0], (*noted, *warnings))

    async def _denied(self, trial: Trial, verdict: Verdict) -> Answer:
        seconds = ADVICE_SECONDS if self._queue.length <= MAX_ADVISED else 0
        deadline = min(self._caller.deadline, time.monotonic() + seconds)
        advice = await nearest_values(trial, verdict, deadline) if seconds else []
        is_a_sum = any(error.working for error in verdict.errors)
        if self._proposal.release:
            advice.append("the release was judged whole, and nothing of it was applied")
        elif self._caller.request.is_apply and is_a_sum and not verdict.is_passing:
            advice.append(_APPLY_AGAIN)
        groups = self._replica.index.config.override_groups
        message = denial(verdict.errors, self._proposal.namespace, advice, groups)
        if self._replica.is_interrupted and self._replica.settings.mode == "enforce":
            doubt = "poollint is still catching up with the cluster, so retry; as last seen, "
            return Answer(Outcome.RETRY, doubt + message)
        return Answer(Outcome.DENIED, message)

    def _is_late(self, margin: float = 0) -> bool:
        return time.monotonic() + margin > self._caller.deadline
