import pytest

from poollint.model.origin import Span
from poollint.readers.databases import read_unclaimed
from poollint.sources.tree import Tree


def read(conf, files=None):
    files = {"db/postgresql.conf": conf, **(files or {})}
    tree = Tree(".", list(files), {path: text.encode() for path, text in files.items()})
    return read_unclaimed(tree, lambda path: False)


@pytest.mark.parametrize(
    ("conf", "limit"),
    [
        ("", 100),
        ("#max_connections = 500\nmax_connections = 120  # restart\r\n", 120),
        ("MAX_Connections 60", 60),
        ("max_connections='60'", 60),
        ("max_connections = 0100", 64),
        ("max_connections = 0x40", 64),
        ("max_connections = 50.6", 51),
        ("max_connections = 7\nmax_connections = 9", 9),
        ("max_connections = 262143\nmy.max_connection = 1\nlog_connections = on", 262143),
    ],
)
def test_limit(conf, limit):
    reading = read(conf)
    found = reading.databases[0].max_connections
    assert (reading.problems, found.at_least, found.at_most) == ([], limit, limit)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max_connections = 100;", "syntax error"),
        ('max_connections = "100"', "syntax error"),
        ("; a comment", "syntax error"),
        ("statement_timeout = 10 min", "syntax error"),
        ("statement_timeout = 10m", '"10m" is not valid'),
        ("statement_timeout = 1H", '"1H" is not valid'),
        ("max_connections = 0", '"0" is not valid'),
        ("max_connections = 262144", "is not valid"),
        ("max_connections = 3", "3 of its 3 connections are reserved"),
        ("max_connection = 300", "no parameter max_connection"),
        ("include 'postgresql.conf'", "nest more than 10 deep"),
    ],
)
def test_refusal(line, cause):
    [problem] = read(f"port = 5432\n{line}\n").problems
    assert cause in problem.message
    assert problem.origin.span.line == 2


@pytest.mark.parametrize(
    ("value", "milliseconds"),
    [("600", 600), ("10min", 600_000), ("'10 min'", 600_000), ("'1.5h'", 5_400_000), ("1d", 864e5)],
)
def test_an_idle_limit_is_a_cutoff_in_milliseconds(value, milliseconds):
    [cutoff] = read(f"idle_session_timeout = {value}").databases[0].cutoffs
    assert (cutoff.limit.value, cutoff.silent) == (milliseconds, False)


def test_zero_switches_a_timeout_off():
    [database] = read("idle_session_timeout = 0\nstatement_timeout = 0").databases
    assert (database.cutoffs, database.statement_timeout) == ([], None)


def test_a_transaction_limit_bounds_statements_and_pauses():
    [database] = read("transaction_timeout = 9s\nstatement_timeout = 2s").databases
    assert database.statement_timeout.value == 2000
    assert database.idle_in_transaction_timeout.value == 9000


def test_both_reserves_are_taken_off():
    [database] = read("superuser_reserved_connections = 4\nreserved_connections = 2").databases
    assert database.usable.at_most == 100 - 4 - 2 - 5


def test_includes_are_read_in_place_and_in_byte_order():
    files = {
        "db/conf.d/9.conf": "max_connections = 90\ninclude '../more.conf'",
        "db/conf.d/10.conf": "max_connections = 10",
        "db/conf.d/.z.conf": "max_connections = 11",
        "db/conf.d/z.txt": "max_connections = 12",
        "db/more.conf": "\nmax_connections = '91'",
    }
    conf = "max_connections = 5\ninclude_dir = 'conf.d'\ninclude_if_exists 'absent.conf'"
    limit = read(conf, files).databases[0].max_connections
    assert (limit.value, limit.origin.path, limit.origin.span) == (
        91,
        "db/more.conf",
        Span(2, 20, 2),
    )


def test_alter_system_beats_the_file():
    files = {"db/postgresql.auto.conf": "max_connections = '70'"}
    assert read("max_connections = 20", files).databases[0].max_connections.value == 70


def test_an_include_out_of_sight_puts_the_default_in_doubt():
    reading = read("include '/etc/postgresql/tuning.conf'")
    assert reading.problems == []
    assert reading.databases[0].max_connections.assumptions


def test_a_placeholder_is_refused_only_where_nothing_fills_it():
    conf = "max_connections = ${LIMIT}\n"
    assert "syntax error" in read(conf).problems[0].message
    filled = read(conf, {"start.sh": "envsubst < db/postgresql.conf > /tmp/conf"})
    assert filled.problems == []
    assert filled.databases[0].max_connections.unknowns


def test_a_file_in_use_is_not_standalone():
    tree = Tree(".", ["postgresql.conf"], {"postgresql.conf": b""})
    assert read_unclaimed(tree, lambda path: True).databases == []


@pytest.mark.parametrize(
    ("conf", "cause"),
    [
        ("# tuning\rmax_connections = 200\r", "carriage returns alone"),
        ("# padding\n" * 110_000, "over the limit of 200 files or 1 MiB"),
        ("include 'empty.conf'\n" * 200, "over the limit of 200 files or 1 MiB"),
    ],
    ids=["line ends", "size", "includes"],
)
def test_a_file_that_is_not_read_says_why(conf, cause):
    reading = read(conf, {"db/empty.conf": ""})
    assert reading.databases == []
    assert cause in reading.problems[0].message
