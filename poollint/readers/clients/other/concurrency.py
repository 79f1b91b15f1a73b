"""Processes per pod and threads per process, outside Python and the JVM."""

from dataclasses import replace

from poollint.model.catalogue import Entry
from poollint.model.quantity import ONE, Quantity, known
from poollint.model.text import Text
from poollint.parsing.options import last_option, program_of
from poollint.readers.clients.other.ruby_servers import RubyServer
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import process_count


def concurrency(
    stack: Entry, command: Command, container: Container
) -> tuple[Quantity, Quantity | None]:
    """The processes, and the threads in each where the server bounds them."""
    program = program_of(command.argv)
    if program.startswith("pm2"):
        option = last_option(command.argv, "-i", "--instances", joiner=r"(?=\d)")
        if option and option.value:
            return _processes(option.value, per_cpu=("max", "0", "-1")), None
        return ONE.assuming("PM2 runs one instance", 1), None
    if stack.name == "Rails" or program == "sidekiq":
        return RubyServer(command, container).concurrency()
    if stack.language or container.application:
        return ONE, None
    if workers := command.env.get("WEB_CONCURRENCY"):
        return _processes(workers).assuming("its server reads WEB_CONCURRENCY", 1), None
    return ONE.assuming("its image runs one process", 1), None


def _processes(text: Text, per_cpu: tuple[str, ...] = ("auto",)) -> Quantity:
    if text.value.strip() == "0" and "0" not in per_cpu:  # no workers, so the one process serves
        return known(1, text.origin)
    return process_count(replace(text, name=text.name or "workers"), per_cpu)
