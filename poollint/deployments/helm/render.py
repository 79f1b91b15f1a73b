"""Renders a chart with the real helm."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import orjson

from poollint.deployments.database_use import (
    UNRELATED,
    WORKLOAD_WORDS,
    is_bystander,
    mentions_database,
    reach_of,
)
from poollint.deployments.helm.blanks import blank_addresses, with_address
from poollint.deployments.helm.chart import Chart, Dependency, load_chart, parsed
from poollint.deployments.helm.failures import (
    ACTION,
    LOOKS_UP,
    ROUTINELY_UNSET,
    awaited,
    explain,
    template_named,
)
from poollint.deployments.helm.salvage import Salvage
from poollint.deployments.helm.template import Release, run_template
from poollint.deployments.workbench import RefusedError, Rendered, Workbench
from poollint.model.finding import InputError, Problem, partly_checked
from poollint.model.origin import Inline, Keys, Origin, Recipe, in_file
from poollint.model.text import HOLE
from poollint.parsing.decoding import decode
from poollint.parsing.scalars import map_scalars
from poollint.sources.cache import digest
from poollint.sources.objects import PARTLY_RENDERED, Json, dig, items, merged, string, strings

MAX_UNSET_VALUES = 50
_ABSENT = "a dependency of a chart is not in its charts directory"
_PULL = "run `poollint pull` first, or `helm dependency build` in the chart"
_SERVERS = ("postgresql", "postgres", "mysql", "mariadb")
_UNGIVEN = "a template needs values that only its installer has"
_GIVE = "list its values under environments in poollint.yaml; `helm template` shows what it lacks"
_ASK = "pipe the output of `helm template --dry-run=server` to `poollint check -`"


class _Missing(NamedTuple):
    """A dependency that is switched on but absent."""

    owner: Chart
    keys: tuple[str, ...]  # under which the owner's values go
    dependency: Dependency

    def defaults(self, values: Json) -> list[tuple[str, ...]]:
        """The unset values of its own that its parent's templates print, and never test."""
        printed, tested = set[str](), set[str]()
        use = re.compile(rf"\.Values\.({re.escape(self.dependency.alias)}(?:\.\w+)+)")
        own = f".Values.{self.dependency.alias}.".encode()
        texts = (d for n, d in self.owner.files.items() if n.startswith("templates/") and own in d)
        for text in map(decode, texts):
            for action in filter(use.search, ACTION.findall(text)):
                is_test = re.search(r"\b(?:if|with|range|ternary|toYaml|tpl|dict)\b", action)
                is_test = is_test or re.search(r"^(?!.*printf).*\bdefault\b", action)
                (tested if is_test else printed).update(use.findall(action))
        inner = {path.rpartition(".")[0] for path in printed | tested}
        found = ((*self.keys, *path.split(".")) for path in sorted(printed - tested - inner))
        return [keys for keys in found if dig(values, *keys) is None]

    def problem(self, values: Json) -> Problem:
        body, alias = self.dependency.body, self.dependency.alias
        name, own = string(body, "name"), dig(values, *self.keys, alias)
        matters = mentions_database(name, own)
        return partly_checked(
            self.owner.path_of("Chart.yaml"),
            f"the dependency {alias} is not in its charts directory",
            self.dependency.origin,
            _PULL,
            aspect=alias,
            assumed="" if matters else UNRELATED,
            is_harmless=not matters and (is_bystander(name) or self.dependency.has_stand_in),
            cause=_ABSENT,
            is_stock_server=name in _SERVERS and not re.search("(?i)max.?connections", repr(own)),
            given=digest(repr((body, own, values.get("global")))).hex(),
        )


def render_chart(bench: Workbench, recipe: Recipe) -> tuple[list[Rendered], Recipe]:
    """The chart's objects, and the recipe with the values that turned out to be unset."""
    chart = load_chart(bench, recipe.path)
    if not recipe.has_defaults:
        chart.files.pop("values.yaml", None)
    layers = [_values_file(bench, path) for path in recipe.files]
    layers += [_inline_values(inline) for inline in recipe.inline if inline.role == "values"]
    is_whole = not any(member.missing for member in chart.family().values())
    given = {} if is_whole else _merged(chart, layers, recipe)
    missing = _missing(chart, given)
    bench.has_all = True
    salvage = Salvage(chart, _release_name(recipe, chart), recipe.namespace or "default")
    # An absent dependency takes its helpers and default values with it.
    first, cure = None, _PULL if missing else _GIVE
    while True:
        try:
            rendered = _template(chart, layers, recipe, HOLE)
            break
        except RefusedError as refusal:
            values = _merged(chart, layers, recipe)
            defaults = [keys for absent in missing for keys in absent.defaults(values)]
            if not set(defaults) <= set(recipe.unset):
                recipe = recipe._replace(unset=(*recipe.unset, *defaults))
                continue
            wanted = awaited(chart, refusal.complaint, values)
            if wanted and len(recipe.unset) <= MAX_UNSET_VALUES:
                recipe = recipe._replace(unset=(*recipe.unset, *wanted))
                named = ((".".join(keys), origin) for keys, origin in wanted.items())
                bench.problems += (_unset(*e) for e in named if not ROUTINELY_UNSET.search(e[0]))
                continue
            error = explain(chart, refusal.complaint, _cure(recipe))
            if error.is_fault and not first:
                raise error from None
            first = first or error
            if not salvage.repair(refusal.complaint):
                first.cure = cure
                raise first from None
    bench.problems += (absent.problem(given) for absent in missing)
    if not (recipe.files or recipe.inline):
        rendered, recipe = _given_an_address(rendered, chart, recipe)
    rendered = _doubting_switches(rendered, chart, layers, recipe)
    if recipe.unset or first:
        rendered = _without_made_up_numbers(rendered, chart, layers, recipe)
    if first:
        bench.problems.append(_salvaged(bench, recipe, first, cure, salvage))
        doubt = PARTLY_RENDERED
        rendered = [o._replace(assumed=doubt) if o.path in salvage.doubted else o for o in rendered]
    return rendered, recipe


