"""Which products' files may bear on a container, told from the files' names alone.

A file is named for a word of its product's images or variables; + joins several.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache

FILES = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "products")))
_BY_WORD = {word: name for name in FILES for word in name.removesuffix(".yaml").split("+")}
_WORDS = re.compile("|".join(_BY_WORD))


def files_named_in(*names: str) -> list[str]:
    return sorted({file for name in names for file in _files(name)})


@lru_cache(maxsize=8192)
def _files(name: str) -> tuple[str, ...]:
    return tuple(_BY_WORD[word] for word in _WORDS.findall(name.lower()))
