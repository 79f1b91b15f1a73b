import pytest

from poollint.model.origin import Span, in_file
from poollint.model.text import HOLE, Gap, Text
from tests.support.containers import UNSEEN, container_of, launched

DOCKERFILE = 'FROM python:3.12\nWORKDIR /app\nCOPY . .\nENTRYPOINT ["./start.sh"]\n'


def run(script, files=None, **container):
    files = {"Dockerfile": DOCKERFILE, "main.py": "", "start.sh": script, **(files or {})}
    return launched(container_of(**container), files).commands


def lines(commands):
    return [" ".join(word.value for word in one.argv).replace(HOLE, "?") for one in commands]


@pytest.mark.parametrize(
    "wrapper",
    [
        "tini -g --",
        "/usr/bin/dumb-init --rewrite 15:3 --",
        "env -u X A=1",
        "gosu app:app",
        "poetry run",
        "uv run --no-sync --package api",
        "pipenv run ddtrace-run",
        "opentelemetry-instrument --service_name api --traces_exporter=otlp",
        "newrelic-admin run-program",
        "./wait-for-it.sh db:5432 -t 30 --",
        "dockerize -wait tcp://db:5432",
        "/docker-entrypoint.sh",
        "watchmedo auto-restart -d . --pattern=*.py --recursive",
        "watchmedo auto-restart --recursive --",
        "some-secrets exec shop --",
    ],
)
def test_wrappers_are_seen_through(wrapper):
    container = launched(container_of(command=[*wrapper.split(), "gunicorn", "-w", "4"]))
    assert lines(container.commands) == ["gunicorn -w 4"]
    assert container.commands[0].argv[2].origin.keys == ("command", len(wrapper.split()) + 2)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("exec gunicorn -w ${W:-4} app", ["gunicorn -w 4 app"]),
        ("gunicorn -w ${SET:-4}", ["gunicorn -w 2"]),
        ("export P=$SET/$SET/c; gunicorn $P $SET,$SET,d", ["gunicorn 2/2/c 2,2,d"]),
        ("gunicorn -w ${EMPTY:-4} -t ${EMPTY-5}", ["gunicorn -w 4 -t"]),
        ("gunicorn ${SET:+--preload} ${W:+--reload}", ["gunicorn --preload"]),
        (': "${W:=3}"\ngunicorn --workers="$W"', ["gunicorn --workers=3"]),
        (
            'OPTS="-w 3  --preload"\ngunicorn $OPTS "$OPTS"',
            ["gunicorn -w 3 --preload -w 3  --preload"],
        ),
        ("gunicorn '$SET' \\$SET \\\n  -w 1", ["gunicorn $SET $SET -w 1"]),
        ("gunicorn -w $(nproc) -t `id -u`", ["gunicorn -w ? -t ?"]),
        ("gunicorn -w $((2 * $(nproc) + 1))", ["gunicorn -w ?"]),
        ("U=a.b.c; run ${U%.*} ${U%%.*} ${U#*.} ${U##*.} ${U/a/b}", ["run a.b a b.c c ?"]),
        ("alembic upgrade head && uvicorn a; echo done", ["alembic upgrade head", "uvicorn a"]),
        ("uvicorn a || uvicorn b", ["uvicorn a"]),
        ("exec uvicorn a\nuvicorn b", ["uvicorn a"]),
        ("exec 2>&1\nuvicorn a 2>&1 | tee log", ["uvicorn a"]),
        ("# uvicorn b\nuvicorn a # -w 9", ["uvicorn a"]),
        ("cat > x <<EOF\nuvicorn b\nEOF\nuvicorn a", ["uvicorn a"]),
        ('if [ "$SET" = 1 ]; then a; elif [ "$SET" -gt 1 ]; then b; else c; fi', ["b"]),
        ('if [[ -z "$W" && $SET == 2* ]]; then a; else b; fi', ["a"]),
        ('if [ -n "$W" ] || [ "$SET" != 2 ]; then a; else b; fi', ["b"]),
        ('if test "$SET" = 2; then a; else b; fi', ["a"]),
        ("if [ -f main.py ]; then a; else b; fi", ["a"]),
        ('[ "$SET" = 3 ] && exec a\nexec b', ["b"]),
        ('case "$SET" in 1) a;; 2|3) b;; *) c;; esac', ["b"]),
        ('case "$W" in 1) a;; *) c;; esac', ["c"]),
        ('serve() { gunicorn -w "$1"; }\nunused() { celery; }\nserve 6', ["gunicorn -w 6"]),
        ('set -- gunicorn -w 2\nexec "$@"', ["gunicorn -w 2"]),
        ("for q in a b; do rq worker $q & done; wait", ["rq worker a", "rq worker b"]),
        ("until nc -z db 5432; do sleep 1; done\nuvicorn a", ["uvicorn a"]),
        ("while true; do python loop.py; sleep 5; done", ["python loop.py"]),
        ('CMD="gunicorn -w 7"\neval "$CMD"', ["gunicorn -w 7"]),
        ('bash -euo pipefail -c "uvicorn a --workers $SET"', ["uvicorn a --workers 2"]),
        ("echo 'é'; uvicorn \"é\" -w 2", ["uvicorn é -w 2"]),
        ("set -e\r\nuvicorn a \\\r\n -w 2\r\n", ["uvicorn a -w 2"]),
    ],
)
def test_scripts_are_followed(script, expected):
    assert lines(run(script, env={"SET": "2", "EMPTY": ""})) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("if probe; then gunicorn a -w 2; else gunicorn a -w 8; fi", "gunicorn a -w ?"),
        ("if [ -f /elsewhere ]; then exec celery worker; fi\nexec gunicorn a", "?"),
        ("W=2; if [ $(id -u) = 0 ]; then W=8; fi; gunicorn -w $W", "gunicorn -w ?"),
        ('case "$HOSTNAME" in *-0) gunicorn -w 1;; *) gunicorn -w 9;; esac', "gunicorn -w ?"),
        ("if [ ! -f /elsewhere ]; then exit 1; fi\ngunicorn -w 2", "gunicorn -w 2"),
    ],
)
def test_undecided_branches_leave_a_hole_and_are_not_added(script, expected):
    assert lines(run(script))[-1:] == [expected]
    assert sum("gunicorn" in line or "celery" in line for line in lines(run(script))) <= 1


