"""What a workload's image holds that its manifest does not show, as annotations.

Each workload is read with its source and without. Reading it again with one variable changed
shows whether a figure follows that variable, and what it falls back to. Workloads that differ
only in where they connect share those further readings.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import orjson

from poollint.deployments import find_environments
from poollint.model.config import ANNOTATION_PREFIX, Config, DeclaredWorkload
from poollint.model.finding import Problem, Trouble
from poollint.model.pool import Address, Pool
from poollint.model.quantity import ONE, UNLIMITED, Quantity, total
from poollint.model.text import Gap, Text, gap_behind
from poollint.readers.containers.applications import Applications
from poollint.readers.containers.container import Container
from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.readers.registry.kinds import DEFINING, images_in, read_object
from poollint.readers.registry.programs import read_program
from poollint.readers.registry.store import Store
from poollint.sources.objects import KubeObject, mapping
from poollint.sources.parallel import in_parallel
from poollint.sources.tree import Tree

POOL_SIZE, PROCESSES, DATABASE = _NAMES = tuple(
    ANNOTATION_PREFIX + name for name in ("pool-size", "processes", "database")
)
_VARIABLE = re.compile(r"[\w.-]+", re.A)
_WHERE_TO = re.compile(r"(?<=://)[^?;\s]*")  # a URL's login, host and path
_ANNOTATION = re.compile(rb'"%s[^"]*":"[^"]*"' % ANNOTATION_PREFIX.encode())
_WORKLOADS_TO_A_BATCH = 10
Pick = Callable[[Pool], Quantity | None]


@dataclass
class ImageSettings:
    obj: KubeObject
    environment: str
    annotations: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # clauses: what no annotation can say

    @property
    def missing(self) -> dict[str, str]:
        present = mapping(self.obj.body, "metadata", "annotations")
        return {key: value for key, value in self.annotations.items() if present.get(key) != value}


def find_image_settings(
    tree: Tree, config: Config, problems: list[Problem], wanted: str | None = None
) -> Iterator[ImageSettings]:
    """For each workload with a pool and a source. What cannot be read goes into `problems`."""
    sources = {
        key: DeclaredWorkload(one.origin, one.source) for key, one in config.workloads.items()
    }
    config = replace(config, workloads=sources)
    environments, deployed = find_environments(tree, config, DEFINING)
    applications = _Probe(tree, config, deployed)
    applications.expect(image for each in environments for image in images_in(each.objects))
    for environment in (each for each in environments if wanted in (None, each.name)):
        problems += environment.problems
        context = Context(Store(environment.objects), config, read_program, applications)
        # The first reading links each to its source. The others leave nothing that is needed.
        read = (_Workload(obj, context, applications) for obj in environment.objects)
        workloads = [each for each in read if each.has_source]
        found = in_parallel(_Workload.image_settings, workloads, _WORKLOADS_TO_A_BATCH)
        for workload, (annotations, notes) in zip(workloads, found, strict=True):
            yield ImageSettings(workload.obj, environment.name, annotations, notes)
    problems += applications.problems + applications.unpulled


def as_declared(address: Address) -> str:
    """In the form that a workload's `database` takes."""
    port, name = address.port, address.database
    return f"{address.host}{f':{port}' if port else ''}{f'/{name}' if name else ''}"


class _Probe(Applications):
    """Sets or unsets a variable in the pod before its image is put under it."""

    def __init__(self, tree: Tree, config: Config, deployed: set[str]) -> None:
        super().__init__(tree, config, deployed)
        self.changes: dict[str, str | None] = {}
        self.containers: list[Container] = []
        self.given: set[str] = set()  # the variables that the pod sets
        self.shared: dict[str, dict[str, str]] = {}  # annotations, by `likeness`

    def attach(self, container: Container, workload_id: str, declared: Text | None = None) -> str:
        self.given.update(container.env.variables)
        self.containers.append(container)
        for name, value in self.changes.items():
            container.env.variables.pop(name, None)
            if value is not None:
                container.env.variables[name] = Text(value, container.origin, name)
        return super().attach(container, workload_id, declared)


class _CannotSayError(Exception):
    """The argument is a clause that says why."""


