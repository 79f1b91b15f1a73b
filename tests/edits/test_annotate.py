import shutil

import pytest

from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, manifest

URL = "postgresql://app:hunter2@db-rw/shop"
CODE = """import os
from sqlalchemy import create_engine
engine = create_engine({url}, pool_size={size}, max_overflow={overflow})
"""
FROM_VARIABLE = 'int(os.getenv("SIZE", "5"))'


def files(env=None, size=FROM_VARIABLE, overflow=10, url=None, image='CMD ["uvicorn", "main:app"]'):
    env = ({} if url else {"DATABASE_URL": URL}) | (env or {})
    url = repr(url) if url else 'os.environ["DATABASE_URL"]'
    return {
        "web/requirements.txt": "sqlalchemy==2.0.30\n",
        "web/main.py": CODE.format(url=url, size=size, overflow=overflow),
        "web/Dockerfile": f"FROM python:3.12\nWORKDIR /app\nCOPY . .\n{image}\n",
        "k8s/web.yaml": "# Ours.\n" + manifest(deployment("web", env, replicas=2, surge=0)),
        "k8s/db.yaml": manifest(cluster(500)),
    }


def annotations(repo):
    lines = (repo / "k8s/web.yaml").read_text().splitlines()
    pairs = (line.strip().split(": ", 1) for line in lines if "poollint.io/" in line)
    return {key.partition("/")[2]: value.strip('"') for key, value in pairs}


UVICORN = {"processes": "${WEB_CONCURRENCY:1}"}


@pytest.mark.parametrize(
    ("changes", "expected", "peak"),
    [
        ({}, {"pool-size": "${SIZE:5} + 10", **UVICORN}, 30),
        ({"env": {"SIZE": "8"}}, {"pool-size": "${SIZE:5} + 10", **UVICORN}, 36),
        ({"size": f"2 * {FROM_VARIABLE}", "overflow": 0}, {"pool-size": "10", **UVICORN}, 20),
        (
            {"env": {"SIZE": "8"}, "image": "ENV SIZE=7\nCMD uvicorn main:app --workers ${N:-3}"},
            {"pool-size": "${SIZE:7} + 10", "processes": "${N:3}"},
            108,
        ),
        (
            {"image": 'CMD ["gunicorn", "main:app", "-w", "4", "--threads", "2"]'},
            {"pool-size": "2", "processes": "4"},
            16,
        ),
        (
            {"url": URL},
            {"pool-size": "${SIZE:5} + 10", **UVICORN, "database": "db-rw/shop"},
            30,
        ),
    ],
)
def test_the_manifests_alone_then_give_the_same_total(lint, repo, changes, expected, peak):
    assert lint(files(**changes)).peak == peak
    assert run_cli("annotate").status == 0
    assert annotations(repo) == expected
    assert "declaration-stale" not in lint({}).rules()
    shutil.rmtree(repo / "web")
    alone = lint({})
    assert (alone.peak, alone.database["complete"]) == (peak, True)
    assert "declaration-stale" not in alone.rules()


def test_a_later_change_of_the_variable_still_counts(lint, repo):
    write(repo, files({"SIZE": "8"}))
    run_cli("annotate")
    shutil.rmtree(repo / "web")
    path = repo / "k8s/web.yaml"
    path.write_text(path.read_text().replace("'8'", "'40'"))
    assert lint({}).peak == 2 * (40 + 10)


def test_check_and_diff_write_nothing_and_a_second_run_changes_nothing(repo):
    write(repo, files())
    path = repo / "k8s/web.yaml"
    path.chmod(0o640)
    before = path.read_text()
    diff = run_cli("annotate", "--diff")
    assert (run_cli("annotate", "--check").status, diff.status, path.read_text()) == (1, 1, before)
    assert '+    poollint.io/pool-size: "${SIZE:5} + 10"\n' in diff.out
    assert "hunter2" not in diff.out + diff.err

    run_cli("annotate")
    after = path.read_text()
    kept = [line for line in after.splitlines(True) if "poollint.io" not in line]
    assert "".join(kept).replace("  annotations:\n", "") == before
    assert run_cli("annotate", "--check") == (0, "nothing to annotate\n", "")
    assert (run_cli("annotate").status, path.read_text()) == (0, after)
    assert (path.stat().st_mode & 0o777, len(list(path.parent.iterdir()))) == (0o640, 2)


def test_an_annotation_follows_the_source_down_as_well_as_up(repo):
    write(repo, files(size=50))
    run_cli("annotate")
    write(repo, {"web/main.py": files(size=3)["web/main.py"]})
    run_cli("annotate")
    assert annotations(repo)["pool-size"] == "3 + 10"


def test_what_is_unknown_is_not_declared(repo):
    write(repo, files(image="CMD uvicorn main:app --workers $(nproc)"))
    assert "poollint.io/processes is left out" in run_cli("annotate").out
    assert list(annotations(repo)) == ["pool-size"]


def test_a_guess_is_not_declared(repo):
    node = {"web/package.json": '{"dependencies": {"pg": "8"}}'}
    write(repo, node | {"k8s/web.yaml": files()["k8s/web.yaml"]})
    assert "it is only assumed that" in run_cli("annotate").out
    assert "pool-size" not in annotations(repo)


def test_processes_are_not_declared_on_top_of_a_size_that_cannot_be_lowered(repo):
    size, image = 'int(os.environ["DB_POOL_SIZE"])', 'CMD ["gunicorn", "main:app", "-w", "4"]'
    write(repo, files({"DB_POOL_SIZE": "20"}, size, image=image))
    assert "put the image's command in the manifest" in run_cli("annotate").out
    assert annotations(repo) == {}


@pytest.mark.needs("kustomize")
def test_for_rendered_objects_it_says_what_to_add(repo):
    write(repo, files() | {"k8s/kustomization.yaml": "resources: [web.yaml, db.yaml]\n"})
    run = run_cli("annotate")
    assert (run.status, annotations(repo)) == (1, {})
    assert "Deployment shop/web was not edited" in run.out
    assert 'poollint.io/pool-size: "${SIZE:5} + 10"' in run.out


def test_a_manifest_that_does_not_parse_is_not_passed_in_silence(repo):
    write(repo, files() | {"k8s/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nspec: [\n"})
    run = run_cli("annotate", "--check")
    assert (run.status, run.out.startswith("k8s/web.yaml was not checked")) == (1, True)


def test_workloads_of_one_image_each_get_their_own_figures(repo):
    tree = files(size='int(os.getenv("SIZE", 2 if "pooler" in os.environ["DATABASE_URL"] else 5))')
    given = {
        "a": ({"DATABASE_URL": URL}, "${SIZE:5}"),
        "b": ({"DATABASE_URL": "postgresql://other/mail"}, "${SIZE:5}"),
        "c": ({"DATABASE_URL": "postgresql://pooler/shop"}, "${SIZE:2}"),
        "d": ({"DATABASE_URL": URL, "SIZE": 9}, "${SIZE:5}"),
        "e": ({"DATABASE_URL": "postgresql://pooler/shop", "SIZE": 9}, "${SIZE:2}"),
    }
    for name, (env, _) in given.items():
        tree[f"k8s/{name}.yaml"] = manifest(deployment("web", env, namespace=name))
    write(repo, tree)
    assert run_cli("annotate").status == 0
    for name, (_, size) in given.items():
        assert f'"{size} + 10"' in (repo / f"k8s/{name}.yaml").read_text(), name
