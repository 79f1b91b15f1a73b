"""What `poollint webhook` says when it cannot start."""

import sys

import pytest

from tests.support.control_plane import ControlPlane, run
from tests.webhook.relay import Relay
from tests.webhook.release import POOLLINT

pytestmark = pytest.mark.needs("openssl")


@pytest.fixture
def taken():
    with Relay() as relay:
        yield relay


@pytest.fixture
def start(tmp_path, taken):
    """Runs it on a port that is taken, with a server that only hangs up."""
    plane = ControlPlane(tmp_path)
    cert, key = plane.serving_certificate("webhook")
    kubeconfig = plane.write_kubeconfig("webhook", "token", taken.url)
    args = ["--namespace=poollint", f"--port={taken.port}", f"--kubeconfig={kubeconfig}"]
    args += [f"--tls-cert={cert}", f"--tls-key={key}"]

    def failure(*extra, program=(POOLLINT,)):
        done = run([*program, "webhook", *args, *extra], tmp_path, check=False)
        assert done.returncode == 2, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr

    return failure


def test_a_port_that_is_taken(start, taken):
    assert f"cannot listen on 127.0.0.1:{taken.port}" in start()


def test_a_key_that_is_not_the_certificates(start, tmp_path):
    assert "cannot serve" in start(f"--tls-key={tmp_path / 'ca.key'}")


def test_a_misspelt_configuration(start, tmp_path):
    (tmp_path / "poollint.yaml").write_text("databses: {}\n")
    assert "databases" in start(f"--config={tmp_path / 'poollint.yaml'}")


@pytest.mark.parametrize("module", ["fastapi", "kubernetes"])
def test_a_missing_extra(start, module):
    code = f"import sys; sys.modules['{module}'] = None; from poollint.cli import main; main()"
    assert "pip install 'poollint[webhook]'" in start(program=(sys.executable, "-c", code))
