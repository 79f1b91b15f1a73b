"""The parts of the standard library that configuration is commonly built with."""

from __future__ import annotations

import re

from poollint.readers.python.interpreter import (
    attributes,
    calls,
    modules,
    operators,
)
from poollint.readers.python.interpreter.machine import Machine
from poollint.readers.python.interpreter.models import each, getter, model
from poollint.readers.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Function,
    Instance,
)
from poollint.readers.python.libraries.containers import copied
from poollint.readers.python.values import (
    MAX_NESTED_ITEMS,
    MISSING,
    NONE,
    Const,
    Dict,
    Table,
    Unknown,
    Value,
    as_string,
    as_switch,
    dict_of,
    filled,
    from_text,
    is_missing,
    options_of,
    plain,
    seq_of,
    string,
    unknown_because,
)

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_SECONDS_IN = {"days": 86400, "seconds": 1, "minutes": 60, "hours": 3600, "milliseconds": 0.001}


@getter("os.environ")
def _environ(machine: Machine, _: Value) -> Value:
    return machine.environ


@model("os.getenv")
def _getenv(call: Call) -> Value:
    name, default = call.arg(0, "key"), call.arg(1, "default")
    return attributes.look_up_item(call.machine, call.machine.environ, name, default)


@model("os.path.expandvars")
def _expand(call: Call) -> Value:
    def variable(match: re.Match[str]) -> Value:
        return call.machine.environ.get(match[1] or match[2], Const(match[0]))

    text = as_string(call.arg(0))
    return operators.substituted(text, _VARIABLE, variable, text.origin)


@getter("sys.argv")
def _argv(machine: Machine, _: Value) -> Value:
    return seq_of([Const(machine.launch.program), *map(from_text, machine.launch.words)])


@getter("typing.TYPE_CHECKING typing_extensions.TYPE_CHECKING")
def _type_checking(machine: Machine, _: Value) -> Value:
    return Const(False)


@getter("sys.modules")
def _modules(machine: Machine, _: Value) -> Value:
    """Code looks here to tell whether it runs under pytest."""
    return Dict()


@model("os.cpu_count multiprocessing.cpu_count psutil.cpu_count os.sched_getaffinity")
@model("os.process_cpu_count")
def _cpu_count(call: Call) -> Value:
    return unknown_because("it follows the node's CPU count, whatever the pod's limit", call.origin)


@model("contextlib.contextmanager contextlib.asynccontextmanager contextlib.closing")
@model(each("urllib", "quote quote_plus unquote"), "textwrap.dedent types.MappingProxyType")
@model("asyncio.run asyncio.wait_for asyncio.shield")
def _first_argument(call: Call) -> Value:
    value = call.arg(0)
    # Quoting is what keeps a password from being taken for part of the host.
    is_quoted = "quote" in call.name and isinstance(value, Const)
    return (
        as_string(value).but(value=re.sub("[@:/?]", "_", as_string(value).value))
        if is_quoted
        else value
    )


@model("typing.cast")
def _cast(call: Call) -> Value:
    return call.arg(1)


@model("copy.copy copy.deepcopy")
def _copy(call: Call) -> Value:
    return copied(call.arg(0), MAX_NESTED_ITEMS if call.name.endswith("deepcopy") else 0)


@model("functools.lru_cache functools.cache async_lru.alru_cache")
@model("cachetools.cached aiocache.cached *.cache_resource")
def _cache(call: Call) -> Value:
    function = call.arg(0)
    return function.but(cache=Table()) if isinstance(function, Function) else Builtin(_cache)


@model("functools.partial")
def _partial(call: Call) -> Value:
    def complete(later: Call) -> Value:
        keywords = dict_of(call.keywords.table | later.keywords.table)
        return calls.call(
            call.arg(0), call.with_args(*call.args[1:], *later.args, keywords=keywords)
        )

    return Builtin(complete, kind="partial")


@model("importlib.import_module")
def _import_module(call: Call) -> Value:
    name, package = string(call.arg(0, "name")), string(call.arg(1, "package"))
    if not name:
        call.machine.runs_unseen_code = True
        return call.unknown()
    return modules.named(call.machine, package + name if name.startswith(".") else name)


