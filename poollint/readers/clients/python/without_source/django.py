"""Django with no source in sight: it keeps one connection for each thread of its server."""

import re

from poollint.model.pool import Pool
from poollint.model.quantity import ONE
from poollint.model.text import Text
from poollint.readers.clients.other.tools import for_serving, tool_in, tool_of
from poollint.readers.clients.python.concurrency import count
from poollint.readers.clients.python.conversions import from_text
from poollint.readers.clients.python.servers import concurrency_of
from poollint.readers.containers.addresses import address_variables, unplaced
from poollint.readers.containers.container import Container
from poollint.readers.containers.conventions import POOL_SIZE, conventional, names_a_database
from poollint.readers.reading import Reading


def read_django(container: Container) -> Reading | None:
    """None where neither its command nor its variables say how many requests run at once."""
    env, command = container.env, container.last_command
    if tool_of(command.argv) or tool_in(container) or conventional(env, POOL_SIZE):
        return None
    if " flower" in command.line:
        return Reading()
    processes, threads = concurrency_of(container)
    if not container.commands and processes.origin.document:
        text = env.get("UWSGI_THREADS") or env.get("GUNICORN_THREADS")
        threads = count("UWSGI_THREADS", from_text(text, text.name) if text else None)
    elif threads is None and re.search(r"(?:manage\.py|django-admin) (?!run)", command.line):
        threads = ONE
    given = for_serving(address_variables(env))
    if not given and (env.unseen or any(map(names_a_database, env.variables))):
        given = [unplaced(env, Text("", container.origin.child("image")))]
    if threads is None or not given:
        return None
    size = threads.assuming("it is Django, and each thread holds one connection", 0)
    pools = [
        Pool("Django", one.variable.origin, one.address, size, name=one.variable.name)
        for one in given
    ]
    for pool in pools:
        pool.processes, pool.pre_ping = processes, None
    return Reading(pools)
