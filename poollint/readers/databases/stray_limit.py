"""A max_connections that is written where the server is not known to read it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from poollint.model.text import HOLE, Text
from poollint.parsing.spans import excerpt
from poollint.readers.containers.container import Container

# What comes before a stock image's name in its registry, or in a copy of that.
OFFICIAL = (
    r"^|(?:library|docker\.io)/"
    r"|(?:mirror|proxy|cache|docker-?hub)[^/]*/(?=\w+:(?:[12]\d|(?<!postgres:)[589])\b)"
)
RED_HAT = r"redhat|rhel|rhscl|sclorg|centos|fedora|openshift"
_NAME = re.compile(r"(?i)max_?conn(?:ection)?s$")
_SETTING = re.compile(
    rf"(?im)(?:^|[ \t])(?:#|-- ).*|(?<![a-z][-_])max[-_]connections\b"
    rf"(?:[ \t=:'\"]|to\b)++([\d${HOLE}][\w{HOLE}]*)"
)


def weigh_limit(
    container: Container, written: dict[str, Text], understood: Collection[str], is_stock: bool
) -> str:
    """Leaves the likeliest limit in `written`, and gives the reason to doubt the default.

    `understood` are the paths, variables and values that have been accounted for.
    """
    limit, doubt = written.get("max_connections"), ""
    if not is_stock:
        doubt = f"image {container.repository} sets no limit of its own"
    for each in (container, *container.initialisers):
        for place, text in _spelt_in(each, each.image == container.image):
            if text.value in understood or (each is container and place in understood):
                continue
            source = place or "a start-up command"
            doubt = f"{source} does not change the server's limit"
            # A stock image is unlikely to read a variable or a file that is not known here.
            may_read = not is_stock or each is not container or not place
            if may_read and not limit and text.value.isdecimal():
                why = f"the server takes its limit from {source}"
                written["max_connections"] = replace(text, assumed=why)
    if limit:
        written["max_connections"] = replace(limit, assumed=limit.assumed or doubt)
    return doubt


def _spelt_in(container: Container, is_server: bool) -> Iterator[tuple[str, Text]]:
    variables = container.env.variables
    for name, text in variables.items() if is_server else ():
        # A small figure in a shared ConfigMap is likelier to be an application's pool size.
        is_small = text.value.isdecimal() and int(text.value[:9]) <= 100
        is_shared = text.origin.document != container.origin.document
        if _NAME.search(name) and text.value and not (is_small and is_shared):
            yield name, text
    words = (("", word) for word in container.written_command)
    for place, text in (*variables.items(), *container.files.items(), *words):
        # Schemas and data can be large.
        for match in _SETTING.finditer(text.value) if "connections" in text.value.lower() else ():
            if match[1]:
                yield place, excerpt(text, *match.span(1), "max_connections")
