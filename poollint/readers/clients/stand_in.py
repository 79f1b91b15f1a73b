"""A container with nothing in it that only says where it is deployed.

A reader that is given the stand-in cannot depend on a manifest's name or layout, on a namespace or
on an image's tag. So its reading holds for every container that has the same stand-in.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar, cast

from poollint.model.origin import Document, Keys, Origin
from poollint.model.text import Gap, Missing, Text
from poollint.parsing import plain
from poollint.readers.clients.other.tools import tool_in
from poollint.readers.containers.container import Container

T = TypeVar("T")
# Private-use characters enclose each blank, which `fill` replaces in whatever a reader has worded.
_BLANK = re.compile("\ue001[^\ue002]*\ue002")
_IMMUTABLE = {type(None), bool, int, float, str, tuple}


class StandIn:
    def __init__(self, real: Container) -> None:
        self._words: dict[str, str] = {}  # by blank
        self._blanks: dict[object, str] = {}  # by place or namespace
        self._places: dict[Document, tuple[Document, Keys]] = {}
        self._counts: Counter[str] = Counter()
        self.files: set[str] = set()  # of the source, that what was filled in points to
        is_tool = tool_in(real) is not None
        self.container = Container(
            real.name if is_tool else "",
            real.repository if is_tool else real.repository.rpartition("/")[2],
            self.blank(real.origin),
            "",
            *self.blank((real.env, real.command, real.args, real.directory)),
            *self.blank((real.files, real.unseen_mounts)),
            is_init=real.is_init,
            job=real.job if is_tool else "job" * real.is_job,
            commands=self.blank(real.commands),
            copies=self.blank(real.copies),
        )

    def blank(self, part: T) -> T:
        """A copy of something that is the real container's, as the stand-in has it."""
        return cast(T, _copy(part, self._blanked))

    def fill(self, part: T) -> T:
        """A copy of something that was read from the stand-in, as the real container has it."""
        return cast(T, _copy(part, self._filled))

    def _blanked(self, part: Any) -> Any:
        if isinstance(part, Text):
            gaps, assumed = self.blank(part.gaps), self.blank(part.assumed)
            origin = self._place(part.origin, part.name)
            return Text(part.value, origin, part.name, gaps, assumed, part.secret)
        if isinstance(part, Gap) and part.kind in (Missing.SECRET, Missing.CONFIG_MAP):
            namespace, _, name = part.name.partition("/")
            return part._replace(name=f"{self._blank_for(namespace, namespace, '/')}/{name}")
        return self._place(part, "") if isinstance(part, Origin) else None

    def _place(self, origin: Origin, name: str) -> Origin:
        real, keys = origin.document, origin.keys
        if real is None or (not keys and real == Document(real.path)):
            return origin  # a default, or a file such as the Dockerfile
        label = self._blank_for((real, keys), real.label, name)
        path = real.path and self._blank_for((real, keys, real.path), real.path, name)
        document = Document(path, 0, label, real.secret)
        self._places[document] = real, keys
        return origin._replace(document=document, keys=("",) if keys else ())

    def _blank_for(self, what: object, words: str, name: str) -> str:
        """Counted by name, so that an edit to one variable leaves the blanks of the others."""
        if what not in self._blanks:
            self._counts[name] += 1
            self._blanks[what] = f"\ue001{name} {self._counts[name]}\ue002"
            self._words[self._blanks[what]] = words
        return self._blanks[what]

    def _filled(self, part: Any) -> Any:
        if type(part) is str and "\ue001" in part:
            return _BLANK.sub(lambda blank: self._words.get(blank[0], blank[0]), part)
        if isinstance(part, Origin) and part.document:
            if part.document not in self._places:
                self.files.add(part.path or "")
                return part
            document, keys = self._places[part.document]
            return part._replace(document=document, keys=keys + part.keys[bool(keys) :])
        return None


def _copy(part: Any, swap: Callable[[Any], Any]) -> Any:
    """A deep copy, with what `swap` gives in place of each part for which it gives something."""
    if not part and type(part) in _IMMUTABLE:  # as most parts are
        return part
    if (swapped := swap(part)) is not None:
        return swapped
    if isinstance(part, dict):
        return {key: _copy(each, swap) for key, each in part.items()}
    if codec := plain.record_codec(part.__class__):
        return codec[1]([_copy(each, swap) for each in codec[0](part)])
    return part
