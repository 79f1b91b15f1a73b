"""Connection poolers. Each reader is imported only once there is something for it to read."""

import re
from importlib import import_module

from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.readers.servers.recognition import identifying_names

_MODULES = re.compile("pgcat|pgpool|proxysql")


def read_other_pooler(container: Container) -> Reading | None:
    match = _MODULES.search(identifying_names(container))
    return import_module(f"{__name__}.{match[0]}").read(container) if match else None
