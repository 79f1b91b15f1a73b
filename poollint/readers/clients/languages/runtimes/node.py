"""Node.js and Bun: the entry file, modules, workspace packages and `cluster`."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import orjson

from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.model.pool import Pool
from poollint.model.quantity import Quantity, total, unknown
from poollint.parsing.decoding import decode
from poollint.parsing.paths import lineage
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.pools import app_file, dotenvs, open_pools
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.runtimes import without_calls
from poollint.readers.clients.languages.table import table_of
from poollint.readers.clients.languages.values import (
    NULL,
    At,
    Closure,
    Made,
    Value,
    assuming,
    is_null,
    is_unknown,
    scalar,
    string,
)
from poollint.readers.containers.applications.projects import is_deployable
from poollint.readers.containers.container import Application, Command, Container
from poollint.readers.containers.settings_files import keys_in
from poollint.readers.reading import Reading
from poollint.sources.objects import mapping
from poollint.sources.tree import join

_SUFFIXES = (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx")
_IMPORT = re.compile(rb"""(?:from|import|require)[ (]*["']([^"'\n]+)["']""")
_ONLY_TYPES = re.compile(rb"(?:im|ex)port type [^;'\"]*from")
_BUILT = r"(^|/)(?:dist|build|out|lib)(?:/(?:esm?|[cm]js|commonjs|node|main|module))?(?:/src)?/"
_NOT_SERVED = (
    r"\.(?:test|spec|d|config)\.\w+$|migrat|seed|__\w+__/"
    r"|(?:^|/)(?:dist|public|(?:\w+-)?e2e|cypress|playwright|\.(?!server)[\w-]+)/"
)
_EXTENDS_PRISMA = r"class (\w+)\s+extends PrismaClient\b"
_VARIABLES_FILE = "custom-environment-variables"
_IS_PRIMARY = {"cluster.isPrimary": True, "cluster.isMaster": True, "cluster.isWorker": False}
_COUNTING_LOOP = r"for *\(\w+ (\w+) *= *0; *\1 *< [^;]*; *(?:\1\+\+|\+\+\1|\1 \+= 1)\)"


class Package(Program):
    def __init__(self, application: Application) -> None:
        super().__init__(application.tree, table_of("javascript"))
        self._root = application.root
        self._resolved: dict[tuple[str, str], list[str]] = {}
        self._aliases, self._imports = cache(self._find_aliases), cache(self._find_imports)
        self._file_at = cache(self.file_at)

    def manifest(self, directory: str) -> dict[str, Any]:
        with suppress(ValueError):
            return mapping(orjson.loads(decode(self.data(join(directory, "package.json")))))
        return {}

    @cached_property
    def _workspace(self) -> dict[str, str]:
        """By name, each package of the repository that a package of it depends on as its own."""
        folders = [posixpath.dirname(path) for path in self.tree.named("package.json")]
        return {str(self.manifest(at).get("name")): at for at in folders if is_deployable(at)}

    def file_at(self, path: str) -> str | None:
        """What is built is looked for among the sources."""
        stem = re.sub(r"\.[cm]?js$", "", path)
        for base in (stem, re.sub(_BUILT, r"\1src/", stem), re.sub(_BUILT, r"\1", stem)):
            names = (base + end for end in ("", *_SUFFIXES, "/index.ts", "/index.js"))
            for name in (path, *names):
                if name.endswith(_SUFFIXES) and name.lstrip("/") in self.tree:
                    return name.lstrip("/")
        return None

    def imports_of(self, path: str) -> Iterable[str]:
        return self._imports(path)

    def _find_imports(self, path: str) -> list[str]:
        return [*map(decode, _IMPORT.findall(_ONLY_TYPES.sub(b"", self.data(path))))]

    def _find_aliases(self, folder: str) -> tuple[str | None, list[tuple[str, str, str]]]:
        """The baseUrl and the paths of a folder's tsconfig."""
        names = (join(folder, f"tsconfig{x}.json") for x in ("", ".base"))
        config = decode(b"".join(map(self.data, names)))
        base = re.search(r'"baseUrl":\s*"([^"]*)', config)
        return base and base[1], re.findall(r'"([^"*]+)(\*?)":\s*\[\s*"([^"*]*)', config)

    def outside_name(self, name: str) -> str:
        return name.removeprefix("node:")

    def imported(self, name: str, importer: str) -> list[str]:
        key = name, posixpath.dirname(importer)
        if key not in self._resolved:
            self._resolved[key] = [*filter(None, map(self._file_at, self._places(*key)))][:1]
        return self._resolved[key]

    def _places(self, name: str, folder: str) -> Iterable[str]:
        if name.startswith("."):
            return [join(folder, name)]
        places = []
        for above in lineage(folder):
            base, aliases = self._aliases(above)
            start = above if base is None else join(above, base)
            for alias, star, target in aliases:
                if name == alias or (star and name.startswith(alias)):
                    places.append(join(start, target + name[len(alias) :]))
            places += [join(start, name)] if base is not None and "/" in name else []
            if name.startswith("#"):
                targets = _targets(self.manifest(above).get("imports"), name)
                places += [join(above, each) for each in targets]
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        if (home := self._workspace.get(package)) is not None and home != self._root:
            manifest, rest = self.manifest(home), name[len(package) :]
            own = _targets(manifest.get("exports"), f".{rest}")
            own += _targets(manifest.get("main"), f".{rest}")
            places += [join(home, each) for each in (*own, f"src{rest}", f".{rest}")]
        return places

    def entry(self, words: list[str], container: Container, directory: str) -> str | None:
        scripts = mapping(self.manifest(self._root), "scripts")
        for _ in range(3):  # a script may name another
            named = [scripts[word] for word in words if word in scripts]
            if named and re.search(r"\b(?:npm|yarn|pnpm|bun)$", words[0]):
                words = str(named[0]).rpartition("&&")[2].split() or [""]
        for word in reversed(words[1:]):
            if word == ".":
                word = str(self.manifest(self._root).get("main", "index"))
            copied = container.tree_path(posixpath.join(directory or "/", word))
            relative = word.removeprefix(f"{directory}/")
            for path in filter(None, (copied, join(self._root, relative), join("", relative))):
                if re.search(r"[./]", word) and (found := self.file_at(path)):
                    return found
                if re.match(rb"#!.*\bnode\b", self.data(path)):  # such as Express's bin/www
                    return path
        return None


def _targets(table: Any, name: str) -> list[str]:
    """The files that a package's `exports` or `imports` give for a name, under any condition."""
    if not (isinstance(table, dict) and any(key.startswith((".", "#")) for key in table)):
        table = {".": table}
    for key in sorted(table, key=lambda each: ("*" in each, -each.find("*"))):
        if match := re.fullmatch(re.escape(key).replace(r"\*", "(.+)", 1), name):
            files = re.findall(r"'([^']*[./][^']*)'", repr(table[key]))
            star = "".join(match.groups())
            return [each.replace("*", star) for each in files if not each.endswith(".d.ts")]
    return []


class Configured(Process):
    """With the `config` package, which lays files over one another, and variables over those."""

    def __init__(self, program: Program, command: Command, container: Container) -> None:
        super().__init__(program, command.env, dotenvs(container))
        self._file = cache(lambda name: app_file(f"config/{name}", command, container))
        self._unread = container.unread

    def setting(self, key: str, origin: Origin) -> Possible:
        found = self._laid_over(key, origin)
        is_moved = self.env.get("NODE_CONFIG") or self.env.get("NODE_CONFIG_DIR")
        if is_null(found) or is_moved or self.program.matching(r"env\W+NODE_CONFIG"):
            return self.by_convention(key.upper().replace(".", "_"), origin)
        return found

    def looked_up(self, key: str, at: At) -> Value:
        """Nest's ConfigService reads a dotted path in what its factories return."""
        for prefix, factory in self._factories() if key and not self.env.get(key) else ():
            if f"{key}.".startswith(prefix) and isinstance(factory, Closure):
                found = self.invoke(factory)
                for name in filter(None, key[len(prefix) :].split(".")):
                    found = self.member(found, name, at, is_final=True)
                if not (is_null(found) or is_unknown(found)):
                    return assuming(found, f"{key} is looked up in Nest's configuration")
        return super().looked_up(key, at)

    def _factories(self) -> Iterator[tuple[str, Value]]:
        """Each with the prefix of its keys."""
        for call in self.program.calls_in(r"\bregisterAs\b[^(\n,}]*\(|\bload: *\["):
            callee, *given = call.parts
            frame = unseen_run(call.function)
            if callee.name == "registerAs" and given[1:]:
                yield f"{string(self.value(given[0], frame))}.", self.value(given[1], frame)
            elif callee.source == "ConfigModule.forRoot" and given:
                listed = self.member(self.value(given[0], frame), "load", At(call, frame))
                for each in listed.at.term.parts if isinstance(listed, Made) else ():
                    yield "", self.value(each, frame)

    def _laid_over(self, key: str, origin: Origin) -> Possible:
        chosen = self.env.get("NODE_CONFIG_ENV") or self.env.get("NODE_ENV")
        stage, found = chosen.value if chosen else "development", NULL
        for layer in ("default", stage, "local", f"local-{stage}", _VARIABLES_FILE):
            for suffix in ("js", "cjs", "ts", "json", "json5", "toml", "yaml", "yml"):
                file, leaf = self._file(f"{layer}.{suffix}"), key.rpartition(".")[2]
                if file is None or (file.complete and leaf not in file.value):
                    continue
                is_data = suffix in ("json", "yaml", "yml")
                keys = is_data and keys_in(file, f"{layer}.{suffix}", self.env, self._unread)
                if not isinstance(keys, dict):
                    found = NULL
                elif text := keys.get(key.lower()) or keys.get(f"{key.lower()}.__name"):
                    value = Possible.of_text(text)
                    if layer == _VARIABLES_FILE:
                        value = self.environment(text.value, origin)
                        value = scalar(self.or_else(value, found, only_null=False), origin)
                    elif re.search(rf'{re.escape(leaf)}"?\s*:\s*\d', file.value):
                        value = self.converted(value, "convert")
                    found = value
        return found.assuming("" if chosen and chosen.complete else self.env.doubt("NODE_ENV"))


def read(command: Command, container: Container, application: Application) -> Reading | None:
    program = application.once(Package).anew()
    words = [word.value for word in command.argv] or [""]
    entry = program.entry(words, container, command.directory)
    program.paths = program.reach([entry] if entry else [])
    if not program.matching(program.table.marks):
        own = (path for path in program.tree.under(application.root) if path.endswith(_SUFFIXES))
        served = (p for p in own if is_deployable(p) and not re.search(_NOT_SERVED, p))
        program = program.anew()
        program.paths = program.reach(served)
        program.doubt = "the program runs the file that makes it"
    reading = _in_processes(program, command, container)
    if reading is None and program.matching(_EXTENDS_PRISMA):
        reading = without_calls(command, container)
    if reading and program.matching("providers:"):
        reading.pools = [each for pool in reading.pools for each in _for_each_module(pool, program)]
    return reading


def _for_each_module(pool: Pool, program: Package) -> list[Pool]:
    """Nest makes a class anew for each module that lists it among its providers."""
    path, span = pool.origin.path or "", pool.origin.span
    if path in program.paths and span:
        classes = program.file(path).kinds["class"]
        names = [
            c.name for c in classes if c.node.start_point[0] < span[0] <= c.node.end_point[0] + 1
        ]
    else:
        data = b"".join(map(program.data, program.matching(_EXTENDS_PRISMA)))
        names = re.findall(_EXTENDS_PRISMA, decode(data))
    spelt = "|".join(map(re.escape, filter(None, names)))
    modules = (
        program.matching(rf"providers:\s*\[(?:[^][]*,)?\s*(?:{spelt})\s*[],]") if spelt else []
    )
    why = f"each of the {len(modules)} modules that provide {spelt} fills its own pool"
    size = pool.size.assuming(why, 0)
    others = (posixpath.basename(each).partition(".")[0] for each in modules[1:])
    return [pool, *(replace(pool, name=f"{each} module", size=size) for each in others)]


def _in_processes(program: Package, command: Command, container: Container) -> Reading | None:
    primary, worker = (Configured(program, command, container) for _ in range(2))
    primary.constants |= _IS_PRIMARY
    worker.constants |= {name: not value for name, value in _IS_PRIMARY.items()}
    workers = _workers(primary)
    if not (workers and workers.at_most and (reading := open_pools(worker, command, container))):
        return open_pools(primary, command, container)
    for pool in reading.pools:
        pool.processes = workers
    shared = {pool.origin: pool for pool in reading.pools}
    for pool in (open_pools(primary, command, container) or Reading()).pools:
        if twin := shared.get(pool.origin):
            why = "the primary process uses no connection"
            twin.processes = workers.assuming(why, workers.at_least, workers.at_most + 1)
        else:
            pool.name = f"{pool.name} (primary)"
            reading.pools.append(pool)
    return reading


def _workers(primary: Process) -> Quantity | None:
    """A fork in a callback replaces a worker that has died, so it adds none."""
    forks, counts = [], []
    for call in primary.program.calls_in(r"\.fork\("):
        runs = primary.runs(call.function) if call.parts[0].name == "fork" else []
        forks += [At(call, run) for run in runs if primary.callee(call, run) == "cluster.fork"]
    for fork in filter(primary.may_run, forks):
        conditions = primary.conditions(fork)
        repeats = [each.at for each in conditions if each.wanted is None]
        if any(re.match(r"""\w+\.on\(["']exit""", at.term.parent.source) for at in repeats):
            continue
        times = primary.count(Possible.of(1, fork.term.origin), "workers")
        for loop, frame in repeats:
            if len(repeats) > 1 or not re.match(_COUNTING_LOOP, loop.source.replace("<", "< ")):
                return unknown("the number of its workers is worked out at run time", loop.origin)
            times = primary.count(primary.scalar(loop.parts[1].parts[1], frame), "workers")
        test = primary.holds(each for each in conditions if each.wanted is not None)
        counts.append(times.assuming(test.assumed if test.options else "it runs as a cluster"))
    if forks and not counts and any(map(primary.may_run, forks)):
        return unknown("the number of its workers is worked out at run time", forks[0].term.origin)
    return counts[0] if len(counts) == 1 else total(counts) if counts else None