def _given_an_address(
    rendered: list[Rendered], chart: Chart, recipe: Recipe
) -> tuple[list[Rendered], Recipe]:
    """Bare values that name no database would hide its clients. Any installer gives one."""
    if blanks := blank_addresses(_merged(chart, [], recipe)):
        given = recipe._replace(unset=(*recipe.unset, *blanks))
        doubt = f"the installer sets {'.'.join(blanks[0])}"
        with suppress(RefusedError, InputError):
            if filled := with_address(rendered, _template(chart, [], given, HOLE), doubt):
                return filled, given
    return rendered, recipe


def _salvaged(
    bench: Workbench, recipe: Recipe, error: InputError, cure: str, salvage: Salvage
) -> Problem:
    cause = _ABSENT if cure == _PULL else _UNGIVEN
    if str(error) == LOOKS_UP:
        cause, cure = LOOKS_UP, _ASK
    chart, values = recipe.path or ".", recipe.files[-1] if recipe.files else ""
    problem = partly_checked(f"the chart in {chart}", str(error), error.origin, cure, cause=cause)
    problem.subject, problem.aspect = chart, values
    problem.assumed = "" if bench.may_matter() else UNRELATED
    # A hole carries its own doubt. Only a template that was cut can hide a workload.
    has_workload = WORKLOAD_WORDS.search("\n".join(salvage.doubted.values()).encode())
    # A published chart may well refuse its bare values, and its workloads are still counted.
    is_bare = cause == _UNGIVEN and not (recipe.files or recipe.inline or salvage.has_lost_output)
    problem.is_harmless = is_bare or not has_workload
    if not has_workload or not any(map(reach_of, bench.inputs.values())):
        problem.reach = None
    else:
        problem.given = digest(*bench.inputs.values(), *(i.json for i in recipe.inline)).hex()
    return problem


def _values_file(bench: Workbench, path: str) -> Json:
    try:
        data = bench.read(path)
    except InputError as error:
        # Its name is often made from a value that only the installer has.
        raise InputError(f"a values file cannot be read ({error})", error.origin, _GIVE) from None
    return _load_values(data, path)


def _load_values(data: bytes, path: str) -> Json:
    documents = [body for body in parsed(data, path) if body is not None]
    if not all(isinstance(body, dict) for body in documents):
        raise InputError("its values are not a mapping", in_file(path), is_fault=True)
    return reduce(merged, documents, {})


def _inline_values(inline: Inline) -> Any:
    body = orjson.loads(inline.json)
    try:
        return _load_values(body.encode(), "") if isinstance(body, str) else body
    except InputError as error:
        raise InputError(f"in the values that it is given, {error}", inline.origin) from None


def _template(
    chart: Chart, layers: list[Any], recipe: Recipe, stand_in: str, switch: str = "true"
) -> list[Rendered]:
    settings, switches = [], _switches(chart, recipe)
    for name, value, is_string in _parameters(recipe):
        value = switch if name in switches else value
        escaped = value if value.startswith("{") else re.sub(r"(?<!\\),", r"\\,", value)
        settings.append(("--set-string" if is_string else "--set", f"{name}={escaped}"))
    layers = [*layers, *(_nest(keys, stand_in) for keys in recipe.unset)]
    name, namespace = _release_name(recipe, chart), recipe.namespace or "default"
    rendered = []
    for source, output in run_template(Release(chart, name, namespace, layers, settings)):
        template = template_named(chart, source)
        output = output.replace(b"%!s(<nil>)", HOLE.encode())  # printf's word for an unset value
        path = template.chart.path_of(template.file)
        try:
            rendered += [Rendered(body, path) for body in parsed(output, path)]
        except InputError as error:  # its line is one of the output, not of the template
            raise InputError(str(error), template.origin, _cure(recipe), is_fault=True) from None
    return [one for one in rendered if _is_installed(one.body)]


