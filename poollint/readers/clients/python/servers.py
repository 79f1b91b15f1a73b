"""How many processes and threads each Python server starts, and which application it loads."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from poollint.model.quantity import ONE
from poollint.model.text import HOLE, Text
from poollint.parsing.options import arguments
from poollint.readers.clients.python.concurrency import (
    celery_concurrency,
    count,
    dramatiq_concurrency,
    huey_concurrency,
)
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.inputs.command_line import (
    Concurrency,
    Launch,
    Role,
    split_command,
)
from poollint.readers.clients.python.inputs.files import Files, ini_lines
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    string,
    truth,
)
from poollint.readers.containers.container import Command, Container

_GREEN = re.compile("gevent|eventlet", re.I)


def concurrency_of(container: Container) -> Concurrency:
    """Processes per pod and threads per process, where the application's code is not read."""
    launches = [launch_of(command, container) for command in container.commands]
    if not launches:
        return _unseen_server(container)
    launch = next((each for each in reversed(launches) if each.role), launches[-1])
    if launch.program not in SERVERS:
        launch.doubt_processes("code that is not in sight starts no more processes")
    return launch.concurrency


def launch_of(command: Command, container: Container) -> Launch:
    launch = split_command(command)
    if server := SERVERS.get(launch.program):
        launch.role = Role.WEB
        server(launch, container)
        pairs = pairwise(["", *launch.arguments])
        if any(word == HOLE and not last.startswith("-") for last, word in pairs):
            launch.doubt_processes("the arguments that cannot be read leave the workers")
    return launch


def _unseen_server(container: Container) -> Concurrency:
    """With no command in sight, the variables that servers and their usual images read."""
    launch = Launch(Command([], container.env, ""), "", [])
    names = ("UVICORN_WORKERS", "GRANIAN_WORKERS", "UWSGI_PROCESSES", "WEB_CONCURRENCY")
    option = _with_gunicorn_arguments(launch).option("-w", "--workers")
    given = [option, *map(launch.variable, names)]
    if not any(given) and (workers := launch.variable("GUNICORN_WORKERS")):
        why = "the image passes GUNICORN_WORKERS to gunicorn"
        return Concurrency(count("GUNICORN_WORKERS", workers).assuming(why, 1))
    return Concurrency(count("WEB_CONCURRENCY", *given, doubt="the image starts one process"))


def _with_gunicorn_arguments(launch: Launch) -> Launch:
    """GUNICORN_CMD_ARGS go before the command line, where the last of an option wins."""
    text = launch.command.env.get("GUNICORN_CMD_ARGS")
    if text is None:
        return launch
    words = [
        Text.built(word[0], text.origin.at(1, word.start() + 1, len(word[0])), [text])
        for word in re.finditer(r"""[^\s"']+""", text.value)
    ]
    return Launch(launch.command, launch.program, words + launch.words)


def _settings_file(launch: Launch, container: Container, name: str) -> dict[str, Value] | None:
    """The variables of a server's Python configuration file; None if it is not in sight."""
    text = Files(container, launch.directory).read(name)
    if text is None and container.application is None:
        return None
    from poollint.readers.clients.python.entry import evaluate_settings

    return evaluate_settings(launch, container, name, text)


