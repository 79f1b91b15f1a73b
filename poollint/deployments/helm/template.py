"""Runs `helm template`, for several releases of a chart at once where the output is the same.

Starting helm costs several times what a release does. So the releases become subcharts of one
chart, each inside a wrapper that keeps its name and values apart from the others'.
"""

import io
import re
import tarfile
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import orjson

from poollint.deployments.helm.chart import Chart, Files
from poollint.deployments.helm.shortcuts import with_shortcuts
from poollint.deployments.lockstep import jointly
from poollint.deployments.workbench import RefusedError, run
from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE, in_file

Output = list[tuple[str, bytes]]  # each document, after the name of its template

_SOURCE = re.compile(rb"^---\n# Source: (.*)\n", re.M)
_ASKS_FOR_API = re.compile(rb'APIVersions\.Has\s+"([\w./-]+)"')
# Asking for one of these is how a chart detects OpenShift or an old cluster.
_UNLIKELY_API = re.compile(r"openshift|^(?:\w+|networking\.k8s\.io)/v\d(?:alpha|beta)")
_READ_BY_HELM = "Chart.", "requirements.", "values.yaml", "templates/"
# A use of .Files, with the start of the name that it asks for, where that is plain to see.
_USES_FILES = re.compile(
    rb'Files(?<=[."`]Files)(?:\.\w+ +(?:"([\w./-]*)|\(printf +"([\w./-]*)[^|()]*\)))?'
)
_BATCH = "poollint-batch"
# By these, a chart could tell that it is a subchart.
_TELLTALES = b"IsRoot", b"Template.Name", b"Chart.Dependencies", _BATCH.encode()
# Before 3.14, each call of `tpl` parses every template again, which makes a batch slower.
_SET_RELEASES = b"""
{{- if semverCompare "<3.14.0-0" .Capabilities.HelmVersion.Version }}{{ fail "too old" }}{{ end }}
{{- define "poollint-batch.release" }}
  {{- $_ := set .chart "Release" .release }}
  {{- range .chart.Subcharts }}
    {{- include "poollint-batch.release" (dict "chart" . "release" $.release) }}
  {{- end }}
{{- end }}
{{- range .Subcharts }}
  {{- $release := mergeOverwrite (deepCopy $.Release) (index $.Values.releases .Chart.Name) }}
  {{- include "poollint-batch.release" (dict "chart" . "release" $release) }}
{{- end }}
"""


class Release(NamedTuple):
    chart: Chart
    name: str
    namespace: str
    layers: list[Any]  # of values; the last wins
    settings: list[tuple[str, str]]  # such as ("--set", "replicas=2")


_Job = tuple[Release, Files]


def run_template(release: Release) -> Output:
    files = _needed(release)
    quick = with_shortcuts(files)
    if (output := jointly(_in_batches, (release, quick))) is not None:
        return output
    try:
        return _alone(release, dict(quick))
    except RefusedError as refusal:
        # A complaint must be about the template as it is written.
        changed = (
            name.rpartition("/templates/")[2] for name in files if files[name] != quick[name]
        )
        if not any(f"/templates/{name}" in refusal.complaint for name in changed):
            raise
    return _alone(release, files)


def _needed(release: Release) -> Files:
    """The chart, less the files that nothing can ask for. With `tpl`, any text may be code."""
    texts = [*release.chart.copy_to("").values(), orjson.dumps(release[1:])]
    asked = {b"".join(use).decode() for text in texts for use in _USES_FILES.findall(text)}
    return release.chart.copy_to("chart", (*_READ_BY_HELM, *asked))


def _alone(release: Release, files: Files) -> Output:
    command = ["helm", "template", release.name, "./chart", f"--namespace={release.namespace}"]
    command += _api_versions(files) + _values(files, release.layers)
    command += map("=".join, release.settings)
    return _documents(run([command], files, in_file(release.chart.path_of("Chart.yaml"))))


