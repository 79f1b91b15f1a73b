"""A proposal tried against the index. Nothing here waits, or alters the index."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from poollint.model.comparison import regressions, while_rolling
from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.model.old_pods import running, stages
from poollint.sources.cluster import cluster_object
from poollint.sources.objects import CONFIG_MAP, SERVICE, Json, ObjectKey, dig, items, mapping
from poollint_webhook.admission.blind_spots import blind_spots, may_be_a_client
from poollint_webhook.admission.change import Change, Proposal, at_most_scales_down
from poollint_webhook.admission.override import in_force
from poollint_webhook.admission.pruning import pruned
from poollint_webhook.cluster.cache import Choice, Reservation, compact, references_of
from poollint_webhook.cluster.index import Index, Neighbours, Survey, has_content
from poollint_webhook.cluster.masking import is_database_setting

Surveys = dict[ObjectKey, Survey]
Bodies = Mapping[ObjectKey, Json | None]
MAX_CONSULTED = 16  # of an object's readers, on what to keep of it in the ledger
_DATABASE_PORTS = {3306, 5432, 6432}


class Verdict(NamedTuple):
    errors: list[Finding]  # proven, and created or made worse by the change
    warnings: list[Finding]
    leaves_errors: bool  # whoever caused them
    reveals_errors: bool  # new ones, that are not held against the change
    is_passing: bool  # the errors last only as long as the rollout


class Trial:
    def __init__(self, index: Index, proposal: Proposal) -> None:
        self.proposal = proposal
        self.generation = index.cache.generation
        self._index = index
        stored = {key: index.cache.observed(key) for key in proposal.removed}
        self._old = {key: obj.body if obj else None for key, obj in stored.items()}
        # A write that a release has reserved is judged only on how it differs from that.
        self._old |= {change.key: proposal.foretold or change.old for change in proposal.changes}
        self._new: dict[ObjectKey, Json | None] = dict.fromkeys(proposal.removed)
        self._new |= {change.key: change.new for change in proposal.changes}
        old, new = _objects(self._old), _objects(self._new)
        self._readers_of = {
            key: index.cache.readers_of(key, {*references_of(old[key]), *references_of(new[key])})
            for key in new
        }
        self._readers = sorted(set().union(*self._readers_of.values()))
        self.after = self._survey(self._new)
        for reader, survey in self.after.items():  # a new one has no look-ups in the cache yet
            for key in survey.keys & new.keys():
                self._readers_of[key].add(reader)

    @cached_property
    def before(self) -> Surveys:
        cache = self._index.cache
        if (change := self.proposal.write) and change.key not in cache.pending:
            stored = cache.stored.get(change.key)
            if stored and stored.data and stored.version == change.replaces:
                return {reader: self._index.recall(reader) for reader in self._readers}
        return self._survey(self._old)

    @property
    def inputs(self) -> set[ObjectKey]:
        """The other objects that the changed readings rest on."""
        return {key for survey in self.after.values() for key in survey.keys} - self._new.keys()

    def is_harmless(self) -> bool:
        proposal = self.proposal
        unseen = [key for key, each in self.after.items() if may_be_a_client(each.expected)]
        if unseen and not self._growing.isdisjoint(unseen):
            return False
        if not (change := proposal.write) or proposal.foretold:
            return not any(map(self._matters, self._new))
        if not self._matters(change.key):
            return not self._may_matter_later(change)
        # What a Service or a mesh rule does shows only when the readings are linked.
        shows_in_readings = change.kind.read or change.kind.type == CONFIG_MAP or change.is_scaler
        # The first of a CronJob's Jobs adds nothing, but the next must be told that it is second.
        return bool(shows_in_readings and not change.is_owned) and all(
            at_most_scales_down(self.before[key].expected, after.expected)
            and self.before[key].points == after.points
            for key, after in self.after.items()
        )

    def is_overridden(self) -> bool:
        """By an object's own annotation, or by that of every workload which it feeds."""
        if any(in_force(change.new) for change in self.proposal.changes):
            return True
        keys = (key for key, survey in self.after.items() if has_content(survey.expected))
        fed = [self._index.cache.observed(key) for key in keys if key not in self._new]
        return bool(fed) and all(obj and in_force(obj.body) for obj in fed)

    def verdict(self, edits: Bodies | None = None) -> Verdict:
        """On the proposal as it was made, or on it with these in place of its objects."""
        before, was = self._fleet_before, self._findings_before
        after = self._link({**self._new, **edits}) if edits else self._fleet_after
        rollout = stages(running(before), after)
        findings = self._index.check(rollout.settled)
        lasting = regressions(was, findings)
        passing = list(while_rolling(was, findings, rollout, self._index.check))
        caused = list({each.identity: each for each in (*lasting, *passing)}.values())
        errors = list(filter(_blocks, caused))
        if errors and (baseline := self._baseline) != self._old:
            revealed = self._index.check(self._link(baseline))
            blamed = {each.identity for each in regressions(revealed, [*findings, *passing])}
            errors = [error for error in errors if error.identity in blamed]
        denied = {error.identity for error in errors}
        warnings = [
            f for f in caused if f.severity >= Severity.WARNING and f.identity not in denied
        ]
        is_passing = not any(_blocks(each) and each.identity in denied for each in lasting)
        leaves, reveals = any(map(_blocks, findings)), any(map(_blocks, warnings))
        return Verdict(errors, warnings, leaves, reveals, is_passing)

    def blind_spots(self) -> Iterator[str]:
        for key in (each for each in self._readers if each not in self.proposal.removed):
            if key[1] == self.proposal.namespace:
                readings = self.before[key].expected, self.after[key].expected
                fleets = self._fleet_before, self._fleet_after
                yield from blind_spots(readings, fleets, key in self._growing)

    @cached_property
    def _growing(self) -> set[ObjectKey]:
        raises = (each for each in self.proposal.changes if each.adds_pods())
        return set().union(*(self._readers_of[each.key] for each in raises))

    def reservations(self) -> Iterator[Reservation]:
        release = self.proposal.release
        for change in self.proposal.changes:
            if not release or self._matters(change.key):
                data = compact(self._pruned(change))
                yield Reservation(
                    change.key, change.uid, change.replaces, change.created, data, release
                )
        for key in filter(self._matters, self.proposal.removed):
            if stored := self._index.cache.stored.get(key):
                yield Reservation(key, stored.uid, stored.version, stored.created, b"", release)

    def _pruned(self, change: Change) -> Json:
        readers = (
            key for key in self._readers_of[change.key] if has_content(self.after[key].expected)
        )
        consulted = sorted(readers)[:MAX_CONSULTED]

        def read(body: Json) -> object:
            chosen = _objects({**self._new, change.key: body})
            surveys = [self._index.survey(key, chosen) for key in consulted]
            return [(s.expected, s.points) for s in surveys], references_of(chosen[change.key])

        return pruned(change.new, read)

    def _matters(self, key: ObjectKey) -> bool:
        """Whether anything that reads it has content, after the change or before."""
        readers = self._readers_of[key]
        is_used = any(has_content(self.after[each].expected) for each in readers)
        return is_used or any(has_content(self.before[each].expected) for each in readers)

    def _may_matter_later(self, change: Change) -> bool:
        """Whether it could add demand together with an object that has not arrived yet."""
        cache = self._index.cache
        lacks_input = any(key[0] == CONFIG_MAP and key not in cache.stored for key in self.inputs)
        if change.kind.read:
            return lacks_input
        if change.is_scaler:
            return mapping(change.old, "spec") != mapping(change.new, "spec")
        if self._readers and not lacks_input:
            return False
        if change.kind.type == SERVICE:
            return _may_lead_to_a_database(change.new)
        old, new = mapping(change.old, "data"), mapping(change.new, "data")
        return any(is_database_setting(*pair) for pair in new.items() - old.items())

    @cached_property
    def _baseline(self) -> Bodies:
        """The old objects, plus whatever only reveals demand: clients already try to connect."""
        baseline = dict(self._old)
        for change in self.proposal.changes:
            survey = self.after.get(change.key)
            is_server = change.kind.type == SERVICE or (survey and survey.expected.databases)
            baseline[change.key] = (
                change.new if is_server and not change.replaces else change.baseline()
            )
        return baseline

    @cached_property
    def _fleet_before(self) -> Fleet:
        return self._link(self._old, self.before)

    @cached_property
    def _fleet_after(self) -> Fleet:
        return self._link(self._new, self.after)

    @cached_property
    def _findings_before(self) -> list[Finding]:
        return self._index.check(self._fleet_before)

    @cached_property
    def _neighbours(self) -> Neighbours:
        surveys = (*self.before.values(), *self.after.values())
        return self._index.neighbours(self._readers, surveys, self.proposal.namespace)

    def _link(self, bodies: Bodies, surveys: Surveys | None = None) -> Fleet:
        others, stand_ins = self._neighbours
        surveys = surveys or self._survey(bodies)
        readings = others | {key: survey.expected for key, survey in surveys.items()}
        in_order = [readings[key] for key in sorted(readings)]
        return self._index.link([*in_order, stand_ins], _objects(bodies))

    def _survey(self, bodies: Bodies) -> Surveys:
        chosen = _objects(bodies)
        return {key: self._index.survey(key, chosen) for key in self._readers}


def _objects(bodies: Bodies) -> Choice:
    return {key: cluster_object(key[0], body) if body else None for key, body in bodies.items()}


def _may_lead_to_a_database(service: Json) -> bool:
    ports = {port.get("port") for _, port in items(service, "spec", "ports")}
    return bool(ports & _DATABASE_PORTS or dig(service, "spec", "externalName"))


def _blocks(finding: Finding) -> bool:
    # That something could not be checked proves nothing against it.
    return finding.severity is Severity.ERROR and finding.rule != Trouble.NOT_CHECKED.value
