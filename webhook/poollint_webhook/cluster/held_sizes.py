"""The sizes that running pods still hold, after a ConfigMap has been edited downwards."""

from dataclasses import replace
from typing import NamedTuple

from poollint.model.old_pods import HELD, is_edited_in_place, stored_sizes, surpluses
from poollint.model.quantity import known
from poollint.model.workload import Workload
from poollint.readers.reading import Reading
from poollint.sources.objects import ObjectKey, dig
from poollint_webhook.cluster.cache import Cache


class _Held(NamedTuple):
    workload: Workload  # as it read before the edit
    pods: float  # the fewest that it could run since
    template: object  # the pods restart when this changes


class HeldSizes:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._held: dict[ObjectKey, _Held] = {}

    def note(self, key: ObjectKey, before: Reading, after: Reading) -> bool:
        """Whether this new reading of a stored object changes what is held."""
        held = self._held.pop(key, None)
        if not (before.workloads and after.workloads) or key[0][1].endswith("Job"):
            return bool(held)
        was, now = before.workloads[0], after.workloads[0]
        if not (held or is_edited_in_place(stored_sizes(was), stored_sizes(now))):
            return False
        obj = self._cache.observed(key)
        template = obj and dig(obj.body, "spec", "template")
        held = held or _Held(was, was.scale.steady().value, template)
        if held.template == template:
            self._held[key] = held._replace(pods=min(held.pods, now.scale.steady().value))
        return True

    def added_to(self, key: ObjectKey, reading: Reading) -> Reading:
        if not (reading.workloads and (held := self._held.get(key))):
            return reading
        now = reading.workloads[0]
        pods = known(min(held.pods, now.scale.steady().value), now.origin).assuming(HELD)
        return replace(
            reading, workloads=[*reading.workloads, *surpluses(now, held.workload, pods)]
        )