def _in_batches(jobs: list[_Job]) -> list[Output | None]:
    """None for each that must be rendered alone, as all are when a batch fails."""
    # All templates in a batch share one set of names, so they must be the same templates.
    alike = defaultdict(list)
    for number, (release, files) in enumerate(jobs):
        if len(jobs) > 1 and _may_be_subchart(release, files):
            templates = (each for each in files.items() if "/templates/" in each[0])
            alike[*templates, *_api_versions(files)].append(number)
    outputs: dict[int, Output] = {}
    for numbers in alike.values():
        if len(numbers) > 1:
            with suppress(RefusedError, InputError):
                outputs |= _batch({number: jobs[number] for number in numbers})
    return [outputs.get(number) for number in range(len(jobs))]


def _may_be_subchart(release: Release, files: Files) -> bool:
    chart = release.chart
    metadata = [orjson.loads(each.files["Chart.yaml"]) for each in chart.family().values()]
    keys = {key.lower() for each in metadata for one in each["dependencies"] for key in one}
    return (
        # Helm switches and renames dependencies only in a chart that is listed as one itself.
        keys.isdisjoint(("alias", "condition", "tags"))
        # It skips hidden templates only in the outermost chart.
        and not any(name.startswith("templates/.") for name in chart.files)
        and not any(map(_tells, files.values()))
        and all(isinstance(layer, dict) for layer in release.layers)
        and metadata[0].get("type") != "library"
        and re.fullmatch(r"(?!global$)[\w-]+", chart.name) is not None
    )


def _tells(text: bytes) -> bool:
    return any(sign in text for sign in _TELLTALES)


def _batch(jobs: dict[int, _Job]) -> dict[int, Output]:
    files = {f"{_BATCH}/Chart.yaml": _metadata(_BATCH)}
    command = ["helm", "template", _BATCH, f"./{_BATCH}"]
    layers: dict[int, Any] = defaultdict(lambda: defaultdict(dict))
    pack = cache(_archive)
    for number, ((chart, name, namespace, own, settings), packed) in jobs.items():
        wrapper = f"r{number}"
        files[f"{_BATCH}/charts/{wrapper}/Chart.yaml"] = _metadata(wrapper)
        files[f"{_BATCH}/charts/{wrapper}/charts/chart.tgz"] = pack(*packed.items())
        layers[0]["releases"][wrapper] = {"Name": name, "Namespace": namespace}
        layers[0][wrapper]["global"] = False  # or helm would give the chart an empty one
        for position, layer in enumerate(own):
            layers[position][wrapper][chart.name] = layer
        command += (f"{flag}={wrapper}.{chart.name}.{setting}" for flag, setting in settings)
    # Helm executes the deepest template first.
    depth = max(name.count("/") for name in packed) + 4
    files[f"{_BATCH}/templates/{'z/' * depth}releases.yaml"] = _SET_RELEASES
    command += _api_versions(packed) + _values(files, list(layers.values()))
    outputs: dict[int, Output] = {number: [] for number in jobs}
    for source, text in _documents(run([command], files, NOWHERE)):
        place = re.fullmatch(rf"{_BATCH}/charts/r(\d+)/charts/(.*)", source)
        if place is None or _tells(text):
            return {}
        outputs[int(place[1])].append((place[2], text))
    return outputs


def _metadata(name: str) -> bytes:
    return orjson.dumps({"apiVersion": "v2", "name": name, "version": "0.0.0"})


def _archive(*files: tuple[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=0) as archive:
        for name, data in files:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def _api_versions(files: Files) -> list[str]:
    asked = {api.decode() for data in files.values() for api in _ASKS_FOR_API.findall(data)}
    return [f"--api-versions={api}" for api in sorted(asked) if not _UNLIKELY_API.search(api)]


def _values(files: Files, layers: list[Any]) -> list[str]:
    """Add the layers to `files`. Returns the flags that name them."""
    written = {f"{number}.json": orjson.dumps(layer) for number, layer in enumerate(layers)}
    files |= written
    return [f"--values={name}" for name in written]


def _documents(output: bytes) -> Output:
    _, *parts = _SOURCE.split(output)
    names = (name.decode(errors="replace") for name in parts[::2])
    return list(zip(names, parts[1::2], strict=True))
