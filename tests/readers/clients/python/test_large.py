"""What a large application is spared, and what must still be found in it."""

import pytest

from poollint.model.pool import Habit
from tests.support.python_apps import PRELUDE, only_pool, sizes

LARGE = PRELUDE + "# padding\n" * 10_000
ENGINE = "engine = create_engine(URL, pool_size=7, max_overflow=0)\n"
COSTLY = "    for a in range(20):\n        for b in range(20):\n            c = a + b\n"


@pytest.mark.parametrize(
    "result", ["logging.getLogger()", "Adapter() if logging.root.handlers else Adapter()"]
)
def test_a_logger_that_every_module_asks_for_is_set_up_once(result):
    setup = "import logging\nclass Adapter(logging.LoggerAdapter): pass\n"
    setup += f"def logger():\n{COSTLY}    return {result}\n"
    assert sizes({"app/main.py": LARGE + setup + "log = logger()\n" * 400 + ENGINE}) == [7]


def test_a_dependency_that_fills_a_cache_leaves_steps_for_the_last_handler():
    shared = "import fastapi, requests\napp, seen = fastapi.FastAPI(), {}\n"
    shared += f"def user(request):\n{COSTLY}    seen[request.token] = request.user\n"
    route = "@app.get('/')\ndef view{}(_=fastapi.Depends(user)):\n    {}\n"
    views = "".join(route.format(n, "pass") for n in range(150))
    views += "def work():\n    with engine.begin():\n        requests.get('/')\n"
    pool = only_pool({"app/main.py": LARGE + ENGINE + shared + views + route.format("", "work()")})
    assert [each.habit for each in pool.observations] == [Habit.REMOTE_CALL]


@pytest.mark.parametrize(
    "default", ["lookup()", "sa.text(lookup())", "sa.create_engine(URL, pool_size=2)"]
)
def test_a_column_is_evaluated_if_it_is_given_more_than_a_library_has(default):
    source = f"""
    import sqlalchemy as sa
    def lookup(): return sa.create_engine(URL, pool_size=2)
    class Order:
        id = sa.Column(sa.String(8), primary_key=True)
        state = sa.Column(sa.String(8), default={default})
    """
    assert sizes(source, "python app/main.py") == [12]


def test_a_logger_is_set_up_once_whatever_its_name():
    setup = f"import logging\ndef logger(name):\n{COSTLY}    return logging.getLogger(name)\n"
    calls = "".join(f"log = logger('part{n}')\n" for n in range(400))
    assert sizes({"app/main.py": LARGE + setup + calls + ENGINE}) == [7]


@pytest.mark.parametrize("base", ["object", "sa.TypeDecorator"])
def test_a_column_that_is_given_a_function_or_a_class_may_call_it(base):
    source = f"""
    import sqlalchemy as sa
    class Kind({base}):
        def make(self): return sa.create_engine(URL, pool_size=2, max_overflow=0)
    class Order:
        state = sa.Column({"default=Kind.make" if base == "object" else "Kind"})
    sa.create_engine(URL, pool_size=7, max_overflow=0)
    """
    assert sizes(source, "python app/main.py") == [7, ("assumed", 2)]


def with_classes(helper, count):
    classes = "".join(f"class Rules{n}:\n    grants = grants({n})\n" for n in range(count))
    return {
        "app/main.py": LARGE + f"from app.rules import Rules{count - 1} as last\nlast\n" + ENGINE,
        "app/rules.py": "from app.helper import grants\n" + classes,
        "app/helper.py": f"{helper}\n{COSTLY}    return [n]\n",
    }


def test_a_helper_that_makes_a_table_for_each_class_is_followed_once():
    assert sizes(with_classes("def grants(n):", 400)) == [7]


def test_a_helper_that_can_reach_a_pool_is_followed_for_each_class():
    helper = PRELUDE + "def grants(n):\n    if n == 2: create_engine(URL, pool_size=1)"
    assert sizes(with_classes(helper, 3)) == [11, 7]


def test_what_a_helper_that_is_not_followed_would_give_is_not_known():
    files = with_classes("def grants(n):", 3)
    files["app/main.py"] = files["app/main.py"].replace("size=7", "size=last.grants[0]")
    size = only_pool(files).size
    assert not size.is_known and size.at_least <= 2 <= size.at_most


def test_a_function_that_does_not_parse_gives_nothing_known():
    helper = "def size():\n    print 'old'\n    return 3\n" + "# padding\n" * 500
    main = LARGE + "from app.helper import size\n" + ENGINE.replace("7", "size()")
    assert (
        "does not parse"
        in only_pool({"app/main.py": main, "app/helper.py": helper}).size.unknowns[0]
    )
