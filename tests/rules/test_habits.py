"""What code does while it holds a connection, and the ordinary code that must pass."""

import pytest

from poollint.model.pool import Feature, Habit
from tests.readers.clients.jvm.apps import DRIVER, JPA, PROPERTIES, URL, java, pom, spring
from tests.readers.clients.python.test_sessions import WEB
from tests.support import manifests
from tests.support.languages import reading_of
from tests.support.python_apps import PRELUDE, only_pool

REMOTE, NESTED, FORK = Habit.REMOTE_CALL, Habit.NESTED_CHECKOUT, Habit.SHARED_ACROSS_FORK
HELPERS = """
import boto3, openai, smtplib
def look_up():
    return Local().execute("SELECT 1")
def audit():
    with Local() as own:
        own.execute("INSERT 1")
"""


def habits(pool):
    return [each.habit for each in pool.observations if each.habit in (REMOTE, NESTED, FORK)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db.execute(name); requests.post(name)", [REMOTE]),
        ("db.execute(name); boto3.client('s3').put_object(Key=name)", [REMOTE]),
        ("db.execute(name); smtplib.SMTP(name).send_message(name)", [REMOTE]),
        ("db.execute(name); openai.OpenAI().chat.completions.create(model=name)", [REMOTE]),
        ("db.execute(name); boto3.client('s3').generate_presigned_url(name)", []),
        ("db.execute(name); db.commit(); requests.post(name)", []),
        ("db.execute(name); db.close(); requests.post(name)", []),
        ("if name: return db.execute(name)\n    requests.post(name)", []),
        ("look_up(); requests.post(name); audit()", []),
        ("db.execute(name); audit()", [NESTED]),
        ("with engine.connect(): audit()", [NESTED]),
        ("audit(); audit(); db.execute(name)", []),
        ("db.execute(name); db.commit(); audit()", []),
        ("db.execute(name)\n    with db.begin_nested(): db.execute(name)", []),
        ("with db.begin():\n        with open(name): db.commit()\n        requests.post(name)", []),
        ("with Local() as unused: audit()", []),
    ],
)
def test_in_a_python_handler(body, expected):
    assert habits(only_pool(f"{HELPERS}{WEB}    {body}\n")) == expected


@pytest.mark.parametrize(("option", "expected"), [("", []), (", use_cache=False", [NESTED])])
def test_dependencies_share_one_session_in_a_request(option, expected):
    code = f"""{WEB}    pass
def get_user(db = Depends(get_db)):
    return db.execute("SELECT 1")
@app.get("/me")
def me(user = Depends(get_user), db = Depends(get_db{option})):
    db.execute("SELECT 2")
"""
    assert habits(only_pool(code)) == expected


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("(db = Depends(get_db)): db.execute('SELECT 1')", [REMOTE]),
        ("(db = Depends(get_db)): db.execute('SELECT 1'); db.commit()", []),
        ("(db = Depends(get_db)): pass", []),
        ("():\n    with Local() as own: own.execute('SELECT 1')", []),
    ],
)
def test_a_dependency_s_transaction_lasts_through_the_handler(guard, expected):
    code = f"""{WEB}    pass
def guard{guard}
@app.get("/slow")
def slow(allowed = Depends(guard)):
    requests.post("u")
"""
    assert habits(only_pool(code)) == expected


def test_the_holder_is_shown_beside_the_call():
    code = f"def notify(): requests.post('u')\n{WEB}    db.execute(name)\n    notify()\n"
    (seen,) = only_pool(code).observations
    assert seen.what.startswith("notify() calls")
    assert seen.since.text == "handler() holds a connection from here"
    assert seen.since.origin.span.line == (PRELUDE + code).count("\n") - 1


TASKS = """
from celery import Celery
app = Celery()
engine = create_engine(URL)
{}
@app.task
def work():
    with engine.connect() as connection:
        connection.execute(text("SELECT 1"))
"""


@pytest.mark.parametrize(
    ("on_import", "options", "expected"),
    [
        ("work_out = engine.connect().execute(text('SELECT 1'))", "-c 4", [FORK]),
        ("import sqlalchemy; sqlalchemy.MetaData().create_all(engine)", "", [FORK]),
        ("", "-c 4", []),
        ("engine.connect().close(); engine.dispose()", "-c 4", []),
        ("engine.connect().close()", "-c 4 --pool threads", []),
        ("engine.connect().close()", "-c 1", []),
    ],
)
def test_what_celerys_children_inherit(on_import, options, expected):
    pool = only_pool(TASKS.format(on_import), f"celery -A app.main worker {options}")
    assert habits(pool) == expected


