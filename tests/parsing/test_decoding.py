import pytest

from poollint.parsing.decoding import decode, from_base64, is_marked, split_mark, unmarked
from tests.support.files import run_cli

MARKED = "größe = 5\r\n".encode("utf-8-sig")


def test_a_mark_is_dropped_and_line_ends_stay():
    assert decode(MARKED) == "größe = 5\r\n"


def test_a_program_that_sees_the_mark_is_shown_it():
    text = decode(MARKED, keep_mark=True)
    assert (is_marked(text), unmarked(text)) == (True, decode(MARKED))
    assert not is_marked(decode(b"size = 5", keep_mark=True))


def test_other_encodings_are_replaced_unless_that_is_refused():
    assert decode(b"caf\xe9 = 5") == "caf\ufffd = 5"
    with pytest.raises(UnicodeDecodeError):
        decode(b"caf\xe9", "strict")


def test_a_secrets_data_may_be_wrapped_but_must_be_text():
    assert [from_base64(text) for text in ("ZGIt\ncnc=", "", "${URL}", "/w==")] == [
        "db-rw",
        "",
        None,
        None,
    ]


def test_splitting_loses_nothing():
    assert split_mark(MARKED) == (MARKED[:3], MARKED[3:])
    assert split_mark(b"a") == (b"", b"a")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pgbouncer.ini", "[pgbouncer]\npool_mode = session\n"),
        ("postgresql.conf", "max_connections = 50\n"),
        ("hikari.properties", "jdbcUrl=jdbc:postgresql://db/shop\n"),
        ("app.ini", "[app:main]\nsqlalchemy.url = postgresql://db/shop\n"),
    ],
)
def test_where_the_real_program_refuses_a_mark_the_cause_is_named(repo, name, text):
    for encoding in ("utf-8", "utf-8-sig"):
        (repo / name).write_text(text, encoding)
        assert ("byte-order mark" in run_cli("check").out) == (encoding == "utf-8-sig")
