"""What an image's name says: that it is someone else's, or a placeholder."""

import re

# Whatever variables these are given, they open no connection to a database server.
_NEVER_CONNECT = frozenset(
    name
    for names in (
        "redis redis-stack redis-stack-server valkey memcached mongo mongodb mongo-express etcd",
        "rabbitmq nats kafka cp-kafka zookeeper cp-zookeeper elasticsearch opensearch kibana",
        "meilisearch typesense",
        "minio mc ollama mailhog mailpit maildev busybox curl kubectl pause git-sync k8s-wait-for",
        "auto",  # which Istio replaces with its proxy
        "nginx nginx-unprivileged httpd caddy traefik envoy proxyv2 oauth2-proxy metrics-server",
        "prometheus alertmanager loki promtail tempo fluent-bit fluentd filebeat node-exporter",
        "cloudflared livekit-server lk-jwt-service coturn gotenberg tika clamav imaginary",
        "qdrant flower pgbouncer-exporter redis-exporter nginx-prometheus-exporter statsd-exporter",
    )
    for name in names.split()
)
_OTHER_STOCK = (
    r"(?:.*[-_])?(?:exporter|operator|ingress-controller|sidecar|reloader|pgbouncer)"
    r"|postgres(?:ql)?(?:-client|-repmgr)?|postgis|pgvector|timescaledb(?:-ha)?|spilo.*|pgpool|pgcat"
    r"|mysql|mariadb|proxysql|cloud-?sql-?proxy|gce-proxy|pgadmin4?|adminer|phpmyadmin|flyway"
    r"|liquibase|logstash|clickhouse.*|haproxy|alpine|ubuntu|debian|bash|aws-cli|wait4x|localstack"
    r"|google-cloud-cli|cloud-sdk|gcloud|gsutil|azure-cli|rclone|restic"
    r"|python|node|golang|ruby|openjdk|eclipse-temurin|amazoncorretto|keycloak|vault|consul"
    r"|grafana|zipkin|dbmate|goose(?:-docker)?|sqitch|opentelemetry-collector.*"
    # A toolbox, which is named for what it holds.
    r"|(?:(?:alpine|ubuntu|debian|busybox|bash|curl|wget|jq|yq|git|aws-?cli|gcloud|azure-cli|kubectl"
    r"|helm|openssl|java|psql|netcat|tools|utils)(?:[-_]|$)){2,}"
)
_STOCK_MAKERS = (
    r"(?:^|/)(?:bitnami(?:legacy)?|grafana|prom|prometheus[\w-]*|jaegertracing|otel|datadoghq"
    r"|datadog|istio|linkerd|hashicorp|confluentinc|argoproj|fluxcd|jetstack|cloudnative-pg"
    r"|temporalio|amazon|hasura|metabase|curlimages|registry\.k8s\.io|k8s\.gcr\.io|docker\.elastic\.co"
    r"|library|chainguard|edoburu|icoretech|timescale|percona|crunchydata|pgbouncer|postgis"
    r"|pgvector|flyway|liquibase|keycloak|migrate|arigaio)/"
)
_PLACEHOLDER = r"[$<{]|[A-Z]{3}|placeholder|replace|change-?me|^image$|^$"


def last_segment(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0].lower()


def never_connects(image: str) -> bool:
    return last_segment(image).replace("_", "-") in _NEVER_CONNECT


def is_companion(image: str) -> bool:
    """It is given all of a product's variables, and is not that product."""
    return never_connects(image) or bool(re.search("pgbouncer|exporter", last_segment(image)))


def is_stock(image: str) -> bool:
    named = never_connects(image) or re.fullmatch(_OTHER_STOCK, last_segment(image))
    return bool(named or re.search(_STOCK_MAKERS, image))


def may_be_rebuilt(image: str) -> bool:
    """A stock name under some other maker, such as acme/postgres."""
    return "/" in image and not re.search(_STOCK_MAKERS, image)


def is_placeholder(image: str) -> bool:
    """A name that a deployment script fills in, such as ${IMAGE}."""
    return bool(re.search(_PLACEHOLDER, re.split("[:@]", image.rpartition("/")[2])[0]))
