import shutil
import socket
import sys

import orjson
import pytest

from poollint.deployments import confinement
from poollint.deployments.kustomize.batch import Build, run_build
from poollint.deployments.workbench import MishapError, RefusedError, run
from poollint.model.origin import NOWHERE
from tests.support.environments import base, overlay

pytestmark = pytest.mark.needs("kustomize")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")
UP = "/.." * 30


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "marker").write_text("MARKER=found\n")
    (tmp_path / "kustomization.yaml").write_text("configMapGenerator: [{name: m, envs: [marker]}]")
    return tmp_path


@pytest.fixture(params=["confined", "unconfined"])
def either_system(request, monkeypatch):
    if request.param == "unconfined":
        monkeypatch.setattr(confinement, "confined", lambda *_: None)


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}/x"


@on_linux
def test_a_program_reads_its_own_directory_and_no_other(outside):
    assert run([["cat", "own"]], {"own": b"mine"}, NOWHERE) == b"mine"
    with pytest.raises(RefusedError):
        run([["cat", str(outside / "marker")]], {}, NOWHERE)
    assert (outside / "marker").read_text()  # poollint itself is still free


@on_linux
def test_a_program_opens_no_socket(listener):
    script = f"echo hello > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
    with pytest.raises(RefusedError) as refusal:
        run([["bash", "-c", script]], {}, NOWHERE)
    assert "Permission denied" in refusal.value.complaint


def test_only_programs_that_keep_to_themselves_run_unconfined(monkeypatch):
    monkeypatch.setattr(confinement, "confined", lambda *_: None)
    with pytest.raises(MishapError):
        run([[shutil.which("cat"), "own"]], {"own": b""}, NOWHERE)


@pytest.mark.parametrize("target", ["file", "url"])
def test_kustomize_is_stopped_with_no_help_from_the_copy(either_system, outside, listener, target):
    source = url_of(listener) if target == "url" else f"x{UP}{outside}/marker"
    body = {"configMapGenerator": [{"name": "m", "files": [f"k={source}"]}]}
    with pytest.raises(RefusedError):
        run_build(Build("", {"kustomization.yaml": orjson.dumps(body)}, ""))


def test_no_spelling_gets_out(either_system, find, outside, listener):
    url = url_of(listener)
    patch = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}}
    wrapped = {"apiVersion": "builtin", "kind": "List", "items": [patch | {"path": url}]}
    for body in (
        {"configMapGenerator": [{"name": "m", "envs": [f"{{{UP}{outside}/marker"]}]},
        {"configMapGenerator": [{"name": "m", "files": [f"{{k={url}"]}]},
        {"transformers": [orjson.dumps(wrapped).decode()]},
        {"re\u017fources": [url]},
        {"re\u017fources": [f".{UP}{outside}"]},
        {"resources": [f"{{{UP}{outside}"]},
    ):
        files = {"k8s/kustomization.yaml": orjson.dumps(body).decode()}
        assert "MARKER" not in repr(find(files).environments)


def test_files_above_an_overlay_are_still_its_to_use(either_system, find):
    files = {
        "k8s/scale.yaml": "- {op: replace, path: /spec/replicas, value: 7}\n",
        "k8s/plugin.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\n"
        "path: ../../scale.yaml\ntarget: {kind: Deployment}\n",
    }
    files |= overlay("k8s/overlays/prod", "transformers: [../../plugin.yaml]\n")
    patches = "patches: [{path: ../../scale.yaml, target: {kind: Deployment}}]\n"
    files |= overlay("k8s/overlays/dev", patches)
    assert find(base() | files).replicas == {"dev": {"api": 7}, "prod": {"api": 7}}
