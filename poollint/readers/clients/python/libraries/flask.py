"""Flask's configuration, and the engines that Flask-SQLAlchemy makes from it."""

import re

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import default_of
from poollint.readers.clients.python.conversions import as_string, as_text
from poollint.readers.clients.python.interpreter import attributes, modules, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import Call, Instance, Note
from poollint.readers.clients.python.libraries.documents import contents, is_not_there, parsed
from poollint.readers.clients.python.libraries.sessions import check_out, handle_of
from poollint.readers.clients.python.libraries.sqlalchemy import open_engine
from poollint.readers.clients.python.pools.arguments import keywords_in
from poollint.readers.clients.python.pools.engines import options_from_config
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
    is_missing,
    is_none,
    one_of,
    options_of,
    string,
    truth,
    unknown_because,
)

_OLD_KEYS = {
    f"SQLALCHEMY_{name.upper()}": name
    for name in ("pool_size", "max_overflow", "pool_timeout", "pool_recycle")
}
_PRODUCT = "Flask-SQLAlchemy"


@model("flask.Flask.__init__ quart.Quart.__init__")
def _application(call: Call) -> Value:
    if isinstance(call.receiver, Instance):
        call.receiver.table["config"] = Dict(kind="flask.Config")
        call.machine.shared["flask"] = call.receiver
    return NONE


@getter("flask.current_app quart.current_app")
def _current_app(machine: Machine, _: Value) -> Value:
    return Instance(kind="flask.proxy")


@getter("flask.proxy.config")
def _current_config(machine: Machine, _: Value) -> Value:
    return attributes.attribute(machine, machine.shared.get("flask", Unknown()), "config")


def _load(call: Call, source: Value) -> Value:
    def upper(option: Value) -> Value:
        found = attributes.members(option)
        if isinstance(option, Instance):
            found |= {
                name: attributes.attribute(call.machine, option, name)
                for name, value in found.items()
                if name is not REST and not is_missing(value)
            }
        kept = (name for name in found if name is REST or str(name).isupper())
        return dict_of({name: modules.force(call.machine, found[name]) for name in kept})

    if isinstance(call.receiver, Dict):
        settings = one_of([upper(option) for option in options_of(source)], source.trace, True)
        operators.update(call.machine, call.receiver, settings.traced(source.trace.influence))
    return Const(True)


@model("flask.Config.from_object")
def _from_object(call: Call) -> Value:
    source = call.arg(0, "obj")
    if string(source):
        source = modules.imported(call.machine, string(source)).traced(source.trace.influence)
    return _load(call, Unknown(trace=source.trace) if isinstance(source, Const) else source)


@model("flask.Config.from_mapping")
def _from_mapping(call: Call) -> Value:
    _load(call, call.arg(0, default=Dict()))
    return _load(call, call.keywords)


@model("flask.Config.from_pyfile flask.Config.from_envvar flask.Config.from_file")
def _from_file(call: Call) -> Value:
    machine, path = call.machine, call.arg(0)
    if call.name == "from_envvar":
        path = machine.environ.get(string(path))
    module = machine.here.table.get("__file__", NONE)
    beside = operators.path_of([module, Const(".."), path], path.origin)
    text = contents(machine, beside) or contents(machine, path)
    if text is None or not string(text):
        is_optional = text is None and truth(call.keywords.get("silent"))
        if is_none(path) or (is_optional and is_not_there(machine, path)):
            return NONE
        return _load(call, unknown_because("a configuration file is not in sight"))
    if call.name == "from_file":
        library = {"toml": "tomllib", "json": "json"}.get(string(path)[-4:], "yaml")
        return _load(call, parsed(text, library))
    return _load(call, modules.run_text(machine, as_text(text)))


