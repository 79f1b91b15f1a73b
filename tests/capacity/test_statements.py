import random

import pytest

from poollint.capacity.doctor.statements import without_literals


@pytest.mark.parametrize(
    ("statement", "shape"),
    [
        ("SELECT a1 FROM t\n WHERE b = 'x' AND c > 1.5", "SELECT a1 FROM t WHERE b = ? AND c > ?"),
        ("SELECT 'it''s', E'a\\'b', x'1F', $1, \"A b\"", 'SELECT ?, ?, ?, $1, "A b"'),
        ("DO $a$ one $$ two $a$", "DO ?"),
        ("SELECT /* token */ 1 -- token", "SELECT ?"),
        ("SELECT /* a /* b */ token */ 1", "SELECT…"),
        ("SELECT 'cut off by the serv", "SELECT…"),
        ("SELECT 'a\\' token '", "SELECT…"),
        ("ALTER ROLE app PASSWORD 'x'", "ALTER ROLE app PASSWORD ?"),
        ('CREATE ROLE app PASSWORD "x"', "CREATE ROLE app PASSWORD ?"),
        ("BEGIN; SET app.key TO token; SELECT a", "BEGIN; SET app.key TO ?; SELECT a"),
        (
            "UPDATE users SET password = 'x' WHERE a = b",
            "UPDATE users SET password = ? WHERE a = b",
        ),
    ],
)
def test_only_the_shape_is_left(statement, shape):
    assert without_literals(statement) == shape


def test_no_literal_survives_wherever_the_statement_is_cut():
    literals = ["'~Z'", "'Z''Z'", "E'\\'Z'", "$$'Z$$", "$q$Z$$Z$q$", "/*'Z*/", "--'Z\n", "U&'Z'"]
    literals += ["'\\'", "/*/*Z*/Z*/", "'/*Z'", "'--Z'", "7777", "E'a'\n'\\'Z'", "'$$Z'"]
    code = ["SELECT", "a", '"it\'s"', "=", "(", ",", "$1", "b$c$"]
    draw = random.Random(0)
    for _ in range(3000):
        statement = " ".join(draw.choices(literals + code, k=8))
        shape = without_literals(statement[: draw.randint(1, len(statement))])
        assert not {"Z", "7"} & set(shape), statement