def test_the_image_command_reaches_the_script():
    script = 'if [ "$1" = web ]; then shift; exec gunicorn "$@"; fi\nexec "$@"'
    assert lines(run(script, args=["web", "-w", "3"])) == ["gunicorn -w 3"]
    assert lines(run(script, args=["celery", "worker"])) == ["celery worker"]


def test_a_word_keeps_the_place_that_a_person_would_edit():
    script = '#!/bin/sh\nT=8\nexec gunicorn -w "${W:-4}" --threads $T -t "$SET"\n'
    argv = run(script, env={"SET": "2"})[0].argv
    assert (argv[2].name, argv[2].origin.path, argv[2].origin.span) == (
        "W",
        "start.sh",
        Span(3, 24, 1),
    )
    assert argv[4].origin.span == Span(2, 3, 1)
    assert argv[6].origin.keys == ("env", "SET")


def test_only_exported_variables_reach_the_program():
    script = "A=1\nexport B=2 C\nC=3\nSET=4\nunset GONE\n(export E=6)\ncd src\nD=5 gunicorn"
    (command,) = run(script, env={"SET": "2", "GONE": "x"})
    values = {name: text.value for name, text in command.env.variables.items()}
    assert (values, command.directory) == ({"B": "2", "C": "3", "SET": "4", "D": "5"}, "/app/src")


def test_a_sourced_file_sets_variables_and_an_unseen_one_casts_doubt():
    (seen,) = run("set -a\n. ./vars\nset +a\nB=2\ngunicorn", {"vars": "A=1\n"})
    assert (list(seen.env.variables), seen.env.unseen) == (["A"], ())
    (unseen,) = run(". /vault/secrets/env\ngunicorn -w ${W:-4}")
    assert unseen.env.unseen and "W is not set elsewhere" in unseen.argv[2].assumed


def test_an_unreadable_secret_makes_defaults_assumed_and_bare_variables_holes():
    script = 'if [ -z "$URL" ]; then exit 1; fi\ngunicorn $EXTRA_ARGS -w ${W:-4} --threads $T'
    (command,) = run(script, unseen=[UNSEEN])
    assert lines([command]) == ["gunicorn -w 4 --threads ?"]
    assert [bool(word.assumed) for word in command.argv[:3]] == [False, False, True]


def test_a_branch_chosen_by_a_variable_that_may_be_set_is_assumed():
    script = 'if [ "$MODE" = worker ]; then celery worker; else gunicorn -w 4; fi'
    assert not run(script)[0].argv[2].assumed
    assert "MODE is not set elsewhere" in run(script, unseen=[UNSEEN])[0].argv[2].assumed


