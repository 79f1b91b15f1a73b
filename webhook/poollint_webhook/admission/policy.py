"""The policy: deny only a change that creates a proven error or makes one worse."""

from __future__ import annotations

import asyncio

from poollint.readers.context import Kind
from poollint.sources.cluster import ApiError, essentials
from poollint.sources.objects import Json, dig
from poollint_webhook import logs
from poollint_webhook.admission.change import Change, replicas
from poollint_webhook.admission.decision import Decision, NotReadyError
from poollint_webhook.admission.override import in_force, objection, override_text
from poollint_webhook.admission.review import HARMLESS, Answer, Request
from poollint_webhook.cluster.cache import key_of
from poollint_webhook.cluster.kinds import JUDGED, is_counted_with_its_owner
from poollint_webhook.cluster.replica import Replica
from poollint_webhook.cluster.watch import version_of
from poollint_webhook.outcome import Outcome

# It scales only within a maximum that was judged when that was written.
AUTOSCALER = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
_BY_RESOURCE = {(kind.group, kind.plural): kind for kind in JUDGED.values()}


class Admission:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._settings = replica.settings
        self._turn = asyncio.Lock()

    async def answer(self, request: Request, deadline: float) -> Answer:
        try:
            answer = await self._judge(request, deadline)
        except NotReadyError as error:
            answer = self._unjudged("unready", f"it is not ready ({error})")
        except ApiError as error:
            answer = self._unjudged("api", f"a call to the API server failed ({error})")
        except Exception:
            logs.bug("a request could not be judged", uid=request.uid)
            answer = self._unjudged("internal", "of an internal error; its log has the details")
        answer = self._in_this_mode(answer)
        if answer is not HARMLESS:
            _log(request, answer)
        return answer

    async def _judge(self, request: Request, deadline: float) -> Answer:
        kind = _BY_RESOURCE.get((request.resource.group, request.resource.resource))
        if kind is None or request.new is None or request.operation not in ("CREATE", "UPDATE"):
            return HARMLESS
        if request.subresource:
            change = await self._scaling(kind, request, request.new)
        elif is_counted_with_its_owner(kind.type, request.new):
            change = None
        else:
            change = Change.between(kind, request.old, request.new)
            if refusal := self._check_override(change, request):
                return Answer(Outcome.DENIED, refusal)
        if change is None or change.is_routine():
            return HARMLESS
        decision = Decision(self._replica, change, self._turn, deadline, request.dry_run)
        answer = await decision.make()
        if answer.outcome is Outcome.OVERRIDDEN and not request.dry_run:
            message = f"{request.user.username} overrode a denial: {answer.headline}"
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
        if cached and cache.stored[key].version >= version_of(request.old):
            return Change.scaling(kind, cached.body, request.old, scale)
        parent = await self._replica.refresher.live(key)
        if parent is None or is_counted_with_its_owner(kind.type, parent):
            return None
        return Change.scaling(kind, essentials(kind, parent), request.old, scale)

    def _check_override(self, change: Change, request: Request) -> str:
        text = override_text(change.new)
        if text is None or text == override_text(change.old):
            return ""
        refusal = objection(text, request.user, self._replica.index.config.override_groups)
        if in_force(change.new) and not (refusal or request.dry_run):
            message = f"{request.user.username} set an override until {text}"
            logs.warning(message, namespace=change.key[1], name=change.key[2])
            self._replica.events.add(change.key, change.uid, "OverrideSet", message)
        return refusal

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
