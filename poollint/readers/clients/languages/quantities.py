"""From what the source gives a setting, to a figure."""

import math
import re

from poollint.evaluation.operators import Scalar
from poollint.evaluation.values import Possible
from poollint.model.quantity import Quantity, Setting
from poollint.readers.clients.languages.resolver import Resolver
from poollint.readers.clients.languages.values import mapped


def numbers(value: Possible) -> Possible:
    """Libraries take digits for a number, and NaN for nothing."""

    def number(each: Scalar | None) -> Scalar | None:
        if isinstance(each, str) and re.fullmatch(r"\s*-?[0-9]{1,15}\s*", each):
            return int(each)
        return None if isinstance(each, float) and math.isnan(each) else each

    return mapped(value, number)


def count(resolver: Resolver, value: Possible, name: str, unit: float = 1) -> Quantity:
    """`name` is the option's; a variable's comes first where the value is that variable's."""
    value, variable = numbers(value), resolver.read_as.get(value.origin, "")
    scaled = [
        round(each * unit) if isinstance(each, int | float) and math.isfinite(each) else each
        for each in value.options
    ]
    is_default = variable and value.origin not in resolver.from_outside
    fallback = scaled[0] if is_default and scaled and isinstance(scaled[0], int) else None
    name = variable if variable and not is_default else name
    is_literal = value.origin in resolver.literals and unit >= 1 and len(scaled) == 1
    setting = Setting(name, max(unit, 1), 1, is_literal, variable, fallback)
    return value._replace(options=tuple(scaled)).quantity(setting)
