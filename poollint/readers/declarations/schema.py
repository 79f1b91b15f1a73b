"""What may be declared. The JSON Schema for editors is generated from these models."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from poollint.catalogue.hops import HOPS
from poollint.model.origin import Keys
from poollint.parsing.durations import parse_duration
from poollint.parsing.remotes import is_address
from poollint.parsing.spelling import suggestion
from poollint.readers.declarations.sums import is_sum


def _duration(value: Any) -> float:
    if not (milliseconds := parse_duration(str(value))):
        raise ValueError("write a duration above zero with its unit, such as 40ms, 2s or 5min")
    return milliseconds


def _sum(value: str) -> str:
    if not is_sum(value):
        raise ValueError("write a number, or a sum such as ${DB_POOL_SIZE:5} + 10")
    return value


def _namespaced(value: str) -> str:
    if not re.fullmatch(r"[^/\s]+/[^/\s]+", value):
        raise ValueError("write it as namespace/name")
    return value


def _pattern(value: str) -> str:
    from poollint.parsing.ignore_patterns import MAX_DOUBLE_STARS, ignore_patterns

    try:
        ignore_patterns([value])
    except (ValueError, re.error):
        cure = f"write a gitignore pattern, with at most {MAX_DOUBLE_STARS} of **"
        raise ValueError(cure) from None
    return value


def _repository(value: str) -> str:
    if not is_address(value):
        raise ValueError("write a git address, such as https://git.example/acme/orders?ref=main")
    return value


def _hops(value: Any) -> Any:
    named = dict.fromkeys(map(str, value)) if isinstance(value, list) else value
    for name, limit in named.items() if isinstance(named, dict) else ():
        if limit is None and name not in HOPS:
            raise ValueError(f"give {name} a duration, or name one of: {', '.join(HOPS)}")
    return named


_DURATION_SCHEMA = {"type": "string", "examples": ["40ms", "2s", "5min"]}
Count = Annotated[int, Field(ge=0, le=10**9)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
Rate = Annotated[float, Field(gt=0, le=10**9)]
Duration = Annotated[float, BeforeValidator(_duration), WithJsonSchema(_DURATION_SCHEMA)]
Sum = Annotated[str, AfterValidator(_sum), WithJsonSchema({"type": ["integer", "string"]})]
Namespaced = Annotated[str, AfterValidator(_namespaced)]
Host = Annotated[str, Field(pattern=r"^[\w./:*\[\]-]+$")]
Timeouts = dict[str, Duration | None]
Hops = Annotated[Timeouts, BeforeValidator(_hops, json_schema_input_type=Timeouts | list[str])]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        for key in value.keys() - cls.model_fields.keys():
            raise UnknownKeyError(key, list(cls.model_fields))
        return {key: each for key, each in value.items() if each is not None}


class UnknownKeyError(ValueError):
    def __init__(self, key: str, keys: list[str]) -> None:
        advice = suggestion(key.lower(), keys, f"expected one of {', '.join(keys)}")
        super().__init__(f"unknown key; {advice}")
        self.key = key


class LimitedModel(Model):
    environments: list[str] = []
    """The environments that this holds in, as globs. By default it holds in all."""


class DatabaseModel(LimitedModel):
    hosts: list[Host] = []
    """The names that clients reach it by, each with or without a port."""
    secrets: list[Namespaced] = []
    """Whoever takes a database address from one of these Secrets reaches this database."""
    terraform: str = ""
    """The resource that creates it, such as aws_db_instance.orders."""
    max_connections: Positive | None = None
    reserved: Count | None = None
    """Slots that applications cannot use. PostgreSQL keeps 3."""
    margin: Count | None = None
    """Slots to leave free. The default is 5."""
    cores: Positive | None = None
    other_clients: dict[str, Count] = {}
    """Connections from outside this repository or cluster, by name."""
    idle_timeouts: Hops = {}
    """Hops that drop idle connections: a name and a duration, or a well-known name alone."""


class TrafficModel(Model):
    peak_rps: Rate
    hold_time: Duration


class WorkloadModel(Model):
    source: str | None = None
    """The directory or git address of its application, where that cannot be worked out."""
    database: Host | None = None
    """A key of `databases`, or host[:port][/name], where its host cannot be read; or `none`."""
    pool_size: Sum | None = None
    """Connections per process, overflow included."""
    processes: Sum | None = None
    """Processes per pod."""
    max_pods: Positive | None = None
    """The most pods before any surge, for a DaemonSet or a scaler that is out of sight."""
    peak_rps: Rate | None = None
    """Requests a second at peak, across the whole workload."""
    hold_time: Duration | None = None
    """How long a request keeps its connection, on average."""
    request_budget: Duration | None = None
    """How long a caller waits for an answer."""
    traffic: dict[str, TrafficModel] = {}
    """Further classes of work that share the pool, such as reports."""


class LimitedWorkloadModel(WorkloadModel, LimitedModel):
    pass


_OneOrMore = Annotated[
    list[LimitedWorkloadModel],
    Field(min_length=1),
    BeforeValidator(
        lambda value: value if isinstance(value, list) else [value],
        json_schema_input_type=LimitedWorkloadModel | list[LimitedWorkloadModel],
    ),
]


class PoolerModel(LimitedModel):
    config: str
    """The path of its pgbouncer.ini."""
    hosts: list[Host] = []
    pods: Positive | None = None
    version: Annotated[str, Field(pattern=r"^\d{1,3}\.\d{1,3}(\.\d+)?$")] | None = None


class ChartModel(Model):
    path: str
    values: list[str] = []
    release: str = ""
    namespace: str = ""


class EnvironmentModel(Model):
    paths: list[str] = []
    """Plain manifests: files or directories."""
    overlays: list[str] = []
    charts: list[ChartModel] = []


class PolicyModel(Model):
    count_terminating_pods: bool = False
    """Budget for the old pods of a rollout too."""
    override_groups: list[str] = []
    """The groups that may set the webhook's override annotation."""


