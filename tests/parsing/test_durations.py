import pytest

from poollint.parsing.durations import parse_duration, suffixes, sum_of_terms


@pytest.mark.parametrize(
    ("text", "milliseconds"),
    [("40ms", 40), ("1.5s", 1500), (" 1H 30 min ", 5_400_000), ("2d", 172_800_000), ("500us", 0.5)],
)
def test_durations_as_people_write_them(text, milliseconds):
    assert parse_duration(text) == milliseconds


@pytest.mark.parametrize("text", ["", "5", "s", "1 0s", "5sec", "-1s", "9" * 13 + "s"])
def test_anything_else_is_no_duration(text):
    assert parse_duration(text) is None


def test_a_bare_number_takes_the_given_unit():
    assert parse_duration("5", "m") == 300_000


def test_a_program_accepts_only_its_own_spellings():
    units = suffixes("m", "ms", "s")
    assert sum_of_terms("1m5ms", units) == 60_005
    assert [sum_of_terms(text, units) for text in ("1min", "1d", "1 s", "1S")] == [None] * 4