@model("flask.Config.from_prefixed_env")
def _from_environment(call: Call) -> Value:
    machine, prefix = call.machine, string(call.arg(0, "prefix", Const("FLASK"))) + "_"
    for name in sorted(n for n in machine.environ.entries() if str(n).startswith(prefix)):
        text, owner = machine.environ.get(name), call.receiver
        *outer, key = name.removeprefix(prefix).split("__")
        for part in outer:
            inner = attributes.look_up_item(machine, owner, Const(part), Dict())
            attributes.set_item(machine, owner, Const(part), inner)
            owner = inner
        value = parsed(text, "json")
        if isinstance(value, Const):
            value = text.but(value=value.value)
        value = text if isinstance(value, Unknown) else value
        attributes.set_item(machine, owner, Const(key), value)
    return Const(True)


@model("flask_sqlalchemy.SQLAlchemy.__init__")
def _extension(call: Call) -> Value:
    if isinstance(call.receiver, Instance):
        engine = handle_of(NONE)
        session = call.machine.shared["session"] = engine.but(lease=engine.table.born)
        call.receiver.table.update(
            options=call.keywords.get("engine_options"), session=session, engine=engine
        )
    return NONE if is_none(call.arg(0, "app")) else _init_app(call)


@getter("flask_sqlalchemy.Model.query")
def _query(machine: Machine, _: Value) -> Value:
    check_out(machine, handle_of(machine.shared.get("session", NONE)), machine.here.origin)
    return Unknown("flask_sqlalchemy.Query()")


@model("flask_sqlalchemy.SQLAlchemy.init_app")
def _init_app(call: Call) -> Value:
    machine = call.machine
    config = keywords_in(attributes.attribute(machine, call.arg(0, "app"), "config"))
    own = keywords_in(attributes.attribute(machine, call.receiver, "options"))
    configured = keywords_in(config.get("SQLALCHEMY_ENGINE_OPTIONS"))
    url, binds = config.get("SQLALCHEMY_DATABASE_URI"), keywords_in(config.get("SQLALCHEMY_BINDS"))
    recent = machine.versions.at_least("flask-sqlalchemy", 3)
    old = {key: v for key, v in config.entries().items() if key in _OLD_KEYS and not is_none(v)}
    engines = {str(name): bind for name, bind in binds.entries().items()}
    if not (is_none(url) and engines):
        engines = {"": url} | engines
    for name, bind in engines.items():
        target = bind.get("url") if isinstance(bind, Dict) else bind
        if recent is False:
            layers = [dict_of({_OLD_KEYS[key]: old[key] for key in old}), configured, own]
        else:
            layers = [own, bind if isinstance(bind, Dict) else Dict() if name else configured]
        given = _defaults(target, recent, doubted=[_OLD_KEYS[key] for key in old if recent is None])
        for layer in layers:
            operators.update(machine, given, layer)
        if _has_hooks(call.receiver):
            given.trace = Trace(assumed="the subclass of SQLAlchemy leaves the pool's options")
        options = options_from_config(given, "", call.origin, Dict())
        engine = open_engine(call, target, options, name)
        if not name:
            for part in ("session", "engine"):
                handle_of(attributes.attribute(machine, call.receiver, part)).client = engine.client
            for key in old if recent is not False else ():
                machine.notes.append(Note(_dropped(key, old[key], recent), engine.client))
    return NONE


def _has_hooks(extension: Value) -> bool:
    return any(re.match("_?apply_|.*_engine$", str(name)) for name in attributes.members(extension))


def _defaults(url: Value, recent: bool | None, doubted: list[str]) -> Dict:
    defaults = dict.fromkeys(doubted, MISSING.traced(Trace(assumed=f"{_PRODUCT} is 3.0 or later")))
    if as_string(url).value.startswith("mysql"):
        mysql = {"pool_recycle": 7200} | ({"pool_size": 10} if recent is False else {})
        defaults |= {name: Const(n, True, origin=default_of(_PRODUCT)) for name, n in mysql.items()}
    return dict_of(defaults)


def _dropped(key: str, value: Value, recent: bool | None) -> Problem:
    message = f"{key} does nothing, since {_PRODUCT} 3.0 dropped it"
    cure = Remedy(f'set "{_OLD_KEYS[key]}" in SQLALCHEMY_ENGINE_OPTIONS instead')
    doubt = "" if recent else f"{_PRODUCT} is 3.0 or later"
    return Problem(Trouble.IGNORED, message, value.origin, cure, key, doubt)
