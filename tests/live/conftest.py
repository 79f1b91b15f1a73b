import pytest

from poollint.readers.poolers.pgbouncer.settings import version_in
from tests.live.rig import pgbouncer_release
from tests.support.postgres import postgres


@pytest.fixture(scope="session")
def pgbouncer_version():
    return version_in(f"pgbouncer:{pgbouncer_release()}")


@pytest.fixture(scope="module")
def server():
    with postgres("max_connections = 200") as running:
        yield running
