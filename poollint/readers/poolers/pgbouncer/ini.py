"""The grammar of pgbouncer.ini, which is not that of other ini files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from poollint.model.finding import Edit, InputError, Problem, Remedy, Trouble
from poollint.model.pooler import Section, Version
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import MARK, MARK_CAUSE, MARK_CURE, is_marked
from poollint.readers.containers.container import Env
from poollint.readers.poolers.pgbouncer.settings import Settings
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import MAX_INCLUDE_DEPTH, MAX_REFUSALS, Files, piece

# Gives the file at a path: a hole if it may exist out of sight, and None if it does not exist.
Include = Callable[[str], Text | None]

MAIN_SECTION = re.compile(rf"(?im)^[{MARK} \t]*\[ ?pgbouncer ?\]")

_SECTIONS = ("pgbouncer", "databases", "users", "peers")
_STATEMENT = re.compile(
    r"\s*+(?:[;#].*|%include[ \t]++(?P<path>.*)|\[(?P<section>[^\]]*)\]"
    rf"|(?:(?P<key>[\w.*{HOLE}-]++)|'(?P<quoted>(?:[^']|'')++)')[ \t]*+=[ \t]*+(?P<value>.*))",
    re.A,
)
_LISTED_USER = re.compile(r'(?m)^[ \t]*"((?:[^"\n]|"")*)"')
_UNDER_A_BAD_HEADER = "?"


def read_ini(
    text: Text, include: Include, version: Version | None, template: Env | None = None
) -> Reading:
    """One Pooler, named by the file and with one pod, and whatever would stop it from starting."""
    settings = Settings(text.origin.path or text.name, text.origin, version, template)
    if text.value == HOLE:
        settings.hide(text.gap)
        return settings.reading()
    parser = _Parser(settings, include)
    try:
        parser.read(text)
        listing = settings.pooler.settings.words.get("auth_file")
        settings.pooler.listed_users = users_in(include(listing.value)) if listing else frozenset()
    except InputError as error:
        settings.problems.append(error.problem())
        settings.hide(Gap("its configuration cannot be read"))
    if not (parser.has_main or settings.problems or settings.pooler.unseen):
        cure = Remedy("add a [pgbouncer] section")
        settings.refuse("its file has no [pgbouncer] section", text, cure, "section")
    return settings.reading()


def users_in(auth_file: Text | None) -> frozenset[str] | None:
    if auth_file is None or auth_file.value == HOLE:
        return None
    users = frozenset(_LISTED_USER.findall(auth_file.value))
    return None if any(HOLE in user or "$" in user for user in users) else users


@dataclass(slots=True)
class _Parser:
    settings: Settings
    include: Include
    section: str = ""
    has_main: bool = False
    files: Files = field(default_factory=Files)

    def read(self, text: Text, depth: int = 0) -> None:
        for line in self.files.open(text):
            if len(self.settings.problems) >= MAX_REFUSALS:
                self._unreadable(line)
                return
            position = 0
            if is_marked(line.value):
                self.settings.refuse(MARK_CAUSE, line, Remedy(MARK_CURE), "syntax")
                position = 1
            shape = self.settings.shape(line).rstrip(" \t\r\f\v")
            # A header may be followed by more on its line.
            while position < len(shape):
                match = _STATEMENT.match(shape, position)
                if match is None:
                    self._syntax_error(line, HOLE in shape)
                    break
                self._statement(match, line, depth)
                position = match.end()

    def _statement(self, match: re.Match[str], line: Text, depth: int) -> None:
        settings = self.settings
        if match["path"] is not None:
            self._include(settings.fill(piece(line, *match.span("path"))), depth + 1)
        elif match["section"] is not None:
            self._open(piece(line, *match.span("section")))
        elif match["value"] is not None:
            key = piece(line, *match.span("key" if match["key"] else "quoted"))
            if match["quoted"] and not settings.pooler.since((1, 25)):
                cure = Remedy("use only letters, digits, _, . and - in the name")
                settings.refuse("a quoted name needs version 1.25", key, cure, "syntax")
            key = settings.fill(key.with_value(key.value.replace("''", "'")))
            self._assign(key, piece(line, *match.span("value"), key.value))

    def _assign(self, key: Text, value: Text) -> None:
        settings = self.settings
        if self.section == "databases":
            settings.add_database(key, value)
        elif self.section == "users":
            settings.add_user(key, value)
        elif not key.complete:
            self._unreadable(key)
        elif self.section == "pgbouncer":
            settings.set(key.value, settings.fill(value), key)
        elif not self.section:
            cure = Remedy("move it below a section header")
            settings.refuse("a setting comes before the first section", key, cure, "section")
            self.section = _UNDER_A_BAD_HEADER
            self._unreadable(key)

    def _open(self, header: Text) -> None:
        settings, meant = self.settings, header.value.strip().lower()
        self.section = meant if meant in _SECTIONS else _UNDER_A_BAD_HEADER
        if header.value not in _SECTIONS:
            cure = Remedy("use only [pgbouncer], [databases], [users] and [peers]")
            if meant in _SECTIONS:
                cure = Remedy(f"write [{meant}]", Edit(header.origin, meant), safe=True)
            else:
                self._unreadable(header)
            settings.refuse(f"it has no section named {header.quoted()}", header, cure, "section")
        elif meant == "peers" and not settings.pooler.since((1, 19)):
            cure = Remedy("upgrade PgBouncer, or remove [peers]")
            settings.refuse("[peers] needs version 1.19", header, cure, "section")
        if meant == "pgbouncer":
            self._reset(header)
            self.has_main = True

    def _reset(self, header: Text) -> None:
        """Each [pgbouncer] header puts back every default. Settings that have none are kept."""
        pooler = self.settings.pooler
        earlier, no_default = pooler.settings, ("auth_file", "auth_user", "auth_dbname")
        kept = {key: word for key, word in earlier.words.items() if key in no_default}
        pooler.settings = Section(words=kept)
        if lost := [key for key in (*earlier.numbers, *earlier.words) if key not in kept]:
            message = f"a second [pgbouncer] header resets {', '.join(lost[:3])} to the default"
            cure = Remedy("remove the second header, and keep the settings in one section")
            problem = Problem(Trouble.IGNORED, message, header.origin, cure, "[pgbouncer]")
            self.settings.problems.append(problem)

    def _include(self, path: Text, depth: int) -> None:
        if depth > MAX_INCLUDE_DEPTH:
            cause = f"its includes nest more than {MAX_INCLUDE_DEPTH} deep"
            self.settings.refuse(cause, path, Remedy("remove the %include that loops"), "include")
            return
        text = self.include(path.value) if path.complete else path.with_value(HOLE)
        if text is None:
            cure = Remedy("add the file; a relative path starts at the working directory")
            self.settings.refuse("an included file does not exist", path, cure, "include")
        if text and text.value != HOLE:
            self.read(text, depth)
        else:
            self._unreadable(text or path)

    def _syntax_error(self, line: Text, is_placeholder: bool) -> None:
        if not is_placeholder:
            cure = Remedy("write key = value, or start the line with ; to make it a comment")
            self.settings.refuse("a line has a syntax error", line, cure, "syntax")
        self._unreadable(line)

    def _unreadable(self, part: Text) -> None:
        gap = part.gaps[0] if part.gaps else Gap("part of PgBouncer's file cannot be read")
        # What is left out of [databases] or [users] is taken to be more of the same.
        if self.section not in ("databases", "users"):
            self.settings.doubt(gap.despite("nothing else sets it"))
        if self.section == "databases" or not self.settings.pooler.entries:
            self.settings.unlisted = gap