class ConfigModel(Model):
    """What no other file in the repository says."""

    model_config = ConfigDict(title="poollint.yaml")

    databases: dict[str, DatabaseModel] = {}
    workloads: dict[Namespaced, _OneOrMore] = {}
    """Of a list, each environment takes the first that holds in it."""
    images: dict[str, Any] = {}  # checked by its subclass, which is slow to build
    poolers: dict[str, PoolerModel] = {}
    environments: dict[str, EnvironmentModel] = {}
    rules: dict[str, Literal["off", "info", "warning", "error"]] = {}
    policy: PolicyModel = PolicyModel()
    exclude: list[Annotated[str, AfterValidator(_pattern)]] = []
    """Files not to read, as gitignore patterns."""
    sources: list[Annotated[str, AfterValidator(_repository)]] = []
    """The git repositories of applications, for `poollint pull` to bring."""
    mirrors: dict[Annotated[str, Field(min_length=1)], Annotated[str, Field(min_length=1)]] = {}
    """From the start of an address to another address, or to a directory."""


def faults(error: ValidationError) -> Iterator[tuple[Keys, str]]:
    """Each fault's place and cause. The value is left out, since it may be a password."""
    for fault in error.errors():
        keys = tuple(key for key in fault["loc"] if key != "[key]")
        cause = fault.get("ctx", {}).get("error")
        if isinstance(cause, UnknownKeyError):
            keys += (cause.key,)
        if fault["type"] == "unexpected_keyword_argument":
            cause = "unknown key; docs/catalogue.md lists an image's keys"
        if fault["type"] == "tuple_type":
            cause = "write a list"
        if fault["type"] in ("model_type", "dataclass_type"):
            cause = "write a mapping of keys to values"
        yield keys, str(cause or fault["msg"][0].lower() + fault["msg"][1:])
