"""The releases of a Helmfile, in each of its environments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from typing import Any, NamedTuple

from poollint.deployments.deployers.helmfile_templates import for_helm
from poollint.deployments.environments.naming import DEFAULT, environment_of, fold, stem
from poollint.deployments.gitops.delivery import Delivery, asked_for, set_chart
from poollint.deployments.helm.go_templates import expand
from poollint.deployments.kustomize.kustomization import kustomization_in
from poollint.deployments.listing import Listing
from poollint.deployments.workbench import MAX_DEPTH
from poollint.model.finding import InputError, Problem
from poollint.model.origin import NOWHERE, Document, Keys, Origin, in_file
from poollint.model.text import HOLE
from poollint.parsing.paths import parent
from poollint.parsing.scalars import map_scalars, scalars, spelt
from poollint.parsing.yaml import load_mapping
from poollint.sources.fields import Fields
from poollint.sources.objects import Json, dig, items, mapping, merged, string, strings
from poollint.sources.tree import join

MAX_PARTS = 2000  # that one environment takes in, with its bases and further Helmfiles
MAX_ENVIRONMENTS = 500
MAX_INHERITED = 100  # templates, by one release

_PART = re.compile(r"^---[ \t]*\n", re.M)
_ENVIRONMENTS = re.compile(r"^environments:.*\n(?:(?:[ \t#].*)?\n)*", re.M)
_SECRET = re.compile(r"^ENC\[.*|ref\+\w+://[^+]*\+?", re.S)
_OF_A_RELEASE = {"Release": {key: f"{{{{ .Release.{key} }}}}" for key in ("Name", "Namespace")}}
_LATER = re.compile(r"\{\{ \.Release\.(\w+) \}\}")
_MASKED = re.compile("\ue001(\\w+)\ue001")
_RELEASE = Fields(
    understood={
        "": "name chart namespace installed installedTemplate condition values valuesTemplate set"
        " setString setTemplate secrets missingFileHandler kubeContext inherit",
        **dict.fromkeys(("set", "setString", "setTemplate"), "name value values"),
    },
    harmless={
        "": "version labels needs hooks wait waitForJobs waitRetries waitTemplate timeout atomic"
        " force recreatePods cleanupOnFail createNamespace historyMax verify verifyTemplate devel"
        " keyring skipDeps skipRefresh disableValidation disableValidationOnInstall deleteWait"
        " disableOpenAPIValidation skipSchemaValidation apiVersions kubeVersion suppressDiff"
        " deleteTimeout cascade plainHttp takeOwnership syncReleaseLabels description",
    },
)


class _Values(NamedTuple):
    body: Json
    origin: Origin  # NOWHERE if a template made it
    path: str = ""  # of a file that helm can be given as it is
    doubt: str = ""


@dataclass(slots=True)
class _State:
    """One Helmfile, with its bases, in one environment."""

    path: str
    given: Json  # by the Helmfile that includes it
    body: Json = field(default_factory=dict)
    own: Json = field(default_factory=dict)  # the environment's values
    releases: list[tuple[Json, Origin]] = field(default_factory=list)
    helmfiles: list[Any] = field(default_factory=list)
    repositories: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def deliveries(path: str, listing: Listing, inputs: set[str]) -> Iterator[Delivery | Problem]:
    names = [DEFAULT]
    for name in names:  # each reading may show more
        reader = _Reader(listing, name, inputs)
        try:
            yield from list(reader.deliveries(path, {}, 0))
        except InputError as error:
            if name != DEFAULT or reader.declared <= {DEFAULT} or reader.has_values:
                problem = error.problem()
                problem.aspect = name
                problem.assumed = "" if reader.is_set_up else f"{name} is deployed from here"
                yield problem
        names += sorted(reader.declared.difference(names))
        if len(names) > MAX_ENVIRONMENTS:
            cause = f"it has more than the limit of {MAX_ENVIRONMENTS} environments"
            raise InputError(cause, in_file(path))


class _Reader:
    def __init__(self, listing: Listing, environment: str, inputs: set[str]) -> None:
        self._listing, self._tree, self._environment = listing, listing.tree, environment
        self._inputs, self._count = inputs, 0
        self.declared: set[str] = set()
        self.has_values = False  # a default environment with none only stands beside the real ones
        self.is_set_up = True  # false where the environment's own values are not there

    def deliveries(self, path: str, given: Json, depth: int) -> Iterator[Delivery]:
        state = _State(path, given)
        self._load(state, path, depth)
        if (listed := mapping(state.body, "environments")) and self._environment not in listed:
            return
        for entry in state.helmfiles:
            more = self._merged(state, dig(entry, "values")) if isinstance(entry, dict) else {}
            name = string(entry, "path") or str(entry)
            for file in self._files(state, name, is_needed=True):
                yield from self.deliveries(file, merged(given, more), depth + 1)
        yield from self._releases(state)

    def _load(self, state: _State, path: str, depth: int) -> None:
        text = self._text(path).replace("\r\n", "\n")
        parts = list(filter(str.strip, _PART.split(text)))
        self._count += len(parts) or 1
        if depth > MAX_DEPTH or self._count > MAX_PARTS:
            cause = f"it includes itself, or comes to more than {MAX_PARTS:,} documents"
            raise InputError(cause, in_file(path))
        for position, part in enumerate(parts):
            # Before version 1, a part could use the values of the environments that it lists.
            early = _ENVIRONMENTS.search(part) if "{{" in part else None
            if early and early[0] != part and not re.search(r"<<:|[*$]\w", early[0]):
                self._take(state, early[0], NOWHERE, path, depth)
            origin = NOWHERE if "{{" in text else Origin(Document(path, position))
            self._take(state, part, origin, path, depth)

    def _take(self, state: _State, part: str, origin: Origin, path: str, depth: int) -> None:
        job = self._job(state, part, state.doubts, _OF_A_RELEASE)
        body = self._parsed(self._expand(state, [job])[0], path)
        for _, base in strings(body, "bases"):
            for file in self._files(state, base, is_needed=True):
                self._load(state, file, depth + 1)
        self.declared.update(map(str, mapping(body, "environments")))
        state.body = merged(state.body, body | {"values": state.body.get("values")})
        state.body["values"] = merged(state.body["values"], self._merged(state, body.get("values")))
        own = mapping(body, "environments", self._environment)
        self.has_values |= bool(own.get("values") or own.get("secrets"))
        self.is_set_up = False
        for key in ("values", "secrets"):
            handler = string(own, "missingFileHandler") if key == "values" else "Warn"
            state.own = merged(state.own, self._merged(state, own.get(key), handler))
        self.is_set_up = True
        for _, one in items(body, "repositories"):
            scheme = "oci://" if one.get("oci") and "://" not in string(one, "url") else ""
            state.repositories[string(one, "name")] = scheme + string(one, "url")
        state.releases += [(one, origin.child("releases", n)) for n, one in items(body, "releases")]
        state.helmfiles += body["helmfiles"] if isinstance(body.get("helmfiles"), list) else []

    def _releases(self, state: _State) -> Iterator[Delivery]:
        written = [_inherited(one, state, count(1)) for one, _ in state.releases]
        jobs = {
            (number, keys): self._job(state, text, state.doubts, _context_of(release))
            for number, release in enumerate(written)
            for keys, text in scalars(release).items()
            if isinstance(text, str) and "{{" in text and keys[0] != "hooks"
        }
        texts = dict(zip(jobs, self._expand(state, list(jobs.values())), strict=True))

        def filled(number: int) -> Json:
            def change(keys: Keys, value: Any) -> Any:
                text = texts.get((number, keys), value)
                return HOLE if text is None and value else text

            return dict(map_scalars(written[number], change))

        values = _values_of(state)
        releases = [(filled(number), origin) for number, (_, origin) in enumerate(state.releases)]
        chosen = [each for each in releases if _is_installed(each[0], values)]
        for release, _ in releases:  # those that are switched off are accounted for too
            self._inputs.add(join(parent(state.path), string(release, "chart") or "?"))
            for _, name in strings(release, "values"):
                self._inputs.update(self._files(state, name, is_needed=False))
        wanted = [
            [
                (entry, origin.child(key, n), _context_of(release))
                for key in ("valuesTemplate", "values", "secrets")
                for n, each in enumerate(release[key] if isinstance(release.get(key), list) else ())
                for entry in self._entries(state, each, "Warn")
            ]
            for release, origin in chosen
        ]
        layers = iter(self._values(state, [each for own in wanted for each in own]))
        contexts = {string(release, "kubeContext") for release, _ in chosen}
        for (release, origin), own in zip(chosen, wanted, strict=True):
            delivery = self._delivery(state, release, origin, [next(layers) for _ in own])
            if len(contexts - {""}) > 1 and (context := string(release, "kubeContext")):
                delivery.cluster = context
            yield delivery

    def _delivery(
        self, state: _State, release: Json, origin: Origin, layers: list[_Values]
    ) -> Delivery:
        name, chart = string(release, "name"), string(release, "chart")
        directory = parent(state.path)
        namespace = string(state.body, "namespace") or string(release, "namespace")
        place = origin if origin.document else in_file(state.path)
        delivery = asked_for("Helmfile release", name, place, namespace)
        if not chart:
            raise InputError(f"the release {name} has no chart", place, is_fault=True)
        path = join(directory, chart)
        if self._tree.is_chart(path) or not self._tree.under(path):
            version = str(release.get("version") or "")
            set_chart(delivery, directory, chart, self._listing, version, state.repositories)
        else:  # plain manifests, or a kustomization, which Helmfile makes a chart of
            delivery.path, delivery.recurse = path, kustomization_in(self._tree, path) is None
        is_named = self._environment != DEFAULT or self.declared - {DEFAULT}
        delivery.environment = fold(self._environment) if is_named else _named_by(state.path)
        delivery.unread = _RELEASE.others(release)
        for layer in layers:
            if layer.path and not delivery.inline:
                delivery.values_files += (layer.path,)
            else:
                delivery.give("values", layer.body, layer.origin)
        for key in ("setTemplate", "set", "setString"):
            if listed := [_parameter(one, key) for _, one in items(release, key)]:
                delivery.give("parameters", listed, origin.child(key))
        doubts = [delivery.assumed, *(layer.doubt for layer in layers), *state.doubts]
        for _, name in strings(release, "values"):
            is_strict = string(release, "missingFileHandler") in ("", "Error") or HOLE in name
            if is_strict and not self._files(state, name, is_needed=False):
                doubts.append(f"{name.replace(HOLE, '*')}, which is not there, does not change it")
        delivery.assumed = next(filter(None, doubts), "")
        return delivery

    def _merged(self, state: _State, listed: Any, handler: str = "") -> Json:
        wanted: list[tuple[Any, Origin, Json]] = [
            (entry, NOWHERE, {})
            for each in (listed if isinstance(listed, list) else ())
            for entry in self._entries(state, each, handler)
        ]
        layers = self._values(state, wanted)
        state.doubts += [layer.doubt for layer in layers]
        return reduce(merged, (layer.body for layer in layers), {})

    def _entries(self, state: _State, entry: Any, handler: str) -> list[Any]:
        """The mapping that it is, or the files that it names."""
        if isinstance(entry, str):
            return self._files(state, entry, is_needed=handler in ("", "Error"))
        return [entry] if isinstance(entry, dict) else []

    def _values(self, state: _State, wanted: list[tuple[Any, Origin, Json]]) -> list[_Values]:
        doubts: list[list[str]] = [[] for _ in wanted]
        jobs = {
            number: self._job(state, self._text(entry), doubts[number], context)
            for number, (entry, _, context) in enumerate(wanted)
            if isinstance(entry, str) and entry.endswith(".gotmpl")
        }
        texts = dict(zip(jobs, self._expand(state, list(jobs.values())), strict=True))
        found = []
        for number, (entry, origin, _) in enumerate(wanted):
            body, path = entry, ""
            try:
                if number in texts:
                    body, origin = self._parsed(texts[number], entry), NOWHERE
                elif isinstance(entry, str):
                    body = self._parsed(self._text(entry), entry)
                    origin, path = in_file(entry), entry
            except InputError as error:
                doubt = f"{entry}, which cannot be read ({error}), does not change it"
                body, doubts[number] = {}, [doubt]
            hidden = _without_secrets(body)
            doubt = next(iter(doubts[number]), "")
            found.append(_Values(hidden, origin, path if hidden == body else "", doubt))
        return found

    def _job(self, state: _State, text: str, doubts: list[str], context: Json) -> tuple[str, Json]:
        def read(name: str) -> str | None:
            path = join(parent(state.path), name)
            return self._text(path) if self._tree.is_file(path) else None

        values = _values_of(state)
        data = {"Environment": {"Name": self._environment, "Values": values, "KubeContext": ""}}
        data |= {"Values": values, "StateValues": values}
        return for_helm(text, read, doubts), {"Namespace": "", **data, **context}

    def _expand(self, state: _State, jobs: list[tuple[str, Json]]) -> list[str | None]:
        is_included = any("include" in text or "template " in text for text, _ in jobs)
        files = self._files(state, "_*.tpl", is_needed=False) if is_included else []
        helpers = "".join(self._job(state, self._text(path), [], {})[0] for path in files)
        return expand(self._tree, jobs, in_file(state.path), helpers)

    def _parsed(self, text: str | None, path: str) -> Json:
        cure = "pipe the output of `helmfile template` to `poollint check -`"
        if text is None:
            cause = "its template needs more than poollint can give it"
            raise InputError(cause, in_file(path), cure)
        try:
            # A release's own fields are filled in later, and need not be in quotes.
            body = load_mapping(_LATER.sub("\ue001\\1\ue001", text).encode(), path)
        except InputError as error:
            cause = re.sub(r"line \d+", "a line", str(error))  # a template moves its lines
            raise InputError(cause, in_file(path), cure) from None
        return dict(map_scalars(body, _with_braces)) if "{{ .Release." in text else body

    def _files(self, state: _State, name: str, is_needed: bool) -> list[str]:
        path = join(parent(state.path), name)
        found = [path] if self._tree.is_file(path) else self._listing.matching(path)
        if is_needed and not found and "*" not in name:
            is_remote = "://" in name or HOLE in name
            what = "a remote file" if is_remote else f"{path}, which is not there"
            raise InputError(f"it needs {what}", in_file(state.path))
        return list(filter(self._tree.is_file, found))

    def _text(self, path: str) -> str:
        self._inputs.add(path)
        return self._tree.read(path).value


def _named_by(path: str) -> str:
    """clusters/east.yaml names an environment, as clusters/east/helmfile.yaml does."""
    directory, name = parent(path), stem(path.removesuffix(".gotmpl"))
    if "helmfile" in name or directory.endswith("helmfile.d"):
        return environment_of(directory)
    return environment_of(directory) or environment_of(join(directory, name))


def _with_braces(_: Keys, value: Any) -> Any:
    return _MASKED.sub(r"{{ .Release.\1 }}", value) if isinstance(value, str) else value


def _values_of(state: _State) -> Json:
    return dict(reduce(merged, (mapping(state.body, "values"), state.own, state.given)))


def _context_of(release: Json) -> Json:
    names = {key.title(): string(release, key) for key in ("name", "namespace", "chart")}
    return {"Release": names | {"Labels": mapping(release, "labels")}}


def _inherited(release: Json, state: _State, taken: Iterator[int]) -> Json:
    """A template's values and settings come before the release's own."""
    for _, entry in reversed(items(release, "inherit")):
        if next(taken) > MAX_INHERITED:
            cause = f"a template inherits itself, or a release more than {MAX_INHERITED} templates"
            raise InputError(cause, in_file(state.path))
        name = string(entry, "template")
        template = _inherited(mapping(state.body, "templates", name), state, taken)
        left_out = {"inherit", *(key for _, key in strings(entry, "except"))}
        for key in template.keys() - left_out:
            own, given = release.get(key), template[key]
            is_list = isinstance(own, list) and isinstance(given, list)
            release = release | {key: given + own if is_list else given if own is None else own}
    return release


def _is_installed(release: Json, values: Json) -> bool:
    installed = release.get("installedTemplate", release.get("installed"))
    condition = string(release, "condition")
    is_off = condition and not dig(values, *condition.split("."))
    return str(installed).strip().lower() != "false" and not is_off


def _parameter(one: Json, key: str) -> Json:
    text = spelt(one.get("value", ""))
    if isinstance(listed := one.get("values"), list):
        text = f"{{{','.join(map(str, listed))}}}"
    value = _SECRET.sub(HOLE, text)
    return {"name": one.get("name"), "value": value, "forceString": key == "setString"}


def _without_secrets(body: Json) -> Json:
    """What SOPS encrypted, or a look-up would fetch, is unknown."""
    own = {key: value for key, value in body.items() if key != "sops"}
    return dict(map_scalars(own, lambda _, v: _SECRET.sub(HOLE, v) if isinstance(v, str) else v))
