"""A container's environment, command and mounted files, as the kubelet would build them."""

import math
import posixpath
import re
from functools import lru_cache
from typing import Any

from poollint.model.finding import Problem
from poollint.model.origin import Keys, Origin
from poollint.model.text import HOLE, Gap, Missing, Text
from poollint.parsing.paths import is_within, relative
from poollint.parsing.placeholders import Expansion
from poollint.readers.containers.container import Container, Env
from poollint.readers.containers.conventions import names_a_database
from poollint.readers.kubernetes.fields import refused
from poollint.readers.kubernetes.stores import as_text, entries_of, gap, may_hold_more
from poollint.sources.objects import (
    CONFIG_MAP,
    PARTLY_RENDERED,
    SECRET,
    GroupKind,
    Json,
    KubeObject,
    Objects,
    dig,
    items,
    mapping,
)

_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")
_SERVICE_HOST = re.compile(r"([A-Z\d_]+)_SERVICE_HOST")


def _cores(name: str, source: Json, spec: Json, origin: Origin) -> Text | None:
    """The container's own CPU limit or request, which the kubelet rounds up to whole cores."""
    field = mapping(source, "resourceFieldRef")
    keys = "resources", *str(field.get("resource")).split(".")
    is_own = field.get("containerName") in (None, spec.get("name"))
    if keys[-1] != "cpu" or not is_own or str(field.get("divisor")) not in ("None", "0", "1"):
        return None
    cores = _whole_cores(str(dig(spec, *keys)))
    return Text(str(cores), origin.child(*keys).at(1, 1, 0), name) if cores else None


@lru_cache(256)
def _whole_cores(quantity: str) -> int:
    cpu = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,3})?)(m?)", quantity)
    return math.ceil(float(cpu[1]) / (1000 if cpu[2] else 1)) if cpu else 0


