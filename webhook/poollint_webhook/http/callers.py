"""Client certificates. The handshake asks for one; only reviews need it, and probes have none."""

import ssl
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from poollint.errors import CannotRunError

_NAMES = "client names"


def ask_for_certificates(tls: ssl.SSLContext, authority: Path) -> None:
    try:
        tls.load_verify_locations(authority)
    except OSError as error:
        raise CannotRunError(f"cannot verify clients with {authority}: {error.strerror}") from None
    tls.verify_mode = ssl.CERT_OPTIONAL


class IdentifyingProtocol(HttpToolsProtocol):
    """uvicorn does not pass a verified certificate on to the application by itself."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        if certificate := transport.get_extra_info("peercert"):
            parts = (part for each in certificate["subject"] for part in each)
            names = {value for field, value in parts if field == "commonName"}
            self.app_state = {**self.app_state, _NAMES: names}


def is_trusted(scope: Mapping[str, Any], allowed: Collection[str]) -> bool:
    names = scope["state"].get(_NAMES)
    return names is not None and (not allowed or not names.isdisjoint(allowed))
