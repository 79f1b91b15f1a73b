"""PgBouncer: its ini file, and the images that write one from variables."""

from poollint.readers.pgbouncer.container import read_pooler
from poollint.readers.pgbouncer.ini import read_ini
from poollint.readers.pgbouncer.loose import read_file, read_loose

__all__ = ["read_file", "read_ini", "read_loose", "read_pooler"]
