import os
import shutil
from pathlib import Path

import pytest

from tests.support.files import Result, run_cli, write

# A reader's bug must fail a test, and not become an input-not-checked finding.
os.environ["POOLLINT_DEBUG"] = "1"


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skipped where a real program is absent")


def pytest_runtest_setup(item):
    for name in (name for mark in item.iter_markers("needs") for name in mark.args):
        if not _is_installed(name):
            if os.environ.get("POOLLINT_SKIP_NOTHING"):
                pytest.fail(f"{name} is not installed, and this run may skip nothing")
            pytest.skip(f"{name} is not installed")


def _is_installed(name):
    if name in ("postgres", "pgbouncer", "pgpool"):
        from tests.support.postgres import program

        return program(name) is not None
    if name == "activerecord":
        return any(Path("/usr/share/rubygems-integration/all/gems").glob("activerecord-*"))
    if name == "hikari":
        jars = (Path("/usr/share/java", jar) for jar in ("HikariCP.jar", "postgresql.jar"))
        return shutil.which("javac") and all(jar.exists() for jar in jars)
    return shutil.which(name)


@pytest.fixture(autouse=True)
def cache_home(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache, which is not the user's."""
    home = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty directory, which is also the working directory."""
    root = tmp_path / "repo"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def lint(repo):
    """Write files, which add to those of earlier calls, and check them."""

    def check(files, *args):
        write(repo, files)
        return Result.of(run_cli("check", "--format", "json", *args))

    return check