def _gunicorn(launch: Launch, container: Container) -> None:
    line = _with_gunicorn_arguments(launch)
    named = line.option("-c", "--config")
    path = as_string(named).value.removeprefix("file:") if named else "gunicorn.conf.py"
    in_sight = named or Files(container, launch.directory).read(path)
    config = _settings_file(launch, container, path) if in_sight else None
    doubt = launch.command.env.doubt("GUNICORN_CMD_ARGS")
    if config is None and (named or container.application is None):
        doubt = f"{path} in the image leaves gunicorn's defaults"
    config = config or {}

    def setting(name: str, *flags: str) -> Value | None:
        return line.option("--" + name.replace("_", "-"), *flags) or config.get(name)

    variable = launch.variable("WEB_CONCURRENCY")
    workers = setting("workers", "-w")
    processes = count("WEB_CONCURRENCY", workers, variable, doubt=doubt)
    worker_class = as_string(setting("worker_class", "-k") or Const("sync")).value
    threads = None
    preload_app = truth(config.get("preload_app", NONE))
    launch.preloads = "--preload" in line.arguments or preload_app is not False
    launch.is_green = bool(_GREEN.search(worker_class))
    if launch.is_green:
        threads = count("--worker-connections", setting("worker_connections"), default=1000)
    elif re.search("sync|thread", worker_class, re.I) and "async" not in worker_class.lower():
        threads = count("--threads", setting("threads"), doubt=doubt)
    launch.concurrency = Concurrency(processes, threads)
    launch.targets = [*launch.positional_targets(), string(config.get("wsgi_app"))]
    launch.directory = posixpath.join(launch.directory, string(setting("chdir")))
    launch.search = string(setting("pythonpath")).split(",")


def _uvicorn(launch: Launch, container: Container) -> None:
    names = ("UVICORN_WORKERS",) if launch.program == "uvicorn" else ()
    given = [launch.option("--workers"), *map(launch.variable, (*names, "WEB_CONCURRENCY"))]
    is_dev = launch.program == "fastapi" and "dev" in launch.subcommands
    if not (is_dev or "--reload" in launch.arguments):
        doubt = launch.command.env.doubt("WEB_CONCURRENCY")
        launch.concurrency = Concurrency(count("WEB_CONCURRENCY", *given, doubt=doubt))
    named = string(launch.option("--entrypoint", "-e") or launch.variable("UVICORN_APP"))
    launch.targets = [word for word in launch.positional_targets() if word not in ("run", "dev")]
    launch.targets += [named] if named else []
    launch.search = [string(launch.option("--app-dir"))]


def _hypercorn(launch: Launch, container: Container) -> None:
    workers, doubt = launch.option("-w", "--workers"), ""
    configured = None
    if path := string(launch.option("-c", "--config")).removeprefix("file:"):
        # Its TOML file is a list of assignments too.
        config = _settings_file(launch, container, path)
        configured = (config or {}).get("workers")
        doubt = "" if config is not None else f"{path} in the image leaves one worker"
    launch.concurrency = Concurrency(count("--workers", workers, configured, doubt=doubt))
    launch.targets = launch.positional_targets()


def _granian(launch: Launch, container: Container) -> None:
    def setting(name: str) -> Const | None:
        variable = "GRANIAN_" + name.upper().replace("-", "_")
        return launch.option("--" + name) or launch.variable(variable)

    doubt = launch.command.env.doubt("GRANIAN_WORKERS")
    threads = setting("blocking-threads") if string(setting("interface")) == "wsgi" else None
    launch.concurrency = Concurrency(
        count("GRANIAN_WORKERS", setting("workers"), doubt=doubt),
        count("--blocking-threads", threads) if threads else None,
    )
    launch.targets = launch.positional_targets()


def _uwsgi_options(launch: Launch) -> Iterator[tuple[str, Value | None]]:
    """Options and ini files count in the order that they come, after the environment."""
    for name in launch.command.env.variables:
        if name.startswith("UWSGI_"):
            yield name.removeprefix("UWSGI_").lower().replace("_", "-"), launch.variable(name)
    for each in arguments(launch.words):
        if each.word and not each.start and each.word.value.endswith(".ini"):
            yield "ini", Const(each.word.value)
        elif each.flag:
            yield each.flag.lstrip("-"), launch.value_of(each)


def _uwsgi_file(launch: Launch, text: Text, wanted: str) -> Iterator[tuple[str, Value | None]]:
    applies: bool | None = True
    subject = None
    for section, key, value in ini_lines(text):
        if key.startswith(("if-", "endif")):
            subject = launch.variable(value.value)
            applies = {"if-env": bool(subject), "if-not-env": not subject, "endif": True}.get(key)
        elif section == wanted and applies is not False:
            variable = re.fullmatch(r"\$\((\w+)\)", value.value)
            read = launch.variable(variable[1]) if variable else value
            yield key, Unknown() if applies is None else subject if value.value == "%(_)" else read