def _switches(chart: Chart, recipe: Recipe) -> list[str]:
    """The booleans that are set at install time. Many functions refuse a string for one."""
    names = (name for name, value, _ in _parameters(recipe) if value == HOLE)
    return [n for n in names if type(dig(chart.mapping_in("values.yaml"), *n.split("."))) is bool]


def _doubting_switches(
    rendered: list[Rendered], chart: Chart, layers: list[Any], recipe: Recipe
) -> list[Rendered]:
    """Each is taken to be on. A render with them off shows which objects depend on that."""
    if not (switches := _switches(chart, recipe)):
        return rendered
    others = []
    with suppress(RefusedError):
        others = _template(chart, layers, recipe, HOLE, "false")
    doubt = f"the installer switches on {', '.join(switches)}"
    return [one if one in others else one._replace(assumed=doubt) for one in rendered]


def _release_name(recipe: Recipe, chart: Chart) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", (recipe.release or chart.name).lower())
    return name[:53].strip("-") or "release"


def _is_installed(body: Any) -> bool:
    """Hooks that run for tests, rollbacks or removal are no part of a running release."""
    hook = string(body, "metadata", "annotations", "helm.sh/hook")
    return not hook or "install" in hook or "upgrade" in hook


def _parameters(recipe: Recipe) -> list[tuple[str, str, bool]]:
    return [
        (string(one, "name"), str(one.get("value", "")), one.get("forceString") is True)
        for listed in recipe.given("parameters")
        for _, one in items(listed)
    ]


def _nest(keys: tuple[str, ...], value: Any) -> Any:
    return reduce(lambda inner, key: {key: inner}, reversed(keys), value)


def _merged(chart: Chart, layers: list[Any], recipe: Recipe) -> Json:
    """The values that templates see, near enough to tell what is unset or switched off."""
    family = reversed(chart.family().items())
    defaults = [_nest(keys, member.mapping_in("values.yaml")) for keys, member in family]
    parameters = [
        _nest(tuple(name.split(".")), {"true": True, "false": False}.get(value.lower(), value))
        for name, value, _ in _parameters(recipe)
    ]
    unset = [_nest(keys, HOLE) for keys in recipe.unset]
    return reduce(merged, [*defaults, *layers, *parameters, *unset], {})


def _missing(chart: Chart, values: Json) -> list[_Missing]:
    return [
        _Missing(member, keys, dependency)
        for keys, member in chart.family().items()
        for dependency in member.missing
        if _is_enabled(dependency.body, dig(values, *keys), values)
    ]


def _is_enabled(dependency: Json, own: Any, values: Json) -> bool:
    for condition in string(dependency, "condition").split(","):
        keys = condition.strip().split(".")
        if isinstance(found := dig(values if keys[0] == "global" else own, *keys), bool):
            return found
    tags = [dig(values, "tags", tag) for _, tag in strings(dependency, "tags")]
    return True in tags or False not in tags


def _cure(recipe: Recipe) -> str:
    values = "".join(f" -f {path}" for path in recipe.files)
    return (
        f"run `helm template {recipe.path or '.'}{values}` for helm's own message, and correct it"
    )


def _unset(name: str, origin: Origin) -> Problem:
    """It is harmless, since a figure or an address that needs the value says so."""
    why = f"it requires {name}, which is not set"
    problem = partly_checked(origin.path or "", why, origin, _GIVE, aspect=name, cause=_UNGIVEN)
    return replace(problem, assumed=f"{name} is not given at install time", is_harmless=True)


def _without_made_up_numbers(
    rendered: list[Rendered], chart: Chart, layers: list[Any], recipe: Recipe
) -> list[Rendered]:
    """`int` turns an unknown value into 0. A render with another value shows where that went."""
    texts = (data for member in chart.family().values() for data in member.files.values())
    if not (recipe.unset or any(HOLE.encode() in data for data in texts)):
        return rendered
    for member in chart.family().values():
        member.files = {n: d.replace(HOLE.encode(), b"7") for n, d in member.files.items()}
    try:
        others = _template(chart, layers, recipe, "7")
    except RefusedError:
        others = []
    if len(others) != len(rendered):
        doubt = "values that are given at install time do not change it"
        return [one._replace(assumed=doubt) for one in rendered]

    def compare(one: Rendered, other: Rendered) -> Rendered:
        def blank(keys: Keys, value: Any) -> Any:
            mine, theirs = (re.split(r"(\d+)", str(v)) for v in (value, dig(other.body, *keys)))
            if mine == theirs or mine[::2] != theirs[::2]:
                return value
            return "".join(a if a == b else HOLE for a, b in zip(mine, theirs, strict=True))

        return one._replace(body=map_scalars(one.body, blank))

    return list(map(compare, rendered, others))
