"""Counts in Kubernetes objects, read as strictly as the API server reads them."""

from typing import Any

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Keys, Origin, default_of
from poollint.model.quantity import Quantity, Setting, assumed, known, unknown
from poollint.model.text import HOLE
from poollint.parsing.regex import lazy_regex
from poollint.sources.objects import KubeObject, dig, mapping

KUBERNETES = default_of("Kubernetes")
# envsubst, Helm, sed and the like fill these in before the API server sees them.
PLACEHOLDER = lazy_regex(rf"[${{<@#{HOLE}]|^%|^_*[A-Z][A-Z\d_]*$")
# Where a slip of indentation can leave a field of a workload.
_WRONG_DEPTHS = (
    (),
    ("metadata",),
    ("spec",),
    ("spec", "selector"),
    ("spec", "strategy"),
    ("spec", "template"),
    ("spec", "template", "spec"),
)
_MAX_COUNT = 2**31 - 1


def whole(value: Any) -> int | None:
    is_number = type(value) is int or (type(value) is float and value.is_integer())
    return int(value) if is_number and 0 <= value <= _MAX_COUNT else None


def count_at(
    obj: KubeObject,
    keys: Keys,
    default: int | None,
    problems: list[Problem],
    minimum: int = 1,
    whose: Origin = KUBERNETES,
) -> Quantity:
    """A `default` of None makes the field required. `minimum` is the least that a remedy offers."""
    name, value = obj.spelt(str(keys[-1])), dig(obj.body, *keys)
    origin, setting = obj.origin.child(*keys), Setting(name, minimum=minimum)
    if (number := whole(value)) is not None:
        return known(number, origin, setting).assuming(obj.assumed)
    if value is None:
        misspelt = report_misspelling(obj, keys, problems)
        if default is not None and not misspelt:
            return known(default, whose, setting).assuming(obj.assumed)
        if not misspelt:
            problems.append(refused(obj, origin, name, "is missing", f"set {name}"))
    elif isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        problems.append(refused(obj, origin, name, "is text", "remove the quotes"))
        return assumed(int(value), f"{name} of {obj.id} is corrected", origin, setting)
    elif isinstance(value, dict) or (isinstance(value, str) and PLACEHOLDER.search(value)):
        return unknown(f"{name} of {obj.kind} {obj.id} is filled in later", origin, setting)
    else:
        problems.append(refused(obj, origin, name, "is not a count", "write a whole number"))
    return unknown(f"{name} of {obj.kind} {obj.id} is not valid", origin, setting)


def report_misspelling(obj: KubeObject, keys: Keys, problems: list[Problem]) -> bool:
    """For a field that is absent: is it there under another spelling, or in another place?"""
    for depth, name in enumerate(keys):
        parent = mapping(obj.body, *keys[:depth])
        if isinstance(name, int) or name in parent:
            continue
        for key in parent:
            if key.lower().replace("_", "").rstrip("s") == name.lower().rstrip("s"):
                origin = obj.origin.child(*keys[:depth], key)
                problems.append(refused(obj, origin, key, "is not a field", f"write {name}"))
                return True
        break
    for place in _WRONG_DEPTHS if keys[:-1] in _WRONG_DEPTHS else ():
        if place != keys[:-1] and keys[-1] in mapping(obj.body, *place):
            origin, name = obj.origin.child(*place, keys[-1]), str(keys[-1])
            cure = f"indent it as {'.'.join(map(str, keys))}"
            problems.append(refused(obj, origin, name, "is in the wrong place", cure))
            return True
    return False


def unread_object(obj: KubeObject, why: str) -> Problem:
    """Only a warning, since nothing shows that the object uses a database."""
    return Problem(
        Trouble.NOT_CHECKED,
        f"{obj.kind} {obj.id} was not checked: {why}",
        obj.origin.child("metadata", "name"),
        Remedy("correct it, or list its file under exclude in poollint.yaml"),
        assumed="it uses a database",
        subject=obj.id,
    )


def refused(obj: KubeObject, origin: Origin, name: str, fault: str, cure: str) -> Problem:
    message = f"the API server would refuse {obj.kind} {obj.id}: {name} {fault}"
    return Problem(Trouble.INVALID, message, origin, Remedy(cure), name, obj.assumed, obj.id)
