from poollint.model.origin import in_file
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.spans import excerpt


def test_a_part_has_its_line_and_column():
    part = excerpt(Text("a = 1\nsize = 20\n", in_file("x")), 13, 15, "size")
    assert (part.value, part.name, part.origin.span) == ("20", "size", (2, 8, 2))


def test_only_the_part_with_the_hole_keeps_the_gap():
    text = Text(f"db:{HOLE}", in_file("x"), gaps=(Gap("it is secret"),), secret=True)
    assert (excerpt(text, 0, 2).gaps, excerpt(text, 3).gaps) == ((), text.gaps)
    assert excerpt(text, 0, 2).secret


def test_a_text_that_was_expanded_gives_no_place_inside_it():
    text = Text("size=20", in_file("x").at(1, 1, len("size=$(SIZE)")))
    assert excerpt(text, 5).origin == text.origin
