"""Services, and the request timeouts of the Ingresses and routes in front of them."""

import re
from collections.abc import Iterator

from poollint.model.origin import Keys
from poollint.model.pool import Address
from poollint.model.quantity import Quantity, Setting, assumed, known
from poollint.parsing.durations import parse_duration
from poollint.readers.context import Kind
from poollint.sources.objects import Json, KubeObject, Objects, Reference, dig, items, mapping

_INGRESS_NGINX = "nginx.ingress.kubernetes.io/proxy-read-timeout"
# Each annotation, and the unit of a bare number.
_INGRESS_TIMEOUTS = {
    _INGRESS_NGINX: "s",
    "nginx.org/proxy-read-timeout": "s",
    "haproxy.org/timeout-server": "ms",
    "haproxy-ingress.github.io/timeout-server": "ms",
    "projectcontour.io/response-timeout": "s",
    "appgw.ingress.kubernetes.io/request-timeout": "s",
}
_EXTERNAL_NAMES = (
    "external-dns.alpha.kubernetes.io/hostname",
    "external-dns.alpha.kubernetes.io/internal-hostname",
)
_ENGINES = {"5432": "postgresql", "3306": "mysql"}
_MONGODB_PORT = 27017


def database_services(namespace: str, objects: Objects) -> list[tuple[KubeObject, Address]]:
    """Those with a database's port, and only one of several that lead to the same place."""
    found: dict[str, tuple[KubeObject, Address]] = {}
    for each in sorted(objects.referring(("serves SQL", namespace)), key=lambda one: one.name):
        target = sorted(mapping(each.body, "spec", "selector").items()) or each.name
        if address := _database_behind(each):
            found.setdefault(str(target), (each, address))
    return list(found.values())


def _database_behind(service: KubeObject) -> Address | None:
    for _, each in items(service.body, "spec", "ports"):
        if engine := _ENGINES.get(str(each.get("port"))):
            return Address(service.name, engine=engine, origin=service.origin)
    return None


def services_selecting(namespace: str, labels: Json, objects: Objects) -> list[KubeObject]:
    return [
        service
        for key, value in labels.items()
        for service in objects.referring(("selects", namespace, key, str(value)))
        if service.body["spec"]["selector"].items() <= labels.items()
    ]


def request_budget(services: list[KubeObject], objects: Objects) -> Quantity | None:
    """The longest explicit timeout: a wait beyond it is too long for every route."""
    timeouts = [
        timeout
        for service in services
        for route in objects.referring(("routes", service.namespace, service.name))
        for backend, timeout in _backends(route)
        if backend == (service.namespace, service.name)
    ]
    if not timeouts:
        return None
    longest = max(filter(None, timeouts), key=lambda timeout: timeout.value, default=None)
    if longest and None in timeouts:
        return longest.assuming("callers by its routes with no timeout wait no longer")
    return longest


def service_name(host: str, namespace: str) -> tuple[str, str]:
    """The namespace and name of the Service that an Istio host names."""
    name, _, rest = host.partition(".")
    return rest.partition(".")[0] or namespace, name


def _backends(route: KubeObject) -> Iterator[tuple[tuple[str, str], Quantity | None]]:
    """The namespace and name of each Service that it leads to, and the timeout on the way."""
    body, namespace = route.body, route.namespace
    if route.kind == "Ingress":
        keys: Keys = "metadata", "annotations"
        found = (_timeout(route, (*keys, name), unit) for name, unit in _INGRESS_TIMEOUTS.items())
        timeout = next(filter(None, found), None)
        backends = [dig(body, "spec", "defaultBackend")]
        for _, rule in items(body, "spec", "rules"):
            backends += (path.get("backend") for _, path in items(rule, "http", "paths"))
        for name in filter(None, (dig(backend, "service", "name") for backend in backends)):
            yield (namespace, str(name)), timeout
    elif route.kind == "HTTPRoute":
        for position, rule in items(body, "spec", "rules"):
            keys = "spec", "rules", position, "timeouts"
            timeout = _timeout(route, (*keys, "backendRequest"))
            timeout = timeout or _timeout(route, (*keys, "request"))
            for _, target in items(rule, "backendRefs"):
                yield (str(target.get("namespace") or namespace), str(target.get("name"))), timeout
    else:
        for position, rule in items(body, "spec", "http"):
            timeout = _timeout(route, ("spec", "http", position, "timeout"))
            for _, target in items(rule, "route"):
                yield service_name(str(dig(target, "destination", "host")), namespace), timeout


def _timeout(route: KubeObject, keys: Keys, bare_unit: str = "") -> Quantity | None:
    value = dig(route.body, *keys)
    setting = Setting(f"the {route.kind}'s timeout", literal=False)
    if keys[-1] == _INGRESS_NGINX and re.fullmatch(r"[0-9.]+ ?[a-z]+|\d*\.\d+", str(value)):
        why = f"ingress-nginx, which takes only whole seconds and not {value}, uses its default"
        return assumed(60_000, why, route.origin.child(*keys), setting)
    if value is None or not (milliseconds := parse_duration(str(value), bare_unit)):
        return None
    return known(milliseconds, route.origin.child(*keys), setting).assuming(route.assumed)


def _routed_to(route: KubeObject) -> set[Reference]:
    return {("routes", *backend) for backend, _ in _backends(route)}


def _service_references(service: KubeObject) -> Iterator[Reference]:
    if _database_behind(service):
        yield "serves SQL", service.namespace
    elif dig(service.body, "spec", "ports", 0, "port") == _MONGODB_PORT:
        yield "serves documents", service.namespace
    spec = mapping(service.body, "spec")
    if selector := mapping(spec, "selector"):
        # One label finds it; the one that names the application is the least shared.
        key = next((key for key in selector if key.endswith(("name", "app"))), min(selector))
        yield "selects", service.namespace, key, str(selector[key])
    if spec.get("type") == "LoadBalancer":
        annotations = mapping(service.body, "metadata", "annotations")
        names = ",".join(str(annotations.get(key, "")) for key in _EXTERNAL_NAMES).split(",")
        names.append(spec.get("loadBalancerIP") or "")
        for _, ingress in items(service.body, "status", "loadBalancer", "ingress"):
            names.append(ingress.get("hostname") or ingress.get("ip") or "")
        yield from (("exposes", str(name).strip(" .").lower()) for name in names if name)


def _directed(rule: KubeObject) -> Iterator[Reference]:
    yield "directs", str(dig(rule.body, "spec", "host")).lower().partition(".")[0]


KINDS = (
    Kind("", "v1", "Service", "services", None, _service_references),
    Kind("networking.k8s.io", "v1", "Ingress", "ingresses", None, _routed_to),
    Kind("gateway.networking.k8s.io", "v1", "HTTPRoute", "httproutes", None, _routed_to),
    Kind("networking.istio.io", "v1beta1", "VirtualService", "virtualservices", None, _routed_to),
    Kind("networking.istio.io", "v1beta1", "DestinationRule", "destinationrules", None, _directed),
)