@model("*.import_string *.import_from_string")
def _import_string(call: Call) -> Value:
    name = string(call.arg(0))
    return modules.imported(call.machine, name) if name else call.unknown()


@model("enum.Enum.__new__ enum.StrEnum.__new__ enum.IntEnum.__new__")
def _member(call: Call) -> Value:
    return call.arg(0)


@model("types.SimpleNamespace argparse.Namespace")
def _namespace(call: Call) -> Value:
    return Instance(Table(call.keywords.entries()))


@model("datetime.timedelta")
def _timedelta(call: Call) -> Value:
    amounts = {unit: plain(value) for unit, value in call.keywords.table.items()}
    if call.args or not all(
        u in _SECONDS_IN and isinstance(n, int | float) for u, n in amounts.items()
    ):
        return call.unknown()
    seconds = sum(_SECONDS_IN[unit] * amount for unit, amount in amounts.items())
    total = operators.computed(seconds, call.origin, *call.everything)
    return Instance(Table({"total_seconds": Builtin(lambda _: total)}))


@model("distutils.strtobool")
def _strtobool(call: Call) -> Value:
    return as_switch(call.arg(0))


@model("re.sub")
def _substitute(call: Call) -> Value:
    """Only for the plain patterns that rewrite a URL's scheme, so no pattern can run for long."""
    pattern, replacement, text = string(call.arg(0)), string(call.arg(1)), call.arg(2)
    is_plain = re.fullmatch(r"\^?(?:[\w:/]|\\\+){1,40}", pattern) and len(replacement) < 99
    if not (is_plain and isinstance(text, Const)):
        return call.unknown()
    result = re.sub(pattern, lambda _: replacement, as_string(text).value)
    return operators.computed(result, text.origin, text)


@model("dataclasses.dataclass pydantic.dataclass attr.s attr.define attrs.define attrs.frozen")
def _dataclass(call: Call) -> Value:
    cls = call.arg(0)
    if not isinstance(cls, Class):
        return Builtin(_dataclass)
    cls.table.setdefault("__init__", Builtin(_initialise_fields))
    return cls


@model("dataclasses.field attr.ib attr.field attrs.field")
def _field(call: Call) -> Value:
    return call.keywords.but(kind="field")


def _fields_of(cls: Class) -> list[str]:
    return list(dict.fromkeys(name for each in reversed(cls.lineage) for name in each.annotations))


def declaration(cls: Class, name: str) -> Value:
    return next((each.table[name] for each in cls.lineage if name in each.table), MISSING)


def as_field(declared: Value) -> Dict:
    """The arguments of a field() or Field(); any other declaration is just a default."""
    if isinstance(declared, Dict) and declared.kind == "field":
        return declared
    return dict_of({"default": declared})


def default_in(declared: Value, call: Call) -> Value:
    field = as_field(declared)
    factory = field.table.get("default_factory") or field.table.get("factory")
    return calls.call(factory, call.with_args()) if factory else field.get("default", MISSING)


@model("typing.NamedTuple.__init__")
def _initialise_fields(call: Call) -> Value:
    instance = call.receiver
    if isinstance(instance, Instance) and instance.cls:
        for position, name in enumerate(_fields_of(instance.cls)):
            value = call.arg(position, name, MISSING)
            if any(map(is_missing, options_of(value))):
                default = default_in(declaration(instance.cls, name), call)
                value = filled(value, filled(default, Unknown()))
            instance.table[name] = value
        if hook := attributes.defined(call.machine, instance, "__post_init__"):
            calls.call(hook, call.with_args())
    return NONE


@model("dataclasses.asdict")
def _asdict(call: Call) -> Value:
    value = call.arg(0)
    return dict_of(value.table) if isinstance(value, Instance) else call.unknown()


@model("dataclasses.replace")
def _replace(call: Call) -> Value:
    value = copied(call.arg(0))
    if isinstance(value, Instance):
        value.table.update(call.keywords.entries())
    return value
