"""The addresses of charts and git repositories, as Helm, Kustomize and git spell them."""

import re
from typing import NamedTuple

from poollint.parsing.regex import lazy_regex

_ADDRESS = lazy_regex(r"[\w+]+://|git::|[\w.-]+@[\w.-]+:|(?:github|gitlab)\.com[/:]", re.I)
_USER = lazy_regex(r"(?<=://)[^/]*@")
_FILE = lazy_regex(r"https?://[^?]*\.(?:ya?ml|json)(?:\?(?!.*\b(?:ref|version)=).*)?", re.I)
_FORGE = lazy_regex(r"((?:\w+://)?(?:[\w.-]+@)?[\w.-]+(?::\d+)?[/:][^/]+/[^/]+)/?(.*)")


class Remote(NamedTuple):
    """Something that `poollint pull` can bring."""

    kind: str  # chart, git or file
    address: str  # a chart's is its repository's, and then its name
    version: str = ""  # a version, a range, a digest or a git revision; empty for the latest

    @property
    def host(self) -> str:
        return bare(self.address).partition("/")[0]

    @property
    def name(self) -> str:
        return bare(self.address.partition("?")[0]).rpartition("/")[2]

    def __str__(self) -> str:
        """With no password, and no token in a query."""
        return f"{_USER.sub('', self.address).partition('?')[0]} {self.version}".strip()


def is_address(text: str) -> bool:
    return _ADDRESS.match(text) is not None


def chart_at(repository: str, name: str, version: str) -> Remote:
    """Argo CD leaves out oci://. @name is a repository that the user has added to helm."""
    repository = re.sub("^alias:", "@", repository).rstrip("/")
    scheme = "" if "://" in repository or repository.startswith("@") else "oci://"
    return Remote("chart", f"{scheme}{repository}/{name}".rstrip("/"), version.strip())


def git_at(address: str, revision: str = "") -> Remote:
    return Remote("git", address.rstrip("/"), "" if revision == "HEAD" else revision)


def located(text: str, *, is_whole: bool = False) -> tuple[Remote, str]:
    """A file's address, or REPOSITORY//DIRECTORY?ref=REVISION: what to bring, and where in it."""
    is_file = _FILE.fullmatch(text) or re.match(r"https://raw\.|\S*/releases/\S*download/", text)
    if is_file and not re.search(r"[^:]//|\.git/", text):
        return Remote("file", text), "file.yaml"
    address, _, query = text.removeprefix("git::").partition("?")
    revision = re.search(r"(?:^|&)(?:ref|version)=([^&]*)", query)
    if not re.match(r"\w+://|[\w.-]+@", address):
        address = f"https://{address.replace(':', '/', 1)}"
    # Without a mark between them, Kustomize takes the first two names for the repository.
    parts = re.fullmatch(r"(.*?(?:\.git(?=/|$)|/_git/[^/]+|[^:/](?=//)))/*(.*)", address)
    parts = parts or (None if is_whole else _FORGE.fullmatch(address))
    repository, directory = parts.groups() if parts else (address, "")
    return git_at(repository, revision[1] if revision else ""), directory.strip("/")


def bare(address: str) -> str:
    """The host and the path, which are alike over https and ssh."""
    if "://" not in address and not address.startswith("@"):
        address = re.sub(r"^[^/]*@([^/:]+):", r"\1/", address)
    return _USER.sub("", address).rpartition("://")[2].rstrip("/").removesuffix(".git")
