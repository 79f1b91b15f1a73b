"""From manifests and source to findings, with their places."""

import subprocess
import sys

from tests.readers.clients.jvm.apps import DRIVER, JPA, PROPERTIES, H, java, pom
from tests.support.manifests import (
    cluster,
    config_map,
    deployment,
    hikari,
    manifest,
    pgbouncer,
    resource,
)

SOURCE = {"pom.xml": pom(JPA, DRIVER), "Dockerfile": 'FROM x\nCMD ["java", "-jar", "a.jar"]\n'}


def marked(files, finding):
    """The text from the finding's first place to the end of that line."""
    first = finding["locations"][0]
    return files[first["path"]].splitlines()[first["line"] - 1][first["column"] - 1 :]


def test_a_value_in_a_mounted_file_has_its_place_in_the_config_map(lint):
    settings = (
        "spring:\n  datasource:\n    hikari:\n      max-lifetime: ${LIFE:600} # ten minutes\n"
    )
    pods = deployment(
        "web",
        hikari(),
        volumeMounts=[{"name": "config", "mountPath": "/config"}],
        pod={"volumes": [{"name": "config", "configMap": {"name": "web"}}]},
    )
    block = "".join(f"    {line}\n" for line in settings.splitlines())
    holder = manifest(config_map("web", {})).replace(
        "data: {}", f"data:\n  application.yaml: |\n{block}"
    )
    files = {"web.yaml": manifest(pods, cluster()), "config.yaml": holder}
    assert marked(files, lint(files).finding("setting-overridden")) == "600} # ten minutes"


def test_a_value_among_jvm_options_has_its_own_place(lint):
    env = hikari() | {"JAVA_TOOL_OPTIONS": f"-Xmx1g -D{H}.connection-timeout=30 -Xss1m"}
    files = {"web.yaml": manifest(deployment("web", env), cluster())}
    assert marked(files, lint(files).finding("setting-invalid")) == "30 -Xss1m"


def test_sql_in_the_source_is_an_error_only_behind_a_transaction_pooler(lint):
    code = java("Jobs", 'class Jobs { void start() { jdbc.execute("LISTEN jobs"); } }')
    for host, errors in (("db-rw", set()), ("pgbouncer:6432", {"txn-listen"})):
        objects = deployment("web"), cluster(), *pgbouncer("pool_mode = transaction")
        url = f"spring.datasource.url=jdbc:postgresql://{host}/shop"
        files = SOURCE | code | {PROPERTIES: url, "k8s/all.yaml": manifest(*objects)}
        assert lint(files).rules("error") == errors


def test_a_migration_job_of_the_same_image_counts_as_overhead(lint):
    pods = deployment("web", hikari(20), surge=0)
    job = resource("batch/v1", "Job", "web-migrate", spec={"template": pods["spec"]["template"]})
    database = lint(
        SOURCE | {PROPERTIES: "", "k8s/all.yaml": manifest(pods, job, cluster())}
    ).database
    assert (database["peak_connections"], database["overhead_connections"]) == (22, 2)


def test_the_keycloak_operators_resource(lint):
    def peak(**db):
        spec = {"instances": 3, "db": {"vendor": "postgres", "host": "db-rw", **db}}
        keycloak = resource("k8s.keycloak.org/v2alpha1", "Keycloak", "sso", spec=spec)
        report = lint({"all.yaml": manifest(keycloak, cluster())})
        return report.peak, report.rules("error")

    assert peak() == (300, {"fleet-over-budget"})
    assert peak(poolMaxSize=30) == (90, set())


def test_variables_alone_load_no_reader_of_source_or_of_another_framework(tmp_path):
    (tmp_path / "web.yaml").write_text(manifest(deployment("web", hikari())))
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from poollint.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "check", "."]
    loaded = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=False
    ).stderr.split()
    ours = {name.rpartition(".")[2] for name in loaded if ".jvm." in name}
    assert "spring" in ours
    assert not ours & {"keycloak", "micronaut", "quarkus", "java", "project", "spring_config"}
