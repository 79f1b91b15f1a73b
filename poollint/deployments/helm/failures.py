"""Reads helm's complaints: which value a chart is waiting for, or else what went wrong."""

import re
from typing import NamedTuple

from poollint.deployments.helm.chart import Chart
from poollint.deployments.workbench import cause_of
from poollint.model.finding import InputError
from poollint.model.origin import Origin, in_file
from poollint.parsing.decoding import decode
from poollint.parsing.scalars import scalars
from poollint.parsing.secrets import SECRET_WORD
from poollint.sources.objects import Json, dig

# Values that nobody commits, and that no count of connections depends on.
ROUTINELY_UNSET = re.compile(
    rf"(?:(?:{SECRET_WORD}|cert)\w*|key|user(?:name)?|image|tag"
    r"|(?:secrets?|image)\.(?!enabled|create)\w+)$",
    re.I,
)

LOOKS_UP = "a template looks something up in the cluster"

PLACE = re.compile(r"(?<![\w./-])([\w./-]+?/templates/[\w./-]+)(?::(\d+))?(?::(\d+))?")
ACTION = re.compile(r"\{\{.*?\}\}", re.S)
_FIELDS = re.compile(r"(?:\.[A-Za-z_]\w*)+")
_KEYWORD = re.compile(r"\{\{-?\s*(if|with|range|define|block|else|end)\b")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
# Only names from the templates are repeated, never text that may come from a value.
_CAUSES = {
    r"at <(\$?[.\w]+)>:\s+nil pointer": r"\1 is not set",
    r'function "(\w+)" not defined': r"helm has no function \1",
    r'no template "([\w.-]+)"': r"the template \1 is not defined",
    r"YAML parse error": "a template's output is not valid YAML",
    r"parse error": "a template does not parse",
    r"execution error at": "the chart refuses these values",
    r"wrong type|invalid value|incompatible types|can't (?:evaluate|iterate)": (
        "a value is missing or has the wrong type"
    ),
    r"failed to parse|cannot load values": "a values file does not parse",
    r"Chart.yaml|chart.metadata": "Chart.yaml is not valid",
}

# No installer's values can put these right. The functions left out are newer helms', and werf's.
_FAULTS = re.compile(
    r'parse error at (?!.*function "(?:toYamlPretty|mustTo\w+|fromToml|werf\w*)")'
    r"|failed to parse|cannot load values|chart.metadata"
)


class Template(NamedTuple):
    keys: tuple[str, ...]  # under which its chart's values go
    chart: Chart
    file: str

    @property
    def origin(self) -> Origin:
        return in_file(self.chart.path_of(self.file))

    @property
    def text(self) -> str:
        return decode(self.chart.files.get(self.file, b""))

    def at_line(self, number: int) -> Origin:
        lines = self.text.split("\n")
        if self.chart.packed or not 0 < number <= len(lines):
            return self.origin
        line = lines[number - 1].rstrip()
        return self.origin.at(number, len(line) - len(line.lstrip()) + 1, len(line.lstrip()))


def templates_of(chart: Chart) -> list[Template]:
    members = chart.family().items()
    return [Template(keys, m, f) for keys, m in members for f in m.files if "templates/" in f]


def template_named(chart: Chart, name: str) -> Template:
    """The template that helm calls shop/charts/db/templates/cluster.yaml."""
    keys: tuple[str, ...] = ()
    parts = name.split("/")[1:]
    while len(parts) > 2 and parts[0] == "charts" and parts[1] in chart.subcharts:
        keys, chart, parts = (*keys, parts[1]), chart.subcharts[parts[1]], parts[2:]
    file = "/".join(parts)
    return Template(keys, chart, file if file in chart.files else "Chart.yaml")


