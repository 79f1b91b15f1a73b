"""The policy: deny only a change that creates a proven error or makes one worse."""

import asyncio
from http import HTTPStatus

from poollint.readers.context import Kind
from poollint.readers.registry.kinds import is_owned
from poollint.sources.cluster import ApiError, essentials
from poollint.sources.objects import Json, dig
from poollint_webhook import logs
from poollint_webhook.admission import release
from poollint_webhook.admission.change import Change, Proposal, replicas
from poollint_webhook.admission.decision import CONTENDED, Caller, Decision, NotReadyError, Queue
from poollint_webhook.admission.override import in_force, objection, override_text
from poollint_webhook.admission.review import HARMLESS, Answer, Request
from poollint_webhook.cluster.cache import key_of
from poollint_webhook.cluster.kinds import JUDGED, follows_its_owner
from poollint_webhook.cluster.replica import Replica
from poollint_webhook.cluster.watch import version_of
from poollint_webhook.outcome import Outcome

# It scales only within a maximum that was judged when that was written.
AUTOSCALER = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
_OVERLOADED = (0, HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.GATEWAY_TIMEOUT)
_BY_RESOURCE = {(kind.group, kind.plural): kind for kind in JUDGED.values()}


class Admission:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._settings = replica.settings
        self._queue = Queue()

    async def answer(self, caller: Caller, seconds: float) -> Answer:
        """Within `seconds`: past its time-out, the API server lets the change in unchecked."""
        request = caller.request
        try:
            async with asyncio.timeout(seconds):
                answer = await self._judge(caller)
        except TimeoutError:
            answer = CONTENDED
        except NotReadyError as error:
            answer = self._unjudged("unready", f"it is not ready ({error})")
        except ApiError as error:
            answer = self._unjudged("api", f"a call to the API server failed ({error})")
            if error.status in _OVERLOADED and not self._replica.is_interrupted:
                answer = CONTENDED
        except Exception:
            logs.bug("a request could not be judged", uid=request.uid)
            answer = self._unjudged("internal", "of an internal error; its log has the details")
        answer = self._in_this_mode(answer)
        if answer is not HARMLESS:
            _log(request, answer)
        return answer

    async def _judge(self, caller: Caller) -> Answer:
        request = caller.request
        if request.new is None or request.operation not in ("CREATE", "UPDATE"):
            return HARMLESS
        if status := release.status_of(request):
            return await self._judge_record(caller, status)
        if not (kind := _BY_RESOURCE.get((request.resource.group, request.resource.resource))):
            return HARMLESS
        if request.subresource:
            change = await self._scaling(kind, request, request.new)
        elif follows_its_owner(kind.type, request.new):
            change = None
        else:
            change = Change.between(kind, request.old, request.new)
            if refusal := await self._check_override(change, request, records=True):
                return refusal
        if change is None or change.is_routine():
            return HARMLESS
        foretold = self._replica.cache.foretold(change.key)
        return await self._decide(Proposal(change.key[1], [change], foretold=foretold), caller)

    async def _judge_record(self, caller: Caller, status: str) -> Answer:
        request, replica = caller.request, self._replica
        if status == "failed" and not request.dry_run:
            await replica.ledger.withdraw(release.name_of(request))
        if request.operation != "CREATE" or not status.startswith("pending-"):
            return HARMLESS
        try:
            proposal = release.proposal_in(request, replica.cache)
        except release.UnreadableRecordError as error:
            why = (
                f"poollint judges this release one object at a time, because of its record: {error}"
            )
            return Answer(Outcome.ADMITTED, warnings=(why,))
        for change in proposal.changes:
            if refusal := await self._check_override(change, request, records=False):
                return refusal
        return await self._decide(proposal, caller)

    async def _decide(self, proposal: Proposal, caller: Caller) -> Answer:
        answer = await Decision(self._replica, proposal, caller, self._queue).make()
        if answer.outcome is Outcome.OVERRIDDEN and not caller.request.dry_run:
            change = max(proposal.changes, key=lambda each: in_force(each.new))
            message = f"{caller.request.user.username} overrode a denial: {answer.headline}"
            self._replica.events.add(change.key, change.uid, "Overridden", message)
        return answer

    async def _scaling(self, kind: Kind, request: Request, scale: Json) -> Change | None:
        """None if the request cannot add pods that have not been counted."""
        if request.subresource != "scale" or not kind.replicas_at or request.old is None:
            return None
        if replicas(scale) <= replicas(request.old) or request.user.username == AUTOSCALER:
            return None
        key, cache = key_of(kind.type, scale), self._replica.cache
        cached = cache.observed(key)
        # A Scale carries its parent's resourceVersion, and nothing else of it.
        is_current = cached and cache.stored[key].version >= version_of(request.old)
        parent = cached.body if cached and is_current else await self._replica.refresher.live(key)
        if parent is None or is_owned(parent):
            return None
        return Change.scaling(kind, essentials(kind, parent), request.old, scale)

    async def _check_override(
        self, change: Change, request: Request, records: bool
    ) -> Answer | None:
        text, replica = override_text(change.new), self._replica
        if text is None or text == override_text(change.old):
            return None
        groups = replica.index.config.override_groups
        try:
            if refusal := await objection(str(text), request, groups, replica.cluster):
                return Answer(Outcome.DENIED, refusal)
        except ApiError as error:  # failing open would hand the override to anyone
            return Answer(Outcome.RETRY, f"could not ask who may override ({error}), so retry")
        if records and in_force(change.new) and not request.dry_run:
            message = f"{request.user.username} set an override until {text}"
            logs.warning(message, namespace=change.key[1], name=change.key[2])
            replica.events.add(change.key, change.uid, "OverrideSet", message)
        return None

    def _unjudged(self, cause: str, why: str) -> Answer:
        self._replica.metrics.errors.labels(cause).inc()
        message = f"poollint did not check this change because {why}"
        admits = self._settings.failure_policy == "ignore" or self._settings.mode != "enforce"
        return Answer(Outcome.UNCHECKED if admits else Outcome.FAILED, message, (message,))

    def _in_this_mode(self, answer: Answer) -> Answer:
        if self._settings.mode != "enforce" and answer.outcome is Outcome.DENIED:
            lines = f"poollint would deny this: {answer.message}".splitlines()
            answer = Answer(
                Outcome.WOULD_DENY, answer.message, (*filter(None, lines), *answer.warnings)
            )
        if self._settings.mode != "enforce" and answer.outcome is Outcome.RETRY:
            why = "poollint did not check this change because it ran out of time"
            answer = Answer(Outcome.UNCHECKED, why, (why,))
        if self._settings.mode == "audit" and answer.warnings:
            return answer._replace(warnings=())
        return answer


def _log(request: Request, answer: Answer) -> None:
    logs.info(
        "decision",
        outcome=answer.outcome,
        resource="/".join(filter(None, (request.resource.resource, request.subresource))),
        namespace=request.namespace,
        name=dig(request.new, "metadata", "name"),
        user=request.user.username,
        dry_run=request.dry_run,
        reason=answer.headline,
    )
