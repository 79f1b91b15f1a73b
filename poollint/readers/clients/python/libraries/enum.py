"""Enumerations."""

from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import Call, Class, Member
from poollint.readers.clients.python.values import (
    Const,
    Unknown,
    Value,
    plain,
    same,
    unknown_because,
)

_BASES = ("enum.Enum", "enum.StrEnum", "enum.IntEnum")


@model(*(f"{base}.__init_subclass__" for base in _BASES))
def _define(call: Call) -> Value:
    cls = call.receiver
    if isinstance(cls, Class):
        last: object = 0
        for name, value in list(cls.table.items()):
            if isinstance(value, Unknown) and value.name == "enum.auto()":
                following = last + 1 if isinstance(last, int) else None
                value = Const(name.lower() if cls.kind == "enum.StrEnum" else following)
            if isinstance(value, Const) and not name.startswith("_"):
                cls.table[name] = Member(**vars(value.but(name=name, cls=cls)))
                last = value.value
    return cls


@model(*(f"{base}.__new__" for base in _BASES))
def _look_up(call: Call) -> Value:
    member = member_of(call.receiver, call.arg(0))
    if not isinstance(member, Member):
        call.machine.risk()
    return member


def member_of(cls: Value, value: Value) -> Value:
    """The member with that value, placed where the value was set."""
    if not isinstance(cls, Class) or plain(value) is None:
        return value
    for member in cls.table.values():
        if isinstance(member, Member) and same(member, value):
            return Member(**vars(value.but(name=member.name, cls=cls)))
    return unknown_because(f"{cls.name} has no member for the value", value.origin)


@getter("const.value list.value")
def _value(machine: Machine, member: Value) -> Value:
    fields = {key: each for key, each in vars(member).items() if key not in ("name", "cls")}
    return Const(**fields) if isinstance(member, Member) else member


@getter("const.name")
def _name(machine: Machine, member: Value) -> Value:
    return Const(member.name, trace=member.trace) if isinstance(member, Member) else Unknown()
