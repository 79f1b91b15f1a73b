"""A small git repository, and a fleet to change in it."""

import subprocess

from tests.support.files import write
from tests.support.manifests import cluster, deployment, hikari, hpa, manifest


def git(root, *args, check=True):
    done = subprocess.run(["git", *args], cwd=root, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout.strip() if check else done


def commit(root, files=None):
    write(root, files or {})
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Change")
    return git(root, "rev-parse", "HEAD")


def shop(max_replicas=9):
    """Ten connections a pod against 92 usable, so nine pods fit and ten do not."""
    return {
        "db.yaml": manifest(cluster(100)),
        "orders.yaml": manifest(deployment("orders", hikari(10), surge=0)),
        **scaled(max_replicas),
    }


def scaled(max_replicas):
    return {"hpa.yaml": manifest(hpa("orders", max_replicas))}


def line_of(root, path, text):
    lines = (root / path).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


def changes(result):
    """What the change did to each error and warning."""
    listed = [each for each in result["findings"] if each["severity"] != "info"]
    fixed = [each for each in result["fixed"] if each["severity"] != "info"]
    return sorted((each.get("change", "fixed"), each["rule"]) for each in listed + fixed)
