"""Downloads, and runs of helm and git, within limits of size and time."""

import os
import re
import ssl
import subprocess
import time
from functools import cache
from pathlib import Path

import httpx

from poollint.deployments.workbench import set_limits
from poollint.sources.objects import Json

MAX_BYTES = 256 * 1024 * 1024  # of a download, and of what it unpacks to
MAX_SECONDS = 300
_QUIET_SECONDS = 20
# git sets these for a hook, and they would lead it to the checked repository.
_WHEREABOUTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
_REFUSED = "it refuses the credentials that you have for it, if any"
_NOT_THERE = "it has nothing of that name and version"
# Our own words, since a tool's can quote a password.
_CAUSES = {
    r"digest|checksum|hash mismatch|corrupt": "what it sent does not match its digest",
    r"\b40[13]\b|unauthori|authenticat|denied|could not read Username|credential": _REFUSED,
    r"\b404\b|not found|not our ref|could not locate|unable to locate|does not appear": _NOT_THERE,
    r"certificate|x509": "its certificate is not trusted",
    r"not allowed": "only https, http, ssh and git addresses are pulled",
}


class PullError(Exception):
    def __init__(self, cause: str, *, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.may_pass = may_pass  # it is worth another try


def too_large() -> PullError:
    return PullError(f"it is over the limit of {MAX_BYTES >> 20} MiB")


def download(url: str, login: Json | None = None) -> bytes:
    """`login` is an entry of Helm's repositories.yaml. No other host gets its password."""
    login, data, end = login or {}, bytearray(), time.monotonic() + MAX_SECONDS
    user, password = (str(login.get(key) or "") for key in ("username", "password"))
    try:
        with httpx.stream(
            "GET",
            url,
            auth=(user, password) if password else None,
            headers={"Accept-Encoding": "identity"},
            follow_redirects=True,
            timeout=_QUIET_SECONDS,
            verify=_trust(login),
        ) as response:
            if (status := response.status_code) != 200:
                causes = {401: _REFUSED, 403: _REFUSED, 404: _NOT_THERE}
                cause = causes.get(status, f"it answers with the status {status}")
                raise PullError(cause, may_pass=status >= 500 or status == 429)
            for chunk in response.iter_raw():
                data += chunk
                if len(data) > MAX_BYTES:
                    raise too_large()
                if time.monotonic() > end:
                    raise PullError(f"it takes over the limit of {MAX_SECONDS} s")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise PullError("it is not an http, https or oci address") from None
    except httpx.HTTPError as error:
        raise _failure(str(error)) from None
    return bytes(data)


def _trust(login: Json) -> ssl.SSLContext | bool:
    if login.get("insecure_skip_tls_verify"):
        return False
    authority, certificate, key = (login.get(f"{e}File") or None for e in ("ca", "cert", "key"))
    if not (authority or certificate):
        return _usual_trust(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate:
            context.load_cert_chain(certificate, key)
    except OSError:
        raise PullError("the certificate files that helm has for it cannot be read") from None
    return context


@cache
def _usual_trust(*_: str | None) -> ssl.SSLContext:
    """Loading the certificates takes longer than a download. The arguments are what httpx heeds."""
    return httpx.create_ssl_context()


def run(command: list[str], directory: Path) -> bytes:
    """With the user's own settings and credentials, but never a prompt."""
    environment = {k: v for k, v in os.environ.items() if k not in _WHEREABOUTS}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git"}
    try:
        with subprocess.Popen(
            command,
            cwd=directory,
            env=environment | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that ssh has no terminal to ask on
        ) as process:
            try:
                set_limits(process.pid, 8 * MAX_BYTES, MAX_BYTES)
                output, complaint = process.communicate(timeout=MAX_SECONDS)
            finally:
                process.kill()
    except FileNotFoundError:
        raise PullError(f"{command[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise PullError(f"it takes over the limit of {MAX_SECONDS} s") from None
    except ValueError:
        raise PullError("its address is not valid") from None
    if any(file.stat().st_size >= MAX_BYTES for file in directory.rglob("*") if file.is_file()):
        raise too_large()
    if process.returncode:
        raise _failure(complaint.decode(errors="replace"))
    return output


def _failure(complaint: str) -> PullError:
    words = re.sub(r"\S+[:/]\S+", "", complaint)  # an address can hold any word or number
    known = (cause for regex, cause in _CAUSES.items() if re.search(regex, words, re.I))
    cause = next(known, "")
    return PullError(cause or "it cannot be reached", may_pass=not cause)
