"""Addresses, sources and alternatives are taken only on evidence."""

import pytest

from tests.support.manifests import cluster, config_map, deployment, manifest, resource

PASSWORD = {"DB_PASSWORD": {"secretKeyRef": {"name": "login", "key": "password"}}}
ENGINE = "from sqlalchemy import create_engine\nengine = create_engine({}, pool_size=4)\n"
THREADS = "from threading import Thread\nThread(target=lambda: engine.connect()).start()\n"


def mounting(name, text, env=None):
    web = deployment("web", env, surge=0)
    pod = web["spec"]["template"]["spec"]
    pod["volumes"] = [{"name": "own", "configMap": {"name": "own"}}]
    pod["containers"][0]["volumeMounts"] = [{"name": "own", "mountPath": "/etc/web"}]
    return {"k8s.yaml": manifest(cluster(), config_map("own", {name: text}), web)}


def running(image, name="web", env=None):
    web = deployment(name, env, surge=0)
    web["spec"]["template"]["spec"]["containers"][0]["image"] = image
    return web


def python(url, copy="COPY . ."):
    return {
        "Dockerfile": f'FROM python:3.12\n{copy}\nCMD ["python", "main.py"]\n',
        "requirements.txt": "sqlalchemy\n",
        "main.py": ENGINE.format(url) + THREADS,
    }


def peaks(result):
    return {one["name"]: one["peak_connections"] for one in result["databases"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "export DB_HOST=db-rw\nDB_POOL_SIZE=7\n"),
        ("settings", '\ufeffDB_HOST = "db-rw"\r\nDB_MAX_OPEN_CONNS=7 # each\r\n'),
        ("web.yaml", "database:\n  host: db-rw\n  maxOpenConns: 7\n"),
        ("web.json", '{"db": {"url": "postgres://db-rw/shop", "poolSize": 7}}'),
        ("web.properties", "db.url=jdbc:postgresql://db-rw/shop\ndb.pool.size=7\n"),
    ],
)
def test_a_mounted_file_gives_the_address_and_the_size(lint, name, text):
    assert peaks(lint(mounting(name, text, PASSWORD))) == {"shop/db": 7}


URL = "jdbc:postgresql://db-rw/shop"
RESOURCE = f'<Resource type="javax.sql.DataSource" url="{URL}"'
TOMCAT_POOL = 'factory="org.apache.tomcat.jdbc.pool.DataSourceFactory"'


@pytest.mark.parametrize(
    ("name", "text", "peak"),
    [
        ("context.xml", f'<Context>{RESOURCE} maxTotal="7"/></Context>', 7),
        ("context.xml", f'{RESOURCE} {TOMCAT_POOL} maxTotal="3" maxActive="7"/>', 7),
        ("context.xml", f"{RESOURCE} {TOMCAT_POOL}/>", 100),
        ("context.xml", f'<!-- {RESOURCE} maxTotal="7"/> -->{RESOURCE}/><Mail maxTotal="3"/>', 8),
        ("context.xml", RESOURCE.replace(URL, "${STORE}") + ' maxTotal="7"/>', 7),
        ("server.xml", f'{RESOURCE} maxTotal="7"/>{RESOURCE[:-1]}2" maxTotal="4"/>', 11),
        ("ds.xml", f"<ds><url>{URL}</url><pool><max-pool-size>7</max-pool-size></pool></ds>", 7),
        ("beans.xml", f'<p name="maxActive" value="7"/><p name="url" value="{URL}"/>', 7),
        ("orm.xml", f'<p name="url">{URL}</p><p name="hibernate.c3p0.max_size">7</p>', 7),
        ("web.cfg", f"connection.url = {URL}\nconnection.pool.max_size = 7\n", 7),
        ("web.conf", f'store {{\n  url = "{URL}"\n  maxConnections = 7\n}}\n', 7),
        ("web.yaml", f"web: {{maxConns: 90}}\nstore: {{url: '{URL}', pool: {{max: 7}}}}\n", 7),
        ("web.yaml", f"web: {{maxConns: 90}}\nurl: '{URL}'\n", 10),  # JDBC's default
        ("web.toml", f'[store]\nurl = "{URL}"\n[cache]\npool_size = 90\n', 10),
    ],
)
def test_a_size_beside_an_address_is_assumed_to_be_its_pools(lint, name, text, peak):
    result = lint(mounting(name, text, {"STORE": URL} if "${" in text else None))
    assert peaks(result) == {"shop/db": peak}
    assert "known" not in [term["certainty"] for term in result.database["terms"]]


@pytest.mark.parametrize(
    ("secret", "twin", "is_sql"),
    [("mongo-login", "A", False), ("store", "MONGO_HOST", False), ("store", "SENTRY_TAG", True)],
)
def test_another_stores_host_is_no_database(lint, secret, twin, is_sql):
    host = {"secretKeyRef": {"name": secret, "key": "hostname"}}
    result = lint({"k8s.yaml": manifest(deployment("web", {"DB_HOST": host, twin: host}))})
    assert bool(result["databases"]) is is_sql


def test_workloads_of_one_source_share_a_database_with_no_host(lint):
    two = manifest(running("web"), running("web", "worker"))
    result = lint(python("'postgresql:///shop'") | {"k8s.yaml": two})
    assert list(peaks(result).values()) == [28]


def test_a_variable_beats_a_mounted_file(lint):
    files = mounting(".env", "DB_HOST=db-rw\nDB_POOL_SIZE=7\n", {"DB_POOL_SIZE": 9})
    assert peaks(lint(files)) == {"shop/db": 9}


