import json
import random
from pathlib import Path

import pytest

from poollint.catalogue.pgbouncer_keys import GLOBAL_KEYS
from poollint.model.finding import Trouble
from poollint.model.origin import Span, in_file
from poollint.model.pooler import Knob
from poollint.model.text import HOLE, Text
from poollint.readers.containers.container import Env
from poollint.readers.poolers.pgbouncer.ini import read_ini

ORACLE = json.loads((Path(__file__).parents[2] / "data/oracles/pgbouncer.json").read_text())
# Read and checked, but no rule uses them, so the model has no default for them.
UNUSED_DEFAULTS = {
    "client_login_timeout",
    "server_idle_timeout",
    "server_lifetime",
    "server_connect_timeout",
    "server_login_retry",
    "server_check_delay",
    "server_reset_query",
    "tcp_keepalive",
}


def read(ini, version=(1, 25), files=None, template=None):
    texts = {name: Text(text, in_file(name), name) for name, text in (files or {}).items()}
    return read_ini(Text(ini, in_file("pgbouncer.ini")), texts.get, version, template)


def refusals(reading):
    return [problem for problem in reading.problems if problem.trouble is Trouble.INVALID]


def shown_entry(pooler, entry):
    mode = entry.settings.words.get("pool_mode")
    return {
        "dbname": entry.address.database,
        "forced_user": entry.address.user,
        "pool_size": pooler.pool_number(entry, "", Knob.POOL_SIZE).value,
        "reserve_pool_size": pooler.pool_number(entry, "", Knob.RESERVE).value,
        "pool_mode": mode and mode.value,
        "max_db_connections": pooler.pool_number(entry, "", Knob.DATABASE_CAP).value,
    }


@pytest.mark.parametrize("case", ORACLE["grammar"], ids=lambda case: case["name"])
def test_reads_as_the_recorded_pgbouncer_did(case):
    reading = read(case["ini"], files=case.get("files"))
    assert bool(refusals(reading)) == ("error" in case)
    assert not any(problem.assumed for problem in reading.problems)
    if "error" in case:
        return
    [pooler], real = reading.poolers, case["effective"]
    for key, value in real["pgbouncer"].items():
        if isinstance(value, str) and (key in pooler.settings.words or key not in UNUSED_DEFAULTS):
            assert pooler.word(key).value == value
        elif key not in UNUSED_DEFAULTS:
            assert pooler.number(key).value == value * pooler.number(key).setting.unit
    entries = {name: shown_entry(pooler, entry) for name, entry in pooler.entries.items()}
    assert entries == real["databases"]
    for name, user in real.get("users", {}).items():
        cap = pooler.cap(pooler.users[name], "max_user_connections")
        assert pooler.users[name].words["pool_mode"].value == user["pool_mode"]
        assert (cap.value if cap else 0) == user["max_user_connections"]


@pytest.mark.parametrize("case", ORACLE["grammar"], ids=lambda case: case["name"])
def test_refuses_what_the_recorded_1_18_refused(case):
    reading = read(case["ini"], (1, 18), case.get("files"))
    assert bool(refusals(reading)) == ("error" in case.get("on_1_18", case))


def test_each_key_has_the_release_that_added_it():
    minors = {"1.18": 0, "unreleased": 26}
    recorded = {
        key: (1, minors.get(release) if release in minors else int(release[2:]))
        for release, keys in ORACLE["known_keys"].items()
        for key in keys
    }
    assert {key: spec.since for key, spec in GLOBAL_KEYS.items()} == recorded


@pytest.mark.parametrize(("version", "refused"), [((1, 20), True), ((1, 21), False), (None, False)])
def test_a_key_newer_than_the_release_is_refused(version, refused):
    assert bool(refusals(read("[pgbouncer]\nmax_prepared_statements = 50\n", version))) == refused


@pytest.mark.parametrize(("version", "proven"), [((1, 25), True), (None, True), ((1, 27), False)])
def test_an_unknown_key_may_be_valid_in_a_release_newer_than_any_recorded(version, proven):
    [problem] = refusals(read("[pgbouncer]\nsome_new_key = 1\n", version))
    assert (not problem.assumed) == proven


def test_a_number_is_placed_exactly():
    [pooler] = read(
        "[databases]\na = host=db  pool_size='12'\n[pgbouncer]\n max_client_conn=300\n"
    ).poolers
    assert pooler.entries["a"].settings.numbers["pool_size"].origin.span == Span(2, 25, 2)
    assert pooler.number("max_client_conn").origin.span == Span(4, 18, 3)


