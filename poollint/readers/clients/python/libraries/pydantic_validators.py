"""The functions that pydantic passes a model's input, its fields and the finished model through."""

from poollint.readers.clients.python.interpreter import attributes, calls, operators
from poollint.readers.clients.python.interpreter.models import each, last_name, model
from poollint.readers.clients.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Function,
    Instance,
)
from poollint.readers.clients.python.libraries.pydantic_fields import Field
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Table,
    Value,
    dict_of,
    seq_of,
    string,
    truth,
)


@model(each("pydantic", "field_validator validator model_validator root_validator"))
def _validator(call: Call) -> Value:
    def mark(applied: Call) -> Value:
        function, get = applied.arg(0), call.keywords.get
        if not isinstance(function, Function):
            return function
        is_before = string(get("mode")) == "before" or truth(get("pre"))
        function.table.update(
            validates=seq_of(arg for arg in call.args if isinstance(arg, Const)),
            stage=Const("before" if is_before else "after"),
            always=get("always"),
            version_1=Const(last_name(call.name) == "validator"),
        )
        is_method = last_name(call.name) == "model_validator" and not is_before
        return function if is_method else function.but(flavour="classmethod")

    return mark(call) if isinstance(call.arg(0), Function) else Builtin(mark)


@model("pydantic.BeforeValidator pydantic.AfterValidator")
def _annotation(call: Call) -> Value:
    stage = last_name(call.name).removesuffix("Validator").lower()
    return Builtin(lambda applied: calls.call(call.arg(0), applied), kind=stage)


class Validators:
    def __init__(self, call: Call, instance: Instance, cls: Class) -> None:
        self._call, self._instance, self._cls = call, instance, cls
        members = attributes.members(cls).values()
        self._all = [f for f in members if isinstance(f, Function) and "validates" in f.table]
        self.sees_input = bool(self._at("before", ""))

    def _at(self, stage: str, field: str) -> list[Function]:
        """With no field, those of the whole model."""
        return [
            each
            for each in self._all
            if string(each.table["stage"]) == stage
            and field in ([*map(string, operators.listed(each.table["validates"]))] or [""])
        ]

    def _run(self, validator: Value, *args: Value) -> Value:
        if isinstance(validator, Function):
            validator = validator.but(receiver=self._cls if validator.flavour else self._instance)
        return calls.call(validator, self._call.with_args(*args))

    def on_input(self, given: Dict) -> Dict:
        for validator in self._at("before", ""):
            result = self._run(validator, given)
            doubted = dict_of({REST: MISSING.traced(operators.OVERWRITABLE), **given.table})
            given = result if isinstance(result, Dict) else doubted
        return given

    def on_field(self, field: Field, value: Value, is_default: bool) -> Value:
        """A model leaves its defaults unvalidated unless it is told otherwise."""
        is_skipped = is_default and not truth(field.arguments.get("validate_default"))
        for stage in ("before", "after"):
            for extra in field.extras:
                if extra.kind == stage and not is_skipped:
                    value = self._run(extra, value)
            for validator in self._at(stage, field.name):
                if not is_skipped or truth(validator.table["always"]):
                    value = self._run(validator, value, self._so_far(validator, field))
            value = field.coerced(value) if stage == "before" else value
        return value

    def _so_far(self, validator: Function, field: Field) -> Value:
        """Version 1 passes the fields so far, and version 2 an object that has them as `data`."""
        values = dict_of(self._instance.table)
        info = Instance(Table({"data": values, "field_name": Const(field.name)}))
        return values if truth(validator.table["version_1"]) else info

    def on_model(self) -> None:
        if hook := attributes.defined(self._call.machine, self._instance, "model_post_init"):
            calls.call(hook, self._call.with_args(NONE))
        for validator in self._at("after", ""):
            # Version 1 is given a dict of the fields, so share the instance's own table.
            self._run(validator, Dict(self._instance.table))
