from functools import partial

import pytest

from tests.support.environments import Found


@pytest.fixture
def find(tmp_path):
    """Writes files into a repository, and finds the environments of it or of the paths given."""
    (tmp_path / "repository").mkdir()
    return partial(Found, (tmp_path / "repository").resolve())
