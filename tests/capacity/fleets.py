"""Generated fleets: direct and pooled clients, every kind of cap, and shared ConfigMaps."""

import json
import random
from dataclasses import dataclass, replace

from tests.support.manifests import cluster, config_map, deployment, hikari, hpa, pgbouncer


@dataclass(frozen=True)
class Service:
    name: str
    replicas: int
    ceiling: int | None  # an autoscaler's
    surge: int | str | None
    host: str
    database: str
    user: str
    size: int
    shared: bool  # its size comes from the ConfigMap


@dataclass(frozen=True)
class Shop:
    services: tuple[Service, ...]
    shared_size: int
    limit: int
    settings: str
    pooler_pods: int
    count_terminating_pods: bool
    entries: str = "* = host=db-rw"
    version: str = "1.25.2"

    def with_replicas(self, name, replicas):
        return self._with(
            name, lambda s: replace(s, replicas=replicas, ceiling=s.ceiling and replicas)
        )

    def with_size(self, name, size):
        if any(each.name == name and each.shared for each in self.services):
            return replace(self, shared_size=size)
        return self._with(name, lambda service: replace(service, size=size))

    def _with(self, name, change):
        return replace(
            self, services=tuple(change(s) if s.name == name else s for s in self.services)
        )

    def files(self):
        objects = [
            cluster(self.limit),
            config_map("sizes", {"size": str(self.shared_size)}),
            *pgbouncer(
                self.settings, self.entries, self.version, replicas=self.pooler_pods, surge=1
            ),
        ]
        for each in self.services:
            shared = {"configMapKeyRef": {"name": "sizes", "key": "size"}}
            env = hikari(shared if each.shared else each.size, each.host, each.database, each.user)
            objects.append(deployment(each.name, env, each.replicas, each.surge))
            objects += [hpa(each.name, each.ceiling)] if each.ceiling else []
        policy = {"policy": {"count_terminating_pods": self.count_terminating_pods}}
        return {"all.yaml": quickly(objects), "poollint.yaml": json.dumps(policy)}


def quickly(objects):
    """JSON is YAML, and much quicker to write."""
    return "\n---\n".join(json.dumps(each, indent=1) for each in objects)


def generate(seed):
    draw = random.Random(seed)
    services = tuple(
        Service(
            f"svc{number}",
            draw.randint(1, 3),
            draw.choice([None, draw.randint(3, 6)]),
            draw.choice([None, 0, 2, "50%"]),
            draw.choice(["db-rw", "pgbouncer:6432", "pgbouncer:6432"]),
            draw.choice(["orders", "billing"]),
            draw.choice(["alice", "bob"]),
            draw.randint(1, 6),
            draw.random() < 0.4,
        )
        for number in range(draw.randint(2, 5))
    )
    settings = {
        "pool_mode": draw.choice(["session", "transaction", "transaction"]),
        "default_pool_size": draw.randint(10, 80),
        "max_client_conn": draw.choice([80, 400, 5000]),
    }
    for key, value in {
        "max_db_connections": draw.randint(20, 90),
        "max_user_connections": draw.randint(20, 90),
        "max_user_client_connections": draw.randint(50, 300),
        "min_pool_size": draw.randint(1, 10),
        "reserve_pool_size": draw.randint(1, 5),
        "auth_user": "lookup",
    }.items():
        if draw.random() < 0.35:
            settings[key] = value
    ini = "\n".join(f"{key} = {value}" for key, value in settings.items())
    limit, pods = draw.randint(50, 250), draw.randint(1, 3)
    own = draw.choice(["", "user=carol", "pool_size=12", "max_db_connections=25"])
    entries = f"orders = host=db-rw {own}\n* = host=db-rw"
    version = "1.25.2" if "max_user_client_connections" in ini else "1.21.0"
    return Shop(
        services, draw.randint(1, 6), limit, ini, pods, draw.random() < 0.2, entries, version
    )
