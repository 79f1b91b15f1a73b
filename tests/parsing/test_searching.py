import random
import re

import pytest

from poollint.parsing.searching import searcher

PATTERNS = [
    r"ab?c|ba*\(|c{0,2}a",
    r"(?i)AB_?c|\bca=",
    r"(?:a|bb)c\|a|[|(]ab|[^]a]bc+",
    r"(?m)^ab$|(?i:CA)(b(?:c|a))?a",
    r"a\x62c|\Wca(?<!bca)",
    r"ab.c|a+?bb",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_it_finds_what_re_finds(pattern):
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices("aaabbbcccABC_|(=\n", k=chance.randint(0, 7))).encode()
        assert searcher(pattern)(text) == bool(re.search(pattern.encode(), text)), text
