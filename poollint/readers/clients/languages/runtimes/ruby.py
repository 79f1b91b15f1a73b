"""Rails' database.yml, and the files that give its servers their processes and threads."""

import re
from dataclasses import replace
from functools import partial

from poollint.catalogue.entries import library
from poollint.evaluation.operators import RUBY
from poollint.evaluation.values import Possible
from poollint.model.catalogue import Figure
from poollint.model.finding import InputError
from poollint.model.pool import Pool
from poollint.model.quantity import UNLIMITED, Quantity, assumed, known, total, unknown
from poollint.model.text import Text
from poollint.parsing.options import last_option
from poollint.parsing.urls import is_embedded
from poollint.parsing.versions import parse_version
from poollint.readers.clients.languages.flow import Change
from poollint.readers.clients.languages.pools import app_file
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.runtimes.erb import Settings, Template
from poollint.readers.clients.languages.runtimes.ruby_helpers import WithHelpers
from poollint.readers.clients.languages.table import table_of
from poollint.readers.clients.languages.terms import File
from poollint.readers.clients.languages.values import NULL, At, is_null, scalar, string
from poollint.readers.clients.likeliest import is_unfollowed
from poollint.readers.clients.other.clients import by_variables
from poollint.readers.clients.other.pools import Client
from poollint.readers.clients.other.ruby_servers import RubyServer
from poollint.readers.containers.addresses import AddressVariable, unplaced
from poollint.readers.containers.container import Application, Command, Container
from poollint.readers.reading import Reading

_PARTS = {"host": "host", "port": "port", "dbname": "database", "user": "username"}
_SIZE_IN_URL = "url:pool", "url:max_connections"
_RUNS = re.compile(r"(?:^|/)(?:app|lib|config)/.*\.rb$")
_SIDEKIQ = re.compile(r"""(?m)^ {4}sidekiq \(([\d.]+)|sidekiq["'], *["'][~>= ]*([\d.]+)""")
_HANDS_OVER = re.compile(r"(?m)^[ \t]*([A-Z][\w:]*)[\w.!]*[( ](?:\w+: )?self\b")
_WORKERS_OF_GEM = {"GovukPuma": 2}
_MORE_THREADS = (
    r"Thread\.(?:new|start)|\.load_async|Concurrent::(?:Future|Promise|\w*Pool)|configure_embed"
    r"|< ApplicationCable::Channel|\n *plugin :(?!tmp_restart)(?!.* if )"
)


