"""Takes out of a chart's copy just what helm cannot evaluate here, so that the rest renders.

An action that prints a value becomes a hole, which stays unknown wherever it goes. Any other
is skipped, and the templates that depend on it are assumed. Failing that, a template is left out.
"""

import posixpath
import re
from collections.abc import Iterator

from poollint.deployments.helm.chart import Chart
from poollint.deployments.helm.failures import (
    ACTION,
    PLACE,
    Template,
    calls_refused,
    template_named,
    templates_of,
)
from poollint.model.text import HOLE

MAX_REPAIRS = 40

_Action = tuple[Template, re.Match[str]]
_PARTS = re.compile(r"(\{\{-?)\s*(.*?)\s*(-?\}\})", re.S)
_CONTROL = re.compile(r"(?:else\s+)?(?:if|with|range)\b(?:\s*\$\w+(?:\s*,\s*\$\w+)?\s*:?=)?")
_DEFINE = re.compile(r'\{\{-?\s*(?:define|block)\s+"([^"]+)"')
_INCLUDE = re.compile(r'\b(?:include|template)\s+"([^"]+)"')
_NAME_AS_ARGUMENT = re.compile(r'\((include\s+"[^"]+fullname")\s+[$.\w]+\s*\)')
_STRING = r'"(?:[^"\\]|\\.)*"'
_REQUIRED = re.compile(rf'\brequired +(?:{_STRING}|[$.][\w.]+|\((?:{_STRING}|[^()"])*\))')
_PASSES_MESSAGE = re.compile(r"^[^\"*]*\b(?:required|fail) +[$.]")  # which its caller gave it
_NO_BEARING = re.compile(r"(?i)label|annotation|affinit|resources|securityContext|pullSecret")
_CHECKS_SECRET = re.compile(
    r"(?i)^(?!.*(?:database|postg|mysql|db)).*(?:password|token|licen[cs]e)"
)
_API_VERSIONS = {
    "deployment|statefulset|daemonset": "apps/v1",
    "job": "batch/v1",
    "hpa|autoscal": "autoscaling/v2",
}


