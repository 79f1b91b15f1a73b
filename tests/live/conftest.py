import pytest

from poollint.parsing import versions
from tests.live.rig import pgbouncer_release
from tests.support.postgres import postgres


@pytest.fixture(scope="session")
def pgbouncer_version():
    return versions.pgbouncer_version(f"pgbouncer:{pgbouncer_release()}")


@pytest.fixture(scope="module")
def server():
    with postgres("max_connections = 200") as running:
        yield running
