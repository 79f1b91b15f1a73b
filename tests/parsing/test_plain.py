import math

import orjson
import pytest

from poollint.model.finding import Severity
from poollint.model.origin import in_file
from poollint.model.quantity import known
from poollint.parsing import plain


@pytest.mark.parametrize(
    "value",
    [
        None,
        [1, 1.0, True, -math.inf, 2**70, "é", "\udc80", b"\xff\0"],
        {("a", 1): {frozenset({2})}, 3: ((), [])},
        known(math.inf, in_file("a.yaml").at(1, 2, 3)),
        Severity.ERROR,
    ],
)
def test_a_value_comes_back_with_its_types(value):
    assert repr(plain.load(plain.dump(value))) == repr(value)


def test_a_shared_part_stays_shared():
    part = [1]
    first, second, third = plain.load(plain.dump([part, part, [1]]))
    assert first is second
    assert first is not third


@pytest.mark.parametrize("name", ["os:system", "builtins:eval", "poollint.cli:main"])
def test_loading_calls_no_function(name):
    with pytest.raises(TypeError, match="not plain data"):
        plain.load(orjson.dumps([[name, "1"]]))


def test_what_is_not_data_is_refused():
    with pytest.raises(TypeError, match="not plain data"):
        plain.dump([print])
