"""Expands other tools' Go templates with helm, which has their functions and can run nothing."""

import base64
import re
from typing import Any

import orjson

from poollint.deployments.workbench import MishapError, RefusedError, programs_for, run
from poollint.model.origin import Origin
from poollint.model.text import HOLE
from poollint.sources.cache import digest
from poollint.sources.recording import Recording
from poollint.sources.tree import Tree

MAX_FAILURES = 25  # of one call, since each costs another run of helm

Job = tuple[str, Any]  # a template, and what its dot stands for

# What is never closed runs to the end, or each opening after it would search that far again.
STRING = r'"(?:[^"\\\n]|\\.)*+"?+|`[^`]*+`?+'
ACTION = re.compile(rf"\{{\{{(?:-?\s*/\*.*?(?:\*/\s*-?|\Z)|(?>{STRING}|.)*?)(?:\}}\}}|\Z)", re.S)
_OUTPUT = re.compile(rb"^job(\d+): '(.*)'$", re.M)
_CHART = b'{"apiVersion": "v2", "name": "x", "version": "0.0.0"}'


def expand(tree: Tree, jobs: list[Job], origin: Origin, helpers: str = "") -> list[str | None]:
    """None for each that fails. A key that is missing gives a hole."""
    templated = [job for job in jobs if "{{" in job[0]]
    if not templated:
        return [text for text, _ in jobs]
    key = digest("go templates", repr(templated), helpers, programs_for("helm", tree.cache))
    texts = iter(Recording(tree).remember(key, lambda: _expand(templated, helpers, origin)))
    return [next(texts) if "{{" in text else text for text, _ in jobs]


def _expand(jobs: list[Job], helpers: str, origin: Origin) -> list[str | None]:
    numbers = {text: number for number, (text, _) in enumerate(jobs)}
    pending, done = dict(enumerate(jobs)), {}
    for _ in range(MAX_FAILURES):
        files = {"x/Chart.yaml": _CHART, "x/templates/_helpers.tpl": helpers.encode()}
        for number, (text, data) in pending.items():
            name = f"x/templates/_text{numbers[text]}.tpl"
            call = f"job{number}: '{{{{ include {literal(name)} {literal(data)} | b64enc }}}}'"
            files |= {name: text.encode(), f"x/templates/job{number}.yaml": call.encode()}
        try:
            output = run([["helm", "template", "x", "./x"]], files, origin) if pending else b""
        except RefusedError as refusal:
            if job := re.search(r"x/templates/job(\d+)\.yaml", refusal.complaint):
                pending.pop(int(job[1]), None)
            elif unparsed := re.search(r"x/templates/_text(\d+)\.tpl", refusal.complaint):
                pending = {n: j for n, j in pending.items() if numbers[j[0]] != int(unparsed[1])}
            else:
                raise MishapError("helm could not expand its templates", origin) from None
            continue
        for found, encoded in _OUTPUT.findall(output):
            text = base64.b64decode(encoded).decode(errors="replace")
            done[int(found)] = text.replace("<no value>", HOLE)
        break
    return [done.get(number) for number in range(len(jobs))]


def literal(data: Any) -> str:
    """As a template writes it. Values that helm read from a file would have no whole numbers."""
    if isinstance(data, dict):
        pairs = (f"{literal(str(key))} {literal(value)}" for key, value in data.items())
        return f"(dict {' '.join(pairs)})"
    if isinstance(data, list):
        return f"(list {' '.join(map(literal, data))})"
    if isinstance(data, int) and data.bit_length() > 63:
        return literal(str(data))
    return "nil" if data is None else orjson.dumps(data).decode()


def renamed(text: str, functions: dict[str, str]) -> str:
    """The template, with each of these functions replaced by the start of a call to another."""
    words = re.compile(rf"{STRING}|(?<![\w.$])\w+")
    return ACTION.sub(lambda code: words.sub(lambda w: functions.get(w[0], w[0]), code[0]), text)
