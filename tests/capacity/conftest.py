import json

import pytest

from tests.support.files import run_cli, write


@pytest.fixture
def answer(repo):
    """Write files, run a command with --format json, and parse what it prints."""

    def run(files, *args):
        write(repo, files)
        done = run_cli(*args, "--format", "json")
        assert done.status in (0, 1), done.err
        return json.loads(done.out)

    return run


@pytest.fixture
def refusal(repo):
    """The message of a command that cannot run."""

    def run(files, *args):
        write(repo, files)
        done = run_cli(*args)
        assert (done.status, done.out) == (2, "")
        return done.err

    return run
