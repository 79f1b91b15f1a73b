"""An entry script in Python that only starts other programs, as in an image with no shell."""

import ast
import re
import sys
from contextlib import suppress

from poollint.evaluation.texts import assuming
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import unmarked

_STARTS = re.compile(r"(?:subprocess\.)?(?:run|call|check_call|Popen)|(?:os\.)?(?:exec\w+|system)")
_SERVER = re.compile(
    r"(?:\S*python\S* (?:-m )?)?(?:\S*/)?"
    r"(?:(?:uvi|guni|hyper)corn|granian|uwsgi|daphne|waitress-serve|celery|manage\.py runserver) "
)
_GETS_VARIABLE = ("os.getenv", "os.environ.get")
_FOR_STARTING = re.compile(r"(?:entry|start|launch|boot)[^/]*$")


def started_by(script: Text, path: str, variables: dict[str, Text]) -> list[list[Text]]:
    """Its migrations, and then its server. Empty if it starts no server, or may be one itself."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return _Script(script, path, variables).commands()
    return []


class _Script:
    def __init__(self, text: Text, path: str, variables: dict[str, Text]) -> None:
        self._text, self._path, self._variables = text, path, variables
        self._module = ast.parse(unmarked(text.value))
        self._nodes = list(ast.walk(self._module))
        self._named: dict[str, list[ast.expr]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Assign):
                self._named.setdefault(ast.unparse(node.targets[0]), []).append(node.value)

    def commands(self) -> list[list[Text]]:
        imported = [n.module or "" for n in self._nodes if isinstance(n, ast.ImportFrom)]
        imported += [a.name for n in self._nodes if isinstance(n, ast.Import) for a in n.names]
        is_alone = {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
        if not (is_alone or _FOR_STARTING.search(self._path)):
            return []
        calls = [n for n in self._nodes if isinstance(n, ast.Call)]
        calls = [each for each in calls if _STARTS.fullmatch(ast.unparse(each.func))]
        lists = [n for n in self._nodes if isinstance(n, ast.List | ast.Tuple)] if calls else []
        found = [list(map(self._word, each.elts)) for each in lists]
        for call in calls:
            if ".execl" in ast.unparse(call.func):
                found.append(list(map(self._word, call.args[1:])))
            elif call.args:
                line = self._word(call.args[0])
                found.append([line.with_value(word) for word in line.value.split()])
        lines = {" ".join(word.value for word in argv) + " ": argv for argv in found}
        servers = [argv for line, argv in lines.items() if _SERVER.match(line)]
        if not servers:
            return []
        server = max(servers, key=lambda argv: "gunicorn" in (word.value for word in argv))
        # Imports and plain calls can change neither the command nor its variables.
        is_plain = is_alone and all(
            isinstance(each, ast.Import | ast.ImportFrom)
            or (isinstance(each, ast.Expr) and each.value in calls)
            for each in self._module.body
        )
        keywords = {keyword.arg for call in calls for keyword in call.keywords}
        is_sure = is_plain and not servers[1:] and keywords.isdisjoint(("env", "cwd", None))
        why = "" if is_sure else f"{self._path} starts this server as written"
        migrations = [argv for line, argv in lines.items() if re.search(" migrate |alembic ", line)]
        return [[assuming(word, why) for word in argv] for argv in (*migrations, server)]

    def _word(self, node: ast.expr, depth: int = 0) -> Text:
        origin = self._text.origin.at(node.lineno, node.col_offset + 1, 0)
        match node if depth < 5 else None:
            case ast.Constant(value):
                return Text(str(value), origin)
            case ast.Attribute(ast.Name("sys"), "executable"):
                return Text("python", origin)
            case ast.Name(name) if len(self._named.get(name, ())) == 1:
                return self._word(self._named[name][0], depth + 1)
            case ast.FormattedValue(inner) | ast.Call(ast.Name("str" | "int"), [inner]):
                return self._word(inner, depth + 1)
            case ast.JoinedStr(values) if len(values) < 20:
                parts = [self._word(each, depth + 1) for each in values]
                return Text.built("".join(part.value for part in parts), origin, parts)
            case ast.Call(getter, [ast.Constant(str(name)), *default]):
                if ast.unparse(getter) in _GETS_VARIABLE and (name in self._variables or default):
                    return self._variables.get(name) or self._word(default[0], depth + 1)
        return Text(HOLE, origin, gaps=(Gap(f"it is worked out at run time in {self._path}"),))
