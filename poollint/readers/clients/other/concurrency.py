"""Processes per pod and threads per process, outside Python and the JVM."""

from __future__ import annotations

from dataclasses import replace

from poollint.model.catalogue import Entry
from poollint.model.quantity import ONE, Quantity, known, unknown
from poollint.model.text import Text
from poollint.parsing.options import last_option, program_of
from poollint.readers.clients.other.ruby_servers import RubyImage
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import whole_number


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
    if stack.name == "Rails" or program == "sidekiq":
        return RubyImage(command, container).concurrency()
    workers = env.get("WEB_CONCURRENCY")
    if stack.language or container.application:
        return ONE, None
    if workers:
        return _processes(workers).assuming("its server reads WEB_CONCURRENCY", 1), None
    return ONE.assuming("its image runs one process", 1), None


def _processes(text: Text, per_cpu: tuple[str, ...] = ("auto",)) -> Quantity:
    if text.value.strip() in per_cpu:
        return unknown("the process count follows the node's CPUs", text.origin)
    if text.value.strip() == "0":  # no workers, so the one process serves
        return known(1, text.origin)
    return whole_number(replace(text, name=text.name or "workers"))


def _option(argv: list[Text], short: str, long: str) -> Text | None:
    found = last_option(argv, short, long, joiner=r"(?=\d)")
    return found.value if found else None
