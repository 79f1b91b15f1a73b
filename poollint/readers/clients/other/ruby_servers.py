"""The processes and threads of Ruby's servers. A flag beats a file, which beats variables."""

import re
from dataclasses import replace

from poollint.model.origin import default_of
from poollint.model.quantity import ONE, Quantity, Setting, assumed, known, total, unknown
from poollint.parsing.options import last_option, program_of
from poollint.parsing.spans import excerpt
from poollint.parsing.versions import Version
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import process_count, whole_number

_THREADS = 5
_SIDEKIQ_VARIABLES = ("SIDEKIQ_CONCURRENCY", "SIDEKIQ_THREADS")
_CONCURRENCY = re.compile(r"^[ \t]*:?concurrency:[ \t]*(\d{1,9})\b", re.M)
_TASK = r"^(?:\S*/)?(?:rake|rails) "
_LASTING_TASK = (
    r"[ :_](?:start|run|work(?:ers?|off)?|consumer?s?|serve|listen)\b|rails s(?:erver)?\b"
)
_SIDEKIQ_THREADS_BEFORE = {(5, 2): 25, (7,): 10}
_UNICORN_VARIABLES = ("UNICORN_WORKER_PROCESSES", "UNICORN_WORKERS", "UNICORN_PROCESSES")
_ONE_AT_A_TIME = r"\b(?:jobs:work(?:off)?|resque:(?:work|scheduler)|delayed_job)(?: |$)"
_GOOD_JOB_UTILITIES = 2


def task_threads(command: Command) -> Quantity | None:
    """Of a rake task or a Rails runner that is taken to end."""
    is_task = re.search(_TASK, command.line) and not re.search(_LASTING_TASK, command.line)
    return assumed(1, "the task starts no threads", at_least=1) if is_task else None