class PodReader:
    def __init__(self, holder: KubeObject, template: Keys, objects: Objects) -> None:
        self.holder, self.template = holder, template
        self._objects = objects
        self._expansion = Expansion()
        # A platform's resource has no template: one mapping is both the pod and its container.
        self._is_flat = bool(template) and template[-1] != "template"
        keys = template if self._is_flat else (*template, "spec")
        self.origin, self.spec = holder.origin.child(*keys), mapping(holder.body, *keys)
        self.metadata = mapping(holder.body, *template, "metadata")
        self.refusals: list[Problem] = []  # values that the API server would refuse
        self.unread: list[Problem] = []  # those that may hide a pool

    def containers(self) -> list[Container]:
        """The main containers first."""
        found = [self._container(self.spec, self.origin)] if self._is_flat else []
        for field in ("containers", "initContainers"):
            for position, spec in items(self.spec, field) if field in self.spec else ():
                found.append(container := self._container(spec, self.origin.child(field, position)))
                container.is_init = field != "containers" and spec.get("restartPolicy") != "Always"
        initialisers = [each for each in found if each.is_init]
        for container in found if initialisers else ():
            container.initialisers = [each for each in initialisers if each is not container]
        return found

    def _container(self, spec: Json, origin: Origin) -> Container:
        env = self._env(spec, origin)
        name, image = str(spec.get("name") or ""), str(spec.get("image") or "")
        container = Container(name, image, origin, self.holder.namespace, env)
        container.command = self._words(spec, "command", origin, env)
        container.args = self._words(spec, "args", origin, env)
        container.directory = str(spec.get("workingDir") or "")
        container.cpu_limit = _whole_cores(str(dig(spec, "resources", "limits", "cpu")))
        container.job = self.holder.name if self.holder.kind == "Job" else ""
        for _, port in items(spec, "ports"):
            if isinstance(number := port.get("containerPort"), int):
                container.ports[number] = str(port.get("name") or "")
        for _, mount in items(spec, "volumeMounts") if "volumeMounts" in spec else ():
            self._mount(container, mount)
        return container

    def _env(self, spec: Json, origin: Origin) -> Env:
        env = Env()
        for field in ("env", "envFrom"):
            if isinstance(spec.get(field), dict):
                cure = 'start each entry with "- "'
                problem = refused(self.holder, origin.child(field), field, "is not a list", cure)
                self.unread.append(problem)
        for _, source in items(spec, "envFrom"):
            type = SECRET if "secretRef" in source else CONFIG_MAP
            name = dig(source, "secretRef" if type == SECRET else "configMapRef", "name")
            entries = self._entries(type, name)
            if entries is None or may_hold_more(self._objects, type, self.holder.namespace, name):
                env.unseen = (gap(type, self.holder.namespace, name), *env.unseen)
            for key, text in (entries or {}).items():
                text.name = str(source.get("prefix") or "") + key
                env.variables[text.name] = text
        for position, entry in items(spec, "env"):
            name, value = str(entry.get("name")), entry.get("value")
            if "valueFrom" in entry and not value:
                place = origin.child("env", position, "name")
                source = mapping(entry, "valueFrom")
                if found := _cores(name, source, spec, origin) or self._looked_up(
                    name, source, place
                ):
                    env.variables[name] = found
            else:
                place = origin.child("env", position, "value")
                env.variables[name] = self._expanded(value, place, name, env)
        is_partial = self.holder.assumed == PARTLY_RENDERED and not env.unseen
        if is_partial and not any(map(names_a_database, env.variables)):
            why = "the part of its template that does not render may set variables"
            env.unseen = (Gap(why, Missing.TEMPLATE),)
        return env

    def _looked_up(self, name: str, source: Json, origin: Origin) -> Text | None:
        if "secretKeyRef" in source:
            type, reference = SECRET, mapping(source, "secretKeyRef")
        elif "configMapKeyRef" in source:
            type, reference = CONFIG_MAP, mapping(source, "configMapKeyRef")
        elif dig(source, "fieldRef", "fieldPath") == "metadata.namespace":
            return Text(self.holder.namespace, origin, name)
        else:
            return Text.unknown(Gap(f"{name} is set on the node"), origin, name)
        store, key = reference.get("name"), str(reference.get("key"))
        entries = self._entries(type, store)
        if entries and key in entries:
            entries[key].name = name
            return entries[key]
        if may_hold_more(self._objects, type, self.holder.namespace, store):
            entries = None
        if entries is not None and reference.get("optional"):
            return None
        why = "is not in sight" if entries is None else f"has no key {key}"
        return Text.unknown(gap(type, self.holder.namespace, store, key, why), origin, name)

    def _words(self, spec: Json, field: str, origin: Origin, env: Env) -> list[Text] | None:
        words = spec.get(field)
        if not words:
            return None
        if not isinstance(words, list):  # a placeholder, or a line: never the image's own command
            return [Text.unknown(Gap(f"its {field} is not a list"), origin.child(field))]
        return [
            self._expanded(word, origin.child(field, position), "", env)
            for position, word in enumerate(words)
        ]

    def _expanded(self, value: Any, origin: Origin, name: str, env: Env) -> Text:
        if value.__class__ is not str:
            value = as_text(self.holder, value, origin, name or "an argument", self.refusals)
        written = Text(value, origin, name, (), self.holder.assumed)
        if "$" not in value:
            return written

        def fill(match: re.Match[str]) -> Text | str:
            if match[1] is None:
                return "$"
            return env.get(match[1]) or self._unlisted(match[1], origin, env) or match[0]

        text = self._expansion.text(_REFERENCE, written, fill)
        if text.value != value and not _REFERENCE.fullmatch(value):
            # The width as written tells readers that offsets in the text no longer fit the file.
            text.origin = origin.at(1, 1, len(value))
        return Text.built(text.value, text.origin, (written, text), name)

    def _unlisted(self, name: str, origin: Origin, env: Env) -> Text | None:
        if service := _SERVICE_HOST.fullmatch(name):
            return Text(service[1].lower().replace("_", "-"), origin)
        if env.unseen and name.isidentifier():
            return Text(HOLE, origin, name, (env.unseen[0]._replace(key=name),))
        return None

    def _mount(self, container: Container, mount: Json) -> None:
        path = posixpath.normpath(str(mount.get("mountPath")))
        container.mount_paths += (path,)
        only = str(mount.get("subPath") or "")
        volumes = (each for _, each in items(self.spec, "volumes"))
        volume = next((each for each in volumes if each.get("name") == mount.get("name")), {})
        sources = [source for _, source in items(volume, "projected", "sources")] or [volume]
        for source in sources:
            type, field = (SECRET, "secret") if "secret" in source else (CONFIG_MAP, "configMap")
            store = mapping(source, field)
            name = store.get("secretName") or store.get("name")
            if not name:
                continue
            if (entries := self._entries(type, name)) is None:
                container.unseen_mounts[path] = gap(type, self.holder.namespace, name)
                continue
            chosen = {str(one.get("path")): str(one.get("key")) for _, one in items(store, "items")}
            for file, key in (chosen or {key: key for key in entries}).items():
                if key in entries and is_within(file, only):
                    place = posixpath.normpath(f"{path}/{relative(file, only)}")
                    container.files[place] = entries[key]

    def _entries(self, type: GroupKind, name: Any) -> dict[str, Text] | None:
        return entries_of(self._objects, type, self.holder.namespace, name, self.refusals)
