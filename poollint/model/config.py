"""What poollint.yaml and annotations declare. Paths are relative to the checked tree's root."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from poollint.model.database import Cutoff
from poollint.model.finding import Severity
from poollint.model.origin import Origin
from poollint.model.pooler import Version
from poollint.model.quantity import Quantity
from poollint.model.text import Text
from poollint.model.workload import TrafficClass

if TYPE_CHECKING:
    from poollint.model.catalogue import Entry

ANNOTATION_PREFIX = "poollint.io/"


@dataclass(slots=True)
class DeclaredDatabase:
    origin: Origin
    hosts: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    terraform: str = ""  # the resource that creates it, such as aws_db_instance.orders
    max_connections: Quantity | None = None
    reserved: Quantity | None = None
    margin: Quantity | None = None
    cores: Quantity | None = None
    other_clients: dict[str, Quantity] = field(default_factory=dict)
    cutoffs: list[Cutoff] = field(default_factory=list)
    environments: tuple[str, ...] = ()  # globs; it holds everywhere if there are none


@dataclass(slots=True)
class DeclaredWorkload:
    origin: Origin
    source: Text | None = None
    database: Text | None = None
    pool_size: Text | None = None  # a sum of integers and variables: "${DB_POOL_SIZE:5} + 10"
    processes: Text | None = None  # the same
    max_pods: Quantity | None = None
    peak_rps: Quantity | None = None
    hold_time: Quantity | None = None
    request_budget: Quantity | None = None
    traffic: tuple[TrafficClass, ...] = ()
    environments: tuple[str, ...] = ()
    otherwise: DeclaredWorkload | None = None  # for the environments that this one leaves out


@dataclass(slots=True)
class DeclaredPooler:
    origin: Origin
    config: str
    hosts: list[str]
    pods: Quantity | None
    version: Version | None
    environments: tuple[str, ...] = ()


class DeclaredChart(NamedTuple):
    path: str
    values: tuple[str, ...] = ()
    release: str = ""
    namespace: str = ""


class DeclaredEnvironment(NamedTuple):
    origin: Origin
    paths: tuple[str, ...] = ()  # plain manifests: files or directories
    overlays: tuple[str, ...] = ()
    charts: tuple[DeclaredChart, ...] = ()


@dataclass(slots=True)
class Config:
    databases: dict[str, DeclaredDatabase] = field(default_factory=dict)
    workloads: dict[str, DeclaredWorkload] = field(default_factory=dict)
    poolers: dict[str, DeclaredPooler] = field(default_factory=dict)
    environments: dict[str, DeclaredEnvironment] = field(default_factory=dict)
    images: tuple[Entry, ...] = ()
    rules: dict[str, Severity | None] = field(default_factory=dict)  # None is off
    count_terminating_pods: bool = False
    override_groups: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore patterns, relative to `directory`
    directory: str = ""
    mirrors: dict[str, str] = field(default_factory=dict)  # to an address, or to a directory
    sources: tuple[Text, ...] = ()  # the addresses of applications' repositories
