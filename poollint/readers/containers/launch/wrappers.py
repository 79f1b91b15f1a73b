"""Programs whose job is to start the program that follows them."""

import re
from typing import NamedTuple

from poollint.model.text import Text
from poollint.parsing.options import arguments, program_of


class Wrapper(NamedTuple):
    verbs: tuple[str, ...] = ()  # one of these must follow, as in `poetry run`
    operands: int = 0  # words before the command that are not options, such as gosu's user
    valued: tuple[str, ...] | None = ()  # options that take a value; None if all do


_RUN = ("run",)
_WRAPPERS = {
    **dict.fromkeys(
        (
            *("exec", "command", "nohup", "setsid", "time", "stdbuf", "catatonit", "busybox"),
            *("ddtrace-run", "npx", "cross-env", "xvfb-run", "with-contenv", "vault-env"),
        ),
        Wrapper(),
    ),
    **dict.fromkeys(("tini", "tini-static"), Wrapper(valued=("-p", "-e"))),
    **dict.fromkeys(("gosu", "su-exec", "setuidgid", "chroot"), Wrapper(operands=1)),
    **dict.fromkeys(("poetry", "pipenv", "pdm", "hatch", "rye", "pixi"), Wrapper(_RUN)),
    **dict.fromkeys(
        ("conda", "mamba", "micromamba"), Wrapper(_RUN, valued=("-n", "--name", "-p", "--prefix"))
    ),
    "dumb-init": Wrapper(valued=("-r", "--rewrite")),
    "env": Wrapper(valued=("-u", "--unset")),
    "nice": Wrapper(valued=("-n",)),
    "timeout": Wrapper(operands=1, valued=("-s", "-k")),
    "sudo": Wrapper(valued=("-u", "-g")),
    "runuser": Wrapper(valued=("-u", "-g")),
    "chpst": Wrapper(valued=("-u", "-U", "-e")),
    "dockerize": Wrapper(valued=("-wait", "-timeout", "-template", "-wait-retry-interval")),
    "uv": Wrapper(
        _RUN,
        valued=("--with", "--extra", "--group", "--package", "--project", "--python", "-p"),
    ),
    "watchmedo": Wrapper(
        ("auto-restart",),
        valued=("-d", "--directory", "-p", "--pattern", "--patterns", "-i", "--signal"),
    ),
    "bundle": Wrapper(("exec",)),
    "newrelic-admin": Wrapper(("run-program",)),
    "opentelemetry-instrument": Wrapper(valued=None),
}
# These have options of their own making, and mark the command's start with "--".
_BEFORE_DASHES = re.compile(r"wait[-_]?for.*|wait4x|linkerd-await|doppler|infisical|chamber|op")
_ENTRY_SCRIPT = re.compile(r".*entry[-_]?point.*")
_WELL_KNOWN = re.compile(
    r"gunicorn|uvicorn|hypercorn|granian|uwsgi|celery|fastapi|alembic|python[\d.]*|java|node"
    r"|bundle|postgres|mysqld|mariadbd|pgbouncer"
)
_REMOTE = ("kubectl", "oc", "docker", "ssh")  # what these start runs somewhere else
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=", re.A)


def unwrap(argv: list[Text]) -> list[Text] | None:
    """What follows a wrapper, NAME=value words included; None if `argv` starts with no wrapper."""
    program, rest = program_of(argv), argv[1:]
    values = [word.value for word in rest]
    if program in ("su", "runuser") and "-c" in values:
        return [argv[0].with_value("sh"), *rest[values.index("-c") :][:2]]
    if _BEFORE_DASHES.fullmatch(program):
        return rest[values.index("--") + 1 :] if "--" in values else None
    wrapper = _WRAPPERS.get(program)
    if wrapper is None:
        return None
    if program == "command" and rest and rest[0].value in ("-v", "-V"):
        return []
    if wrapper.verbs:
        rest = _after_options(rest, wrapper)
        if not rest or rest[0].value not in wrapper.verbs:
            return None
        rest = rest[1:]
    if program == "uv" and rest and rest[0].value in ("-m", "--module"):
        return [argv[0].with_value("python"), rest[0].with_value("-m"), *rest[1:]]
    return _after_options(rest, wrapper)[wrapper.operands :]


def past_unseen_script(argv: list[Text]) -> list[Text] | None:
    """An image's entry script that is given a well-known program exists to start it."""
    names_program = _WELL_KNOWN.fullmatch(program_of(argv[1:]))
    return argv[1:] if names_program and _ENTRY_SCRIPT.fullmatch(program_of(argv)) else None


def past_dashes(argv: list[Text]) -> list[Text] | None:
    """A program of no known kind is likely to start a well-known one that follows its "--"."""
    rest = next((argv[at + 1 :] for at, word in enumerate(argv) if word.value == "--"), [])
    is_wrapper = not (_WELL_KNOWN.fullmatch(program := program_of(argv)) or program in _REMOTE)
    return rest if is_wrapper and _WELL_KNOWN.fullmatch(program_of(rest)) else None


def _after_options(words: list[Text], wrapper: Wrapper) -> list[Text]:
    for each in arguments(words, wrapper.valued):
        if each.flag in ("", "--"):
            return words[each.end - 1 if each.word else each.end :]
    return []
