import pytest

from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.readers.registry.programs import read_program
from tests.support.containers import container_of
from tests.support.languages import figure

STORE = "store:\n  driverClass: org.postgresql.Driver\n  url: jdbc:postgresql://${WHERE}/shop\n"
SERVER = "java -jar shop.jar server /etc/shop.yml"


@pytest.mark.parametrize(
    ("more", "command", "sizes"),
    [
        ("", SERVER, ["100"]),
        ("  maxSize: 12", SERVER, ["12"]),
        ("  maxSize: ${MOST:-8}", SERVER, ["8"]),
        ("  maxSize: ${SIZE:-8}", SERVER, ["5"]),
        ("", "", ["100~"]),
        ("", SERVER.replace("-jar", "-Ddw.store.maxSize=3 -jar"), ["100~"]),
        (STORE.replace("store", "audit") + "  maxSize: 2", SERVER, ["100", "2"]),
    ],
)
def test_each_mapping_with_a_driver_is_a_pool(more, command, sizes):
    container = container_of(
        env={"WHERE": "pg", "SIZE": "5"},
        command=command.split() or None,
        files={"/etc/shop.yml": Text(STORE + more, in_file("shop.yml"))},
    )
    pools = read_program(container).pools
    assert [(pool.address.host, figure(pool.size)) for pool in pools] == [("pg", s) for s in sizes]
