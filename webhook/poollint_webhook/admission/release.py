"""A Helm release, from the record that Helm writes before any of its objects.

The record holds the release's passwords. Its values and Secrets are never looked at.
"""

import base64
import re
import zlib

import orjson

from poollint.model.finding import InputError
from poollint.parsing.yaml import load_documents
from poollint.sources.cluster import essentials
from poollint.sources.objects import Json, ObjectKey, dig, items, mapping
from poollint_webhook.admission.change import Change, Proposal
from poollint_webhook.admission.review import Request
from poollint_webhook.cluster.cache import Cache
from poollint_webhook.cluster.kinds import JUDGED

MAX_RECORD_BYTES = 16 << 20  # once unpacked
_KINDS = "|".join({kind for _, kind in JUDGED})
_MAY_BE_JUDGED = re.compile(rf"""kind["']?\s*:\s*["']?(?:{_KINDS})\b""")


class UnreadableRecordError(Exception):
    """Its text quotes nothing from the record."""


def status_of(request: Request) -> str:
    """Empty unless the request writes a release record."""
    labels = mapping(request.new, "metadata", "labels")
    is_store = request.resource.resource in ("secrets", "configmaps")
    return str(labels.get("status", "")) if is_store and labels.get("owner") == "helm" else ""


def name_of(request: Request) -> str:
    return f"{request.namespace}/{dig(request.new, 'metadata', 'labels', 'name')}"


def proposal_in(request: Request, cache: Cache) -> Proposal:
    """Only what is in the record's own namespace: its writer may have no rights elsewhere."""
    namespace, name = request.namespace, name_of(request)
    changes: dict[ObjectKey, Change] = {}
    for body in _manifest(request):
        type = str(body.get("apiVersion")).rpartition("/")[0], str(body.get("kind"))
        metadata = mapping(body, "metadata")
        if type in JUDGED and (metadata.get("namespace") or namespace) == namespace:
            key = type, namespace, str(metadata.get("name"))
            placed = body | {"metadata": metadata | {"namespace": namespace, "name": key[2]}}
            changes[key] = _change(key, essentials(JUDGED[type], placed), cache)
    removed = sorted(key for key in cache.releases.keys_with(name) if key not in changes)
    return Proposal(namespace, list(changes.values()), removed, name)


def _change(key: ObjectKey, new: Json, cache: Cache) -> Change:
    stored, live = cache.stored.get(key), cache.observed(key)
    if live:
        # Helm leaves alone what others set, such as an autoscaler's replicas or an override.
        annotations = mapping(live.body, "metadata", "annotations") | new["metadata"]["annotations"]
        new["metadata"]["annotations"] = annotations
        for part in live.body.keys() & {"spec", "status"}:
            given = {name: each for name, each in mapping(new, part).items() if each is not None}
            new[part] = mapping(live.body, part) | given
    uid, version = (stored.uid, stored.version) if stored else ("", 0)
    return Change(JUDGED[key[0]], live.body if live else None, new, uid, version)


def _manifest(request: Request) -> list[Json]:
    try:
        packed = base64.b64decode(dig(request.new, "data", "release"))
        packed = base64.b64decode(packed) if request.resource.resource == "secrets" else packed
        unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS + 16)
        record = unpacker.decompress(packed, MAX_RECORD_BYTES)
        if unpacker.unconsumed_tail:
            raise UnreadableRecordError(f"it is larger than {MAX_RECORD_BYTES >> 20} MiB")
        texts = re.split(r"(?m)^---(?=\s)", orjson.loads(record).get("manifest", ""))
        wanted = "\n---".join(filter(_MAY_BE_JUDGED.search, texts))
        bodies = [body for _, body in items(load_documents(wanted.encode(), "manifest"))]
    except (ValueError, TypeError, AttributeError, zlib.error, InputError):
        raise UnreadableRecordError("it is not in a form that poollint knows") from None
    return [*bodies, *(item for body in bodies for _, item in items(body, "items"))]
