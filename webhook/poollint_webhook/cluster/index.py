"""Each object's reading, kept current, and which readings can affect one another."""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from poollint.engine import assess
from poollint.linking import link, meeting_points
from poollint.model.config import Config
from poollint.model.finding import Finding
from poollint.model.fleet import Fleet
from poollint.model.report import Assessment
from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.readers.registry.kinds import KINDS, read_object
from poollint.readers.registry.programs import read_program
from poollint.sources.cluster import document_of
from poollint.sources.objects import ObjectKey
from poollint_webhook import logs
from poollint_webhook.cluster.cache import Cache, Choice, View
from poollint_webhook.cluster.crowd import Crowd
from poollint_webhook.cluster.held_sizes import HeldSizes
from poollint_webhook.cluster.relation import Relation
from poollint_webhook.cluster.worst_case import worst_case

ENVIRONMENT = "cluster"
# Combinations of one object's pending inputs. Those with the newest writes are tried first.
MAX_OUTCOMES = 64
NOTHING = Reading()
Neighbours = tuple[dict[ObjectKey, Reading], Reading]  # one by one, and the rest as sums


class Survey(NamedTuple):
    """What an object reads as, and what that depended on."""

    observed: Reading
    expected: Reading  # with the reservations
    points: set[Hashable]
    keys: set[ObjectKey]
    references: set[Hashable]


class Node(NamedTuple):
    serial: int  # never used again, so a set of serials names one state of a group
    observed: Reading
    expected: Reading


def has_content(reading: Reading) -> bool:
    return bool(reading.workloads or reading.databases or reading.poolers or reading.problems)


class Index:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.config = Config()
        self.nodes: dict[ObjectKey, Node] = {}
        self.unfetched: set[ObjectKey] = set()  # ConfigMaps that a reading needs and lacks
        self._points = Relation[ObjectKey]()
        self._crowd = Crowd()
        self._held = HeldSizes(cache)
        self._serials = itertools.count()

    def configure(self, config: Config) -> None:
        self.config = config
        self.cache.generation += 1
        self.cache.unread.update(
            k for k in (*self.cache.stored, *self.cache.pending) if KINDS[k[0]].read
        )

    def read_next(self) -> bool:
        """Bring one reading up to date. False if it could not be read."""
        key = self.cache.unread.pop()
        try:
            survey = self.survey(key, {})
            if self._held.note(key, self.recall(key).observed, survey.observed):
                survey = self.survey(key, {})
            self._crowd.place(key, survey.expected, survey.points, self._context({}))
        except Exception:  # one object must not stop the rest from being judged
            logs.bug(
                "an object could not be read and is not counted", object=document_of(key).label
            )
            survey = None
            self._crowd.place(key, NOTHING, set(), self._context({}))
        exists = key in self.cache.stored or key in self.cache.pending
        lookups = (survey.keys - {key}) | survey.references if survey and exists else ()
        self.cache.lookups.assign(key, lookups)
        self.unfetched.update(filter(self.cache.is_unfetched, survey.keys if survey else ()))
        self._points.assign(key, survey.points if survey else ())
        if survey and has_content(survey.expected):
            self.nodes[key] = Node(next(self._serials), survey.observed, survey.expected)
        else:
            self.nodes.pop(key, None)
        return survey is not None

    def survey(self, key: ObjectKey, chosen: Choice) -> Survey:
        """Read an object once for each way that the pending writes to its inputs may turn out."""
        outcomes: list[Reading] = []
        points: set[Hashable] = set()
        keys: set[ObjectKey] = set()
        references: set[Hashable] = set()
        untried = [chosen]
        while untried and len(outcomes) < MAX_OUTCOMES:
            choice = dict(untried.pop())
            view = View(self.cache, choice)
            context = Context(view, self.config, read_program)
            obj = view.get(*key)
            reading = (obj and read_object(obj, context)) or NOTHING
            outcomes.append(reading)
            if has_content(reading):
                points |= meeting_points(reading, context)
                if not chosen:
                    link(ENVIRONMENT, [reading], context)  # to learn what linking looks up
            keys |= view.keys
            references |= view.references
            branches: list[Choice] = []
            for undecided in sorted((view.keys & self.cache.pending.keys()) - choice.keys()):
                versions = self.cache.reserved(undecided)
                branches[:0] = ({**choice, undecided: version} for version in versions)
                choice[undecided] = view.get(*undecided)
            untried += branches
        expected = self._held.added_to(key, worst_case(outcomes))
        return Survey(outcomes[0], expected, points, keys, references)

    def recall(self, key: ObjectKey) -> Survey:
        """The object's last survey, without its look-ups."""
        _, observed, expected = self.nodes.get(key, (0, NOTHING, NOTHING))
        return Survey(observed, expected, set(self._points.values_of(key)), set(), set())

    def neighbours(
        self, changing: list[ObjectKey], surveys: Sequence[Survey], namespace: str
    ) -> Neighbours:
        """Whatever shares a server or a pooler with these readings of the changing objects."""
        points = {point for survey in surveys for point in survey.points}
        if any(each.expected.endpoints or each.expected.tunnels for each in surveys):
            # A server's or a pooler's own settings bear on each of its clients.
            keys, stand_ins = self._points.reached_from(points), NOTHING
        else:
            keys, stand_ins = self._crowd.around(points, namespace, changing)
        others = (key for key in keys.difference(changing) if key in self.nodes)
        return {key: self.nodes[key].expected for key in others}, stand_ins

    def groups(self) -> Iterator[list[ObjectKey]]:
        """Sets of objects that can be assessed apart. The index may change between two of them."""
        done: set[ObjectKey] = set()
        for key in list(self.nodes):
            if key not in done and key in self.nodes:
                group = self._points.reached_from(self._points.values_of(key)) | {key}
                done |= group
                yield sorted(group)

    def link(self, readings: list[Reading], chosen: Choice) -> Fleet:
        return link(ENVIRONMENT, readings, self._context(chosen))

    def check(self, fleet: Fleet) -> list[Finding]:
        return assess(fleet, self.config).findings

    def assess(self, readings: list[Reading]) -> Assessment:
        return assess(self.link(readings, {}), self.config)

    def _context(self, chosen: Choice) -> Context:
        return Context(View(self.cache, chosen), self.config, read_program)
