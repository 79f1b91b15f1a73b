"""Processes per pod and threads per process, outside Python and the JVM."""

from __future__ import annotations

import re
from bisect import bisect
from dataclasses import replace

from poollint.model.catalogue import Entry
from poollint.model.origin import default_of
from poollint.model.quantity import ONE, Quantity, Setting, assumed, known, unknown
from poollint.model.text import Text
from poollint.parsing.options import last_option, program_of
from poollint.parsing.spans import excerpt
from poollint.readers.clients.other.recognition import source_file
from poollint.readers.containers.container import Command, Container, Env
from poollint.readers.containers.conventions import whole_number

_RUBY_THREADS = 5
_RAILS_ENVIRONMENTS = ("development", "test", "staging", "production")
_PUMA_THREADS = r"(?:max_)?threads(?:_count)? *=|threads[ (]\d+ *,(?= *[\dE])"
_RUBY_VALUE = re.compile(
    r"""ENV(?:\.fetch\(|\[)\s*["'](?P<variable>\w+)["']|(?<![\w.])(?P<number>\d{1,6})\b"""
)


def concurrency(
    stack: Entry, command: Command, container: Container
) -> tuple[Quantity, Quantity | None]:
    """The processes, and the threads in each where the server bounds them."""
    argv, env = command.argv, command.env
    program = program_of(argv)
    if program.startswith("pm2"):
        instances = _option(argv, "-i", "--instances")
        if instances is None:
            return ONE.assuming("PM2 runs one instance", 1), None
        return _processes(instances, per_cpu=("max", "0", "-1")), None
    if program == "sidekiq":
        threads = _count(_option(argv, "-c", "--concurrency"))
        threads = threads or ruby_setting(
            "config/sidekiq.yml", ":?concurrency:", command, container
        )
        return ONE, threads or _ruby_threads(("RAILS_MAX_THREADS",), "Sidekiq", command)
    workers = env.get("WEB_CONCURRENCY")
    words = " ".join(word.value for word in argv)
    if stack.name == "Rails" and (not argv or re.search(r"\bpuma\b|\brails s(?:erver)?\b", words)):
        return _puma(command, container)
    if stack.language or container.application:
        return ONE, None
    if workers:
        return _processes(workers).assuming("its server reads WEB_CONCURRENCY", 1), None
    return ONE.assuming("its image runs one process", 1), None


def _puma(command: Command, container: Container) -> tuple[Quantity, Quantity | None]:
    workers = _option(command.argv, "-w", "--workers") or command.env.get("WEB_CONCURRENCY")
    processes = _processes(workers) if workers else None
    processes = processes or ruby_setting("config/puma.rb", "workers ", command, container)
    if processes is None or (processes.value == 0 and not processes.unknowns):
        doubt = "" if container.application else "Puma runs a single process"
        processes = ONE.assuming(doubt or command.env.doubt("WEB_CONCURRENCY"), 1)
    if threads := _option(command.argv, "-t", "--threads"):
        return processes, _count(excerpt(threads, threads.value.find(":") + 1, len(threads.value)))
    names = ("RAILS_MAX_THREADS", "PUMA_MAX_THREADS", "MAX_THREADS")
    configured = ruby_setting("config/puma.rb", _PUMA_THREADS, command, container)
    return processes, configured or _ruby_threads(names, "Puma", command)


def _ruby_threads(variables: tuple[str, ...], server: str, command: Command) -> Quantity:
    for name in variables:
        if text := command.env.get(name):
            return whole_number(text)
    why = f"{server} runs its default of {_RUBY_THREADS} threads"
    return assumed(_RUBY_THREADS, why, default_of(server), Setting(variables[0], minimum=1))


def ruby_setting(name: str, key: str, command: Command, container: Container) -> Quantity | None:
    """A number, or ENV.fetch("NAME") { number }, on the lines of a file that start with `key`."""
    file = source_file(container.application, name)
    lines = list(re.finditer(rf"^[ \t]*(?:{key})([^#\n]*)", file.value, re.M)) if file else []
    if file and name.endswith(".yml"):
        lines = _in_environment(lines, file.value, command.env)
    if file is None or not lines:
        return None
    expression = excerpt(file, *lines[-1].span(1))
    figure = _ruby_number(expression, command)
    if len({line[1].strip() for line in lines}) > 1:
        return figure.assuming(f"the last such line of {name} is the one in use")
    return figure


def _in_environment(lines: list[re.Match[str]], yaml: str, env: Env) -> list[re.Match[str]]:
    """Those under the pod's Rails environment, else those that all environments share."""
    chosen = env.get("RAILS_ENV") or env.get("RACK_ENV")
    running = chosen.value if chosen and chosen.complete else "production"
    headings = list(re.finditer(r"(?m)^:?(\w+):", yaml))
    own, shared = [], []
    for line in lines:
        above = bisect(headings, line.start(), key=re.Match.start)
        heading = headings[above - 1][1] if above else ""
        if heading == running:
            own.append(line)
        elif heading not in _RAILS_ENVIRONMENTS:
            shared.append(line)
    return own or shared


def _ruby_number(expression: Text, command: Command) -> Quantity:
    variable = doubt = ""
    computed = re.search(r"[*+?]|\b(?:if|unless)\b|\.(?:max|min)\b|\s[-/]\s", expression.value)
    for match in () if computed else _RUBY_VALUE.finditer(expression.value):
        if match["number"]:
            number = int(match["number"])
            setting = Setting(variable or "the number", 1, 1, True, variable, number)
            place = excerpt(expression, *match.span()).origin
            return known(number, place, setting).assuming(doubt)
        if text := command.env.get(match["variable"]):
            return whole_number(text)
        variable = variable or match["variable"]
        doubt = command.env.doubt(variable)
    return unknown("it is computed in Ruby", expression.origin)


def _processes(text: Text, per_cpu: tuple[str, ...] = ("auto",)) -> Quantity:
    if text.value.strip() in per_cpu:
        return unknown("the process count follows the node's CPUs", text.origin)
    if text.value.strip() == "0":  # no workers, so the one process serves
        return known(1, text.origin)
    return whole_number(replace(text, name=text.name or "workers"))


def _count(text: Text | None) -> Quantity | None:
    return whole_number(replace(text, name=text.name or "threads")) if text else None


def _option(argv: list[Text], short: str, long: str) -> Text | None:
    found = last_option(argv, short, long, joiner=r"(?=\d)")
    return found.value if found else None
