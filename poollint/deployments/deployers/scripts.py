"""The commands in scripts and workflows. They are read as written, and never run."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

from poollint.deployments.deployers.callers import calls_of
from poollint.deployments.environments import naming
from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE, Document, Origin, in_file
from poollint.model.text import HOLE, Text
from poollint.parsing.decoding import decode
from poollint.parsing.options import arguments
from poollint.parsing.regex import lazy_regex
from poollint.parsing.scalars import scalars
from poollint.parsing.yaml import load_documents
from poollint.sources.objects import dig, mapping, string
from poollint.sources.tree import Tree

# A variable with no value in sight keeps its name between these marks.
VARIABLE = lazy_regex("\ue001([^\ue001]*)\ue001")

HELM = r"helm3? +(?:secrets +)?(?:upgrade|install)\b"
MAX_COMMANDS = 500  # in one script

_MAX_LINE = 10_000
_SCRIPT = lazy_regex(r"\.(?:sh|bash|mk)$|^(?:makefile|justfile|jenkinsfile)", re.I)
_SHELL = lazy_regex(rb"#!.{0,40}\b(?:ba|da|k|z)?sh\b")
_PIPELINE = lazy_regex(r"gitlab-ci|pipeline|taskfile|buildspec|cloudbuild|\.drone|\.travis", re.I)
_PIPELINE_FOLDERS = (".github/workflows", ".github/actions", ".gitlab", ".circleci")
_REFERENCE = lazy_regex(
    r"\$\{\{\s*(?:env\.)?(?P<a>.*?)\s*\}\}|\{\{\s*\.?(?P<b>\w+)\s*\}\}"
    r"|\$\$?\{(?P<c>\w+)(?::?[-=](?P<default>[^{}]*)|[^{}]*)\}"
    r"|\$\((?P<d>(?:[^()\n]|\([^()\n]*\))*)\)|\$\$?(?P<e>\w+|[@*])|`[^`\n]*`"
)
_ASSIGNMENT = lazy_regex(r"^[ \t]*(?:export |local |readonly )?(\w+) ?(\??):?= ?(.*)", re.M)
_CHANGES_DIRECTORY = lazy_regex(r"(?:^|&&|;)[ \t]*(?:cd|pushd) +[\"']?([\w./-]+)", re.M)
# A cluster that lasts for one run, or for one developer.
_THROWAWAY = lazy_regex(
    r"kind create|kind load|kind-action|minikube|k3d|k3s|microk8s|chart-testing"
)
_FOR_TESTS = {"test", "tests", "e2e", "smoke", "lint", "example", "examples", "docs", "hack"}
_AMONG_TESTS = lazy_regex(r"(?:^|/)(?:tests|e2e|(?:\.github|test)/integration)/")


class Command(NamedTuple):
    words: list[str]
    origin: Origin
    directory: str  # the one that it runs in, where the file says
    environment: str  # the one that its job names
    defaults: dict[str, str]  # of variables that its caller may set
    choices: Mapping[str, list[str]] = {}  # all that the script assigns to each variable

    def guessed(self, word: str) -> str:
        """A variable stands for its default, or the largest of its numbers. Any other is a hole."""

        def fill(match: re.Match[str]) -> str:
            written = self.choices.get(match[1]) or [match[0]]
            values = [VARIABLE.sub(lambda m: self.defaults.get(m[1], HOLE), v) for v in written]
            if all(re.fullmatch(r"\d{1,9}", each) for each in values):
                return max(values, key=int)
            return values[0] if len(set(values)) == 1 else HOLE

        return VARIABLE.sub(fill, word)


def is_trial(path: str, text: str) -> bool:
    """Whether a script is for tests, or for a cluster that is thrown away."""
    is_deploying = re.search("deploy|release", path.rpartition("/")[2], re.I)
    is_for_tests = not is_deploying and _FOR_TESTS.intersection(naming.words(path))
    return bool(is_for_tests or _AMONG_TESTS.search(path) or _THROWAWAY.search(text))


def parsed(words: list[str], valued: Container[str]) -> list[tuple[str, str]]:
    """Each flag with its value. An operand has no flag."""
    found = arguments([Text(word, NOWHERE) for word in words], valued)
    return [(each.flag, each.word.value[each.start :] if each.word else "") for each in found]


def scripts_with(tree: Tree, sign: re.Pattern[bytes]) -> dict[str, str]:
    """The text of each file that has the sign. Pipelines come first, being what really deploys."""
    pipelines = [path for folder in _PIPELINE_FOLDERS for path in tree.under(folder)]
    pipelines += tree.named(*filter(_PIPELINE.search, filter(_is_yaml, tree.names)))
    named = [*filter(_is_yaml, pipelines), *tree.named(*filter(_SCRIPT.search, tree.names))]
    # Only its first line says that bin/deploy is a script.
    bare_names = (name for name in tree.names if "." not in name and not _SCRIPT.search(name))
    bare = dict.fromkeys(tree.named(*bare_names))
    found = {}
    for path in (*named, *bare):
        data = tree.read_or_empty(path)
        if (path not in bare or _SHELL.match(data)) and sign.search(data):
            found[path] = decode(data).replace("\r\n", "\n")
    return found


def commands_in(tree: Tree, path: str, text: str, start: re.Pattern[str]) -> Iterator[Command]:
    if not _is_yaml(path):
        yield from _commands(text, start, {}, Command([], in_file(path), "", "", {}))
        return
    try:
        documents = load_documents(text.encode(), path)
    except InputError as error:
        if re.search(r"(?<!\$)\{\{", text):  # a template, which is not run as it stands
            return
        raise InputError(str(error), error.origin, "correct the file") from None
    for call, (position, body) in product(calls_of(tree, path), enumerate(documents)):
        for keys, script in scalars(body).items():
            if not (isinstance(script, str) and start.search(script)) or "name" in keys[-1:]:
                continue
            variables, directory, environment = dict[str, object](), "", call.environment
            for scope in (dig(body, *keys[:depth]) for depth in range(len(keys))):
                variables |= mapping(scope, "env") | mapping(scope, "variables")
                places = (scope, dig(scope, "defaults", "run"))
                directory = "".join(string(p, "working-directory") for p in places) or directory
                named = string(scope, "environment") or string(scope, "environment", "name")
                environment = call.filled(named) or environment
            origin = Origin(Document(path, position)).child(*keys)
            given = {_variable(k.removeprefix("env.")): v for k, v in call.given.items()}
            given |= {name: str(value) for name, value in variables.items()}
            stage = "" if "$" in environment else naming.fold(environment)
            yield from _commands(script, start, given, Command([], origin, directory, stage, {}))


def _commands(
    script: str, start: re.Pattern[str], given: dict[str, str], around: Command
) -> Iterator[Command]:
    import shlex

    starts, assignments = list(start.finditer(script)), list(_ASSIGNMENT.finditer(script))[::-1]
    if len(starts) > MAX_COMMANDS:
        raise InputError(f"it has more than the limit of {MAX_COMMANDS} commands", around.origin)
    variables, optional, seen = dict(given), dict[str, str](), dict[str, list[str]]()
    for found in starts:
        before = script[: found.start()]
        prefix = before.rpartition("\n")[2]
        if "#" in prefix or re.search(r"\b(?:echo|printf)\b[^|;&]*$", prefix):
            continue
        while assignments and assignments[-1].end() < found.start():
            name, is_optional, value = assignments.pop().groups()
            value = expanded(value.rstrip().partition(" #")[0].strip("\"'"), variables, optional)
            if is_optional:
                optional[name] = value
            else:  # one that is set twice may be set in two branches
                variables[name] = f"\ue001{name}\ue001" if name in seen else value
            seen[name] = [*seen.get(name, ()), f"\ue001{name}\ue001" if is_optional else value]
        line = re.split(r"(?<!\\)\n", script[found.end() :], maxsplit=1)[0].replace("\\\n", " ")
        line = expanded(line, variables, defaults := dict(optional))
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split, words = True, []
        with suppress(ValueError):  # the quote that a Jenkinsfile puts around it
            for word in lexer:
                if word and word[0] in "();<>|&":
                    break
                words.append(word)
        origin = around.origin.at(before.count("\n") + 1, len(prefix) + 1, len(found[0]))
        directory = [around.directory, *_CHANGES_DIRECTORY.findall(before)][-1]
        yield Command(words, origin, directory, around.environment, defaults, dict(seen))


def expanded(text: str, variables: dict[str, str], defaults: dict[str, str]) -> str:
    @cache  # since variables may repeat each other
    def filled(text: str, depth: int) -> str:
        return _REFERENCE.sub(lambda match: fill(match, depth), text[:_MAX_LINE])[:_MAX_LINE]

    def fill(match: re.Match[str], depth: int) -> str:
        name = _variable(next(filter(None, match.groups()), ""))
        if name in variables and depth < 3 and len(variables[name]) < 500:
            return filled(variables[name], depth + 1)
        if match["default"] and "$" not in match["default"]:
            defaults[name] = match["default"]
        return f"\ue001{name}\ue001"

    return filled(text, 0) if re.search("[$`{]", text) else text[:_MAX_LINE]


def _variable(expression: str) -> str:
    return re.sub(r"\W", "_", expression)


def _is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))
