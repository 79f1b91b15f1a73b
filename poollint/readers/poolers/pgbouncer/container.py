"""PgBouncer in a container: which file, or which variables, it really runs with."""

import posixpath
import re
from functools import partial

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.options import program_of
from poollint.parsing.paths import absolute
from poollint.parsing.spans import excerpt
from poollint.parsing.versions import pgbouncer_version
from poollint.readers.containers.container import Container, Env
from poollint.readers.containers.launch.syntax import MAX_SCRIPT
from poollint.readers.poolers.pgbouncer.images import IMAGES, pool_variables, read_variables
from poollint.readers.poolers.pgbouncer.ini import MAIN_SECTION, read_ini
from poollint.readers.poolers.pgbouncer.settings import DEFAULT_PORT
from poollint.readers.reading import Reading
from poollint.readers.servers.startup import Server, variable
from poollint.readers.servers.templates import ELSEWHERE, is_from_template

_PGBOUNCER = Server(re.compile(r"pg[-_]?bouncer"), ("pgbouncer",), DEFAULT_PORT)
_USUAL_PATH = "/etc/pgbouncer/pgbouncer.ini"
_SCRIPT = r"(?m)\A#!|^[ \t]*(?:cat|echo|printf|tee) "
_HERE_DOCUMENT = (
    r"""(?m)^[ \t]*cat [^<\n]*<<-? ?['"]?(\w++).*+\n(?P<body>(?:.*+\n){1,500}?)\t*\1$"""
)


def read_container(container: Container) -> Reading | None:
    image = _PGBOUNCER.image_of(container) or _renamed(container)
    return None if image is None else _read(container, image)


def _renamed(container: Container) -> str | None:
    """An image whose name says nothing, or that a start-up script out of sight runs."""
    names = f"{container.name} {container.image}".lower()
    if container.is_init or re.search(r"exporter|metrics|reload|config|watch|sync", names):
        return None
    is_pooler = container.name == "pgbouncer" or _mounted(container)
    return container.image.lower() if is_pooler and _could_serve(container) else None


def _could_serve(container: Container) -> bool:
    clients = ("psql", "pg_isready", "sleep", "nc")
    return not container.commands or program_of(container.last_command.argv) not in clients


def _read(container: Container, image: str) -> Reading:
    version = pgbouncer_version(image)
    stock = next((each for each in IMAGES if each.vendor in f"{image}:"), None)
    arguments = _PGBOUNCER.arguments(container)
    given = [word.value for word in arguments or () if word.value.endswith((".ini", ".conf"))]
    paths = given[-1:] or (stock.files if stock else [_USUAL_PATH])
    files = (container.file(absolute(container.directory, path)) for path in paths)
    text = next(filter(None, files), None)
    include = partial(_include, container)
    if text and text.value != HOLE:
        # Only a program that is seen to open the file is known to meet its placeholders.
        opens_it = arguments is not None and bool(stock or (given and container.command))
        is_direct = opens_it and text in container.files.values()
        template = ELSEWHERE if is_from_template(container) else None
        reading = read_ini(text, include, version, template if is_direct else container.env)
        reading.problems += _replaced(container) if stock and opens_it else []
        return reading
    skips_script = given and container.command and "entrypoint" not in container.command[0].value
    runs_script = bool(stock and arguments is not None and not skips_script and text is None)
    # The entry script leaves alone a file that an init container has written.
    for filler in container.initialisers if runs_script else (container, *container.initialisers):
        if mounted := _mounted(filler):
            # The script that fills it in may have variables of its own.
            env = Env(filler.env.variables, (*filler.env.unseen, *ELSEWHERE.unseen))
            return read_ini(mounted, include, version, env)
    for each in [] if text else [stock] if stock else IMAGES:
        if variable(container, *each.backend_variables) or (runs_script and container.env.unseen):
            return read_variables(container, each, version, is_sure=runs_script)
    if text is None and (mounted := _mounted(container)):
        return read_ini(mounted, include, version, ELSEWHERE)
    unseen = Text.unknown(Gap("its pgbouncer.ini is not in sight"), container.origin)
    return read_ini(text or unseen, include, version)


def _mounted(container: Container) -> Text | None:
    """The one file in reach, or written by its script, that has a [pgbouncer] section."""
    copied = (container.file(path) for path, _ in container.copies if ".ini" in path)
    texts = (*container.files.values(), *copied, *container.written_command)
    found = [text for text in texts if text and MAIN_SECTION.search(text.value)]
    files = [text for text in found if not re.search(_SCRIPT, text.value)]
    if files or len(found) != 1:
        return files[0] if len(files) == 1 else None
    return _here_document(found[0])


def _here_document(script: Text) -> Text | None:
    """The ini file in `cat > FILE <<EOF`, if the script writes it whole and only once."""
    if len(MAIN_SECTION.findall(script.value)) > 1 or re.search(r">>|\bsed\b", script.value):
        return None
    for match in re.finditer(_HERE_DOCUMENT, script.value[:MAX_SCRIPT]):
        if MAIN_SECTION.search(match["body"]):
            return excerpt(script, *match.span("body"))
    return None


def _include(container: Container, path: str) -> Text:
    """A file that is not mounted may still be in the image, or be written at start-up."""
    unseen = Text.unknown(Gap.of_file(posixpath.basename(path)), container.origin, path)
    return container.file(absolute(container.directory, path)) or unseen


def _replaced(container: Container) -> list[Problem]:
    problems = []
    for name, key, value in pool_variables(container):
        message = f"{name} does nothing: the image reads no variables when pgbouncer.ini is mounted"
        cure = Remedy(f"set {key} in the file, and remove the variable")
        problems.append(Problem(Trouble.IGNORED, message, value.origin, cure, name))
    return problems