@pytest.mark.parametrize(
    ("line", "cure", "safe"),
    [
        ("Default_Pool_Size = 5", "write default_pool_size", True),
        ("max_client_connections = 5", "write max_client_conn", False),
        ("pool_size = 5", "write default_pool_size", False),
        ("default_pool_size = 5 ; per user", "move the comment to a line of its own", False),
        ("pool_mode = 'session'", "remove the quotes", False),
        ("query_timeout = 5s", "set query_timeout to a number of seconds", False),
    ],
)
def test_a_refusal_says_what_to_write(line, cure, safe):
    [problem] = read(f"[pgbouncer]\n{line}\n").problems
    assert (problem.origin.span.line, problem.remedy.text, problem.remedy.safe) == (2, cure, safe)


def test_a_refused_value_is_unknown_and_the_rest_is_still_read():
    [pooler] = read("[pgbouncer]\ndefault_pool_size = 30 # x\nmax_client_conn = 7\n").poolers
    assert pooler.number("default_pool_size").unknowns
    assert pooler.number("max_client_conn").at_most == 7


def test_a_byte_order_mark_is_named_as_the_cause():
    [problem] = read("\ufeff[pgbouncer]\n").problems
    assert "byte-order mark" in problem.message


def test_a_second_header_that_loses_settings_is_reported():
    [problem] = read("[pgbouncer]\npool_mode = transaction\n[pgbouncer]\n").problems
    assert (problem.trouble, problem.origin.span.line) == (Trouble.IGNORED, 3)
    assert not read("[pgbouncer]\n[pgbouncer]\npool_mode = transaction\n").problems


@pytest.mark.parametrize(
    "line",
    [
        "a = host=db password=hunter2 hunter3=x",
        "a = host=db password=hunter2 hunter3",
        "a = postgres://me:hunter2@db/a",
        "a = postgres://me:hunter2@db/a?sslmode=require",
        "a = host=db password=hunter2",
        "* = host=db password='hunter2",
    ],
)
def test_no_password_is_kept(line):
    assert "hunter" not in repr(read(f"[databases]\n{line}\n[pgbouncer]\n"))


def test_a_template_is_filled_from_the_environment():
    size = Text("35", in_file("deployment.yaml"), "SIZE")
    env = Env({"SIZE": size, "DB": Text("orders", size.origin, "DB")})
    ini = (
        "[databases]\n${DB} = host=$DB-rw password=${PASSWORD} pool_size={{ size }}\n"
        "[pgbouncer]\ndefault_pool_size = ${SIZE}\nmax_client_conn = ${CLIENTS:-400}\n"
        "pool_mode = __MODE__\nmin_pool_size = 2\n"
    )
    reading = read(ini, template=env)
    [pooler] = reading.poolers
    assert reading.problems == []
    assert pooler.entries["orders"].address.host == "orders-rw"
    assert pooler.entries["orders"].settings.numbers["pool_size"].unknowns
    found = pooler.number("default_pool_size")
    assert (found.at_most, found.origin, found.name) == (35, size.origin, "SIZE")
    assert pooler.number("max_client_conn").at_most == 400
    assert pooler.word("pool_mode").value == HOLE
    assert pooler.number("min_pool_size").origin.span == Span(7, 17, 1)


def test_an_include_out_of_sight_leaves_room_for_more_entries():
    reading = read("[databases]\n%include dbs.ini\n[pgbouncer]\n", files={"dbs.ini": HOLE})
    assert reading.problems == []
    assert reading.poolers[0].entry_for("orders").address.host is None


def test_the_users_of_a_visible_auth_file_are_listed():
    ini = "[pgbouncer]\nauth_file = users.txt\n"
    files = {"users.txt": '"alice" "x"\n;"bob" "y"\n"carol" "z"\n'}
    assert read(ini, files=files).poolers[0].listed_users == {"alice", "carol"}
    assert read(ini).poolers[0].listed_users is None


def test_includes_that_multiply_are_cut_short():
    reading = read("[pgbouncer]\n%include a\n", files={"a": "%include a\n" * 50})
    assert "nest more than 10 deep" in reading.problems[0].message
    assert len(reading.problems) <= 11


def test_garbled_files_give_problems_and_no_exception():
    rng = random.Random(1)
    pieces = [
        *"[]=';#\n\r\t *%${}\0é-",
        HOLE,
        "0x",
        "9" * 30,
        "1e99",
        "%include extra.ini",
        "\ufeff",
    ]
    for _ in range(1500):
        case = rng.choice(ORACLE["grammar"] + ORACLE["saturation"])
        text = list(case["ini"])
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 3)] = [rng.choice(pieces)]
        template = rng.choice([None, Env()])
        assert len(read("".join(text), None, case.get("files"), template).poolers) == 1
