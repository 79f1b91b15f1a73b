"""Programs that use a database briefly, or only look as if they did."""

from tests.support.manifests import cluster, deployment, manifest, resource, template

URL = {"DATABASE_URL": "postgresql://db-rw/shop"}
DJANGO = {
    "Dockerfile": "FROM python:3\nCOPY . .\nENV DJANGO_SETTINGS_MODULE=settings\n",
    "requirements.txt": "django\n",
    "wsgi.py": "from django.core.wsgi import get_wsgi_application\napp = get_wsgi_application()\n",
    "settings.py": "DATABASES = {'default': "
    "{'ENGINE': 'django.db.backends.postgresql', 'HOST': 'db-rw'}}\n",
}


def job(**container):
    return resource("batch/v1", "Job", "app", spec={"template": template("app", **container)})


def terms(result):
    return [(each["connections"], each["certainty"]) for each in result.database["terms"]]


def test_connections_that_are_closed_in_turn_count_once(lint):
    script = "import os, psycopg\nfor name in 'abc':\n"
    script += (
        "    c = psycopg.connect(os.environ['DATABASE_URL'])\n    c.execute(name)\n    c.close()\n"
    )
    files = {"Dockerfile": 'FROM python:3\nCOPY . .\nCMD ["python", "load.py"]\n'}
    files |= {"requirements.txt": "psycopg\n", "load.py": script}
    assert terms(lint(files | {"k8s.yaml": manifest(cluster(), job(env=URL))})) == [(1, "assumed")]


def test_a_django_job_whose_command_is_not_followed_serves_no_requests(lint):
    result = lint(DJANGO | {"k8s.yaml": manifest(cluster(), job(command=["tidy", "up"]))})
    assert terms(result) == [(1, "assumed")] and not result.findings("pool-unbounded")


def test_a_clouds_command_line_is_not_the_application(lint):
    tool = job(image="gcr.io/google.com/cloudsdktool/google-cloud-cli", command=["gcloud"])
    assert lint(DJANGO | {"k8s.yaml": manifest(cluster(), tool)}).peak == 0


def test_a_pool_of_the_end_to_end_tests_is_not_served(lint):
    files = {
        "Dockerfile": 'FROM node:20\nCOPY . .\nCMD ["next", "start"]\n',
        "package.json": '{"name": "web", "devDependencies": {"pg": "8"}}',
        "libs/e2e/pool.ts": 'import { Pool } from "pg";\nexport const pool = new Pool({});\n',
    }
    result = lint(files | {"k8s.yaml": manifest(deployment("web"))})
    assert not result.findings("acquire-timeout-unbounded")


def test_an_image_that_is_built_on_a_tool_is_that_tool_though_it_copies_source(lint):
    files = {
        "Dockerfile": 'FROM amacneil/dbmate\nCOPY . .\nCMD ["up"]\n',
        "package.json": '{"name": "app", "dependencies": {"pg": "8"}}',
        "index.js": 'const { Pool } = require("pg");\nnew Pool({ max: 40 });\n',
    }
    result = lint(files | {"k8s.yaml": manifest(cluster(), job(env=URL))})
    assert result.peak == 2
