"""Runs the fixture of each product: containers, and what each is read as.

A pool is "host/database connections-per-pod". After a figure, + means at least that, ~ means
assumed, and ? stands for what is unknown.
"""

from pathlib import Path

import pytest

from poollint.catalogue import entries
from poollint.catalogue.index import FILES, IN_VARIABLES, files_named_in
from poollint.model.pool import PoolKind
from poollint.model.text import Text
from poollint.parsing.yaml import load_documents
from poollint.readers.registry.programs import read_program
from tests.support.containers import MANIFEST, container_of

FIXTURES = Path(__file__).parents[2] / "data" / "products"


def cases():
    for name in FILES:
        (listed,) = load_documents((FIXTURES / name).read_bytes(), name)
        yield from (pytest.param(case, id=f"{name}-{at}") for at, case in enumerate(listed))


def read(image, env=None, files=None, **fields):
    variables = {name: str(value) for name, value in (env or {}).items()}
    mounted = {path: Text(text, MANIFEST.child(path)) for path, text in (files or {}).items()}
    return read_program(container_of(image, variables, files=mounted, **fields))


def figure(quantity):
    if quantity.unknowns:
        return "?"
    doubt = "+" if quantity.at_least == quantity.value else "~"
    return f"{quantity.value:g}{doubt if quantity.assumptions else ''}"


def described(pool):
    count = figure(pool.per_process() * pool.processes)
    count = "migration" if pool.kind is PoolKind.MIGRATION else count
    return f"{pool.address.host or '?'}/{pool.address.database or '?'} {count}"


@pytest.mark.parametrize("case", [*cases()])
def test_each_product_is_read_as_its_fixture_says(case):
    pools, limit = case.pop("pools", []), case.pop("limit", None)
    unread = case.pop("unread", [])
    reading = read(**case)
    assert [described(pool) for pool in reading.pools] == pools
    assert [figure(each.max_connections) for each in reading.databases] == [limit] * bool(limit)
    assert [each.aspect for each in reading.problems] == unread


@pytest.mark.parametrize("name", FILES)
def test_each_entry_cites_evidence_and_is_found_by_its_images(name):
    for entry in entries.load(f"products/{name}"):
        assert entry.evidence
        assert all(name in files_named_in(image) for image in entry.images)
        assert not entry.variables or name in files_named_in("", *IN_VARIABLES)