def explain(chart: Chart, complaint: str, cure: str) -> InputError:
    template, line = _stopped_at(chart, complaint)
    cause = cause_of(complaint, _CAUSES, "helm")
    if "lookup" in template.text and re.search(r"at <(?!\$?\.Values).*>:\s+nil pointer", complaint):
        cause = LOOKS_UP
    is_fault = "execution error at" not in complaint and _FAULTS.search(complaint) is not None
    return InputError(cause, template.at_line(line), cure, is_fault=is_fault)


def _stopped_at(chart: Chart, complaint: str) -> tuple[Template, int]:
    """The innermost template that helm names, and its line; 0 if it gives none."""
    places = PLACE.findall(complaint) or [("", "", "")]
    name, line, _ = next((place for place in reversed(places) if place[1]), places[0])
    return template_named(chart, name), int(line or 0)


def awaited(chart: Chart, complaint: str, values: Json) -> dict[tuple[str, ...], Origin]:
    """The unset values that stopped a render, if they look meant to be given at install time."""
    if (place := PLACE.search(complaint)) is None:
        return {}
    failing = template_named(chart, place[1])
    if "execution error at" in complaint:
        statements = [
            (code, template.at_line(action.string.count("\n", 0, action.start()) + 1))
            for template, action, code in calls_refused(chart, complaint)
        ]
    elif "YAML parse error" in complaint:  # as when a blank tag leaves "image: shop:"
        statements = [(line, failing.origin) for line in re.findall("image:.*", failing.text)]
    else:
        template, number = _stopped_at(chart, complaint)
        lines = template.text.split("\n")[number - 1 : number]
        statements = [(line, template.at_line(number)) for line in lines]
    unset = [
        (keys, origin, "required" in _QUOTED.sub("", statement))
        for statement, origin in statements
        for keys in _unset_in(statement, failing.keys, values)
    ]
    sure = [each for each in unset if each[2] or ROUTINELY_UNSET.search(".".join(each[0]))]
    if "execution error at" in complaint and not sure:
        # A `fail` often takes any one of several. What is null may be meant for a list or a switch.
        named = [each for each in unset if ".".join(each[0][-2:]) in complaint]
        sure = (named or [each for each in unset if dig(values, *each[0]) == ""])[:1]
    return {keys: origin for keys, origin, _ in sure}


def calls_refused(chart: Chart, complaint: str) -> list[tuple[Template, re.Match[str], str]]:
    """The `required` and `fail` calls with this message, each with the code that it tests.

    Helm names only the outermost include.
    """
    found = []
    for template in templates_of(chart):
        text, conditions = template.text, [""]
        for action in ACTION.finditer(text) if "required" in text or "fail" in text else ():
            code, keyword = _QUOTED.sub("", action[0]), _KEYWORD.match(action[0])
            if keyword and keyword[1] == "end":
                conditions = conditions[:-1] or [""]
            elif keyword:  # an `else` is reached by way of each test before it
                conditions.append(conditions.pop() + code if keyword[1] == "else" else code)
            openings = (re.split(r"[%\\]", said)[0] for said in _QUOTED.findall(action[0]))
            if (call := re.search(r"\b(?:required|fail)\b", code)) and any(
                opening and f"): {opening}" in complaint for opening in openings
            ):
                found.append((template, action, conditions[-1] if call[0] == "fail" else code))
    return found


def _unset_in(statement: str, prefix: tuple[str, ...], values: Json) -> list[tuple[str, ...]]:
    found = []
    for fields in _FIELDS.findall(_QUOTED.sub("", statement)):
        keys = tuple(fields[1:].split("."))
        if keys[0] == "Values":
            found.append(keys[1:] if keys[1:2] == ("global",) else prefix + keys[1:])
        else:  # inside `with` or `range`, where only the end of the path shows
            found += [
                tuple(map(str, path))
                for path in scalars(values)
                if path[-len(keys) :] == keys and all(isinstance(key, str) for key in path)
            ]
    return [keys for keys in found if keys and dig(values, *keys) in (None, "")]
