"""Quick tests of whether a chart or an object has to do with a database."""

import re

import orjson

from poollint.catalogue.images import never_connects
from poollint.catalogue.index import names_product
from poollint.model.finding import Reach
from poollint.parsing.regex import lazy_regex
from poollint.sources.objects import KubeObject, string

IMAGE = ("spec", "template", "spec", "containers", 0, "image")
UNRELATED = "it matters, though nothing in sight ties it to a database"
DATABASE_WORDS = lazy_regex(
    rb"postgres|pgbouncer|mysql|mariadb|jdbc:|spring.datasource|hikari|sqlalchemy|cloud.?sql|cnpg"
    rb"|database.?(?:url|uri|host|server|endpoint)|db.?(?:url|uri|host|server|pool)|pool.?size",
    re.I,
)
WORKLOAD_WORDS = lazy_regex(
    rb"deployment|statefulset|daemonset|rollout|cronjob|replica|containers", re.I
)
COMMENT = lazy_regex(rb"^[ \t]*#(?![@!])[^\r\n]*", re.M)  # ytt's code starts with #@
_BYSTANDERS = lazy_regex(
    r"alloy|grafana-agent|k8s-monitoring|kube-(?:prometheus|state-metrics)|opentelemetry-\w+|jaeger"
    r"|datadog|vector|.*ingress.*|cert-manager|external-(?:dns|secrets)|sealed-secrets|reloader"
    r"|dragonfly|keydb|solr|meilisearch|clamav|gotenberg|tika|seaweedfs|redpanda|varnish|.*-crds?"
    r"|prometheus-\w+|grafana|keda|karpenter|cluster-autoscaler|cilium|metallb|longhorn|velero|kyverno"
    r"|istio\w*|argo-(?:cd|rollouts)|.*-operator|.*-csi(?:-driver)?|aws-load-balancer-controller"
    r"|policy-reporter|gatus|pomerium"
)
_FROM_ELSEWHERE = lazy_regex(rb"env_?from|secret_?ref|env_?files?\b", re.I)
_TAKES_VARIABLES = lazy_regex(rb'(?i)(?:env_?from|env_?vars?_?secret)\w*\\?":(?!\[]|{}|""|null)')
_URL = lazy_regex(
    rb"(?:postgres(?:ql)?|mysql|mariadb)[\w+]{0,20}://(?:[^@/\s]{0,200}@)?(?:([\w.-]+)[:/\"'\s])?"
)
_OTHER_ADDRESS = lazy_regex(
    rb"(?:db|database|pg|postgres\w{0,2}|mysql).?host|secret_?key_?ref", re.I
)


def reach_of(text: bytes, namespace: str = "") -> Reach | None:
    """Where an input that could not be read may connect. None if nothing ties it to a database."""
    is_open = _FROM_ELSEWHERE.search(text)
    if not (is_open or DATABASE_WORDS.search(text)):
        return None
    hosts = sorted({host.decode().lower() for host in _URL.findall(text)})
    names_all = all(hosts) and not (is_open or _OTHER_ADDRESS.search(text))
    return Reach(namespace, tuple(hosts) if names_all else ())


def mentions_database(chart: str, values: object) -> bool:
    """Whether a chart that is out of sight may be a database, or a client of one."""
    if "operator" in chart or chart == "cloudnative-pg":
        return False
    text = orjson.dumps([chart, values])
    is_open = not is_bystander(chart) and (_TAKES_VARIABLES.search(text) or names_product(chart))
    return bool(is_open or DATABASE_WORDS.search(text))


def is_bystander(chart: str) -> bool:
    """Whether a chart's name shows that it is neither a database nor, unless told to, a client."""
    name = re.sub("-(?:ha|cluster|stack|distributed)$", "", chart)
    return never_connects(name) or _BYSTANDERS.fullmatch(name) is not None


def is_server(one: KubeObject) -> bool:
    """Whether it looks like a database or a pooler."""
    names = f"{one.type[0]} {one.kind} {string(one.body, *IMAGE)}"
    return one.kind.endswith("Cluster") or DATABASE_WORDS.search(names.encode()) is not None


def may_be_client(one: KubeObject) -> bool:
    """Whether it looks like an application with a database."""
    if one.kind != "Deployment" or is_server(one):
        return False
    text = orjson.dumps(one.body)
    return b'"envFrom"' in text or DATABASE_WORDS.search(text) is not None
