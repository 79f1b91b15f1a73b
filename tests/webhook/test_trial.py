"""The cache, the index and a trial, fed by hand in orders that a live cluster seldom shows."""

import itertools
import json
import random

import pytest

from poollint.engine import check_objects, read_config
from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.sources.cluster import cluster_object
from poollint_webhook.admission.change import Change, Proposal, with_value
from poollint_webhook.admission.trial import Trial
from poollint_webhook.cluster.cache import Cache, Collection, key_of
from poollint_webhook.cluster.index import Index
from poollint_webhook.cluster.ledger import decode, encode
from tests.webhook import objects
from tests.webhook.objects import URL, autoscaler, config_map, database, deployment, kind_of

IMAGE = "spec", "template", "spec", "containers", 0, "image"
DECLARED_SIZE = "metadata", "annotations", "poollint.io/pool-size"
DECLARED = """
databases:
  outside:
    hosts: [one.example.com, two.example.com, legacy]
    secrets: [a/login]
    max_connections: 100
"""


class Stand:
    """Plays the API server's part: it versions objects and feeds them to a cache."""

    def __init__(self, *bodies):
        self.cache = Cache()
        self.index = Index(self.cache)
        self.held = {}
        self._versions = itertools.count(1)
        self.store(*bodies)

    def change(self, body):
        old = self.held.get(self.key(body))
        uid = old["metadata"]["uid"] if old else f"uid-{next(self._versions)}"
        return Change.between(kind_of(body), old, with_value(body, ("metadata", "uid"), uid))

    def key(self, body):
        return key_of(kind_of(body).type, body)

    def store(self, *bodies, uid=None):
        for body in bodies:
            stamp = {
                "uid": uid or self.change(body).uid,
                "resourceVersion": str(next(self._versions)),
            }
            self.held[self.key(body)] = stored = {**body, "metadata": body["metadata"] | stamp}
            self.cache.put(kind_of(body).type, stored)

    def delete(self, body):
        del self.held[self.key(body)]
        self.cache.remove(self.key(body), next(self._versions))

    def reserve(self, body):
        (reservation,), _ = decode(encode(list(self.trial(body).reservations())))
        self.cache.reserve(reservation)
        return reservation

    def settle(self):
        while self.cache.unread:
            assert self.index.read_next()
            for key in filter(self.cache.is_unfetched, self.index.unfetched):
                self.cache.put(key[0], self.held[key], wanted=True)

    def trial(self, body):
        self.settle()
        return Trial(self.index, Proposal(body["metadata"]["namespace"], [self.change(body)]))

    def errors(self, body):
        return [error.rule for error in self.trial(body).verdict().errors]

    def room(self, namespace="shop"):
        """The largest pool that one more pod could have."""
        fits = (
            n for n in range(100, 0, -10) if not self.errors(deployment(namespace, "probe", 1, n))
        )
        return next(fits, 0)


@pytest.fixture
def stand():
    return Stand(database("shop", 100), deployment("shop", "app", 2))


def test_the_larger_of_competing_writes_counts_until_one_is_seen(stand):
    stand.reserve(deployment("shop", "app", 7))
    stand.reserve(deployment("shop", "app", 4))
    assert stand.room() == 30
    stand.store(deployment("shop", "app", 4))
    assert stand.room() == 60


def test_a_move_to_another_database_counts_on_both_until_it_is_seen(stand):
    stand.store(database("other", 100))
    moved = deployment("shop", "app", 3, env={URL: objects.url("other")})
    stand.reserve(moved)
    assert (stand.room("shop"), stand.room("other")) == (80, 70)
    stand.store(moved)
    assert (stand.room("shop"), stand.room("other")) == (100, 70)


def test_a_limit_falls_when_admitted_and_rises_only_when_seen(stand):
    stand.reserve(database("shop", 200))
    assert stand.room() == 80
    lowered = stand.reserve(database("shop", 50))
    assert stand.room() == 30
    stand.cache.release(lowered)
    assert stand.room() == 80


def test_pending_inputs_multiply_before_any_of_them_is_stored(stand):
    stand.reserve(autoscaler("shop", "new", 3))
    stand.reserve(config_map("shop", "new", 20))
    assert stand.room() == 80
    stand.reserve(deployment("shop", "new", config_map="new"))
    assert stand.room() == 20


def test_a_reservation_that_arrives_after_its_object_has_gone_is_not_counted(stand):
    brief = deployment("shop", "brief", 5)
    (reservation,) = stand.trial(brief).reservations()
    stand.store(brief, uid=reservation.uid)
    stand.delete(brief)
    stand.cache.reserve(reservation)
    assert stand.room() == 80