def test_without_the_dockerfile_a_shell_default_is_assumed():
    container = launched(container_of(command=["sh", "-c", "gunicorn -w ${W:-4}"]))
    assert "Dockerfile is not in sight" in container.commands[0].argv[2].assumed


@pytest.mark.parametrize(
    "worker",
    ["celery worker &", "(cd /app; celery worker &)", "(cd /app; celery worker) &"],
)
def test_programs_that_end_before_the_last_are_marked(worker):
    commands = run(f"python init.py\n{worker}\nexec uvicorn a")
    assert [command.is_setup for command in commands] == [True, False, False]


def test_a_mounted_script_hides_the_copied_one():
    mounted = {"/app/start.sh": Text("gunicorn -w 9", in_file("map.yaml"))}
    container = container_of(files=mounted)
    files = {"Dockerfile": DOCKERFILE, "main.py": "", "start.sh": "gunicorn -w 1"}
    assert lines(launched(container, files).commands) == ["gunicorn -w 9"]
    assert lines(run("gunicorn -w 1", unseen_mounts={"/app": Gap("not in sight")})) == ["?"]


def test_supervisord_variables_that_double_are_not_followed():
    doubling = ",".join(["A=%(ENV_A)s%(ENV_A)s"] * 40)
    config = f"[program:web]\ncommand=gunicorn a\nenvironment={doubling}\n"
    (command,) = run("exec supervisord -c s.conf", {"s.conf": config}, env={"A": "x"})
    assert "expand past the limit" in command.argv[0].why_unknown


def test_supervisord_starts_each_program_numprocs_times():
    config = (
        "[supervisord]\nnodaemon=true\n"
        '[program:web]\ncommand=gunicorn a -w %(ENV_SET)s ; the API\nenvironment=ROLE="web"\n'
        "[program:jobs]\ncommand = rq worker\nnumprocs=2\n"
        "[program:off]\ncommand=celery\nautostart=false\n"
    )
    commands = run("exec supervisord -c s.conf", {"s.conf": config}, env={"SET": "2"})
    assert lines(commands) == ["gunicorn a -w 2", "rq worker", "rq worker"]
    assert ["ROLE" in command.env.variables for command in commands] == [True, False, False]
    assert not any(command.is_setup for command in commands)


@pytest.mark.parametrize(
    "script",
    [
        "./start.sh",
        "f() { f; f; }; f",
        "( " * 500 + "a" + " )" * 500,
        "# padding\n" * 8000 + "gunicorn",
        "if then gunicorn -w 4 fi (((",
        "for a in 1 2 3 4 5 6 7 8 9; do " * 6 + "x; " + "done; " * 6,
    ],
    ids=["self", "recursion", "nesting", "size", "syntax", "steps"],
)
def test_what_cannot_be_followed_is_one_hole(script):
    assert lines(run(script)) == ["?"]


def test_flags_for_an_unseen_entry_point_are_no_command():
    assert launched(container_of(args=["-c", "max_connections=200"])).commands == []


@pytest.mark.parametrize(
    "script", ['eval "$(cat command)"', ". /unseen/run.sh", '[ -n "$URL" ] || exit 1\ngunicorn']
)
def test_a_script_that_loses_its_program_is_not_taken_to_start_nothing(script):
    assert lines(run(script)) == ["?"]


@pytest.mark.parametrize(
    "move",
    [
        'cd "$(dirname "$0")/.."',
        'D="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"; cd $D',
        'cd "$(dirname "$(readlink -f "$0")")"; cd ..',
    ],
)
def test_a_script_finds_its_own_directory(move):
    (command,) = run("cd /; exec app/bin/a.sh", {"bin/a.sh": f"{move}\ngunicorn"})
    assert command.directory == "/app"


def test_su_and_counted_loops():
    assert lines(run('su app -c "gunicorn -w 2"')) == ["gunicorn -w 2"]
    (command,) = run("for ((i = 0; i < 4; i++)); do rq worker & done")
    assert command.argv[0].assumed


def test_a_script_that_starts_itself_again_as_another_user():
    script = 'if [ "$(id -u)" = 0 ]; then exec gosu app "$BASH_SOURCE" "$@"; fi\nexec "$@"'
    (command,) = run(script, args=["gunicorn", "-w", "4"])
    assert (lines([command]), command.argv[2].assumed) == (["gunicorn -w 4"], "")
