"""Where the way to a pool cannot be followed, its library's default is assumed."""

import pytest

from poollint.model.pool import PoolKind
from poollint.model.text import Text
from poollint.readers.registry.programs import read_program
from tests.support.containers import MANIFEST, applications_of, container_of
from tests.support.languages import DOCKERFILE, figure

URL = {"DATABASE_URL": "postgresql://u:p@db/shop"}
SETTINGS = "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')\n"
DJANGO = {
    "requirements.txt": "django==5.0\npsycopg\ngunicorn\n",
    "gunicorn.conf.py": "workers = 3\nwsgi_app = 'shop.wsgi'\n",
    "shop/__init__.py": "",
    "shop/settings.py": "import dj_database_url\nDATABASES = {'default': dj_database_url.config()}",
    "shop/wsgi.py": SETTINGS
    + "from django.core.wsgi import get_wsgi_application\napplication = get_wsgi_application()",
}


def read(files, command, env=URL):
    container = container_of(env=env, command=command.split())
    applications_of(DOCKERFILE | files).attach(container, "shop/app", Text(".", MANIFEST))
    pools = [pool for pool in read_program(container).pools if pool.kind is not PoolKind.MIGRATION]
    return [(p.address.host, figure(p.processes), figure(p.per_process())) for p in pools]


@pytest.mark.parametrize(
    ("script", "workers"),
    [
        ("import subprocess\nsubprocess.run(['python', '-m', 'gunicorn'], check=True)", "3"),
        ("import os\nos.system('gunicorn -w 2')", "2"),
        ("import os\nos.execlp('gunicorn', 'gunicorn', '-w', '5')", "5"),
        (
            "import os\nn = os.getenv('N', '4')\nline = ['gunicorn', f'--workers={n}']\n"
            "os.execvp(line[0], line)",
            "4~",
        ),
        ("import corp\ncorp.launch()", "3~"),
    ],
)
def test_an_entry_script_in_python(script, workers):
    (found,) = read(DJANGO | {"go.py": script}, "python go.py")
    assert found[:2] == ("db", workers)


@pytest.mark.parametrize("command", ["/init", "make run", "/opt/start.sh", "invoke serve"])
def test_a_command_that_is_lost_starts_the_usual_server(command):
    assert read(DJANGO, command) == [("db", "3~", "1~")]
    assert read(DJANGO | {"Procfile": "web: gunicorn -w 6\n"}, command) == [("db", "6~", "1~")]


@pytest.mark.parametrize(
    "change",
    [
        {"shop/settings.py": "from corp.settings import *"},
        {"shop/wsgi.py": "import corp\napplication = corp.application()"},
    ],
)
def test_django_that_a_dependency_sets_up(change):
    ((host, workers, each),) = read(DJANGO | change, "gunicorn")
    assert (host, workers.rstrip("~"), each.rstrip("~")) == ("db", "3", "1")


def python(code):
    head = "import corp, sqlalchemy\napp = corp.App()\n"
    return {"requirements.txt": "sqlalchemy", "main.py": head + code}, "uvicorn main:app"


def node(code):
    head = 'const { Pool } = require("pg"), corp = require("corp");\n'
    return {"package.json": '{"dependencies": {"pg": "8"}}', "main.js": head + code}, "node main.js"


JAVA = {
    "pom.xml": "<project><dependencies><dependency><groupId>com.zaxxer</groupId>"
    "<artifactId>HikariCP</artifactId></dependency></dependencies></project>",
    "src/main/java/Main.java": "import com.zaxxer.hikari.*;\nclass Main { public static void"
    " main(String[] a) { var d = new HikariDataSource(Corp.config()); } }",
}
DOTNET = {
    "shop.csproj": '<PackageReference Include="Npgsql" Version="9.0.1" />',
    "Program.cs": "services.AddDbContext<Shop>((s, o) => o.UseNpgsql(s.Get<Db>().Value.Text));",
}


@pytest.mark.parametrize(
    ("program", "default", "setting"),
    [
        (python("e = sqlalchemy.create_engine(corp.url(), **corp.rest())"), "15~", "pool_size: 9"),
        (node("new Pool(corp.options());"), "10~", "database: {max: 9}"),
        ((JAVA, "java -jar shop.jar"), "10~", "maximumPoolSize: 9"),
        ((DOTNET, "dotnet shop.dll"), "100~", "text: Max Pool Size=9"),
    ],
)
def test_options_that_are_not_followed(program, default, setting):
    files, command = program
    assert read(files, command) == [("db", "1", default)]
    assert read(files | {"config/live.yaml": setting}, command) == [("db", "1", "?")]


def test_an_engine_that_a_dependency_makes():
    assert read(*python("engine = corp.engine()")) == [("db", "1", "15~")]


def test_a_shell_that_only_calls_the_application_has_no_pool():
    container = container_of(env=URL, args=["/bin/sh", "-c", "curl -X POST http://shop/sweep"])
    applications_of(DOCKERFILE | DJANGO).attach(container, "shop/app", Text(".", MANIFEST))
    assert read_program(container).pools == []


@pytest.mark.parametrize(
    ("args", "library", "size"),
    [(["--changeLogFile=main.yml", "update"], "Liquibase", "2~"), (None, "unknown", "2~")],
)
def test_an_init_container_connects_briefly(args, library, size):
    (pool,) = read_program(container_of(env=URL, args=args, is_init=True)).pools
    assert (pool.library, figure(pool.size)) == (library, size)


def test_a_job_whose_container_is_named_for_setting_up_is_overhead():
    container = container_of(env=URL, job="load")
    container.name = "shop-init"
    (pool,) = read_program(container).pools
    assert (pool.kind, figure(pool.size)) == (PoolKind.MIGRATION, "2~")


@pytest.mark.parametrize(("use", "is_brief"), [("db.Exec(q)", True), ("kept = db", False)])
def test_a_go_handle_that_is_lent_and_closed(use, is_brief):
    source = f"""package main
import ("database/sql"; "os")
func main() {{
\tprepare()
}}
func prepare() {{
\tdb, _ := sql.Open("postgres", os.Getenv("DATABASE_URL"))
\tdefer func() {{ db.Close() }}()
\tgrant(ctx, db)
}}
func grant(ctx Context, db *sql.DB) {{
\t{use}
}}
"""
    files = {"go.mod": "module shop\nrequire github.com/lib/pq v1.10.9\n", "main.go": source}
    assert (read(files, "/app/shop") == []) is is_brief


@pytest.mark.parametrize(("call", "threads"), [("rules.predicate", "1~"), ("corp.add_job", "2~")])
def test_only_a_library_that_sounds_like_a_scheduler_adds_a_thread(call, threads):
    code = (
        "\nimport corp, rules\nfrom django.db import connection\n"
        f"def ask():\n    connection.cursor().execute('SELECT 1')\n{call}(ask)\n"
    )
    files = DJANGO | {"shop/wsgi.py": DJANGO["shop/wsgi.py"] + code}
    assert read(files, "gunicorn") == [("db", "3", threads)]
