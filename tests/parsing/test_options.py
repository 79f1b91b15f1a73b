import pytest

from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.parsing.options import arguments, last_option, program_of


def words(line):
    return [Text(word, in_file("run.sh")) for word in line.split()]


def read(line, *rules):
    return [(each.flag, each.value and each.value.value) for each in arguments(words(line), *rules)]


@pytest.mark.parametrize("line", ["-w 4", "-w4", "-w=4", "--workers 4", "-w 2 --workers=4 -w"])
def test_every_spelling_gives_the_last_value(line):
    assert last_option(words(line), "-w", "--workers").value.value == "4"


def test_a_switch_leaves_the_next_word_as_an_operand():
    assert read("--reload app -w -1", ["-w"]) == [("--reload", None), ("", "app"), ("-w", "-1")]


def test_without_a_list_a_flag_takes_any_word_but_a_flag():
    assert read("--lazy --port 1 -p2") == [("--lazy", None), ("--port", "1"), ("-p", "2")]


def test_the_joiner_is_the_programs_own():
    assert read("-N=5", ["-N"], "") == [("-N", "=5")]
    assert read("-help", ["-h"], "=") == [("-help", None)]


def test_a_value_inside_a_word_has_its_own_place():
    assert last_option(words("--workers=12"), "--workers").value.origin.span == (1, 11, 2)


def test_the_program_is_named_without_its_directory():
    assert [program_of(words(line)) for line in ("/usr/bin/java -jar a", "")] == ["java", ""]
