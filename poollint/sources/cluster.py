"""Objects from a live cluster, as raw JSON: the client's typed models cost three times as much."""

import asyncio
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any, Protocol
from urllib.parse import urlencode

import orjson

from poollint.errors import CannotRunError
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import NOWHERE, Document, Origin
from poollint.sources.objects import (
    SECRET,
    GroupKind,
    Json,
    KubeObject,
    ObjectKey,
    dig,
    items,
    mapping,
)

INSTALL_EXTRA = "install the extra with: pip install 'poollint[webhook]'"
PAGE_SIZE = 250
MAX_PAGE_BYTES = 8 << 20  # a page of large objects is asked for again, with fewer of them
CONNECT_SECONDS = 5
READ_SECONDS = 60
CALL_SECONDS = 2  # for one small call, while an admission request may be waiting
_CONNECTIONS = 64  # a watch on every kind, and a few to spare
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_KEPT_METADATA = ("name", "namespace", "labels", "ownerReferences")


class Resource(Protocol):
    """Where the API serves a kind."""

    @property
    def version(self) -> str: ...

    @property
    def plural(self) -> str: ...

    @property
    def type(self) -> GroupKind: ...

    @property
    def in_cluster(self) -> bool: ...


class ApiError(Exception):
    """A call that failed. The status is 0 if no answer came."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def api_version(resource: Resource) -> str:
    return f"{resource.type[0]}/{resource.version}".lstrip("/")


def path_of(resource: Resource, namespace: str = "", name: str = "") -> str:
    root = "apis" if resource.type[0] else "api"
    scope = namespace and f"namespaces/{namespace}"
    return "/" + "/".join(filter(None, (root, api_version(resource), scope, resource.plural, name)))


def essentials(resource: Resource, body: Json) -> Json:
    """An object without the server's bookkeeping, which is most of its size."""
    metadata = mapping(body, "metadata")
    kept = {key: metadata[key] for key in _KEPT_METADATA if key in metadata}
    annotations = mapping(metadata, "annotations")
    kept["annotations"] = {key: text for key, text in annotations.items() if key != _LAST_APPLIED}
    lean = {key: value for key, value in body.items() if key not in ("status", "binaryData")}
    if status := _lean_status(body):
        lean["status"] = status
    return lean | {"apiVersion": api_version(resource), "kind": resource.type[1], "metadata": kept}


def _lean_status(body: Json) -> Json:
    """What only the status says: a DaemonSet's nodes, a load balancer's address, a Job's end."""
    status = {key: dig(body, "status", key) for key in ("desiredNumberScheduled", "loadBalancer")}
    status["conditions"] = [
        {"type": condition["type"], "status": condition.get("status")}
        for _, condition in items(body, "status", "conditions")
        if condition.get("type") in ("Complete", "Failed")
    ]
    return {key: value for key, value in status.items() if value}


def cluster_object(type: GroupKind, body: Json) -> KubeObject:
    namespace, name = body["metadata"].get("namespace", ""), body["metadata"].get("name", "")
    return KubeObject(type, namespace, name, body, Origin(document_of((type, namespace, name))))


def document_of(key: ObjectKey) -> Document:
    type, namespace, name = key
    return Document(None, label=f"{type[1]} {namespace}/{name}", secret=type == SECRET)