def test_a_mounted_address_beats_a_localhost_default(lint):
    files = mounting("web.yaml", "store: {dsn: 'postgresql://db-rw/shop'}\n")
    assert peaks(lint(files | python("'postgresql://localhost/shop'"))) == {"shop/db": 14}


def test_a_password_names_no_database(lint):
    result = lint({"k8s.yaml": manifest(deployment("web", PASSWORD | {"DB_POOL_SIZE": 3}))})
    assert list(peaks(result)) == ["the database of shop/web"]


@pytest.mark.parametrize(("readme", "is_linked"), [("", False), ("Published by pixelco", True)])
def test_a_published_image_needs_a_tie_to_the_only_application(lint, readme, is_linked):
    files = python("'postgresql://db-rw/shop'") | {"README.md": readme}
    result = lint(files | {"k8s.yaml": manifest(cluster(), running("pixelco/resizer:2"))})
    assert peaks(result).get("shop/db", 0) == 14 * is_linked


def test_a_folder_of_pins_is_not_the_project(lint):
    files = python("'postgresql://db-rw/shop'", "COPY lock/ lock/\nCOPY . .")
    files |= {"lock/requirements.txt": "sqlalchemy\n"}
    assert peaks(lint(files | {"k8s.yaml": manifest(cluster(), running("web"))})) == {"shop/db": 14}


@pytest.mark.needs("kustomize")
@pytest.mark.parametrize(("image", "peak"), [("web", 10), ("billing", 20)])
def test_sibling_overlays_of_one_program_are_alternatives(lint, image, peak):
    env = {"DB_HOST": "pg.example.com", "DB_POOL_SIZE": 10}
    overlay = "resources: [../base]\nnamespace: {}\nimages: [{{name: web, newName: {}}}]\n"
    result = lint(
        {
            "k8s/base/kustomization.yaml": "resources: [web.yaml]\n",
            "k8s/base/web.yaml": manifest(running("web", env=env)),
            "k8s/prod/kustomization.yaml": overlay.format("one", "web"),
            "k8s/laptop/kustomization.yaml": overlay.format("two", image),
        }
    )
    assert max(one["peak_connections"] for one in result["databases"]) == peak


def test_a_command_that_cannot_be_followed_is_not_unlimited(lint):
    web = running("web", env={"DB_HOST": "db-rw"})
    web["spec"]["template"]["spec"]["containers"][0]["command"] = ["/opt/unseen.sh"]
    database = {
        "default": {"ENGINE": "django.db.backends.postgresql", "HOST": "db-rw", "NAME": "a"}
    }
    files = {
        "Dockerfile": "FROM python:3.12\nCOPY . .\n",
        "requirements.txt": "django\npsycopg2\n",
        "wsgi.py": "import os\nfrom django.core.wsgi import get_wsgi_application\n"
        "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\n"
        "application = get_wsgi_application()\n",
        "settings.py": f"DATABASES = {database}\n",
    }
    result = lint(files | {"k8s.yaml": manifest(cluster(), web)})
    assert "pool-unbounded" not in result.rules()
    assert "a script that" in result.finding("value-unresolved")["message"]


def test_an_init_container_may_fill_in_postgresql_conf(lint):
    server = running("postgres:16", "pg")
    pod = server["spec"]["template"]["spec"]
    pod["containers"][0]["args"] = ["-c", "config_file=/conf/postgresql.conf"]
    pod["volumes"] = [{"name": "own", "configMap": {"name": "own"}}]
    mount, env = {"name": "own", "mountPath": "/in"}, {"name": "MOST", "value": "300"}
    pod["initContainers"] = [
        {"name": "i", "image": "alpine", "env": [env], "volumeMounts": [mount]}
    ]
    template = config_map("own", {"postgresql.conf.in": "max_connections = ${MOST}\n"})
    web = deployment("web", {"DB_HOST": "pg", "DB_POOL_SIZE": 5})
    (database,) = lint({"k8s.yaml": manifest(server, template, web)})["databases"]
    assert database["max_connections"] == 300


def test_an_image_that_only_unpacks_a_vendored_program_runs_no_source(lint):
    files = python("'postgresql://db-rw/shop'") | {
        "pyproject.toml": '[project]\nname = "shop-api"\n',
        "Dockerfile-viewer": 'FROM ubuntu\nADD assets/a.tgz /\nCMD ["/viewer", "-python"]\n',
    }
    files["main.py"] += "import os\nos.environ['SHOP_THEME'], os.environ['SHOP_REGION']\n"
    viewer = running("shop-viewer", "viewer", {"SHOP_THEME": "dark", "SHOP_REGION": "eu"})
    objects = manifest(cluster(), running("shop-api"), viewer)
    assert peaks(lint(files | {"k8s.yaml": objects})) == {"shop/db": 14}


@pytest.mark.parametrize(
    ("key", "may_connect"),
    [("mail-password", False), ("db-url", True), ("application.yaml", True), ("", True)],
)
def test_a_secret_store_hides_only_what_its_class_may_fetch(lint, key, may_connect):
    csi = {"driver": "secrets-store.csi.k8s.io", "volumeAttributes": {"secretProviderClass": "own"}}
    web = deployment("web", pod={"volumes": [{"name": "own", "csi": csi}]})
    synced = [{"secretName": "own", "data": [{"objectName": key, "key": key}]}] if key else []
    provider = resource(
        "secrets-store.csi.x-k8s.io/v1",
        "SecretProviderClass",
        "own",
        spec={"secretObjects": synced},
    )
    result = lint({"k8s.yaml": manifest(cluster(), provider, web)})
    assert [each["status"] == "possible client" for each in result["workloads"]] == [may_connect]