FLASK_DB = """
app.config["SQLALCHEMY_DATABASE_URI"] = URL
db = flask_sqlalchemy.SQLAlchemy(app)
with app.app_context(): db.create_all()
"""


@pytest.mark.parametrize(
    ("on_import", "use", "expected"),
    [
        ("db = psycopg2.connect(URL)", "db.cursor().execute('a')", [FORK]),
        ("db = psycopg2.pool.ThreadedConnectionPool(1, 5, URL)", "db.getconn()", [FORK]),
        ("db = psycopg2.pool.ThreadedConnectionPool(0, 5, URL)", "db.getconn()", []),
        ("db = psycopg_pool.ConnectionPool(URL)", "db.getconn()", [FORK]),
        ("db = psycopg_pool.ConnectionPool(URL, open=False)", "db.getconn()", []),
        (FLASK_DB, "db.session.execute('a')", [FORK]),
    ],
)
def test_what_gunicorns_children_inherit(on_import, use, expected):
    code = "import flask, flask_sqlalchemy, psycopg2.pool, psycopg_pool\napp = flask.Flask('a')\n"
    code += f"{on_import}\n@app.get('/')\ndef page(): {use}\n"
    assert habits(only_pool(code, "gunicorn app.main:app -w 4 --preload")) == expected
    assert habits(only_pool(code, "gunicorn app.main:app -w 4")) == []


NEW = "@Transactional(propagation = Propagation.REQUIRES_NEW)"


@pytest.mark.parametrize(
    ("inner", "call", "settings", "rules"),
    [
        (NEW, "log.add();", "", {"nested-checkout"}),
        (NEW, "log.add();", "server.tomcat.threads.max=9", set()),
        (NEW, "own();", "", set()),
        (f"@Async {NEW}", "log.add();", "", set()),
        (NEW.replace("(", '(transactionManager = "audit", '), "log.add();", "", set()),
        ("@Transactional", "log.add();", "", set()),
        ("", "mail.send(null);", "", {"remote-call-holds-connection"}),
        ("", 'kafka.send("t", 1).get();', "", {"remote-call-holds-connection"}),
        ("", 'kafka.send("t", 1);', "", set()),
    ],
)
def test_in_a_spring_transaction(lint, inner, call, settings, rules):
    files = java("Log", "interface Log { void add(); }")
    files |= java("LogImpl", f"class LogImpl implements Log {{ {inner} public void add() {{}} }}")
    files |= java(
        "Shop",
        f"""class Shop {{ Log log; JavaMailSender mail; KafkaTemplate<String, Integer> kafka;
        @Transactional public void buy() {{ {call} }} {NEW} public void own() {{}} }}""",
    )
    files["pom.xml"] = pom(JPA, DRIVER, "org.springframework.boot:spring-boot-starter-web")
    files[PROPERTIES] = f"spring.datasource.url={URL}\nspring.jpa.open-in-view=false\n{settings}"
    assert lint(files).rules() == rules


@pytest.mark.parametrize(
    ("sql", "seconds"),
    [
        ("SET SESSION wait_timeout = 600", 600),
        ("set @@session.wait_timeout=600", 600),
        ("SET GLOBAL wait_timeout = 600", None),
        ("SET innodb_lock_wait_timeout = 600", None),
    ],
)
def test_a_sessions_own_idle_timeout(sql, seconds):
    (pool,) = spring(f"spring.datasource.hikari.connection-init-sql={sql}").pools
    assert (pool.idle_session_timeout and pool.idle_session_timeout.value / 1000) == seconds


def django(settings="", apps=(), view="", server="wsgi"):
    entry = f'"ENGINE": "django.db.backends.postgresql", "HOST": "db-rw", {settings}'
    return {
        "requirements.txt": "django\n",
        "settings.py": f"ROOT_URLCONF = 'urls'\nINSTALLED_APPS = {list(apps)}\n"
        f"DATABASES = {{'default': {{{entry}}}}}\n",
        "urls.py": f"from django import forms\n{view}",
        "main.py": "import os\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n"
        f"from django.core.{server} import get_{server}_application\n"
        f"app = get_{server}_application()\n",
    }


