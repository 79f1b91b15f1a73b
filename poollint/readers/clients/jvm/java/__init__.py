"""Reads Java source, but only the files in which a search of the bytes finds something to read."""

import posixpath
import re
from collections.abc import Callable, Iterator

from poollint.model.origin import in_file
from poollint.model.text import HOLE, Text
from poollint.parsing import sql
from poollint.readers.clients.jvm.config.settings import Settings
from poollint.readers.clients.jvm.data_source import Code, Guard, Statement, doubt_of_class
from poollint.readers.clients.jvm.source_code import SourceCode

_BUILDS_DATA_SOURCE = (
    rb"Hikari(?:Config|DataSource)\s*[({]",
    rb"DataSourceBuilder",
    rb"Hikari(?:Config|DataSource)(?=(?s:.{0,5000}?)(?:\.|::)setMax(?:imumPoolSize|Lifetime)\b)",
    rb"HikariDataSource::new",
    rb"new [\w.]*DataSource\s*\(",
    rb"@Bean[^;{]{0,400}DataSource\s+\w+\s*\(",
)
_EXPOSED = rb"Database\.connect\("
_SETS_PROPERTIES = rb'\.(?:setProperty|put|properties)\(\s*"spring\.datasource\.'
SENDS_SQL = (
    r"execute(?:Query|(?:Large)?Update)?|addBatch|prepare(?:Statement|Call|dQuery)|query\w*|sql"
    r"|create(?:Native\w*Query|SQLQuery|Statement|Query|Update)|(?:batchU|u)pdate|fetch\w*"
)
_SUPPLIES_BEANS = rb"@Bean[^;{]{0,400}(?:DataSource|Hikari|JdbcTemplate|ConfigurationProperties)"
_SESSION_SQL = (
    rb'"(?:[^"\n]{0,200};)?\s*(?i:set|listen|prepare)\s',
    rb"_(?i:advisory_lock|config\s*\()",
    rb"\.setSchema\(",
    rb" (?i:temp(?:orary)? table|with hold)",
    rb'"""[^"]{0,2000};\s*(?i:set|listen|prepare)\s',
)
_REMOTE = (
    rb"Rest(?:Template|Operations|Client)",
    rb"WebClient",
    rb"Http(?:Client|Exchange)",
    rb"FeignClient",
    rb"sleep\(",
    rb"Template(?:(?<=RabbitTemplate)|(?<=(?:Amqp|.Jms|afka)Template))",
    rb"import (?:com\.(?:rabbitmq|amazonaws|azure|google\.cloud)|io\.minio|software\.amazon)",
    rb"MailSender",
    rb"REQUIRES_NEW",
)


def read_code(source: SourceCode, settings: Settings, find: Callable[[str], Text | None]) -> Code:
    code = Code(connects_directly=bool(source.matching(rb"DriverManager\s*\.\s*getConnection")))
    builders = source.matching(*_BUILDS_DATA_SOURCE)
    unread = [path for path in builders if not path.endswith(".java")]
    if kotlin := [path for path in unread + source.matching(_EXPOSED) if path.endswith(".kt")]:
        from poollint.readers.clients.jvm.kotlin import data_sources

        followed = data_sources(source, sorted(set(kotlin)))
        code.data_sources += [each for found in followed.values() for each in found]
        unread = [path for path in unread if path not in followed]
    code.unread = next(iter(unread + source.matching(_SETS_PROPERTIES)), "")
    with_sql = source.matching(*_SESSION_SQL)
    to_run = _with_users(source, builders + with_sql, b"", "[.(]|::")
    remote = _with_users(source, source.matching(*_REMOTE), b"Transactional", r"\s")
    transactional = [path for path in remote if b"Transactional" in source.sources[path]]
    if to_run or transactional:
        from poollint.readers.clients.jvm.java.classes import Classes
        from poollint.readers.clients.jvm.java.connections import find_connections
        from poollint.readers.clients.jvm.java.literals import Surroundings
        from poollint.readers.clients.jvm.java.transactions import held_connections

        classes = Classes(source.sources)
        around = Surroundings(settings, find, classes.may_set_property)
        with_beans = _java(source.matching(_SUPPLIES_BEANS))
        injector = find_connections(classes, to_run, with_beans, code, around)
        code.observations = held_connections(injector, transactional)
        code.asks_settings = around.was_asked
    for path in with_sql:
        if not path.endswith(".java"):
            code.statements += _literal_statements(path, source.uncommented(path))
    return code


def _literal_statements(path: str, code: str) -> Iterator[Statement]:
    """Outside Java, only SQL that is written out where it is sent is read."""
    call = rf'\b(?:{SENDS_SQL}|exec|Query)(?:<\w+>)?\(\s*(?:"""([^"]*)"""|"([^"\n]*)")'
    guard = Guard(doubt=doubt_of_class(path, code))
    line, done = 1, 0
    for match in re.finditer(call, code):
        line, done = line + code.count("\n", done, match.start()), match.start()
        origin = in_file(path).at(line, done - code.rfind("\n", 0, done), 0)
        written = re.sub(r"\$(?:\{[^{}]*\}|\w+)", HOLE, match[1] or match[2] or "")
        for use in sql.session_uses(Text(written, origin)):
            yield Statement(use, None, guard)


def _java(paths: list[str]) -> list[str]:
    return sorted({path for path in paths if path.endswith(".java")})


def _with_users(source: SourceCode, paths: list[str], needed: bytes, after: str) -> list[str]:
    """These files, and those with `needed` in them that name their classes before `after`."""
    names = {posixpath.basename(path).partition(".")[0].encode() for path in paths}
    names |= {name.removesuffix(b"Impl") for name in names}
    name = re.compile(rf"[A-Z]\w+(?={after})".encode())
    sources = source.sources.items() if paths else ()
    users = [
        path
        for path, data in sources
        if needed in data and not names.isdisjoint(name.findall(data))
    ]
    return _java(paths + users)
