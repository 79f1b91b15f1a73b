"""What is not modelled casts doubt, and ordinary code does not."""

import pytest

from poollint.model.quantity import UNLIMITED, total
from tests.support.containers import UNSEEN, in_secret
from tests.support.python_apps import PRELUDE, URL, read

ENGINE = "engine = create_engine(URL, pool_size=size, max_overflow=0)"
FROM_VARIABLE = "size = int(os.getenv('SIZE', '7'))"
OPTIONS = "options = {'n': 7}"


def bounds(source, files=None, **fields):
    pools = read({"app/main.py": PRELUDE + source, **(files or {})}, **fields).pools
    figure = total(pool.per_process() * pool.processes for pool in pools if pool.is_serving)
    return figure.at_least, figure.at_most


@pytest.mark.parametrize(
    "source",
    [
        f"import logging.config, sentry_sdk\nlogging.config.dictConfig({{}})\n"
        f"sentry_sdk.init()\n{FROM_VARIABLE}",
        f"import httpx, json\n{OPTIONS}\nhttpx.post('u', json=options)\njson.dumps(options)\n"
        "size = options['n']",
        "try:\n    size = {}['n']\nexcept LookupError:\n    size = 7",
        "class Bad(ValueError): pass\ndef a(): raise Bad\ndef b(): a()\n"
        "try:\n    size = b()\nexcept ValueError:\n    size = 7",
        "import logging\ntry:\n    size = int('7')\n    logging.warning('x')\n"
        "except ValueError:\n    size = 1",
        "import vault\ntry:\n    vault.ping()\nexcept OSError:\n    print('down')\nsize = 7",
        "import vault\ntry:\n    vault.ping()\n    size = 7\nexcept OSError:\n"
        "    raise SystemExit(1)",
        "try:\n    import uvloop\n    uvloop.install()\nexcept ImportError:\n    pass\n"
        f"{FROM_VARIABLE}",
        "try:\n    from dotenv import load_dotenv\n    load_dotenv()\nexcept ImportError:\n"
        f"    pass\n{FROM_VARIABLE}",
        "try:\n    size = int(open('size.txt').read())\nexcept OSError:\n    size = 7",
        "def sizes():\n    yield 3\n    yield 4\nsize = sum(sizes())",
        "import contextlib\nsize = 1\n@contextlib.contextmanager\ndef more():\n    global size\n"
        "    yield\n    size += 6\nwith more(): pass",
        "class Meta(type):\n    one = None\n    def __call__(cls, n):\n"
        "        cls.one = cls.one or super().__call__(n)\n        return cls.one\n"
        "class S(metaclass=Meta):\n    def __init__(self, n): self.n = n\nS(7)\nsize = S(9).n",
        "class NoSingleton(type): pass\nclass S(metaclass=NoSingleton):\n"
        "    def __init__(self, n): self.n = n\nS(9)\nsize = S(7).n",
        "import signal, sys\ndef stop(*_): sys.exit(0)\nsignal.signal(15, stop)\nsize = 7",
        "import configparser\nc = configparser.ConfigParser()\nc.read_string('[db]\\nn = 7')\n"
        "c.has_section('db')\nsize = c.getint('db', 'n')",
        "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass S:\n    n: int = 1\n"
        "    def __post_init__(self): object.__setattr__(self, 'n', 7)\nsize = S().n",
        "class S:\n    def __init__(self):\n        super().__init__()\n        self.n = 7\n"
        "size = S().n",
        "import sys\nclass S: n = 7\nsize = getattr(sys.modules[__name__], 'S').n",
        "import threading\nlock = threading.Lock()\nwith lock:\n    size = 7",
        "import socket\nname = f'api-{socket.gethostname()}'\nassert name\nsize = 7",
        "import logging\nclass S:\n    n = 7\n"
        "    def __init__(self): self.log = logging.getLogger()\n"
        "s = S()\ns.log.info('%s', s)\nsize = s.n",
        "from fastapi import FastAPI\nclass S: n = 7\ns = S()\napp = FastAPI(settings=s)\n"
        "app.state.s = s\napp.title = 'x'\nsize = s.n",
    ],
)  # fmt: skip
def test_ordinary_code_stays_known(source):
    assert bounds(f"{source}\n{ENGINE}") == (7, 7)


