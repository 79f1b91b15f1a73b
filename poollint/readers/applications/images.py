"""What an image's name says: that it is someone else's, or which directory it is built from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from poollint.readers.applications.projects import language_of

T = TypeVar("T")
Words = tuple[str, ...]
SAME_NAME = 100

# Whatever variables these are handed, they open no connection to a database server.
_NEVER_CONNECT = re.compile(
    r"redis(?:-stack.*)?|valkey|memcached|mongo(?:db|-express)?|rabbitmq|nats|etcd|minio|mc"
    r"|(?:cp-)?(?:kafka|zookeeper)|elasticsearch|opensearch|kibana|qdrant|ollama|mail(?:hog|pit|dev)"
    r"|nginx(?:-unprivileged)?|httpd|caddy|traefik|envoy|proxyv2|oauth2-proxy|busybox|curl|kubectl"
    r"|pause|git-sync|k8s-wait-for|prometheus|alertmanager|loki|promtail|tempo|fluent-?(?:bit|d)"
    r"|filebeat|metrics-server|(?:pgbouncer|redis|nginx-prometheus|node|statsd)[-_]exporter"
)
_OTHER_STOCK = (
    r"(?:.*[-_])?(?:exporter|operator|ingress-controller|sidecar|reloader|pgbouncer)"
    r"|postgres(?:ql)?(?:-client|-repmgr)?|postgis|pgvector|timescaledb(?:-ha)?|spilo.*|pgpool|pgcat"
    r"|mysql|mariadb|proxysql|cloud-?sql-?proxy|gce-proxy|pgadmin4?|adminer|phpmyadmin|flyway"
    r"|liquibase|logstash|clickhouse.*|haproxy|alpine|ubuntu|debian|bash|aws-cli|wait4x|localstack"
    r"|python|node|golang|ruby|openjdk|eclipse-temurin|amazoncorretto|keycloak|vault|consul"
    r"|grafana|zipkin|opentelemetry-collector.*"
)
_STOCK_MAKERS = (
    r"(?:^|/)(?:bitnami(?:legacy)?|grafana|prom|prometheus[\w-]*|jaegertracing|otel|datadoghq"
    r"|datadog|istio|linkerd|hashicorp|confluentinc|argoproj|fluxcd|jetstack|cloudnative-pg"
    r"|temporalio|amazon|hasura|metabase|curlimages|registry\.k8s\.io|k8s\.gcr\.io|docker\.elastic\.co)/"
)
# Words that tell one copy of an image from another, not one application from another.
_FILLER = ("dev", "development", "staging", "stage", "prod", "production", "qa", "local", "image")
_PLACEHOLDER = r"[$<{]|[A-Z]{3}|placeholder|replace|change-?me|^image$|^$"


def last_segment(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0].lower()


def never_connects(image: str) -> bool:
    return bool(_NEVER_CONNECT.fullmatch(last_segment(image)))


def is_stock(image: str) -> bool:
    named = never_connects(image) or re.fullmatch(_OTHER_STOCK, last_segment(image))
    return bool(named or re.search(_STOCK_MAKERS, image))


def is_sidecar(container: str, image: str, workload_id: str) -> bool:
    if is_stock(image):
        return not language_of(last_segment(image))
    helper = re.search("sidecar|proxy|agent|exporter|shipper|collector", container)
    return helper is not None and helper[0] not in workload_id


def is_placeholder(image: str) -> bool:
    """A name that a deployment script fills in, such as ${IMAGE}."""
    return bool(re.search(_PLACEHOLDER, re.split("[:@]", image.rpartition("/")[2])[0]))


def words_in(name: str) -> Words:
    return tuple(word for word in re.findall("[a-z0-9]+", name.lower()) if word not in _FILLER)


class NameIndex(Generic[T]):
    """Things by name, where one name may have gained words: vets, shop-vets, shop-cloud-vets."""

    def __init__(self, named: Iterable[tuple[Words, T]]) -> None:
        self._exact: dict[str, list[T]] = defaultdict(list)
        # Both by a word of the name and its last word, since that must be shared.
        self._starting: dict[Words, list[tuple[Words, T]]] = defaultdict(list)
        self._holding: dict[Words, list[tuple[Words, T]]] = defaultdict(list)
        for name, thing in named:
            if stem := _stem(name):
                self._exact["".join(name)].append(thing)
                self._starting[stem[0], stem[-1]].append((stem, thing))
                for word in set(stem):
                    self._holding[word, stem[-1]].append((stem, thing))

    def closest(self, name: Words) -> tuple[int, list[T]]:
        """How alike the closest are, in words shared up to SAME_NAME, and which they are."""
        if not name or "".join(name) in self._exact:
            return SAME_NAME + 1, self._exact.get("".join(name), [])
        stem = _stem(name)
        longer = min((self._holding[word, stem[-1]] for word in stem), key=len)
        shorter = [entry for word in set(stem) for entry in self._starting[word, stem[-1]]]
        scored = [(_shared(stem, other), thing) for other, thing in longer + shorter]
        best = max((score for score, _ in scored), default=0)
        return best, [thing for score, thing in scored if score and score == best]


def _shared(one: Words, other: Words) -> int:
    if one == other:
        return SAME_NAME
    shorter, longer = (one, iter(other)) if len(one) < len(other) else (other, iter(one))
    return len(shorter) if all(word in longer for word in shorter) else 0


def _stem(words: Words) -> Words:
    return words[:-1] if words[1:] and words[-1] in ("service", "svc") else words
