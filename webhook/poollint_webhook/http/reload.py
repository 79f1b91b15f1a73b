"""Files that are replaced while the process runs: the configuration and the certificate."""

import ssl
from collections.abc import Callable
from pathlib import Path

from poollint.errors import CannotRunError
from poollint_webhook import logs


class Reloader:
    """Calls `load` when the files' contents change. If it refuses them, the old ones stay."""

    def __init__(self, what: str, paths: list[Path], load: Callable[[], None]) -> None:
        self.what = what
        self.refusal = ""
        self._paths = paths
        self._load = load
        self._contents = self._read()
        load()

    def poll(self) -> None:
        contents = self._read()
        if contents == self._contents:
            return
        self._contents = contents
        try:
            self._load()
        except CannotRunError as error:
            self.refusal = str(error)
            logs.warning(f"keeping the last good {self.what}", cause=self.refusal)
        else:
            self.refusal = ""
            logs.info(f"reloaded the {self.what}")

    def _read(self) -> list[bytes] | None:
        try:
            return [path.read_bytes() for path in self._paths]
        except OSError:
            return None  # `load` says what is wrong


def load_certificate(context: ssl.SSLContext, cert: Path, key: Path) -> None:
    try:
        # A failed load leaves a context with half a pair, so a spare one goes first.
        for each in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), context):
            each.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise CannotRunError(f"cannot serve {cert} with {key}: {error.strerror}") from None
