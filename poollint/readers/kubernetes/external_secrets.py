"""The Secrets that ExternalSecrets write. Their templates are in sight, and not what they fetch."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from poollint.model.origin import Origin
from poollint.model.text import HOLE
from poollint.parsing.regex import lazy_regex
from poollint.readers.context import Kind
from poollint.sources.objects import CONFIG_MAP, KubeObject, Objects, Reference, dig, items, mapping

_TEMPLATE = "spec", "target", "template"
_ACTION = lazy_regex(r"\{\{.*?(?:\}\}|\Z)", re.S)
_CONTROL = lazy_regex(r"\{\{-?\s*(?:if|range|with|define)\b")
_FETCHED = lazy_regex(r'(?<![\w"])\.(\w+)|index\s+\.\s+"([^"]+)"')
_HOST = lazy_regex(r"(?://(?:.*@)?|\b(?:host|server)=)((?:\{\{.*?\}\}|[^\s/:;?])*)", re.I)


class Remote(NamedTuple):
    store: str
    keys: str
    namespace: str  # of a store that has one

    @property
    def name(self) -> str:
        return f"{self.keys} of {self.store}"


def _writes(obj: KubeObject) -> list[Reference]:
    if dig(obj.body, "spec", "target", "creationPolicy") == "None":
        return []
    return [("writes", obj.namespace, str(dig(obj.body, "spec", "target", "name") or obj.name))]


KIND = Kind(
    "external-secrets.io",
    "v1",
    "ExternalSecret",
    "externalsecrets",
    None,
    _writes,
    in_cluster=False,
)


def writer_of(objects: Objects, namespace: str, name: str) -> KubeObject | None:
    return next(iter(objects.referring(("writes", namespace, name))), None)


def templates_of(obj: KubeObject, objects: Objects) -> dict[str, tuple[str, Origin]]:
    """Each key that it is known to write, as a template."""
    found = {}
    for position, entry in items(obj.body, "spec", "data") if _passes_through(obj) else ():
        key = str(entry.get("secretKey"))
        found[key] = f'{{{{ index . "{key}" }}}}', obj.origin.child("spec", "data", position)
    for key, holder in _from_config_maps(obj, objects):
        if holder:
            found[key] = str(dig(holder.body, "data", key)), holder.origin.child("data", key)
    document = obj.origin.document
    origin = obj.origin._replace(document=document and document._replace(secret=True))
    for key, text in mapping(obj.body, *_TEMPLATE, "data").items():
        found[key] = str(text), origin.child(*_TEMPLATE, "data", key)
    return found


def has_other_keys(obj: KubeObject, objects: Objects) -> bool:
    return bool(
        (_passes_through(obj) and dig(obj.body, "spec", "dataFrom"))
        or dig(obj.body, "spec", "target", "creationPolicy") == "Merge"
        or any(holder is None for _, holder in _from_config_maps(obj, objects))
    )


def filled(template: str) -> str:
    return HOLE if _CONTROL.search(template) else _ACTION.sub(HOLE, template)


def remote_behind(objects: Objects, secret: str, key: str) -> Remote | None:
    """Where the host in a Secret's key is fetched from. One place holds one address."""
    if not key or (obj := writer_of(objects, *secret.split("/", 1))) is None:
        return None
    template = templates_of(obj, objects).get(key, (f'{{{{ index . "{key}" }}}}',))[0]
    host = _HOST.search(template)
    code = " ".join(_ACTION.findall(host[1] if host else template))
    given = {str(entry.get("secretKey")): entry for _, entry in items(obj.body, "spec", "data")}
    extracts = [entry for _, entry in items(obj.body, "spec", "dataFrom")]
    places = []
    for name in map("".join, _FETCHED.findall(code)):
        if name in given and "sourceRef" not in given[name]:
            place = mapping(given[name], "remoteRef")
        elif name not in given and len(extracts) == 1 and extracts[0].keys() == {"extract"}:
            place = mapping(extracts[0], "extract") | {"property": name}
        else:
            return None
        places.append(f"{place.get('key')}#{place.get('property') or ''}".rstrip("#"))
    store = mapping(obj.body, "spec", "secretStoreRef")
    kind = store.get("kind") or "SecretStore"
    namespace = obj.namespace if kind == "SecretStore" else ""
    return Remote(f"{kind} {store.get('name')}", ", ".join(places), namespace) if places else None


def remotes_in(objects: Objects, secrets: list[str]) -> Iterator[Remote]:
    for secret in secrets:
        if "/" in secret and (obj := writer_of(objects, *secret.split("/", 1))):
            found = (remote_behind(objects, secret, key) for key in templates_of(obj, objects))
            yield from filter(None, found)


def _passes_through(obj: KubeObject) -> bool:
    template = mapping(obj.body, *_TEMPLATE)
    has_templates = template.get("data") or template.get("templateFrom")
    return template.get("mergePolicy") == "Merge" or not has_templates


def _from_config_maps(obj: KubeObject, objects: Objects) -> Iterator[tuple[str, KubeObject | None]]:
    """Each key with the ConfigMap that holds its template, or with None if that cannot be read."""
    for _, source in items(obj.body, *_TEMPLATE, "templateFrom"):
        if str(source.get("target") or "Data") == "Data":
            holder = objects.get(CONFIG_MAP, obj.namespace, str(dig(source, "configMap", "name")))
            for _, item in items(source, "configMap", "items") or [(0, {})]:
                key, is_plain = str(item.get("key")), item.get("templateAs") != "KeysAndValues"
                yield key, holder if holder and is_plain and dig(holder.body, "data", key) else None