@pytest.mark.parametrize(
    ("stored_at", "room"), [("2030-01-01T00:00:09Z", 70), ("2030-01-01T00:00:01Z", 30)]
)
def test_a_creation_yields_to_a_later_namesake_but_not_to_one_that_may_be_deleted(
    stand, stored_at, room
):
    created = "metadata", "creationTimestamp"
    stand.reserve(with_value(deployment("shop", "new", 5), created, "2030-01-01T00:00:05Z"))
    stand.store(with_value(deployment("shop", "new", 1), created, stored_at))
    assert stand.room() == room


def test_a_new_listing_drops_what_was_deleted_unseen_and_its_reservations(stand):
    stand.reserve(deployment("shop", "app", 9))
    Collection(stand.cache, ("apps", "Deployment")).listed(set(), 1000)
    assert stand.room() == 100


def test_only_config_maps_in_use_are_kept(stand):
    user, used, unused = (
        deployment("shop", "web", config_map="a"),
        *(config_map("shop", n, 5) for n in "ab"),
    )
    stand.store(used, unused, user)
    stand.settle()
    assert [bool(stand.cache.observed(stand.key(each))) for each in (used, unused)] == [True, False]
    stand.delete(user)
    stand.settle()
    stand.cache.prune(120)
    assert stand.cache.observed(stand.key(used)) is None


def test_a_decision_links_only_the_database_that_it_touches(stand, monkeypatch):
    for namespace in ("a", "b", "c"):
        stand.store(database(namespace, 900), *objects.team(namespace, 5, random.Random(0))[0])
    linked, link = set(), stand.index.link

    def spy(readings, chosen):
        linked.update(workload.id for reading in readings for workload in reading.workloads)
        return link(readings, chosen)

    monkeypatch.setattr(stand.index, "link", spy)
    assert stand.errors(deployment("shop", "new", 9)) == ["fleet-over-budget"]
    assert linked == {"shop/app", "shop/new"}


@pytest.mark.parametrize("host", ["db-rw", "pooler"])
def test_a_decision_links_no_more_workloads_when_there_are_more(host, monkeypatch):
    def linked(size):
        stand, env = (
            Stand(database("shop", 100), objects.pooler("shop", 1)),
            {URL: objects.url("shop", host)},
        )
        stand.store(*(deployment(f"team-{n % 40}", f"app-{n}", env=env) for n in range(size)))
        stand.store(*(deployment("shop", f"app-{n}", env=env) for n in range(size)))
        sizes, link = [], stand.index.link

        def spy(readings, chosen):
            sizes.append(sum(len(each.workloads) for each in readings))
            return link(readings, chosen)

        monkeypatch.setattr(stand.index, "link", spy)
        assert stand.errors(deployment("shop", "new", env=env))
        return sizes

    assert linked(20) == linked(200)


@pytest.mark.parametrize(
    ("body", "harmless"),
    [
        (deployment("shop", "app", 2, env={"LOG_LEVEL": "debug"}), True),
        (deployment("shop", "app", 3), False),
        (deployment("shop", "app", 2, surge=1), False),
        (deployment("shop", "static", env={URL: "", objects.POOL_SIZE: ""}), True),
        (deployment("shop", "waiting", config_map="missing"), False),
        (autoscaler("shop", "app", 4), True),
        (autoscaler("shop", "app", 6), False),
        (autoscaler("shop", "missing", 1), False),
        (config_map("shop", "unused", 5), False),
        (objects.make("v1", "ConfigMap", "shop", "theme", data={"colour": "blue"}), True),
        (objects.service("shop", "static"), True),
    ],
)
def test_only_what_could_raise_demand_is_linked_and_reserved(stand, body, harmless):
    stand.store(autoscaler("shop", "app", 5))
    assert stand.trial(body).is_harmless() is harmless


def test_a_declared_size_counts_as_a_raise_only_when_it_comes_with_a_new_image(stand):
    app = with_value(deployment("shop", "app", 2, env={objects.POOL_SIZE: ""}), DECLARED_SIZE, "10")
    stand.store(app)
    larger = with_value(app, DECLARED_SIZE, "51")
    assert stand.errors(larger) == []
    assert stand.errors(with_value(larger, IMAGE, "app:2")) == ["fleet-over-budget"]


