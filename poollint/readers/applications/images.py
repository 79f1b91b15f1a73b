"""What an image's name says: that it is someone else's, or which directory it is built from."""

from __future__ import annotations

import re

from poollint.readers.applications.projects import language_of

# Whatever variables these are handed, they open no connection to a database server.
_NEVER_CONNECT = re.compile(
    r"redis(?:-stack.*)?|valkey|memcached|mongo(?:db|-express)?|rabbitmq|nats|etcd|minio|mc"
    r"|(?:cp-)?(?:kafka|zookeeper)|elasticsearch|opensearch|kibana|qdrant|ollama|mail(?:hog|pit|dev)"
    r"|nginx(?:-unprivileged)?|httpd|caddy|traefik|envoy|proxyv2|oauth2-proxy|busybox|curl|kubectl"
    r"|pause|git-sync|k8s-wait-for|prometheus|alertmanager|loki|promtail|tempo|fluent-?(?:bit|d)"
    r"|filebeat|metrics-server|(?:pgbouncer|redis|nginx-prometheus|node|statsd)[-_]exporter"
)
_OTHER_STOCK = re.compile(
    r"(?:.*[-_])?(?:exporter|operator|ingress-controller|sidecar|reloader|pgbouncer)"
    r"|postgres(?:ql)?(?:-client|-repmgr)?|postgis|pgvector|timescaledb(?:-ha)?|spilo.*|pgpool|pgcat"
    r"|mysql|mariadb|proxysql|cloud-?sql-?proxy|gce-proxy|pgadmin4?|adminer|phpmyadmin|flyway"
    r"|liquibase|logstash|clickhouse.*|haproxy|alpine|ubuntu|debian|bash|aws-cli|wait4x|localstack"
    r"|python|node|golang|ruby|openjdk|eclipse-temurin|amazoncorretto|keycloak|vault|consul"
    r"|grafana|zipkin|opentelemetry-collector.*"
)
_STOCK_MAKERS = re.compile(
    r"(?:^|/)(?:bitnami(?:legacy)?|grafana|prom|prometheus[\w-]*|jaegertracing|otel|datadoghq"
    r"|datadog|istio|linkerd|hashicorp|confluentinc|argoproj|fluxcd|jetstack|cloudnative-pg"
    r"|temporalio|amazon|hasura|metabase|curlimages|registry\.k8s\.io|k8s\.gcr\.io|docker\.elastic\.co)/"
)
# Words that tell one copy of an image from another, not one application from another.
_FILLER = ("dev", "development", "staging", "stage", "prod", "production", "qa", "local", "image")
_PLACEHOLDER = re.compile(r"[$<{]|[A-Z]{3}|placeholder|replace|change-?me|^image$|^$")


def last_segment(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0].lower()


def never_connects(image: str) -> bool:
    return bool(_NEVER_CONNECT.fullmatch(last_segment(image)))


def is_stock(image: str) -> bool:
    named = never_connects(image) or _OTHER_STOCK.fullmatch(last_segment(image))
    return bool(named or _STOCK_MAKERS.search(image))


def is_sidecar(container: str, image: str, workload_id: str) -> bool:
    if is_stock(image):
        return not language_of(last_segment(image))
    helper = re.search("sidecar|proxy|agent|exporter|shipper|collector", container)
    return helper is not None and helper[0] not in workload_id


def is_placeholder(image: str) -> bool:
    """A name that a deployment script fills in, such as ${IMAGE}."""
    return bool(_PLACEHOLDER.search(re.split("[:@]", image.rpartition("/")[2])[0]))


def words_in(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall("[a-z0-9]+", name.lower()) if word not in _FILLER)


def likeness(image: tuple[str, ...], name: tuple[str, ...]) -> int:
    """How surely an image's name means this directory's: the higher the surer, 0 for not at all."""
    if not image or not name:
        return 0
    if "".join(image) == "".join(name):
        return 100
    shorter, longer = sorted((_stem(image), _stem(name)), key=len)
    if shorter == longer:
        return 99
    # One has only gained words at the front or in the middle: vets, shop-vets, shop-cloud-vets.
    remaining = iter(longer)
    return len(shorter) * (shorter[-1] == longer[-1] and all(w in remaining for w in shorter))


def _stem(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[:-1] if words[1:] and words[-1] in ("service", "svc") else words
