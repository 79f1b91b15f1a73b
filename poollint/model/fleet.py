"""One environment, joined up: Workload -> Pool -> (Pooler) -> Database."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.model.account import Accounted
from poollint.model.database import Cutoff, Database
from poollint.model.finding import Problem
from poollint.model.measured import Measured
from poollint.model.pool import Pool
from poollint.model.pooler import Entry, Pooler
from poollint.model.quantity import ONE, ZERO, Quantity, Vary, as_is, greatest, total
from poollint.model.text import Missing, gap_behind
from poollint.model.workload import Workload


@dataclass(slots=True, eq=False)
class Client:
    """A pool, and the way that its connections take."""

    workload: Workload | None  # None for a file that no workload uses
    pool: Pool
    database: Database | None = None  # None if a pooler refuses it, or no workload runs it
    pooler: Pooler | None = None
    entry: Entry | None = None
    proxy: Pooler | None = None  # a hosted pooler, which has a share of the server and no pods
    cutoffs: tuple[Cutoff, ...] = ()  # hops between the pool and whatever it connects to
    route: str = ""  # how the link was made, for --verbose
    assumed: str = ""  # why the link is not proven
    # Of an init container: its pod's other clients of the same server, which it makes way for.
    followed_by: tuple[Client, ...] = ()

    @property
    def subject(self) -> str:
        return self.workload.id if self.workload else self.pool.origin.path or self.pool.library

    @property
    def name(self) -> str:
        several = self.workload is not None and len(self.workload.pools) > 1
        return f"{self.subject} ({self.pool.name})" if several and self.pool.name else self.subject

    @property
    def target(self) -> Pooler | Database | None:
        """What it logs in to."""
        return self.pooler or self.database

    def shares_pod_with(self, pooler: Pooler) -> bool:
        return self.workload is not None and self.workload.scale is pooler.scale

    @property
    def request_budget(self) -> Quantity | None:
        if self.workload is None or self.pool.shadowed:
            return None
        return self.workload.traffic.request_budget

    @property
    def is_counted(self) -> bool:
        return not self.pool.shadowed or self.pool.stage == "init"

    @property
    def guess(self) -> Quantity | None:
        """What bounds its pool, where that is a default which unread code may override."""
        workload, pool = self.workload, self.pool
        if not (workload and pool.is_serving) or pool.is_product or pool.size.value <= 1:
            return None
        bound = pool.size
        if pool.threads and pool.threads.value <= pool.max_size().value:
            if workload.source:
                return None
            bound = pool.threads
        # A doubt that can only lower it is harmless, and a pool with no bound has its own finding.
        if bound.doubt != "assumed" or bound.origin.document or bound.value == bound.at_most:
            return None
        # Source that was followed to its end bears a default out, whatever a Secret might add.
        is_read = all(gap_behind(why).kind is not Missing.OTHER for why in bound.assumptions)
        return None if workload.source and is_read else bound

    def unknown_terms(self) -> dict[str, Quantity]:
        """Each by the key of poollint.yaml that would supply it."""
        if self.workload is None or not self.is_counted:
            return {}
        terms = {"pool_size": self.pool.per_process(), "processes": self.pool.processes}
        if not self.workload.scale.no_ceiling:
            terms["max_pods"] = self.workload.scale.peak()
        return {key: term for key, term in terms.items() if term.unknowns}

    def connections(self, pods: Quantity, vary: Vary = as_is) -> Quantity:
        return (self._per_pod(vary) * pods).assuming(self.assumed) if self.is_counted else ZERO

    def _per_pod(self, vary: Vary) -> Quantity:
        own, processes = self.pool.per_process(vary), vary(self.pool.processes)
        own = own if processes == ONE else own * processes
        if self.pool.no_more and own.is_known:
            own = own.assuming(self.pool.no_more, own.at_least)
        if not self.followed_by:
            return own
        later = total(client._per_pod(vary) for client in self.followed_by)
        return greatest(own - later, ZERO)


class Cluster(NamedTuple):
    """Where an environment runs. Two environments in one cluster are alternatives."""

    name: str = ""
    stage: str = ""  # prod, for prod-eu
    is_deployed: bool = False  # a deployer names it, and not just a file or a directory
    is_live: bool = False  # Argo CD or Flux keeps it running; a profile may be only a choice
    borrowed: frozenset[str] = frozenset()  # objects that nothing places in one environment


class Share(NamedTuple):
    """Another cluster's part in a server."""

    name: str  # the cluster's
    fleet: Fleet
    database: Database  # the same server, as that fleet knows it
    assumed: str
    counted_here: frozenset[str]  # workloads that stand in both fleets but run once


@dataclass(slots=True, eq=False)
class Fleet:
    environment: str
    workloads: list[Workload] = field(default_factory=list)  # those with pools
    clients: list[Client] = field(default_factory=list)
    poolers: dict[Pooler, list[Client]] = field(default_factory=dict)
    databases: dict[Database, list[Client]] = field(default_factory=dict)  # direct or pooled
    backends: dict[tuple[Pooler, str], Database] = field(default_factory=dict)  # by entry name
    # Pools that are in no total but may reach this database, so that its total is not complete.
    strays: dict[Database, list[Client]] = field(default_factory=dict)
    shares: dict[Database, list[Share]] = field(default_factory=dict)
    # The possible clients and unread inputs that may reach a database, in groups that many share.
    unseen: dict[Database, list[list[str]]] = field(default_factory=dict)
    unused: list[Database] = field(default_factory=list)  # no application in sight uses these
    account: list[Accounted] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)  # every workload's id, with a pool or not
    partial: bool = False  # some of its manifests could not be read
    count_terminating_pods: bool = False
    measured: Measured | None = None