class RubyServer:
    """With no source in sight. The reader of Ruby source adds what its files say."""

    def __init__(self, command: Command, container: Container, has_source: bool = False) -> None:
        self.command, self.container, self.has_source = command, container, has_source
        self.sidekiq: Version = ()
        self.doubt = ""  # why a file that sets nothing may set something

    def in_puma_file(self, directive: str) -> Quantity | None:
        return None

    def in_unicorn_file(self) -> Quantity | None:
        return None

    def configures(self, setting: str) -> bool:
        """Whether the source assigns it, outside a laptop's environments."""
        return False

    def in_sidekiq_file(self) -> Quantity | None:
        """With no source, only a file that is mounted."""
        option = last_option(self.command.argv, "-C", "--config")
        named = option.value if option else None
        path = f"/{named.value.lstrip('./')}" if named else "/config/sidekiq.yml"
        file = next((text for at, text in self.container.files.items() if at.endswith(path)), None)
        if file and (numbers := list(_CONCURRENCY.finditer(file.value))):
            most = max(numbers, key=lambda match: int(match[1]))
            threads = whole_number(replace(excerpt(file, *most.span(1)), name="concurrency"))
            return threads.assuming("the largest concurrency applies" if numbers[1:] else "")
        for text in filter(None, map(self.command.env.get, _SIDEKIQ_VARIABLES)):
            return whole_number(text).assuming(f"sidekiq.yml reads {text.name}")
        if named and (file is None or "concurrency" in file.value):
            return unknown(f"Sidekiq's threads are set in {named.value}", named.origin)
        return None

    def concurrency(self) -> tuple[Quantity, Quantity | None]:
        argv, words = self.command.argv, self.command.line
        if program_of(argv) == "sidekiq":
            return ONE, self._sidekiq_threads()
        has_unicorn = not argv and any(map(self.command.env.get, _UNICORN_VARIABLES))
        if has_unicorn or re.search(r"(?:^|[ /])(?:unicorn(?:_rails)?|pitchfork)(?: |$)", words):
            return self._unicorn_workers(), ONE
        if re.search(r"\bpassenger start\b", words):
            most = self._flag("--max-pool-size")
            doubt = "no Passengerfile changes Passenger's default of 6 processes"
            return most or self._variable("Passenger", ("PASSENGER_MAX_POOL_SIZE",), 6, doubt), ONE
        if re.search(r"(?:^|[ /])good_job(?: start)?(?: -|$)", words):
            return ONE, self._good_job_threads()
        if program_of(argv) == "que":  # one more thread locks the jobs
            return ONE, (self._flag("-w", "--worker-count") or known(6, default_of("Que"))) + ONE
        if re.search(_ONE_AT_A_TIME, words):
            workers = self._flag("-n", "--number_of_workers") or ONE.assuming(
                "it runs one worker", 1
            )
            return workers, assumed(1, "its jobs start no threads", at_least=1)
        if argv and not re.search(r"\bpuma\b|\brails s(?:erver)?\b", words):
            if of_task := task_threads(self.command):
                return ONE, of_task
            is_server = re.search(r"unicorn|passenger|swarm|falcon|/jobs\b|resque", words)
            threads = self._flag("--concurrency", "--threads", "--max-threads")
            threads = threads and threads.assuming(
                "only the threads that it is told to run connect"
            )
            return ONE.assuming("it runs one process" if is_server else "", 1), threads
        threads, mode = self._puma_threads(), self.command.env.get("GOOD_JOB_EXECUTION_MODE")
        if self.configures("execution_mode *= *:async") or (mode and "async" in mode.value):
            jobs = self._good_job_threads() or unknown("GoodJob's threads are set in the source")
            threads += jobs.assuming("GoodJob runs its jobs in the web server")
        return self._puma_workers(), threads

    def _unicorn_workers(self) -> Quantity:
        if workers := self.in_unicorn_file():
            return workers
        names = () if self.has_source else (*_UNICORN_VARIABLES, "WEB_CONCURRENCY")
        for text in filter(None, map(self.command.env.get, names)):
            return whole_number(text).assuming(f"Unicorn's file reads {text.name}")
        file = last_option(self.command.argv, "-c", "--config-file")
        if file and file.value and not self.has_source:
            return unknown(f"Unicorn's workers are set in {file.value.value}", file.value.origin)
        return ONE.assuming("it runs one process", 1)

    def _good_job_threads(self) -> Quantity | None:
        """Each group in `urgent:2;*` has threads of its own."""
        if self.configures(r"(?:good_job\.(?:max_threads|queues) *=|good_job *= *\{)"):
            return None
        names = ("GOOD_JOB_MAX_THREADS", "RAILS_MAX_THREADS")
        usual = self._flag("--max-threads") or self._variable("GoodJob", names, _THREADS, "")
        flag = last_option(self.command.argv, "--queues")
        queues = (flag and flag.value) or self.command.env.get("GOOD_JOB_QUEUES")
        if queues and not queues.complete:
            return unknown(queues.why_unknown, queues.origin)
        if queues:
            own = [re.search(r":(\d{1,9})\s*$", each) for each in queues.value.split(";") if each]
            usual = total([known(int(n[1]), queues.origin) if n else usual for n in own] or [usual])
        why = "GoodJob holds two more connections, for LISTEN and cron"
        return usual + assumed(_GOOD_JOB_UTILITIES, why, default_of("GoodJob"))

    def _sidekiq_threads(self) -> Quantity:
        if threads := self._flag("-c", "--concurrency") or self.in_sidekiq_file():
            return threads
        older = [n for last, n in _SIDEKIQ_THREADS_BEFORE.items() if () < self.sidekiq < last]
        doubt = "" if self.sidekiq else f"Sidekiq runs its default of {_THREADS} threads"
        return self._variable("Sidekiq", ("RAILS_MAX_THREADS",), max(older or [_THREADS]), doubt)

    def _puma_threads(self) -> Quantity:
        if threads := self._flag("-t", "--threads") or self.in_puma_file("threads"):
            return threads
        # Puma itself does not read RAILS_MAX_THREADS, but the file that Rails generates does.
        names = ("RAILS_MAX_THREADS", "PUMA_MAX_THREADS", "MAX_THREADS")[self.has_source :]
        doubt = f"Puma runs its default of {_THREADS} threads"
        return self._variable("Puma", names, _THREADS, doubt)

    def _puma_workers(self) -> Quantity:
        workers = self._flag("-w", "--workers") or self.in_puma_file("workers")
        if workers is None and (text := self.command.env.get("WEB_CONCURRENCY")):
            workers = process_count(text)
        if workers is None:
            doubt = self.doubt if self.has_source else "Puma runs a single process"
            return ONE.assuming(doubt or self.command.env.doubt("WEB_CONCURRENCY"), 1)
        if workers.value or workers.unknowns:
            return workers
        return known(1, workers.origin).assuming("".join(workers.assumptions[:1]), 1)

    def _flag(self, *names: str) -> Quantity | None:
        found = last_option(self.command.argv, *names, joiner=r"(?=\d)")
        if not (found and found.value):
            return None
        most = excerpt(found.value, found.value.value.find(":") + 1)
        return process_count(replace(most, name=found.value.name or names[-1][2:]))

    def _variable(self, server: str, names: tuple[str, ...], default: int, doubt: str) -> Quantity:
        env = self.command.env
        for text in filter(None, map(env.get, names)):
            return whole_number(text)
        usual = known(default, default_of(server), Setting(names[0], minimum=1))
        return usual.assuming(doubt or env.doubt(names[0]))