class Salvage:
    def __init__(self, chart: Chart, release: str, namespace: str) -> None:
        self._chart, self._release, self._namespace = chart, release, namespace
        self.repairs = 0
        self.doubted: dict[str, str] = {}  # the text of each template that lost more than a value
        self.has_lost_output = False  # and not only a value or a refusal

    def repair(self, complaint: str) -> bool:
        """Whether there is anything new to try."""
        # Places beyond a call of tpl are in its argument.
        places = list(PLACE.finditer(complaint.partition("error calling tpl")[0]))
        templates = [template_named(self._chart, place[1]) for place in places]
        self.repairs += 1
        if self.repairs <= MAX_REPAIRS and self._replace(self._at_fault(complaint, places)):
            return True
        whole = [each for each in templates if _is_manifest(each) and each.text]
        if not whole or self.repairs > 2 * MAX_REPAIRS:
            return False
        # Under a partial's name it is not rendered, and what it defines can still be included.
        template, files = whole[-1], whole[-1].chart.files
        self.doubted[template.origin.path or ""] = template.text
        files[f"templates/_{self.repairs}.left-out"] = files[template.file]
        files[template.file], self.has_lost_output = b"", True
        return True

    def _at_fault(self, complaint: str, places: list[re.Match[str]]) -> list[_Action]:
        templates = templates_of(self._chart)

        def actions() -> Iterator[_Action]:
            return ((each, action) for each in templates for action in ACTION.finditer(each.text))

        if re.search(r'no template "|template "\S+" not defined', complaint):
            defined = {name for each in templates for name in _DEFINE.findall(each.text)}
            found = [e for e in actions() if not defined.issuperset(_INCLUDE.findall(e[1][0]))]
        else:
            found = [each[:2] for each in calls_refused(self._chart, complaint)]
        if not found and "execution error at" in complaint:
            found = [each for each in actions() if _PASSES_MESSAGE.search(each[1][0])]
        places = [place for place in places if place[3]]
        if found or not places:
            return found
        name, line, column = places[-1].groups()
        template = template_named(self._chart, name)
        above = template.text.split("\n")[: int(line) - 1]
        offset = sum(len(each) + 1 for each in above) + int(column)
        return [
            (template, a) for a in ACTION.finditer(template.text) if a.start() <= offset < a.end()
        ]

    def _replace(self, actions: list[_Action]) -> bool:
        texts: dict[tuple[int, str], tuple[Template, str]] = {}
        for template, action in reversed(actions):
            parts = _PARTS.fullmatch(action[0])
            assert parts
            if parts[2].startswith("/*"):
                continue
            code, is_value = self._stand_in(parts[2], template, action)
            checks_secret = parts[2].startswith("fail") and _CHECKS_SECRET.search(parts[2])
            if not (is_value or checks_secret or _NO_BEARING.search(parts[2])):
                self._doubt(template, action.start())
                self.has_lost_output |= not parts[2].startswith("fail")
            # Its line ends stay, so that later complaints name the right line.
            ends = "\n" * action[0].count("\n")
            place = id(template.chart), template.file
            _, text = texts.get(place, (template, action.string))
            new = f"{parts[1]} {code}{ends} {parts[3]}"
            texts[place] = template, text[: action.start()] + new + text[action.end() :]
        changed = [(each, text) for each, text in texts.values() if text != each.text]
        for template, text in changed:
            template.chart.files[template.file] = text.encode(errors="replace")
        return bool(changed)

    def _stand_in(self, code: str, template: Template, action: re.Match[str]) -> tuple[str, bool]:
        """What replaces an action's code, and whether only one value is lost by that."""
        named = _NAME_AS_ARGUMENT.sub(lambda use: f'"{self._conventional(use[1])}"', code)
        if named != code:
            return named, True
        # A helper may require one value after another, and most of them are set.
        if not (_CONTROL.match(code) or re.search(r"indent\b|\btoYaml\b", code)):
            lenient = _REQUIRED.sub(f'default "{HOLE}"', code)
            if lenient != code:
                return lenient, True
        if control := _CONTROL.match(code):
            return f"{control[0]} list", False
        if assignment := re.match(r"\$\w+\s*:?=", code):
            value = self._conventional(code[assignment.end() :].strip())
            return f'{assignment[0]} "{value}"', True
        before = action.string[: action.start()].rpartition("\n")[2]
        is_alone = _is_manifest(template) and not ACTION.sub("", before).strip()
        if is_alone or re.search(r"indent\b|\btoYaml\b|^fail\b", code):
            return '""', False
        encodings = re.search(r"(?:\|\s*(?:s?quote|b64enc)\s*)*$", code)
        assert encodings
        return f'"{self._conventional(code)}" {encodings[0]}', True

    def _conventional(self, code: str) -> str:
        """An object needs a name and a version, which an absent helper's own name suggests."""
        helper = match[1].lower() if (match := _INCLUDE.match(code)) else ""
        if helper.endswith("apiversion"):
            return next((v for k, v in _API_VERSIONS.items() if re.search(k, helper)), "x.io/v1")
        if helper.endswith("fullname"):
            return f"{self._release}-{helper.partition('.')[0]}".removesuffix("-common")
        return self._namespace if helper.endswith("namespace") else HOLE

    def _doubt(self, template: Template, offset: int) -> None:
        """The template, or all that include the helper at this offset, however indirectly."""
        pending, seen = [(template, offset)], set[str]()
        while pending:
            template, offset = pending.pop()
            if _is_manifest(template):
                self.doubted.setdefault(template.origin.path or "", template.text)
            for name in set(_DEFINE.findall(template.text[:offset])[-1:]) - seen:
                seen.add(name)
                pending += [
                    (other, use.start())
                    for other in templates_of(self._chart)
                    for use in _INCLUDE.finditer(other.text)
                    if use[1] == name
                ]


def _is_manifest(template: Template) -> bool:
    return "/" in template.file and not posixpath.basename(template.file).startswith("_")
