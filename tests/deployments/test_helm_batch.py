"""Releases that share a helm process come out as they do alone."""

import pytest

from poollint.deployments import lockstep
from poollint.sources.cache import SWITCH
from tests.support.environments import chart, header

pytestmark = pytest.mark.needs("helm")

DEFAULTS = "replicas: 2\npool: 10\nhost: db-rw\nnested: {kept: 1, gone: 2, none: null}\nnone:\n"
VALUES = {
    "a": "replicas: 3\nnested: {gone: null, new: null}\n",
    "b": "global: {zone: b}\nnested: null\nsub: {size: null, enabled: false}\n",
    "c": "pool: 1000000\nsub: {size: 9, global: {own: 1}}\ntags: {extra: false}\n",
}
EVERYTHING = "list .Values .Release .Chart.Name .Chart.Version | toJson"


def showing(code, name="shown"):
    return f"{header('v1', 'ConfigMap', name)}data:\n  shown: {{{{ {code} | quote }}}}\n"


def application(name, parameter):
    return header("argoproj.io/v1alpha1", "Application", name, "argocd") + (
        f"spec:\n  destination: {{namespace: ns-{name}}}\n"
        "  source:\n    path: api\n    helm:\n"
        f"      valueFiles: [values-{name}.yaml]\n      parameters: [{parameter}]\n"
    )


def releases(code=EVERYTHING, dependency=None, **more):
    metadata = f"dependencies: [{{name: sub, version: 1.0.0, {dependency}}}]\n"
    files = chart("api", metadata="" if dependency is None else metadata, values=DEFAULTS)
    files |= {f"api/values-{name}.yaml": text for name, text in VALUES.items()}
    files["api/templates/deep/er/shown.yaml"] = showing(code)
    if dependency is not None:
        files["api/charts/sub/Chart.yaml"] = "apiVersion: v2\nname: sub\nversion: 1.0.0\n"
        files["api/charts/sub/values.yaml"] = "size: 1\nnone:\nexports: {data: {lent: 5}}\n"
        files["api/charts/sub/templates/shown.yaml"] = showing(EVERYTHING, "sub")
    files["apps/a.yaml"] = application("a", "{name: nested.set, value: '1,2'}")
    files["apps/b.yaml"] = application("b", "{name: host, value: '7', forceString: true}")
    files["apps/c.yaml"] = application("c", "{name: 'list[1].x', value: 'true'}")
    return files | {f"api/templates/{name}": text for name, text in more.items()}


def contents(found):
    objects = [one for each in found.environments.values() for one in each.objects]
    return [(one.id, one.origin.path, one.body) for one in objects], found.problems


@pytest.mark.parametrize(
    ("files", "processes"),
    [
        (releases(), 1),
        (releases(dependency=""), 1),
        (releases(dependency="import-values: [data]"), 1),
        (releases('include (print $.Template.BasePath "/deployment.yaml") . | sha256sum'), 1),
        (releases('tpl "{{ .Release.Namespace }}" .'), 1),
        (releases('set .Release "Seen" (cat .Release.Seen "x") | toJson'), 1),
        (releases('.Capabilities.APIVersions.Has "keda.sh/v1alpha1"'), 1),
        (releases(dependency="condition: sub.enabled"), 3),
        (releases(dependency="tags: [extra]"), 3),
        (releases(dependency="alias: other"), 3),
        (releases(".Template.Name | sha256sum"), 3),
        (releases(".Chart.IsRoot"), 3),
        (releases(**{".hidden.yaml": showing("1", "hidden")}), 3),
        # The batch is tried, and thrown away.
        (releases(".Template.BasePath"), 4),
        (releases('include "api/templates/deployment.yaml" . | sha256sum'), 4),
        (releases(".Values.global.zone"), 4),
    ],
)
def test_a_batch_gives_what_single_renders_do(find, started, monkeypatch, files, processes):
    monkeypatch.setenv(SWITCH, "1")
    together = contents(find(files))
    failing = len(together[1])  # each is rendered twice more, with stand-ins
    processes += 2 * bool(failing)
    assert len(started) == processes
    monkeypatch.setattr(lockstep, "_MAX_TEAM", 1)
    assert together == contents(find({}))
    assert len(started) == processes + 3 + 2 * failing
    assert "ns-b/shown" in [name for name, _, _ in together[0]]


@pytest.mark.parametrize(
    "code",
    [
        '.Files.Get "conf/a.ini"',
        '.Files.Get (printf "conf/%s.ini" "a")',
        '.Files.Get (printf "x/a.ini" | replace "x" "conf")',
        '"conf/a.ini" | .Files.Get',
        '(.Files.Glob "*/a.ini").Get "conf/a.ini"',
        '(index . "Files").Get "conf/a.ini"',
        "tpl .Values.code .",
        'tpl (.Files.Get "code.tpl") .',
    ],
)
def test_a_file_is_there_however_it_is_asked_for(find, code):
    files = chart("api") | {"api/conf/a.ini": "found", "api/templates/a.yaml": showing(code)}
    reads = '{{ .Files.Get "conf/a.ini" }}'
    files |= {"api/code.tpl": reads} if "code.tpl" in code else {}
    values = {"environments/prod/values.yaml": "pool: 3\nhost: h\nreplicas: 1\nglobal: {}\n"}
    values["environments/prod/values.yaml"] += f"code: '{reads}'" if ".code" in code else ""
    assert find(files | values).one("ConfigMap", "prod").body["data"] == {"shown": "found"}


def test_charts_are_not_rendered_before_the_chart_that_delivers_them(find, started):
    files = releases("required `a host` .Values.host")
    delivering = {"argo/root/Chart.yaml": "apiVersion: v2\nname: root\nversion: 1.0.0\n"}
    for name in VALUES:
        delivering[f"argo/root/templates/{name}.yaml"] = files.pop(f"apps/{name}.yaml")
    found = find(
        {
            f"x/{path}": text.replace("path: api", "path: x/api")
            for path, text in (files | delivering).items()
        }
        | chart("top", "top")
    )
    assert {one.namespace for each in found.environments.values() for one in each.objects} >= {
        "ns-a",
        "ns-b",
        "ns-c",
    }
    assert len(started) == 3  # top, root, and the three releases of api
