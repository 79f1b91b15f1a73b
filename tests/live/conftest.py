import subprocess

import pytest

from poollint.readers.pgbouncer.settings import version_in
from tests.support.postgres import postgres, program


@pytest.fixture(scope="session")
def pgbouncer_version():
    banner = subprocess.check_output([program("pgbouncer"), "--version"], text=True)
    return version_in(f"pgbouncer:{banner.split()[1]}")


@pytest.fixture(scope="module")
def server():
    with postgres("max_connections = 200") as running:
        yield running