def test_an_object_that_only_the_linker_reads_is_judged(stand):
    injected = "spec", "template", "metadata", "labels", "sidecar.istio.io/inject"
    env = {
        "SPRING_DATASOURCE_HIKARI_MAXLIFETIME": "600000",
        "SPRING_DATASOURCE_HIKARI_KEEPALIVETIME": "0",
    }
    stand.store(with_value(deployment("shop", "app", env=env), injected, "true"))

    def rule(idle):
        policy = {"connectionPool": {"tcp": {"idleTimeout": idle}}}
        spec = {"host": "db-rw.shop.svc.cluster.local", "trafficPolicy": policy}
        return objects.make(
            "networking.istio.io/v1beta1", "DestinationRule", "shop", "db", spec=spec
        )

    assert not stand.trial(rule("5m")).is_harmless()
    assert stand.errors(rule("5m")) == ["lifetime-over-idle-timeout"]
    assert stand.errors(rule("20m")) == []


def test_an_annotation_cannot_lower_a_size_that_was_read(stand):
    claimed = with_value(deployment("shop", "app", 11), DECLARED_SIZE, "1")
    assert stand.errors(claimed) == ["fleet-over-budget"]


def test_format_1_of_the_ledger_still_opens(stand):
    place = {
        "group": "autoscaling",
        "kind": "HorizontalPodAutoscaler",
        "namespace": "shop",
        "name": "app",
    }
    entry = {"format": 1, **place, "uid": "u", "replaces": 0, "created": "2030-01-01T00:00:00Z"}
    entry["object"] = autoscaler("shop", "app", 7)
    stand.cache.reserve(*decode(json.dumps(entry | {"a later field": True}))[0])
    assert stand.room() == 30
    with pytest.raises(ValueError, match="unknown format"):
        decode(json.dumps(entry | {"format": 3}))


def random_object(rng):
    namespace, name, target = rng.choice("ab"), rng.choice("wxyz"), rng.choice("abc")
    pods, size = rng.randint(1, 8), rng.randint(1, 30)
    hosts = f"db-rw.{target}", f"pooler.{target}.svc", "alias", "db-ro", "one.example.com", "legacy"
    url = f"jdbc:postgresql://{rng.choice([*hosts, 'two.example.com', 'other.example.com'])}/app"
    hidden = deployment(namespace, name, pods, size, env={URL: ""})
    source = {"secretKeyRef": {"name": rng.choice(["db-app", "login", "unknown"]), "key": "uri"}}
    hidden["spec"]["template"]["spec"]["containers"][0]["env"] += [
        {"name": URL, "valueFrom": source}
    ]
    alias = {"type": "ExternalName", "externalName": f"db-rw.{target}.svc.cluster.local"}
    return rng.choice(
        [
            database(namespace, rng.randint(20, 300)),
            objects.pooler(namespace, pods, default_pool_size=size),
            deployment(namespace, name, pods, size, surge=1, env={URL: url}),
            deployment(namespace, name, pods, config_map=rng.choice("wx")),
            hidden,
            config_map(namespace, name, size),
            autoscaler(namespace, name, pods),
            objects.make("v1", "Service", namespace, "alias", spec=alias),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_after_any_history_the_groups_together_find_what_one_whole_check_finds(seed):
    rng, stand = random.Random(seed), Stand()
    stand.index.configure(config := read_config(Text(DECLARED, in_file("poollint.yaml"))))
    for _ in range(60):
        if stand.held and rng.random() < 0.2:
            stand.delete(rng.choice(list(stand.held.values())))
        else:
            stand.store(random_object(rng))
        stand.settle()
        index = stand.index
        groups = ([index.nodes[key].observed for key in group] for group in index.groups())
        apart = [finding for group in groups for finding in index.assess(group).findings]
        everything = [cluster_object(key[0], body) for key, body in sorted(stand.held.items())]
        whole = check_objects(everything, config, "cluster").findings
        assert sorted((f.identity, f.severity, f.excess) for f in apart) == sorted(
            (f.identity, f.severity, f.excess) for f in whole
        )


@pytest.mark.parametrize("seed", range(10))
def test_running_sums_give_the_verdict_that_linking_every_neighbour_gives(seed, monkeypatch):
    rng, stand = random.Random(seed), Stand(database("a", 400), database("b", 150))
    policy = f"policy: {{count_terminating_pods: {json.dumps(seed % 3 == 0)}}}"
    stand.index.configure(read_config(Text(DECLARED + policy, in_file("poollint.yaml"))))

    def verdict(body, few):
        monkeypatch.setattr("poollint_webhook.cluster.crowd.FEW", few)
        return sorted((f.identity, f.excess) for f in stand.trial(body).verdict().errors)

    denials = 0
    for _ in range(100):
        body = random_object(rng)
        if body["kind"] == "Deployment":
            body["metadata"]["name"] += rng.choice(["", "1", "2"])
        errors = verdict(body, 1000)
        assert verdict(body, 0) == errors
        denials += bool(errors)
        stand.store(body)
        if rng.random() < 0.2:
            stand.delete(rng.choice(list(stand.held.values())))
    assert denials
