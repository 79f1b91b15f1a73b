"""From validated declarations to the model's, giving each number its origin."""

from collections.abc import Callable

from poollint.model.config import DeclaredWorkload
from poollint.model.origin import Origin
from poollint.model.quantity import Quantity, Setting, known
from poollint.model.text import Text
from poollint.model.workload import TrafficClass
from poollint.parsing.remotes import is_address
from poollint.readers.declarations.schema import WorkloadModel
from poollint.sources.tree import join


def number(value: float | None, origin: Origin, *, literal: bool = True) -> Quantity | None:
    name = str(origin.keys[-1])
    return None if value is None else known(value, origin, Setting(name, literal=literal))


def declared_workload(
    model: WorkloadModel, origin: Origin, spelt: Callable[[str], str], directory: str = ""
) -> DeclaredWorkload:
    """`spelt` gives the key under `origin` that a field is written as."""

    def text(field: str, value: str | None) -> Text | None:
        return None if value is None else Text(value, origin.child(spelt(field)), spelt(field))

    def time(field: str, value: float | None) -> Quantity | None:
        return number(value, origin.child(spelt(field)), literal=False)

    classes, source = origin.child(spelt("traffic")), model.source
    if source and not is_address(source):
        source = join(directory, source) or "."
    return DeclaredWorkload(
        origin,
        source=text("source", source),
        database=text("database", model.database),
        pool_size=text("pool_size", model.pool_size),
        processes=text("processes", model.processes),
        max_pods=number(model.max_pods, origin.child(spelt("max_pods"))),
        peak_rps=number(model.peak_rps, origin.child(spelt("peak_rps"))),
        hold_time=time("hold_time", model.hold_time),
        request_budget=time("request_budget", model.request_budget),
        traffic=tuple(
            TrafficClass(
                name,
                known(each.peak_rps, classes.child(name, "peak_rps")),
                known(each.hold_time, classes.child(name, "hold_time")),
            )
            for name, each in model.traffic.items()
        ),
    )
