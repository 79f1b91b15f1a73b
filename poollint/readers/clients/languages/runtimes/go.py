"""Go: which main package an image runs, and the packages of the repository that it imports."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from poollint.model.text import HOLE
from poollint.parsing.decoding import decode
from poollint.parsing.options import program_of
from poollint.parsing.paths import is_within, parent
from poollint.parsing.spelling import words_of
from poollint.parsing.syntax_trees import part, spelling
from poollint.readers.clients.languages.pools import dotenvs, open_pools
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.runtimes.go_settings import WithSettings
from poollint.readers.clients.languages.table import table_of
from poollint.readers.clients.languages.terms import Term
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications.projects import is_deployable
from poollint.readers.containers.container import Application, Command, Container
from poollint.readers.reading import Reading
from poollint.sources.tree import join

_DRIVER = r'"[^"\s]*(?:sql|/pq|pgx|postgres|gorm|/ent\b|/bun\b|/go-pg)[^"\s]*"'
# What follows a keyword, or starts a line as in a group of declarations.
_DECLARATION = (
    r"[\n;][ \t]*+(?:(?:func|type|var|const)\b[ \t(]*+)?((?:[\w\x80-\xff]++(?:\s*,\s*)?)++)"
)
# Tests, and what protoc writes, which is large and opens nothing.
_NOT_READ = re.compile(r"(?:_test|\.pb(?:\.\w+)?)\.go$")


class Modules(Program):
    def __init__(self, application: Application) -> None:
        super().__init__(application.tree, table_of("go"))
        self._homes: dict[str, str] = {}
        self.package, self._names_in = cache(self._find_package), cache(self._find_names)
        self._declaration = _DECLARATION
        self._not_run: set[tuple[str, str]] = set()  # a file, and a package that it imports
        self._asked: set[str] = set()  # the pod's words, if the first is a Cobra subcommand
        self._first = ""  # that word, as a case would spell it
        for path in self.tree.named("go.mod"):
            if name := re.search(r"(?m)^module\s+(\S+)", decode(self.data(path))):
                self._homes[name[1]] = parent(path)
        if not self._homes and (module := self._name_in_gopath(application.root)):
            self._homes[module] = application.root

    def _name_in_gopath(self, root: str) -> str:
        """With no go.mod, it is the prefix under which the code imports most of its own folders."""
        mains = (p for p in self.tree.under(root) if p.endswith("main.go") and "vendor/" not in p)
        names = {name for path in mains for name in self.imports_of(path)}
        splits = filter(None, (re.fullmatch(r"([^/]+\.[^/]+/[^/]+/[^/]+)/(.+)", n) for n in names))
        votes = Counter(sorted(each[1] for each in splits if self.package(join(root, each[2]))))
        return next((name for name, count in votes.most_common(1) if count > 1), "")

    def _find_package(self, folder: str) -> list[str]:
        own = (p for p in self.tree.under(folder) if parent(p) == folder and p.endswith(".go"))
        return [path for path in own if not _NOT_READ.search(path)]

    def imports_of(self, path: str) -> Iterable[str]:
        head = re.split(rb"\n(?:func|type|var|const) ", self.data(path), maxsplit=1)[0]
        names = map(decode, re.findall(rb'"([^"\s]+)"', head))
        return [name for name in names if (path, name) not in self._not_run]

    def choose_subcommand(self, entries: list[str], command: Command) -> None:
        """Where each Cobra subcommand has a package, leave out those that are not asked for."""
        words = {word.value for word in command.argv[1:]}
        offered = {}
        for path in entries:
            for name in self.imports_of(path):
                data = b"".join(map(self.data, self.imported(name, path)))
                if uses := re.findall(rb'\bUse(?::| =) +"([\w-]+)', data):
                    offered[path, name] = not words.isdisjoint(map(decode, uses))
        if any(offered.values()):
            self._not_run = {each for each, is_asked in offered.items() if not is_asked}

    def choose_handler(self, command: Command) -> None:
        """Subcommands may also share a package, unless one calls another's handler."""
        words = [word.value for word in command.argv[1:]]
        self._first = f'"{words[0]}"' if words else ""
        is_offered = words and self.matching(rf'\bUse: +"{re.escape(words[0])}[" ]')
        if is_offered and not self.matching(r"(?i:cmd|command)(?:\(\))?\.RunE?\((?:cmd|c|nil),"):
            self._asked = set(words)

    def _is_in_other_case(self, term: Term) -> bool:
        """Under `switch os.Args[1]`, where another case is for the pod's first argument."""
        has_switch = self._first and b"switch os.Args[1]" in self.data(term.file.path)
        node = term.node
        while has_switch and (switch := node.parent):
            if node.type == "expression_case" and part(switch, "value") == "os.Args[1]":
                asked = [each for each in switch.children if self._first in part(each, "value")]
                return bool(asked) and node not in asked and "fallthrough" not in spelling(switch)
            node = switch
        return False

    def is_unasked(self, handler: Term) -> bool:
        if self._is_in_other_case(handler):
            return True
        pair = handler.node.parent.parent if self._asked and handler.node.parent else None
        if not (pair and pair.type == "keyed_element" and pair.parent):
            return False
        fields = map(spelling, pair.parent.named_children)
        names = [each for each in fields if re.match(r'Use: +"[\w-]+[" ]|Aliases:', each)]
        return (
            bool(re.match(rb"RunE?:", pair.text or b""))
            and any(each.startswith("Use") for each in names)
            and self._asked.isdisjoint(re.findall(r'"([\w-]+)', " ".join(names)))
        )

    def imported(self, name: str, importer: str) -> list[str]:
        module = max((each for each in self._homes if is_within(name, each)), key=len, default="")
        return self.package(join(self._homes[module], f".{name[len(module) :]}")) if module else []

    def outside_name(self, name: str) -> str:
        return re.sub(r"/v\d+(?=/|$)", "", name)

    def neighbours(self, name: str, path: str) -> list[str]:
        word = max(words_of(name.encode()), default=b"")
        return self._names_in(parent(path))[word] if word else self.package(parent(path))

    def _find_names(self, folder: str) -> dict[bytes, list[str]]:
        """The files of a package that declare each word."""
        found = defaultdict(list)
        for path in self.package(folder):
            for word in self.declared(path):
                found[word].append(path)
        return found