class Rails(RubyServer):
    def __init__(self, command: Command, container: Container, application: Application) -> None:
        super().__init__(command, container, has_source=True)
        own = (p for p in application.tree.under(application.root) if _RUNS.search(p))
        self.source = Program(application.tree, table_of("ruby"), own)
        self._process = WithHelpers(self.source, command.env)
        flag = last_option(command.argv, "-e", "--environment")
        variable = command.env.get("RAILS_ENV") or command.env.get("RACK_ENV")
        chosen = (flag and flag.value) or variable
        self._is_chosen = bool(chosen and chosen.complete)
        self._environment = chosen.value if chosen and self._is_chosen else "production"
        self._process.constants["Rails.env"] = self._environment
        for stage in ("development", "test", "staging", "production"):
            self._process.constants[f"Rails.env.{stage}?"] = stage == self._environment
        gems = filter(None, map(self._file, ("Gemfile.lock", "Gemfile")))
        version = _SIDEKIQ.search("".join(file.value for file in gems))
        self.sidekiq = parse_version(version[1] or version[2]) if version else ()

    def _file(self, name: str) -> Text | None:
        return app_file(name, self.command, self.container)

    def _chosen_file(
        self, *usual: str, flags: tuple[str, ...] = ("-C", "--config")
    ) -> Text | Quantity | None:
        """A quantity, which is unknown, for one that is out of sight."""
        flag = last_option(self.command.argv, *flags)
        names = [flag.value.value.removeprefix("./")] if flag and flag.value else usual
        file = next(filter(None, map(self._file, names)), None)
        if file and not file.complete:
            return unknown(file.why_unknown, file.origin)
        is_lost = flag and flag.value and not file and names != ["-"]
        return unknown(f"{names[0]} is not in sight") if is_lost else file

    def in_sidekiq_file(self) -> Quantity | None:
        file = self._chosen_file("config/sidekiq.yml", "config/sidekiq.yml.erb")
        if not isinstance(file, Text):
            return file
        settings = Template(file, self._process).settings()
        own = settings.get(self._environment)
        return self._count(settings | own if isinstance(own, dict) else settings, "concurrency")

    def _count(self, settings: Settings, key: str) -> Quantity | None:
        value = settings.get(key)
        if isinstance(value, Possible) and not is_null(value):
            return self._process.count(value, key)
        return None

    def solid_queue(self, has_one_pool: bool) -> tuple[Quantity, Quantity] | None:
        """Its workers' processes and threads, if the command starts them from the usual file."""
        if not re.search(r"(?:bin/jobs(?: start)?|solid_queue:start)$", self.command.line):
            return None
        file = self._file("config/queue.yml")
        if not (file and file.complete) or self.command.env.get("SOLID_QUEUE_CONFIG"):
            return None
        settings = Template(file, self._process).settings()
        own = settings.get(self._environment)
        listed = (own if isinstance(own, dict) else settings).get("workers")
        if not (listed and isinstance(listed, dict)):
            return None

        workers = [each for each in listed.values() if isinstance(each, dict)] or [{}]

        def counts(key: str, default: int) -> list[Quantity]:
            return [self._count(each, key) or known(default, file.origin) for each in workers]

        threads = counts("threads", 3)
        most = max(threads, key=lambda each: each.value)
        if has_one_pool:  # a worker also polls and sends heartbeats, each on a thread of its own
            most += known(2)
        if len(threads) > 1:
            most = most.assuming("every worker runs as many threads as the largest")
        why = "Solid Queue forks its workers, and only they connect"
        return total(counts("processes", 1)).assuming(why, 1), most

    def in_puma_file(self, directive: str) -> Quantity | None:
        text = self._chosen_file(f"config/puma/{self._environment}.rb", "config/puma.rb")
        own = self._given_to(directive, text)
        helper = _HANDS_OVER.search(text.value) if isinstance(text, Text) else None
        if own is not None or helper is None:
            return own
        # Code that is given the configuration is taken to read what Rails' own file does.
        name, variable = (
            helper[1],
            "RAILS_MAX_THREADS" if directive == "threads" else "WEB_CONCURRENCY",
        )
        usual = 5 if directive == "threads" else _WORKERS_OF_GEM.get(name, 1)
        why = f"{name} takes Puma's {directive} from {variable}, or else runs {usual}"
        return self._variable(name, (variable,), usual, "").assuming(why, 1)

    def in_unicorn_file(self) -> Quantity | None:
        usual = ["config/pitchfork.rb"] if "pitchfork" in self.command.line else []
        text = self._chosen_file(*usual, flags=("-c", "--config-file"))
        return self._given_to("worker_processes", text)

    def configures(self, setting: str) -> bool:
        paths = self.source.matching(rf"(?m)^[^#\n]*{setting}")
        return any(not path.endswith(("/development.rb", "/test.rb")) for path in paths)

    def _given_to(self, directive: str, text: Text | Quantity | None) -> Quantity | None:
        if not isinstance(text, Text):
            return text
        process = self._process
        file = File(text.origin.path or "", text, process.table)
        calls = [each for each in file.kinds["call"] if each.parts[0].name == directive]
        changes = [
            Change(At(call, run), partial(process.last_argument, call, run))
            for call in calls
            for run in process.runs(call.function)
        ]
        value = scalar(process.settled(NULL, changes, At(file.root, None), None), text.origin)
        if is_null(value):
            self.doubt = self.doubt or value.assumed
            return None
        if None in value.options:
            options = tuple(filter(None, value.options))
            value = value._replace(options=options).assuming(f"{directive} is set")
        if string(value) == "auto":
            return unknown("the process count follows the node's CPUs", value.origin)
        return process.count(value, directive)

    def read(self) -> Reading | None:
        file = self._file("config/database.yml")
        if file is None or not file.complete:
            return None
        template = Template(file, self._process)
        everything = template.settings()
        section = everything.get(self._environment)
        if not isinstance(section, dict):
            return None
        nested = {name: each for name, each in section.items() if isinstance(each, dict)}
        databases = nested if nested and len(nested) == len(section) else {"primary": section}
        doubt = template.doubt
        if not self._is_chosen and "development" in everything:
            doubt = doubt or "it runs in Rails' production environment"
        reading = Reading()
        for position, (name, settings) in enumerate(databases.items()):
            if pool := self._pool(name, settings, file):
                pool.size = pool.size.assuming(doubt * (doubt not in pool.size.assumptions))
                if position:
                    pool.name, pool.threads_hold = name, False
                    why = f"it uses its {name} database"
                    pool.size = pool.size.assuming(why, 0, pool.size.at_most)
                reading.pools.append(pool)
        return reading

    def _pool(self, name: str, settings: Settings, file: Text) -> Pool | None:
        process, entry = self._process, library("Rails")
        values = {key: each for key, each in settings.items() if isinstance(each, Possible)}
        url = values.get("url", NULL)
        for variable in (f"{name.upper()}_DATABASE_URL", "DATABASE_URL")[: 1 + (name == "primary")]:
            url = process.environment(variable, file.origin) if is_null(url) else url
        if is_embedded(string(url) or string(values.get("adapter")) * is_null(url)):
            return None
        given = self._address(url, values, file)
        client = Client(given, self.command, self.container, entry)
        (pool,) = client.read().pools
        in_url = replace(entry.size or Figure(), only=True, read=_SIZE_IN_URL)
        key = next((key for key in ("max_connections", "pool") if key in values), "pool")
        written = values.get(key, NULL)
        size = client.lookup.size(in_url, file.origin)
        if not client.lookup.written(in_url) and written.options not in ((None,), ("",)):
            size = process.count(written, key)
        elif key == "max_connections" and not client.lookup.written(in_url):
            size = known(UNLIMITED, written.origin)
        if size.value < 0:
            size = known(UNLIMITED, size.origin, size.setting)
        pool.size = size.assuming(written.assumed * is_null(written))
        wait = values.get("checkout_timeout", NULL)
        if not is_null(wait) and not client.lookup.text(("url:checkout_timeout",)):
            pool.acquire_timeout = process.count(wait, "checkout_timeout", 1000)
        switch = values.get("prepared_statements", NULL).options
        if switch not in ((None,), (True,), ("true",), ("",)) or given.address.engine == "mysql":
            pool.session_uses = tuple(use for use in pool.session_uses if use.is_universal)
        return pool

    def _address(self, url: Possible, values: dict[str, Possible], file: Text) -> AddressVariable:
        process = self._process
        if given := process.address_at(url):
            return given
        written = {part: values.get(key, NULL) for part, key in _PARTS.items()}
        parts = {part: value.text(RUBY) for part, value in written.items() if not is_null(value)}
        host = parts.get("host")
        is_fallback = host and host.value == "localhost" and url.assumed
        if host and (host.complete or host.gap.name) and not is_fallback:
            is_mysql = re.search("mysql|trilogy", string(values.get("adapter")))
            return process.address_from(parts, "mysql" if is_mysql else "postgresql")
        return next(iter(process.addresses()), None) or unplaced(process.env, Text("", file.origin))