class _Workload:
    def __init__(self, obj: KubeObject, context: Context, probe: _Probe) -> None:
        self.obj, self._context, self._probe = obj, context, probe
        self._pools = self._with_source({})
        self._pod, self._given = probe.containers, probe.given
        self._containers = [each for each in self._pod if each.application]
        self.has_source = bool(self._pools and self._containers)
        self._bare: dict[tuple[tuple[str, str], ...], Reading] = {}

    def image_settings(self) -> tuple[dict[str, str], list[str]]:
        """Its annotations, and its notes."""
        if (likeness := self._likeness()) in self._probe.shared:
            return self._probe.shared[likeness], []
        found, bare = ImageSettings(self.obj, ""), _serving(self._without_source({}))
        present = mapping(self.obj.body, "metadata", "annotations")
        for name, write, is_plain in (
            (POOL_SIZE, self._size, self._shows_size(bare)),
            (PROCESSES, self._processes, self._shows_processes(bare)),
        ):
            try:
                if name in present or not is_plain:
                    found.annotations[name] = write()
            except _CannotSayError as error:
                found.notes.append(f"{name} is left out: {error}")
        if database := self._database(found.annotations):
            found.annotations[DATABASE] = database
        self._verify(found)
        self._bare.clear()
        if not (found.notes or DATABASE in found.annotations):  # which name its own things
            self._probe.shared[likeness] = found.annotations
        return found.annotations, found.notes

    def _likeness(self) -> str:
        """All that its figures can depend on. Of addresses, only which are the same counts."""
        places: dict[str, str] = {}

        def told(text: Text) -> object:
            value = _WHERE_TO.sub(lambda at: places.setdefault(at[0], str(len(places))), text.value)
            return value, text.name, text.secret, bool(text.assumed), [g.kind for g in text.gaps]

        body = orjson.dumps(self.obj.body, option=orjson.OPT_NON_STR_KEYS, default=str)
        parts: list[object] = [self.obj.kind, _ANNOTATION.findall(body), sorted(self._given)]
        for one in self._pod:
            parts += one.name, one.image, one.job, one.is_init, one.directory, one.ports
            parts += id(one.application), len(one.env.unseen), list(one.unseen_mounts)
            parts += [(k, told(v)) for k, v in (*one.env.variables.items(), *one.files.items())]
            parts += len(one.command or ()), [told(word) for word in one.written_command]
        hosts = [pool.address.host or "" for pool in self._pools]
        for pool, host in zip(self._pools, hosts, strict=True):
            figures = filter(None, (*pool.sizes, pool.threads, pool.min_size, pool.processes))
            parts += [(each.value, each.doubt, each.setting) for each in figures]
            parts += pool.name, pool.kind, hosts.index(host), [host in each for each in places]
        return repr(parts)

    def _with_source(self, changes: dict[str, str | None]) -> list[Pool]:
        self._probe.changes, self._probe.containers, self._probe.given = changes, [], set()
        return _serving(read_object(_annotated(self.obj, {}), self._context) or Reading())

    def _without_source(self, annotations: dict[str, str]) -> Reading:
        if (key := tuple(annotations.items())) not in self._bare:
            context = self._context._replace(applications=None)
            self._bare[key] = read_object(_annotated(self.obj, annotations), context) or Reading()
        return self._bare[key]

    def _shows_size(self, bare: list[Pool]) -> bool:
        shown, real = (total(pool.per_process() for pool in each) for each in (bare, self._pools))
        return shown.is_known and shown.value == real.value

    def _shows_processes(self, bare: list[Pool]) -> bool:
        shown, real = bare[0].processes if bare else ONE, self._pools[0].processes
        same = shown.value == real.value and _variable(shown) == _variable(real)
        return same and shown.is_known and not real.unknowns

    def _size(self) -> str:
        """Of the server that gets the most, since a declared size applies to each server."""
        loads = _per_pod(self._pools)
        busiest = max(loads, key=loads.__getitem__)
        terms = []
        for at, pool in enumerate(self._pools):
            if pool.address.host != busiest:
                continue
            is_bound = pool.per_process().value < pool.max_size().value
            if is_bound and not pool.max_size().unknowns:
                terms.append(self._term(at, lambda one: one.threads, is_a_bound=True))
            else:
                terms.append(self._term(at, lambda one: one.size))
                terms += [self._term(at, lambda one: one.overflow)] if pool.overflow else []
        return " + ".join([term for term in terms if term != "0"] or ["0"])

    def _processes(self) -> str:
        if len({pool.processes.value for pool in self._pools}) > 1:
            raise _CannotSayError("its programs run different numbers of processes")
        return self._term(0, lambda pool: pool.processes)

    def _require_declarable(self, quantity: Quantity, *, is_a_bound: bool) -> None:
        # What is declared counts as known, so a guess is never declared. A default that only an
        # unreadable Secret could override is no guess about the image.
        unseen = {_source(gap.reason) for each in self._containers for gap in each.env.unseen}
        guesses = [why for why in quantity.assumptions if _source(why) not in unseen]
        if quantity.unknowns:
            raise _CannotSayError(quantity.unknowns[0])
        if guesses and not is_a_bound:
            raise _CannotSayError(f"it is only assumed that {guesses[0]}")
        if quantity.value == UNLIMITED:
            raise _CannotSayError("its pool has no limit")

    def _term(self, at: int, pick: Pick, *, is_a_bound: bool = False) -> str:
        quantity = pick(self._pools[at])
        assert quantity
        self._require_declarable(quantity, is_a_bound=is_a_bound)

        def when(name: str, value: str | None) -> float | None:
            is_same = value is None and name not in self._given
            pools = self._pools if is_same else self._with_source({name: value})
            found = pick(pools[at]) if len(pools) == len(self._pools) else None
            return found.value if found and not found.unknowns else None

        number = int(quantity.value)
        commands = (command for each in self._containers for command in each.commands)
        in_scripts = (w.name for each in commands for w in each.argv if str(number) in w.value)
        for name in dict.fromkeys([_variable(quantity), *in_scripts]):
            if _VARIABLE.fullmatch(name) and when(name, str(number + 1)) == number + 1:
                fallback = when(name, None)
                default = "" if fallback in (None, UNLIMITED) else f":{fallback:.0f}"
                return f"${{{name}{default}}}"
        return str(number)

    def _database(self, annotations: dict[str, str]) -> str:
        """The one host that its pools name, where only the image says so."""
        address = self._pools[0].address
        host, document = address.host, address.origin.document
        if not host or address.assumed or any(p.address.host != host for p in self._pools):
            return ""
        shown = {pool.address.host for pool in _serving(self._without_source(annotations))}
        variables = (text for each in self._containers for text in each.env.variables.values())
        is_secret = any(text.secret and host in text.value.lower() for text in variables)
        is_secret |= bool(document and document.secret)
        if host in shown or is_secret or not _VARIABLE.fullmatch(host):
            return ""
        is_plain = _VARIABLE.fullmatch(address.database or "")
        return as_declared(address if is_plain else replace(address, database=None))

    def _verify(self, found: ImageSettings) -> None:
        """Read it as the webhook will."""
        reading = self._without_source(found.annotations)
        shown, real = (sum(_per_pod(each).values()) for each in (_serving(reading), self._pools))
        stale = (problem for problem in reading.problems if problem.trouble is Trouble.STALE)
        if shown > real and any(problem.aspect in found.annotations for problem in stale):
            found.annotations = {k: v for k, v in found.annotations.items() if k == DATABASE}
            found.notes.append(
                "its manifest shows more connections than its image opens, which an annotation "
                "cannot lower; put the image's command in the manifest, or lower the variable"
            )
        elif shown != real and not found.notes:
            found.notes.append(
                f"its manifest alone counts {shown:g} a pod, and its source {real:g}"
            )


def _annotated(obj: KubeObject, annotations: dict[str, str]) -> KubeObject:
    """With these in place of whatever an earlier run wrote."""
    present = mapping(obj.body, "metadata", "annotations")
    kept = {key: value for key, value in present.items() if key not in _NAMES}
    metadata = mapping(obj.body, "metadata") | {"annotations": kept | annotations}
    return replace(obj, body=obj.body | {"metadata": metadata})


def _serving(reading: Reading) -> list[Pool]:
    pools = (pool for workload in reading.workloads for pool in workload.serving_pools)
    return [pool for pool in pools if not pool.tentative]


def _per_pod(pools: list[Pool]) -> dict[str | None, float]:
    loads: dict[str | None, float] = {}
    for pool in pools:
        host = pool.address.host
        loads[host] = loads.get(host, 0) + (pool.per_process() * pool.processes).value
    return loads


def _source(why: str) -> Gap:
    return gap_behind(why)._replace(key="")


def _variable(quantity: Quantity) -> str:
    return quantity.setting.variable if quantity.setting else ""