def _is_named_in(words: str, folder: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(posixpath.basename(folder))}(?![\w-])", words))


def _is_bystander(command: Command, container: Container, built: str) -> bool:
    """An entry script may start other people's programs beside the one that is built here."""
    names = set(re.split(r"""[\s/"',]+""", built)) - {""}
    lasting = [each for each in container.commands if not each.is_setup]
    own = [each for each in lasting if program_of(each.argv) in names] or lasting[-1:]
    name = program_of(command.argv)
    return bool(own) and HOLE not in name and name not in {program_of(each.argv) for each in own}


def read(command: Command, container: Container, application: Application) -> Reading | None:
    program, root = application.once(Modules).anew(), application.root
    sources = (path for path in program.tree.under(root) if path.endswith(".go"))
    named = (p for p in sources if re.search(r"(?:^|/)cmd/|main\.go$", p) or parent(p) == root)
    folders = {parent(path) for path in named if b"\nfunc main()" in program.data(path)}
    mains = sorted(each for each in folders if is_deployable(each[len(root) :]))
    dockerfile = decode(program.data(application.dockerfile or ""))
    builds = " ".join(re.findall(r"go (?:build|install)(?:\\\s|.)*", dockerfile))
    name = program_of(command.argv)
    copied = " ".join(re.findall(r"(?m)^(?:COPY|ADD) .*", dockerfile))
    if _is_bystander(command, container, " ".join([*mains, builds, copied])):
        return Reading()
    if name not in map(posixpath.basename, mains):  # mailer/cmd/app, or sync/ for sync-agent
        alike = {name, *name.split("-")} - {""}
        mains = [m for m in mains if alike & {*m[len(root) :].split("/")}] or mains
    for words in (name, builds, container.repository):
        mains = [main for main in mains if main != root and _is_named_in(words, main)] or mains
    entries = [path for main in mains or [root] for path in program.package(main)]
    program.choose_subcommand(entries, command)
    program.paths = program.reach(entries)
    program.choose_handler(command)
    program.doubt = "" if len(mains) == 1 else "the program that makes it is the one that runs"
    may_have_address = address_variables(command.env) or command.env.unseen
    if not (program.doubt or program.matching(_DRIVER) or may_have_address):
        return Reading()  # the module's driver is for its other programs
    return open_pools(WithSettings(program, command, dotenvs(container)), command, container)
