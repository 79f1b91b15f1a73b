"""Something that runs pods, how many it can run, and the traffic that they serve."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.model.origin import NOWHERE, Origin
from poollint.model.pool import Pool
from poollint.model.quantity import UNLIMITED, Quantity, Vary, as_is, derive, greatest, known


class Surge(NamedTuple):
    """The extra pods of a rollout."""

    amount: int
    percent: bool = False
    origin: Origin = NOWHERE
    assumed: str = ""

    def peak(self, pods: float) -> float:
        if pods == UNLIMITED:
            return pods
        # Whole numbers, as in Kubernetes: 28% of 25 is 7, which floats round up to 8.
        extra = (pods * self.amount + 99) // 100 if self.percent else self.amount
        # One rollout never makes more new pods than there are replicas.
        return pods + min(extra, pods)


@dataclass(slots=True)
class Scale:
    ceilings: list[Quantity]  # its own replicas first, then each autoscaler's maximum
    surge: Surge | None = None
    drains: bool = False  # replacements start while old pods are still terminating
    slow_to_stop: Origin | None = None  # a preStop hook, or a long grace period
    pods_each: int = 1  # pods per replica, for a scaler that counts Jobs
    twin: Scale | None = None  # a second set that runs beside this one in a release
    no_ceiling: str = ""  # why more pods than were counted may run, as a clause

    def steady(self, vary: Vary = as_is) -> Quantity:
        ceilings = self.ceilings if vary is as_is else [vary(each) for each in self.ceilings]
        if self.pods_each != 1:
            return derive(lambda counts: max(counts) * self.pods_each, ceilings)
        top = ceilings[0]
        for ceiling in ceilings:
            if ceiling.assumptions or ceiling.unknowns:
                return greatest(*ceilings)
            top = ceiling if ceiling.value > top.value else top
        return top

    def peak(self, vary: Vary = as_is) -> Quantity:
        pods, surge = self.steady(vary), self.surge
        if surge and not (surge.assumed or pods.assumptions or pods.unknowns):
            pods = known(surge.peak(pods.value), pods.origin)
        elif surge:
            proven = pods.at_least if surge.assumed else surge.peak(pods.at_least)
            doubts = (*pods.assumptions, surge.assumed) if surge.assumed else pods.assumptions
            most = surge.peak(pods.at_most)
            pods = Quantity(
                surge.peak(pods.value), proven, most, pods.origin, None, doubts, pods.unknowns
            )
        return pods + self.twin.peak(vary) if self.twin else pods

    def draining(self, vary: Vary = as_is) -> Quantity:
        if not self.drains:
            return self.peak(vary)
        pods = self.steady(vary)
        return pods + pods + self.twin.draining(vary) if self.twin else pods + pods


ORDINARY = "requests"  # the traffic class that a plain peak_rps and hold_time make


class TrafficClass(NamedTuple):
    name: str
    peak_rps: Quantity
    hold_time: Quantity


class Traffic(NamedTuple):
    classes: tuple[TrafficClass, ...] = ()  # a plain peak_rps and hold_time make one class
    hold_time: Quantity | None = None  # of ordinary requests; it can be declared without a rate
    request_budget: Quantity | None = None
    # Measured connections that come with no rate, by what they are: in use, or waited for.
    unrated: tuple[tuple[str, Quantity], ...] = ()

    @property
    def figures(self) -> list[Quantity]:
        """Empty where nothing says how busy it is."""
        return [each.peak_rps for each in self.classes] + [figure for _, figure in self.unrated]


NO_TRAFFIC = Traffic()


@dataclass(slots=True, eq=False)
class Workload:
    kind: str
    namespace: str
    name: str
    origin: Origin
    scale: Scale
    pools: list[Pool] = field(default_factory=list)
    traffic: Traffic = NO_TRAFFIC
    database: str = ""  # declared, for pools whose host cannot be read
    source: str = ""  # the directory of its application, and below it the link that found it
    link: str = ""
    # The same workload in each other cluster that serves a part of its declared traffic.
    namesakes: dict[str, Workload] = field(default_factory=dict, repr=False)

    def serving_pods(self, vary: Vary = as_is) -> Quantity:
        """The pods that its traffic is spread over."""
        others = (each.scale.steady(vary) for each in self.namesakes.values())
        return sum(others, self.scale.steady(vary))

    @property
    def serving_pools(self) -> list[Pool]:
        return [pool for pool in self.pools if pool.is_serving]

    @property
    def id(self) -> str:
        return f"{self.namespace}/{self.name}"