def read(command: Command, container: Container, application: Application) -> Reading:
    rails, problems = Rails(command, container, application), []
    try:
        reading = rails.read()
    except InputError as error:
        reading, problems = None, [error.problem()]
    reading = reading or by_variables(command, container)
    reading.problems += problems
    try:
        processes, threads = rails.solid_queue(len(reading.pools) == 1) or rails.concurrency()
    except InputError as error:
        reading.problems.append(error.problem())
        processes, threads = known(1), unknown(f"{error.origin.path} cannot be read", error.origin)
    if threads and (paths := rails.source.matching(_MORE_THREADS)):
        why = f"{paths[0]} starts no threads that use the database"
        threads = threads.assuming(why, threads.at_least)
    if command.env.get("SOLID_QUEUE_IN_PUMA"):
        why = "the processes of Solid Queue, which Puma starts, hold no connections"
        processes = processes.assuming(why, processes.at_least)
    is_sidekiq = command.argv and "sidekiq" in command.argv[0].value
    if threads and is_sidekiq and (paths := rails.source.matching(r"\.concurrency *=[^=]")):
        threads = threads.assuming(f"{paths[0]} does not change Sidekiq's concurrency")
    for pool in reading.pools:
        pool.processes, pool.threads = processes, threads
        pool.fills_if = "it runs enough threads to fill its pool"
        if threads and not threads.unknowns and is_unfollowed(pool.size):
            why = "the code that is not followed gives its pool a connection for each thread"
            pool.size = assumed(threads.value, why, pool.size.origin)
    return reading