class Cluster:
    """An API server. The `kubernetes` client supplies the credentials and the connections."""

    def __init__(self, kubeconfig: str | None = None, context: str | None = None) -> None:
        try:
            from kubernetes.client.rest import RESTClientObject
        except ImportError:
            raise CannotRunError(f"reading a cluster needs its client; {INSTALL_EXTRA}") from None
        self._settings = _client_settings(kubeconfig, context)
        self._connections = RESTClientObject(self._settings).pool_manager
        self.server: str = self._settings.host.rstrip("/")

    async def call(self, method: str, path: str, body: Json | None = None, unless: int = 0) -> Json:
        """The answer, which is empty if its status is `unless`."""

        def ask() -> Json:
            with self._open(method, path, body, CALL_SECONDS) as response:
                answer: Json = orjson.loads(response.data)
                return answer

        try:
            return await asyncio.to_thread(ask)
        except ApiError as error:
            if unless and error.status == unless:
                return {}
            raise

    def pages(self, path: str, **selectors: str) -> Iterator[tuple[list[Json], str]]:
        """One consistent listing, a page at a time, with the version to watch from."""
        query, size = dict(selectors), PAGE_SIZE
        while True:
            url = f"{path}?{urlencode({**query, 'limit': size})}"
            with self._open("GET", url, None, READ_SECONDS) as response:
                data = response.read(MAX_PAGE_BYTES if size > 1 else None)
                if len(data) >= MAX_PAGE_BYTES and size > 1:
                    size = max(1, size // 8)
                    continue
                page = orjson.loads(data)
            yield page.get("items") or [], page["metadata"]["resourceVersion"]
            query["continue"] = page["metadata"].get("continue")
            if not query["continue"]:
                return
            if len(data) < MAX_PAGE_BYTES // 4:
                size = min(PAGE_SIZE, 2 * size)

    @contextmanager
    def watch(
        self, path: str, version: str, seconds: int, **selectors: str
    ) -> Iterator[Iterator[Json]]:
        """The events after `version`, until the server ends the watch in `seconds`."""
        query = {"resourceVersion": version, "timeoutSeconds": seconds, **selectors}
        url = f"{path}?watch=true&allowWatchBookmarks=true&{urlencode(query)}"
        with self._open("GET", url, None, seconds + CONNECT_SECONDS) as response:
            yield map(_event, response)

    @contextmanager
    def _open(self, method: str, path: str, body: Json | None, seconds: float) -> Iterator[Any]:
        import urllib3

        headers = {"Content-Type": "application/json", "User-Agent": "poollint"}
        headers |= {auth["key"]: auth["value"] for auth in self._settings.auth_settings().values()}
        response = None
        try:
            response = self._connections.urlopen(
                method,
                self.server + path,
                body=body and orjson.dumps(body),
                headers=headers,
                timeout=urllib3.Timeout(connect=min(seconds, CONNECT_SECONDS), read=seconds),
                retries=False,
                preload_content=False,
            )
            if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                raise ApiError(response.status, _refusal(response))
            yield response
        except (urllib3.exceptions.HTTPError, orjson.JSONDecodeError) as error:
            raise ApiError(0, str(error)) from None
        finally:
            if response is not None:
                response.close()
                response.release_conn()


def list_objects(
    kinds: Iterable[Resource], kubeconfig: str | None, context: str | None
) -> tuple[list[KubeObject], list[Problem]]:
    """Every object of these kinds except Secrets, and a problem for each kind that is withheld."""
    cluster = Cluster(kubeconfig, context)
    objects: list[KubeObject] = []
    problems = []
    for kind in kinds:
        if kind.type == SECRET or not kind.in_cluster:
            continue
        try:
            for bodies, _ in cluster.pages(path_of(kind)):
                objects += (cluster_object(kind.type, essentials(kind, body)) for body in bodies)
        except ApiError as error:
            if error.status in (0, HTTPStatus.UNAUTHORIZED):
                raise CannotRunError(f"cannot read {cluster.server}: {error}") from None
            if error.status != HTTPStatus.NOT_FOUND:  # a custom resource that is not installed
                problems.append(_not_listed(kind, error))
    return objects, problems


def _not_listed(kind: Resource, error: ApiError) -> Problem:
    name = f"{kind.plural}.{kind.type[0]}".rstrip(".")
    forbidden = error.status == HTTPStatus.FORBIDDEN
    cure = f"use an account that may list {name} in every namespace" if forbidden else "try again"
    message = f"{name} were not checked: the API server answered {error}"
    return Problem(Trouble.NOT_CHECKED, message, NOWHERE, Remedy(cure), subject=name)


def _refusal(response: Any) -> str:
    # Only a missing thing is named: other refusals can quote what was sent.
    details = None
    with suppress(orjson.JSONDecodeError):
        details = orjson.loads(response.data)
    missing = response.status == HTTPStatus.NOT_FOUND and dig(details, "message")
    return f"{response.status} {missing or response.reason}"


def _event(line: bytes) -> Json:
    event: Json = orjson.loads(line)
    if event["type"] == "ERROR":  # 410 Gone arrives this way, under HTTP 200
        raise ApiError(event["object"].get("code", 0), event["object"].get("message", ""))
    return event


def _client_settings(kubeconfig: str | None, context: str | None) -> Any:
    from kubernetes import client, config

    settings = client.Configuration()
    settings.connection_pool_maxsize = _CONNECTIONS
    chosen = kubeconfig or os.environ.get("KUBECONFIG")
    in_pod = not (chosen or context) and "KUBERNETES_SERVICE_HOST" in os.environ
    source = "the pod's service account" if in_pod else chosen or "~/.kube/config"
    try:
        if in_pod:
            config.load_incluster_config(settings)
        else:
            config.load_kube_config(chosen, context, settings, persist_config=False)
    except Exception:  # whatever a malformed file trips over; its text may quote a token
        wanted = f'context "{context}"' if context else "credentials"
        raise CannotRunError(f"cannot load {wanted} from {source}") from None
    return settings
