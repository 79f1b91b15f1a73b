"""What the operators share: fields as text, parameters, and replicas as servers of their own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from poollint.model.database import Overlap
from poollint.model.finding import Problem, not_checked
from poollint.model.origin import Origin, default_of
from poollint.model.quantity import ONE, Quantity
from poollint.model.text import Gap, Text
from poollint.parsing.versions import pgbouncer_version, postgres_major
from poollint.readers.databases.parameters import Parameters
from poollint.readers.databases.replicas import replicas
from poollint.readers.kubernetes.fields import count_at
from poollint.readers.reading import Reading
from poollint.readers.servers.templates import as_applied
from poollint.sources.objects import KubeObject, dig, mapping

if TYPE_CHECKING:
    from poollint.readers.poolers.pgbouncer.settings import Settings

PORT = 5432


def scalar(obj: KubeObject, *keys: str | int) -> Text | None:
    value = dig(obj.body, *keys)
    if value is None:
        return None
    written = str(value) if isinstance(value, str | int | float) else "not a scalar"
    return as_applied(Text(written, obj.origin.child(*keys), str(keys[-1]), assumed=obj.assumed))


def scalars(obj: KubeObject, into: Parameters | Settings, *keys: str) -> dict[str, Text]:
    """Text or a list where their mapping belongs hides them, which `into` is told."""
    for at in (keys[:depth] for depth in range(2, len(keys) + 1)):
        if (value := dig(obj.body, *at)) and not isinstance(value, dict):
            name, origin = ".".join(at), obj.origin.child(*at)
            cause, cure = "it is not a mapping", "write one `key: value` on each line, with no |"
            into.problems.append(
                not_checked(f"{name} of {obj.id}", cause, origin, cure, reach=None)
            )
            into.hide(Gap(f"{name} cannot be read"))
    found = {key: scalar(obj, *keys, key) for key in mapping(obj.body, *keys)}
    return {str(key): text for key, text in found.items() if text}


def preset(obj: KubeObject, key: str, value: str) -> Text:
    """A value that the operator writes."""
    return Text(value, _operator(obj), key, assumed=obj.assumed)


def count(obj: KubeObject, default: int, problems: list[Problem], *keys: str | int) -> Quantity:
    return count_at(obj, keys, default, problems, whose=_operator(obj))


def _operator(obj: KubeObject) -> Origin:
    return default_of(f"the {obj.kind} operator")


def major_version(obj: KubeObject, *keys: str) -> int | None:
    text = scalar(obj, "spec", *keys)
    return postgres_major(text.value) if text else None


def primary(obj: KubeObject, parameters: Parameters, *places: tuple[str, ...]) -> Reading:
    """The writable server, from the parameters at `places`, of which the last wins."""
    parameters.doubt = obj.assumed
    for keys in places:
        for name, value in scalars(obj, parameters, *keys).items():
            parameters.set(name, value)
    reading = parameters.reading(obj.id, obj.origin)
    reading.databases[0].namespace, reading.databases[0].port = obj.namespace, PORT
    return reading


def add_standbys(reading: Reading, services: list[str], servers: Quantity) -> None:
    """Services that lead to every server but the primary."""
    if servers.at_most > 1:
        _add_replicas(reading, services, servers - ONE)


def spread(reading: Reading, services: list[str], servers: Quantity, *others: str) -> None:
    """Services that lead to every server, as `others` do between them."""
    if servers.at_most > 1:
        _add_replicas(reading, services, servers)
        reading.databases[-1].overlaps = Overlap(others, servers)
    else:
        reading.databases[0].services += services


def _add_replicas(reading: Reading, services: list[str], servers: Quantity) -> None:
    server = reading.databases[0]
    reading.databases.append(replicas(server, f"{server.namespace}/{services[0]}", servers))
    reading.databases[-1].services = services


def pooler(obj: KubeObject, service: str, image: object, **presets: str) -> Settings:
    """A PgBouncer that looks every login up in the database, as all the operators' do."""
    from poollint.readers.poolers.pgbouncer.settings import Settings

    settings = Settings(f"{obj.namespace}/{service}", obj.origin, pgbouncer_version(str(image)))
    settings.pooler.namespace, settings.pooler.services = obj.namespace, [service]
    settings.pooler.listed_users = frozenset()
    settings.doubt(obj.assumed)
    for key, value in {"listen_port": str(PORT), **presets}.items():
        settings.set(key, preset(obj, key, value))
    # An operator that ships an older release does not write keys which that release lacks.
    settings.problems.clear()
    return settings


def serve_all(settings: Settings, obj: KubeObject, host: str, name: str = "*") -> None:
    at = Text(name, obj.origin)
    settings.add_entry(at, {"host": at.with_value(host)}, at)
