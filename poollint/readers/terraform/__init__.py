"""Managed servers that Terraform creates. Nothing is planned or applied: the files are read."""

from __future__ import annotations

import posixpath
import re

from poollint.model.config import Config
from poollint.model.finding import InputError
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree

_DATABASE = re.compile(
    rb"aws_db_instance|aws_rds_cluster|google_sql_database_instance|azurerm_postgresql_flexible"
    rb"|terraform-aws-modules/\S*rds|sql-db\S*/modules/"
)


def read_terraform(tree: Tree, config: Config) -> dict[str, Reading]:
    """By root module. One with files such as prod.tfvars has a Reading, at .../prod, for each."""
    files: dict[str, dict[str, bytes]] = {}
    for path in tree.named(*(name for name in tree.names if name.endswith(".tf"))):
        try:
            files.setdefault(posixpath.dirname(path), {})[path] = tree.read_bytes(path)
        except InputError:
            continue
    with_databases = {
        directory
        for directory, contents in files.items()
        if any(_DATABASE.search(data) for data in contents.values())
    }
    if not with_databases:
        return {}
    from poollint.readers.terraform.roots import read_roots

    return read_roots(tree, files, with_databases)
