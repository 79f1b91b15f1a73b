import os
import subprocess
from functools import partial

import pytest

from tests.support.environments import Found


@pytest.fixture
def find(tmp_path):
    """Writes files into a repository, and finds the environments of it or of the paths given."""
    (tmp_path / "repository").mkdir()
    return partial(Found, (tmp_path / "repository").resolve())


@pytest.fixture
def started(monkeypatch):
    """The name of the program behind each render so far."""
    names, start = [], subprocess.Popen

    def note(command, **options):
        if command[1] in ("template", "build"):
            names.append(os.path.basename(command[0]))
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", note)
    return names
