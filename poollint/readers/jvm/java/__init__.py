"""Reads Java source, but only the files in which a search of the bytes finds something to read."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from poollint.readers.jvm.data_source import Code

if TYPE_CHECKING:
    from poollint.readers.jvm.project import Project

_BUILDS_DATA_SOURCE = (
    rb"Hikari(?:Config|DataSource)\s*[({]",
    rb"DataSourceBuilder",
    rb"Hikari(?:Config|DataSource)(?=(?s:.{0,5000}?)\.setMax(?:imumPoolSize|Lifetime)\()",
    rb"new [\w.]*DataSource\s*\(",
    rb"@Bean[^;{]{0,400}DataSource\s+\w+\s*\(",
)
_SUPPLIES_BEANS = rb"@Bean[^;{]{0,400}(?:DataSource|Hikari|JdbcTemplate|ConfigurationProperties)"
_SESSION_SQL = (
    rb'"(?:[^"\n]{0,200};)?\s*(?i:set|listen|prepare)\s',
    rb"_(?i:advisory_lock|config\s*\()",
    rb" (?i:temp(?:orary)? table|with hold)",
    rb'"""[^"]{0,2000};\s*(?i:set|listen|prepare)\s',
)
_REMOTE = (
    rb"Rest(?:Template|Operations|Client)",
    rb"WebClient",
    rb"Http(?:Client|Exchange)",
    rb"FeignClient",
    rb"sleep\(",
)


def read_code(project: Project) -> Code:
    code = Code(connects_directly=bool(project.matching(rb"DriverManager\s*\.\s*getConnection")))
    builders = project.matching(*_BUILDS_DATA_SOURCE)
    code.unread = next((path for path in builders if not path.endswith(".java")), "")
    to_run = _with_users(project, builders + project.matching(*_SESSION_SQL), b"", r"\.")
    remote = _with_users(project, project.matching(*_REMOTE), b"Transactional", r"\s")
    transactional = [path for path in remote if b"Transactional" in project.sources[path]]
    if to_run or transactional:
        from poollint.readers.jvm.java.classes import Classes
        from poollint.readers.jvm.java.connections import find_connections
        from poollint.readers.jvm.java.transactions import remote_calls

        classes = Classes(project.sources)
        find_connections(classes, to_run, _java(project.matching(_SUPPLIES_BEANS)), code)
        code.remote_calls = remote_calls(classes, transactional)
    return code


def _java(paths: list[str]) -> list[str]:
    return sorted({path for path in paths if path.endswith(".java")})


def _with_users(project: Project, paths: list[str], needed: bytes, after: str) -> list[str]:
    """These files, and those with `needed` in them that name their classes before `after`."""
    names = {posixpath.basename(path).partition(".")[0].encode() for path in paths}
    name = re.compile(rf"[A-Z]\w+(?={after})".encode())
    sources = project.sources.items() if paths else ()
    users = [
        path
        for path, data in sources
        if needed in data and not names.isdisjoint(name.findall(data))
    ]
    return _java(paths + users)
