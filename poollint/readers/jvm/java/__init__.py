"""Reads Java source, but only the files in which a search of the bytes finds something to read."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from poollint.readers.jvm.data_source import Code

if TYPE_CHECKING:
    from poollint.readers.jvm.project import Project

_BUILDS_DATA_SOURCE = (
    rb"Hikari(?:Config|DataSource)\s*[({]|DataSourceBuilder|new [\w.]*DataSource\s*\("
    rb"|@Bean[^;{]{0,400}DataSource\s+\w+\s*\("
)
_SESSION_SQL = (
    rb'(?i)[";]\s*(?:set|listen|prepare)\s|advisory_lock|set_config|temp(?:orary)?\s+table'
    rb"|with\s+hold"
)
_REMOTE = (
    rb"Rest(?:Template|Operations|Client)|WebClient|HttpClient|FeignClient|Exchange\b|\bsleep\("
)


def read_code(project: Project) -> Code:
    code = Code(connects_directly=bool(project.matching(rb"DriverManager\s*\.\s*getConnection")))
    builders = project.matching(_BUILDS_DATA_SOURCE)
    code.unread = next((path for path in builders if not path.endswith(".java")), "")
    to_run = _java(builders + _with_users(project, project.matching(_SESSION_SQL)))
    if builders:
        to_run = _java(to_run + project.matching(rb"DataSource(?:Properties)?\s|HikariConfig"))
    remote = _with_users(project, project.matching(_REMOTE))
    transactional = [path for path in _java(remote) if b"Transactional" in project.sources[path]]
    if to_run or transactional:
        from poollint.readers.jvm.java.classes import Classes
        from poollint.readers.jvm.java.connections import find_connections
        from poollint.readers.jvm.java.transactions import remote_calls

        classes = Classes(project.sources)
        find_connections(classes, to_run, code)
        code.remote_calls = remote_calls(classes, transactional)
    return code


def _java(paths: list[str]) -> list[str]:
    return sorted({path for path in paths if path.endswith(".java")})


def _with_users(project: Project, paths: list[str]) -> list[str]:
    """These files, and those that name their classes."""
    names = {re.escape(posixpath.basename(path).partition(".")[0]) for path in paths}
    return paths + project.matching("|".join(names).encode()) if paths else []
