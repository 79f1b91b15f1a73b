"""Damaged input gives holes or a reported problem, never an exception."""

import random
import re

import pytest

from poollint.readers.clients.other import read_pools
from tests.support.containers import UNSEEN, applications_of, container_of, launched

SEEDS = {
    "start.sh": """#!/bin/bash
set -euo pipefail; set -a; . ./vars
serve() { local n="${1:-2}"; exec gunicorn -w "$n" "${@:2}" ${X:+--preload} `id`; return 0; }
until pg_isready -h "${DB_HOST%%:*}"; do sleep 1; done
while [ $# -gt 0 ]; do case "$1" in -w|--w) W=$2; shift 2;; *) break;; esac; done
if [[ -z $A && ! -f /x ]]; then export A=$((1 + 2)) B; elif test "$A" = b; then exit 1; fi
for i in 1 2; do (cd /tmp && rails db:migrate) & done; cat <<EOF | tee x
$A
EOF
eval "supervisord -c s.conf" || A+=1 serve 4 2>&1
""",
    "Dockerfile": """# syntax=docker/dockerfile:1
ARG V=3.12
FROM --platform=$P python:${V} AS build
COPY ["requirements.txt", "*.sh", "/src/"]
RUN <<EOF
x
EOF
FROM build
ENV A=1 B="a ${A:-b}" \\
    C='d'
WORKDIR /app
COPY --from=build /src/ ./
ADD . .
ENTRYPOINT ["./start.sh"]
CMD run -w "$A"
""",
    "s.conf": '[program:a]\ncommand=puma -t %(ENV_A)s "b"\nnumprocs=2\nenvironment=A="1",B=2\n',
    ".dockerignore": "# c\n**/*.md\n!README.md\n/docs/[a-z]*\n",
    "Makefile": "I := a/app\nb:\n\tcd . && docker build -f Dockerfile --build-arg V=1 -t $(I) .",
    "skaffold.yaml": "build: {artifacts: [{image: app, context: ., docker: {buildArgs: {V: 1}}}]}",
    "vars": "A=1\n",
    "requirements.txt": "",
}
NOISE = [
    *"\"'`\\$(){}[]<>|&;#=*!/\n\0 ",
    "${",
    "$(",
    "\\\n",
    "é",
    "\U0010ffff",
    "\ue000",
    "²",
    "fi",
]


def damaged(text, chance):
    pieces = re.findall(r"\w+|.", text, re.S)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.randint(0, 3)] = chance.choices(
            NOISE + pieces, k=chance.randint(1, 2)
        )
    return "".join(pieces)


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize("name", [name for name, text in SEEDS.items() if text])
def test_damaged_files(name, rounds=150):
    chance = random.Random(name)
    for _ in range(rounds):
        files = SEEDS | {name: damaged(SEEDS[name], chance)}
        container = container_of(env={"DB_HOST": "db"}, unseen=[UNSEEN] * chance.randint(0, 1))
        read_pools(launched(container, files))
        list(applications_of(files).unused())
        for word in (word for command in container.commands for word in command.argv):
            if word.origin.span:
                assert word.origin.span.line <= files[word.origin.path].count("\n") + 1
