import pytest

from poollint import pulling
from tests.pulling.servers import Host


@pytest.fixture(autouse=True)
def nobody(tmp_path, monkeypatch):
    """A user with no logins and no proxy, who does not wait between tries."""
    for name in ("HOME", "XDG_CONFIG_HOME", "DOCKER_CONFIG", "HELM_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "*")
    monkeypatch.setattr(pulling, "PAUSES", (0, 0))


@pytest.fixture
def host(tmp_path):
    with Host(tmp_path / "served") as server:
        yield server
