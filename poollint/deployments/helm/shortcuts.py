"""Spares helm the slow calls in a template whose results say nothing about a database."""

import re
from functools import lru_cache

from poollint.deployments.helm.chart import Files

_SLOW = re.compile(rb"gen[A-Z]|buildCustomCert|htpasswd|bcrypt|deepCopy|randA")
_ACTION = re.compile(rb"\{\{(?!-? ?/\*).*?\}\}", re.S)
_CALL = re.compile(
    rb"""'.'|"(?:[^"\\]|\\.)*"|`[^`]*`"""  # text, which stays as it is
    rb"|(?<![\w.$])(?:(?P<certificate>gen(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?"
    rb"|buildCustomCert)|(?P<secret>genPrivateKey|htpasswd|bcrypt)"
    # A secret that each render made anew would have the source that reads it read again.
    # What is shorter may tell two objects' names apart.
    rb"|rand(?:AlphaNum|Alpha|Ascii) +(?P<length>1[6-9]|[2-9]\d|[1-9]\d\d)"
    rb"|deepCopy +(?P<copied>[.$]\w*))(?=[\s)}])"
)
# `coalesce` gives its first argument, and so takes the place of a function with any others.
_CERTIFICATE = b'coalesce (dict "Cert" "generated" "Key" "generated")'
_SECRET = b'coalesce "generated"'
# Helm copies a chart's files a byte at a time, though no template can change them.
_COPY = (
    b'or (and (kindIs "map" X) (hasKey X "Files")'
    b' (set (deepCopy (omit X "Files")) "Files" (get X "Files"))) (deepCopy X)'
)


def with_shortcuts(files: Files) -> Files:
    """Every line keeps its number."""
    return {
        name: _shortened(text) if "/templates/" in name else text for name, text in files.items()
    }


@lru_cache(1024)
def _shortened(template: bytes) -> bytes:
    if not _SLOW.search(template):
        return template
    return _ACTION.sub(lambda action: _CALL.sub(_quicker, action[0]), template)


def _quicker(call: re.Match[bytes]) -> bytes:
    if call["length"]:
        return b'"%s"' % (b"x" * int(call["length"]))
    if call["copied"]:
        return _COPY.replace(b"X", call["copied"])
    return _CERTIFICATE if call["certificate"] else _SECRET if call["secret"] else call[0]