@pytest.mark.parametrize(
    ("files", "is_found"),
    [
        (django(view="field = forms.ModelChoiceField(None)"), True),
        (django('"ATOMIC_REQUESTS": True', view="field = forms.ModelChoiceField(None)"), False),
        (django(apps=["django.contrib.admin"]), True),
        (django('"DISABLE_SERVER_SIDE_CURSORS": True', ["django.contrib.admin"]), False),
        (django(), False),
    ],
)
def test_djangos_own_cursors_are_never_proven(files, is_found):
    uses = only_pool(files, "gunicorn main:app").session_uses
    assert [(use.feature, bool(use.assumed)) for use in uses] == [
        (Feature.SESSION_OBJECT, True)
    ] * is_found


def test_django_under_asgi_is_told_of_its_pool(lint):
    web = manifests.deployment("web", command=["uvicorn", "main:app"])
    files = django('"CONN_MAX_AGE": 60', server="asgi")
    report = lint(files | {"k8s.yaml": manifests.manifest(web, manifests.cluster())})
    assert '"pool": True' in report.finding("pool-unbounded")["remedies"][0]


def test_active_records_sets_are_harmless_behind_pgbouncer(lint):
    env = {"DATABASE_URL": "postgres://a@pgbouncer:6432/shop", "RAILS_ENV": "production"}
    objects = manifests.deployment("web", env), *manifests.pgbouncer("pool_mode = transaction")
    report = lint({"k8s.yaml": manifests.manifest(*objects, manifests.cluster())})
    assert report.pool["library"] == "Rails"
    assert not report.findings("txn-session-state")


@pytest.mark.parametrize(("line", "host"), [('directUrl = env("OWN")', "own"), ("", "pooled")])
def test_prisma_migrate_goes_by_its_schema(line, host):
    files = {
        "package.json": '{"dependencies": {"prisma": "5.22.0"}}',
        "prisma/schema.prisma": f'datasource db {{\n url = env("DATABASE_URL")\n {line}\n}}',
    }
    hosts = {"DATABASE_URL": "pooled", "DIRECT_URL": "unused", "OWN": "own"}
    env = {name: f"postgresql://{each}/shop" for name, each in hosts.items()}
    (pool,) = reading_of(files, env, "npx prisma migrate deploy").pools
    assert pool.address.host == host


OUTSIDE = {
    "api/Dockerfile": 'FROM python\nCOPY . .\nCMD ["uvicorn", "main:app", "--workers", "2"]\n',
    "api/requirements.txt": "sqlalchemy\n",
    "api/main.py": PRELUDE + "engine = create_engine(URL, pool_size=8, max_overflow=2)\n",
    "poollint.yaml": "databases: {main: {hosts: [db.example.com], max_connections: 100}}\n"
    "workloads: {ecs/api: {source: api, max_pods: 6, database: main}}\n",
}


def test_a_declared_workload_counts_without_a_manifest(lint):
    report = lint(OUTSIDE)
    assert report.rules() == {"fleet-over-budget"}
    assert "120" in report.finding("fleet-over-budget")["message"]


def test_a_declared_workload_with_a_manifest_counts_once(lint):
    api = manifests.deployment("api", namespace="ecs")
    assert len(lint(OUTSIDE | {"k8s.yaml": manifests.manifest(api)})["pools"]) == 1


def test_tasks_are_checked_where_no_workload_runs_the_application(lint):
    task = "import celery, requests\nfrom main import engine\n@celery.shared_task\ndef send():\n"
    task += "    with engine.begin(): requests.post('u')\n"
    files = {path: text for path, text in OUTSIDE.items() if path.startswith("api/")}
    report = lint(files | {"api/tasks.py": task})
    assert "send() calls" in report.finding("remote-call-holds-connection")["message"]
    assert len(report["pools"]) == 1


@pytest.mark.parametrize(
    ("marks", "body", "level"),
    [
        ("", "mail.send(null);", "warning"),
        ("", "Thread.sleep(9);", "warning"),
        ("", "pause(); mail.send(null);", "warning"),
        ("", "pause();", "info"),
        ("@Scheduled(fixedRate = 9)", "mail.send(null);", "info"),
    ],
)
def test_a_wait_that_few_can_be_in_at_once_is_a_note(lint, marks, body, level):
    files = java(
        "Shop",
        f"""class Shop {{ JavaMailSender mail; private void pause() {{ Thread.sleep(9); }}
        {marks} @Transactional public void buy() {{ {body} }} }}""",
    )
    files |= {"pom.xml": pom(JPA, DRIVER), PROPERTIES: f"spring.datasource.url={URL}\n"}
    assert lint(files).finding("remote-call-holds-connection")["severity"] == level
