"""A stored render is used only while it is what a new one would be."""

import os
import shutil

import pytest

from poollint.deployments import workbench
from tests.support.environments import base, chart, deployment, overlay, scaled

pytestmark = pytest.mark.needs("helm")


def install(monkeypatch, directory, script):
    """Puts a program called helm before the real one, which the script may call as $helm."""
    directory.mkdir(exist_ok=True)
    (directory / "helm").write_text(f"#!/bin/sh\nhelm={shutil.which('helm')}\n{script}\n")
    (directory / "helm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{directory}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.needs("kustomize")
def test_a_second_check_starts_no_program(find, started):
    files = chart("web", "web") | base() | overlay("k8s/overlays/prod", scaled(5))
    files |= chart("bad", "bad") | {"bad/templates/a.yaml": "{{ if }}"}
    first = find(files)
    assert set(started) == {"helm", "kustomize"}
    started.clear()
    second = find({})
    assert (second.replicas, second.problems, started) == (first.replicas, first.problems, [])
    assert (second.replicas, len(second.problems)) == ({"prod": {"api": 5, "web": 2}}, 1)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"api/values.yaml": "replicas: 3\n"}, {"api": 3}),
        ({"api/templates/new/more.yaml": deployment("more", 4)}, {"api": 2, "more": 4}),
        ({"api/.helmignore": "deployment.yaml\n"}, {}),
    ],
)
def test_only_the_chart_that_changed_is_rendered_again(find, started, edit, expected):
    find(chart("api") | chart("web", "web"))
    started.clear()
    assert (find(edit).replicas, started) == ({"default": expected | {"web": 2}}, ["helm"])


def test_another_helm_renders_again(find, tmp_path, monkeypatch):
    find(chart("api"))
    install(monkeypatch, tmp_path / "bin", '$helm "$@" | sed "s/replicas: 2/replicas: 9/"')
    assert find({}).replicas == {"default": {"api": 9}}


def test_a_shim_that_leads_to_another_version_renders_again(find, tmp_path, monkeypatch):
    script = f"""v=$(cat {tmp_path}/version)
        [ "$1" = version ] && echo $v || $helm "$@" | sed "s/replicas: 2/replicas: $v/" """
    install(monkeypatch, tmp_path / "bin", script)
    for version in (3, 4):
        (tmp_path / "version").write_text(str(version))
        assert find(chart("api")).replicas == {"default": {"api": version}}


@pytest.mark.parametrize(
    "mishap", ["exec sleep 30", "kill -9 $$", "echo no space left on device >&2; exit 1"]
)
def test_a_mishap_is_not_kept(find, tmp_path, monkeypatch, mishap):
    script = f'if [ "$1" = template -a -e {tmp_path}/bad ]; then {mishap}; fi; exec $helm "$@"'
    install(monkeypatch, tmp_path / "bin", script)
    (tmp_path / "bad").touch()
    with monkeypatch.context() as patch:
        patch.setattr(workbench, "MAX_SECONDS", 2)
        assert len(find(chart("api")).problems) == 1
    (tmp_path / "bad").unlink()
    assert find({}).replicas == {"default": {"api": 2}}


def test_a_number_too_large_for_json_is_kept_as_it_is(find, started):
    files = chart("api") | {"api/templates/deployment.yaml": deployment(replicas="0" + "7" * 22)}
    assert find(files).replicas == find({}).replicas == {"default": {"api": 8**22 - 1}}
    assert started == ["helm"]
