"""Judges one change against everything admitted before it, and reserves it before it is allowed."""

from __future__ import annotations

import asyncio
import contextlib
import time

from poollint.sources.cluster import ApiError, document_of
from poollint_webhook import logs
from poollint_webhook.admission.change import Change
from poollint_webhook.admission.denial import denial, one_line
from poollint_webhook.admission.nearest import nearest_values
from poollint_webhook.admission.review import HARMLESS, Answer
from poollint_webhook.admission.trial import Trial, Verdict
from poollint_webhook.cluster.ledger import MAX_ENTRY_BYTES, encode
from poollint_webhook.cluster.replica import POLL_SECONDS, Replica
from poollint_webhook.outcome import Outcome

ADVICE_SECONDS = 1  # the most to spend on finding the values that would be admitted
MAX_CONFIRMED_INPUTS = 16
CONTENDED = Answer(
    Outcome.RETRY, "too many changes are competing for capacity; nothing was changed, so retry"
)


class NotReadyError(Exception):
    """Its text says what the replica is waiting for."""


class Decision:
    def __init__(
        self, replica: Replica, change: Change, turn: asyncio.Lock, deadline: float, dry_run: bool
    ) -> None:
        self._replica = replica
        self._change = change
        self._turn = turn  # this replica's own decisions queue here, not at the API server
        self._deadline = deadline
        self._reserves = not dry_run and replica.settings.mode == "enforce"
        self._trial: Trial | None = None
        self._confirmed = False

    async def make(self) -> Answer:
        only_reveals = self._change.baseline() == self._change.new
        if why := self._replica.why_unready:
            if only_reveals:
                return HARMLESS
            raise NotReadyError(why)
        self._reserves &= not only_reveals
        while True:
            try:
                if answer := await self._attempt():
                    return answer
            except ApiError:
                await asyncio.sleep(POLL_SECONDS)
                if self._is_late(margin=2 * POLL_SECONDS):
                    raise

    async def _attempt(self) -> Answer | None:
        """None if it must be judged again."""
        if (await self._current_trial()).is_harmless():
            return HARMLESS
        ledger = self._replica.ledger
        async with self._turn if self._reserves else contextlib.nullcontext():
            while True:
                trial = await self._current_trial()
                number, verdict = ledger.head + 1, trial.verdict()
                in_doubt = verdict.leaves_errors and not self._confirmed
                denied = bool(verdict.errors) and not trial.is_overridden()
                if in_doubt or denied:
                    break
                if self._reserves and self._is_late():
                    return CONTENDED
                if not self._reserves or await self._reserve(number):
                    return self._admitted(verdict)
                await ledger.catch_up()
        if in_doubt:
            await self._confirm(trial, denied)
            return None
        return await self._denied(trial, verdict)

    async def _current_trial(self) -> Trial:
        replica = self._replica
        await replica.refresher.settle()
        while self._trial is None or self._trial.generation != replica.cache.generation:
            self._trial = Trial(replica.index, self._change)
            if unfetched := set(filter(replica.cache.is_unfetched, self._trial.inputs)):
                self._trial = None
                await replica.refresher.fetch(unfetched)
                await replica.refresher.settle()
        return self._trial

    async def _confirm(self, trial: Trial, denied: bool) -> None:
        """Falls are not in the ledger, so a cache that has missed one misjudges a full database."""
        if denied:
            await asyncio.sleep(POLL_SECONDS)
            while self._replica.is_interrupted and not self._is_late():
                await asyncio.sleep(POLL_SECONDS)
        else:
            # The change may seem to add nothing only because of a ceiling that has since come down.
            await self._replica.refresher.fetch(sorted(trial.inputs)[:MAX_CONFIRMED_INPUTS])
        self._confirmed = True

    async def _reserve(self, number: int) -> bool:
        change = self._change
        entry = encode(change.reservation())
        if len(entry.encode()) > MAX_ENTRY_BYTES:
            logs.warning(
                "too large to reserve; it counts once stored", object=document_of(change.key).label
            )
            return True
        return await self._replica.ledger.append(number, entry)

    def _admitted(self, verdict: Verdict) -> Answer:
        namespace = self._change.key[1]
        warnings = [one_line(finding, namespace) for finding in verdict.warnings]
        if not verdict.errors:
            return Answer(Outcome.ADMITTED, warnings=tuple(warnings))
        errors = [one_line(error, namespace) for error in verdict.errors]
        noted = [f"admitted only by override: {error}" for error in errors]
        return Answer(Outcome.OVERRIDDEN, errors[0], (*noted, *warnings))

    async def _denied(self, trial: Trial, verdict: Verdict) -> Answer:
        deadline = min(self._deadline, time.monotonic() + ADVICE_SECONDS)
        advice = await nearest_values(trial, verdict, deadline)
        groups = self._replica.index.config.override_groups
        message = denial(verdict.errors, self._change.key[1], advice, groups)
        if self._replica.is_interrupted and self._replica.settings.mode == "enforce":
            doubt = "poollint is still catching up with the cluster, so retry; as last seen, "
            return Answer(Outcome.RETRY, doubt + message)
        return Answer(Outcome.DENIED, message)

    def _is_late(self, margin: float = 0) -> bool:
        return time.monotonic() + margin > self._deadline
