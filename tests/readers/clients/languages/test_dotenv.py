import pytest

from tests.support.languages import URL, node_files, pg, reading_of, sizes


@pytest.mark.parametrize(
    ("lines", "size"),
    [
        ("OTHER=1", "15"),
        ("POOL=", "15"),
        ("POOL=30", "30~"),
        ("  export POOL = '30'  # at most\r\n", "30~"),
        ("POOL=5\nPOOL=30", "30~"),
        ('NOTE="not a setting:\nPOOL=5\n"', "15"),
        ("POOL=${THREADS}", "?"),
    ],
)
def test_a_dotenv_file_is_read_as_its_loaders_read_it(lines, size):
    files = node_files(pg("max: Number(process.env.POOL || 15)")) | {".env": lines}
    assert sizes(reading_of(files, {"DATABASE_URL": URL}, "node main.js")) == size
