"""poollint's readers against the real parsers, on files with seeded random faults."""

import random

import pytest

from poollint.catalogue.pgbouncer_keys import GLOBAL_KEYS, Type
from poollint.model.finding import Trouble
from poollint.model.origin import in_file
from poollint.model.pooler import Knob
from poollint.model.text import Text
from poollint.readers.databases import read_unclaimed
from poollint.readers.poolers.pgbouncer.ini import read_ini
from poollint.sources.tree import Tree
from tests.support.postgres import RefusedError, pgbouncer, postgres_setting

pytestmark = pytest.mark.needs("postgres", "pgbouncer")

# No entry has a host, so no fault can send PgBouncer anywhere; only its console is used.
SECTIONS = """[databases]
orders = dbname=orders pool_size=12 reserve_pool=3 pool_mode=transaction
billing = user=svc max_db_connections='7' port=5433
[users]
alice = pool_mode=statement max_user_connections=9
"""
SETTINGS = """pool_mode = transaction
default_pool_size = 30
; a comment
max_client_conn=250
query_wait_timeout = 2.5
"""
CONF = """max_connections = 120  # a comment
superuser_reserved_connections '4'
idle_session_timeout = 10min
statement_timeout='1.5s'
"""
ROUNDS = 150
FAULTS = [*" \t\r\n'\"=;#.0189xe+-,", "0x", " = ", " # c", "''", "ms", "S", "é", ""]


def mutated(text, rng):
    letters = list(text)
    for _ in range(rng.choice([1, 1, 2])):
        at = rng.choice([n for n, c in enumerate(text) if not c.isalpha() or rng.random() < 0.1])
        at = min(at, len(letters) - 1)
        letters[at : at + rng.randint(0, 1)] = [rng.choice(FAULTS)]
    return "".join(letters)


def is_refused(reading):
    return any(problem.trouble is Trouble.INVALID for problem in reading.problems)


def read(ini, version):
    return read_ini(Text(ini, in_file("pgbouncer.ini")), lambda path: None, version)


def run(ini):
    """SHOW CONFIG and SHOW DATABASES, or None if PgBouncer does not start."""
    try:
        with pgbouncer(ini) as real:
            return real.show("CONFIG"), real.show("DATABASES")
    except RefusedError:
        return None


def test_pgbouncer_accepts_and_reads_what_poollint_says(pgbouncer_version):
    rng, accepted = random.Random(1), 0
    for _ in range(ROUNDS):
        parts = [SECTIONS, SETTINGS]
        faulty = rng.randrange(2)
        parts[faulty] = mutated(parts[faulty], rng)
        ini = "\n[pgbouncer]\n".join(parts)
        reading, real = read(ini, pgbouncer_version), run(ini)
        assert is_refused(reading) == (real is None), ini
        if real is None:
            continue
        accepted += 1
        [pooler], (config, databases) = reading.poolers, real
        assert pooler.word("pool_mode").value == config["pool_mode"]["value"], ini
        for key in ("default_pool_size", "max_client_conn", "query_wait_timeout"):
            number, shown = pooler.number(key), float(config[key]["value"])
            if shown >= 0:
                assert number.value / number.setting.unit == pytest.approx(shown, abs=1e-3), ini
        assert pooler.entries.keys() == databases.keys() - {"pgbouncer"}, ini
        for name, entry in pooler.entries.items():
            size = pooler.pool_number(entry, "", Knob.POOL_SIZE)
            assert size.unknowns or size.value == databases[name]["pool_size"], ini
            assert bool(entry.address.user) == bool(databases[name]["force_user"]), ini
    assert ROUNDS / 10 < accepted < ROUNDS * 9 / 10


def test_every_key_has_the_type_that_pgbouncer_gives_it(pgbouncer_version):
    config, _ = run("[pgbouncer]\n")
    keys = {key: spec for key, spec in GLOBAL_KEYS.items() if spec.since <= pgbouncer_version}
    assert config.keys() <= keys.keys()
    for key in config.keys() - {"listen_port"}:
        if keys[key].type is not Type.STRING:
            ini = f"[pgbouncer]\n{key} = 1.5\n"
            assert is_refused(read(ini, pgbouncer_version)) == (run(ini) is None), key


def test_postgresql_accepts_and_reads_what_poollint_says():
    rng, accepted = random.Random(1), 0
    for _ in range(ROUNDS):
        conf = mutated(CONF, rng)
        tree = Tree(".", ["postgresql.conf"], {"postgresql.conf": conf.encode()})
        reading = read_unclaimed(tree, lambda path: False)
        [database] = reading.databases
        predicted = {
            "max_connections": database.max_connections.value,
            "idle_session_timeout": sum(cutoff.limit.value for cutoff in database.cutoffs),
            "statement_timeout": database.statement_timeout.value
            if database.statement_timeout
            else 0,
        }
        try:
            real = {
                name: int(postgres_setting(name, {"postgresql.conf": conf})) for name in predicted
            }
        except RefusedError as error:
            # poollint knows only the names that it uses, and their misspellings.
            assert is_refused(reading) or "unrecognized configuration parameter" in str(error), conf
            continue
        accepted += 1
        assert real == predicted, conf
        has_no_slots = database.reserved.value >= database.max_connections.value
        assert is_refused(reading) == has_no_slots, conf
    assert ROUNDS / 10 < accepted < ROUNDS * 9 / 10


def test_no_real_parameter_is_taken_for_a_misspelling(server):
    names = [name for (name,) in server.query("SELECT name FROM pg_settings")]
    conf = "".join(f"{name} = {100 if name == 'max_connections' else 1}\n" for name in names)
    tree = Tree(".", ["postgresql.conf"], {"postgresql.conf": conf.encode()})
    assert len(names) > 300
    assert read_unclaimed(tree, lambda path: False).problems == []
