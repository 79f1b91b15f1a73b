import random

import pytest
from pathspec import GitIgnoreSpec

from poollint.parsing.ignore_patterns import ignore_patterns


def test_many_stars_end():
    patterns = ignore_patterns(["*a" * 20 + "b", "*?" * 20 + "c", "*[a-z]" * 20 + "d"])
    assert not patterns.match_file("a" * 200)
    assert patterns.match_file("a" * 200 + "b")


def test_many_double_stars_are_refused():
    with pytest.raises(ValueError, match="too many"):
        ignore_patterns(["**/a/" * 4])


def test_it_matches_what_the_plain_translation_does():
    chance = random.Random(1)
    pieces = ("*", "*", "a", "b", "?", "/", "[ab]", "[a-b]", ".", "\\*", "/**/")
    for _ in range(500):
        pattern = "".join(chance.choices(pieces, k=chance.randint(1, 6))).strip("/") or "a"
        ours, plain = ignore_patterns([pattern]), GitIgnoreSpec.from_lines([pattern])
        for _ in range(30):
            path = "a" + "".join(chance.choices("aab/.*", k=chance.randint(0, 7)))
            assert ours.match_file(path) == plain.match_file(path), (pattern, path)
