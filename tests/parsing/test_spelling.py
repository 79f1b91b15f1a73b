from poollint.parsing.spelling import closest, suggestion

NAMES = ["pool_size", "pool_mode"]


def test_the_cutoff_decides_how_far_a_name_may_be():
    assert [closest("poolsize", NAMES, cutoff) for cutoff in (0.9, 0.99)] == ["pool_size", None]


def test_a_name_like_none_gets_the_other_advice():
    assert suggestion("pool_sise", NAMES, "see the list") == "did you mean pool_size?"
    assert suggestion("x" * 10**6, NAMES, "see the list") == "see the list"