def _uwsgi(launch: Launch, container: Container) -> None:
    aliases = {"p": "processes", "workers": "processes", "w": "module", "wsgi": "module"}
    settings: dict[str, Value | None] = {}
    doubt = launch.command.env.doubt("UWSGI_PROCESSES")
    for name, value in _uwsgi_options(launch):
        found: Iterable[tuple[str, Value | None]] = [(name, value)]
        if name == "ini":
            path, _, section = string(value).partition(":")
            text = Files(container, launch.directory).read(path)
            doubt = doubt if text and text.complete else "its ini file leaves uWSGI's defaults"
            found = _uwsgi_file(launch, text, section or "uwsgi") if text else []
        settings.update((aliases.get(key, key), each) for key, each in found)
    launch.preloads = not settings.keys() & {"lazy", "lazy-apps"}
    launch.is_green = "gevent" in settings
    users = settings.get("gevent") or settings.get("threads")
    launch.concurrency = Concurrency(
        count("UWSGI_PROCESSES", settings.get("processes"), doubt=doubt),
        count("--threads", users, doubt=doubt),
    )
    launch.targets = [string(settings.get(name)) for name in ("module", "wsgi-file", "file")]
    launch.directory = posixpath.join(launch.directory, string(settings.get("chdir")))


def _celery(launch: Launch, container: Container) -> None:
    launch.role = Role.WORKER if "worker" in launch.subcommands else Role.SCRIPT
    if launch.role:
        launch.concurrency = celery_concurrency(launch, {})
    elif "beat" in launch.subcommands:
        launch.concurrency = Concurrency(ONE, ONE)
    app = string(launch.option("-A", "--app") or launch.variable("CELERY_APP"))
    launch.targets = [app] if ":" in app else [f"{app}.celery", app, app.rpartition(".")[0]]
    launch.directory = posixpath.join(launch.directory, string(launch.option("--workdir")))


def _rq(launch: Launch, container: Container) -> None:
    launch.role = Role.WORKER
    workers = launch.option("-n", "--num-workers") if "worker-pool" in launch.arguments else None
    launch.concurrency = Concurrency(count("--num-workers", workers), ONE)


def _dramatiq(launch: Launch, container: Container) -> None:
    launch.role, launch.targets = Role.WORKER, launch.positional_targets()
    launch.concurrency = dramatiq_concurrency(launch)


def _huey(launch: Launch, container: Container) -> None:
    launch.role, launch.concurrency = Role.WORKER, huey_concurrency(launch, Dict())
    launch.targets = [word.rpartition(".")[0] for word in launch.positional_targets()]


def _flask(launch: Launch, container: Container) -> None:
    launch.role = Role.WEB if "run" in launch.subcommands else Role.SCRIPT
    named = string(launch.option("-A", "--app") or launch.variable("FLASK_APP"))
    launch.targets = [named] if named else ["wsgi", "app"]


def _waitress(launch: Launch, container: Container) -> None:
    launch.concurrency = Concurrency(ONE, count("--threads", launch.option("--threads"), default=4))
    launch.targets = launch.positional_targets()


def _daphne(launch: Launch, container: Container) -> None:
    launch.targets = launch.positional_targets()


SERVERS: dict[str, Callable[[Launch, Container], None]] = {
    "gunicorn": _gunicorn,
    "uvicorn": _uvicorn,
    "fastapi": _uvicorn,
    "hypercorn": _hypercorn,
    "granian": _granian,
    "uwsgi": _uwsgi,
    "celery": _celery,
    "dramatiq": _dramatiq,
    "huey_consumer": _huey,
    "huey_consumer.py": _huey,
    "rq": _rq,
    "rqworker": _rq,
    "flask": _flask,
    "waitress-serve": _waitress,
    "daphne": _daphne,
}