@pytest.mark.parametrize(
    "source",
    [
        "for attempt in range(5):\n    try:\n        {}\n        engine.connect().execute('x')\n"
        "        break\n    except Exception:\n        time.sleep(1)\nelse:\n"
        "    raise RuntimeError",
        "def connect():\n    while True:\n        try:\n            {}\n"
        "            with engine.connect() as c: c.execute('x')\n            return engine\n"
        "        except OSError:\n            time.sleep(1)\nengine = connect()",
        "def connect(tries=5):\n    for n in range(1, tries + 1):\n        try:\n            {}\n"
        "            engine.connect().execute('x')\n            return engine\n"
        "        except OSError:\n"
        "            if n == tries: raise\n            time.sleep(n)\nengine = connect()",
        "{}\nfor _ in range(30):\n    try:\n        engine.connect().execute('x')\n        break\n"
        "    except OSError:\n        time.sleep(1)",
        "import tenacity\n@tenacity.retry(stop=3)\ndef connect():\n    {}\n    return engine\n"
        "e = connect()",
        "try:\n    {}\n    engine.connect().execute('x')\nexcept Exception:\n    engine = None",
    ],
)  # fmt: skip
def test_retries_make_one_known_pool(source):
    assert bounds("import time\nsize = 7\n" + source.format(ENGINE)) == (7, 7)


@pytest.mark.parametrize(
    "source",
    [
        f"import vault\n{OPTIONS}\nvault.fill(options)\nsize = options['n']",
        f"import vault\nvault.load()\n{FROM_VARIABLE}",
        f"{OPTIONS}\noptions.popitem()\nsize = options.get('n', 50)",
        "import vault\nsize = 7\ntry:\n    vault.ping()\nexcept OSError:\n    size = 50",
        "size = 7\ntry:\n    import gevent\nexcept ImportError:\n    size = 50",
        "import vault\nsize = 7\ndef grow():\n    global size\n    size = 50\nvault.call(grow)",
        "import vault\n@vault.scaled\ndef n(): return 7\nsize = n()",
        "import vault\nclass S(vault.Settings):\n    n = 7\nsize = S().n",
        "size = 7\nfrom .generated import *",
        "from split_settings.tools import include\nsize = 7\ninclude('more.py')",
        "import flask\napp = flask.Flask('a')\napp.config['N'] = 7\n"
        "app.config.from_pyfile('/etc/shop/a.cfg', silent=True)\nsize = app.config['N']",
        "size = 7 if os.environ['SMALL'] else 50",
    ],
)
def test_what_is_not_modelled_opens_the_bounds(source):
    env = {"DATABASE_URL": URL, "SMALL": in_secret("shop/app", "small")}
    least, most = bounds(f"{source}\n{ENGINE}", env=env)
    assert least <= 7 and most >= 50


REPORTS = {"app/plugins/reports.py": f"{PRELUDE}size = 3\n{ENGINE}"}


@pytest.mark.parametrize(
    ("source", "fields"),
    [
        ("import importlib, vault\nimportlib.import_module(f'app.plugins.{vault.name}')", {}),
        ("import importlib, vault\nimportlib.import_module(vault.name)", {}),
        ("if os.getenv('REPORTS'):\n    import app.plugins.reports", {"unseen": [UNSEEN]}),
        ("import vault\ntry: vault.ping()\nexcept OSError: create_engine(URL)", {}),
    ],
)
def test_a_pool_that_may_be_made_opens_only_the_upper_bound(source, fields):
    assert bounds(f"size = 7\n{ENGINE}\n{source}", REPORTS, **fields) == (7, UNLIMITED)
