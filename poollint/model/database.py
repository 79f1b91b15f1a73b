"""A database server: one connection limit, shared by all its databases."""

from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.model.origin import Origin, default_of
from poollint.model.pooler import Pooler
from poollint.model.quantity import Quantity, Setting, known

SUPERUSER_SLOTS = known(3, default_of("PostgreSQL"), Setting("superuser_reserved_connections"))
DEFAULT_MARGIN = known(5, default_of("poollint"), Setting("margin"))


class Cutoff(NamedTuple):
    """Something that ends connections which have been idle, or open, for too long."""

    name: str  # "idle_session_timeout", "the AWS Network Load Balancer"
    limit: Quantity
    silent: bool = False  # drops the flow without telling the client, so a pre-ping can hang
    by_age: bool = False  # counts from opening, so only a lifetime answers it


class Overlap(NamedTuple):
    """Other Services of the namespace that lead to the same servers, the primary's first."""

    services: tuple[str, ...]
    servers: Quantity


@dataclass(slots=True, eq=False)
class Database:
    name: str  # the declared key, else namespace/name
    origin: Origin
    max_connections: Quantity
    reserved: Quantity
    engine: str = "postgresql"
    version: int | None = None  # the major version
    margin: Quantity = DEFAULT_MARGIN
    cores: Quantity | None = None
    other_clients: dict[str, Quantity] = field(default_factory=dict)
    cutoffs: list[Cutoff] = field(default_factory=list)  # the server's own, and declared hops
    statement_timeout: Quantity | None = None
    idle_in_transaction_timeout: Quantity | None = None
    proxies: list[Pooler] = field(default_factory=list)  # hosted in front of it
    role_limits: dict[str, Quantity] = field(default_factory=dict)
    overlaps: Overlap | None = None

    # How clients find it. One that runs in a container is found by Service selectors.
    namespace: str = ""
    port: int | None = None
    services: list[str] = field(default_factory=list)  # that an operator creates
    secrets: list[str] = field(default_factory=list)  # namespace/name: their users reach it
    host_patterns: list[str] = field(default_factory=list)  # globs; only a unique match counts
    hosts: list[str] = field(default_factory=list)  # declared, or found by the linker

    @property
    def can_be_named(self) -> bool:
        """Whether a declaration has anything to match it by."""
        return bool(self.namespace or self.hosts or self.secrets)

    @property
    def is_only_declared(self) -> bool:
        return self.origin.keys[:1] == ("databases",)

    @property
    def is_nameless(self) -> bool:
        """Nothing is known of it but that a client connects."""
        is_placed = self.can_be_named or self.host_patterns or self.is_only_declared
        return not is_placed and bool(self.max_connections.unknowns)

    @property
    def usable(self) -> Quantity:
        return self.max_connections - self.reserved - self.margin
