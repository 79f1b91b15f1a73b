"""Every workload, deploying file and field is read, or is said not to be."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, hpa, manifest, resource

UNREAD, UNRESOLVED = "input-not-checked", "value-unresolved"
SEALED = {"envFrom": [{"secretRef": {"name": "settings"}}]}
URL = "jdbc:postgresql://db-rw.shop/shop"
SHOP = {"shop.yaml": manifest(cluster(), deployment("orders", hikari()))}
MAIL = {
    "mail.yaml": manifest(
        cluster(namespace="mail"), deployment("sender", hikari(), namespace="mail")
    )
}


def statuses(report):
    return {each["name"]: each["status"] for each in report["workloads"]}


def complete(report):
    return {each["name"] for each in report["databases"] if each["complete"]}


def test_each_workload_is_counted_or_not_a_client_or_a_possible_one(lint):
    others = deployment("ledger", **SEALED), deployment("web", image="nginx:1", **SEALED)
    report = lint(SHOP | MAIL | {"more.yaml": manifest(*others)})
    assert statuses(report) == {
        "mail/sender": "counted",
        "shop/orders": "counted",
        "shop/ledger": "possible client",
        "shop/web": "not a client",
    }
    assert "Secret shop/settings" in report.finding(UNRESOLVED)["message"]
    assert (report.status, complete(report)) == (0, {"mail/db"})


def test_database_none_settles_a_possible_client_and_never_hides_a_read_one(lint):
    config = "workloads: {shop/ledger: {database: none}, shop/orders: {database: none}}"
    more = {"more.yaml": manifest(deployment("ledger", **SEALED)), "poollint.yaml": config}
    report = lint(SHOP | more)
    assert statuses(report) == {"shop/orders": "counted", "shop/ledger": "not a client"}
    assert complete(report) == {"shop/db"} and UNRESOLVED not in report.rules()
    assert report.finding("declaration-stale")["subject"] == "shop/orders"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("big.zorp", f'service "big" {{\n image = "big:1"\n replicas = 9\n url = "{URL}"\n}}'),
        ("task.json", f'{{"containers": [{{"image": "big", "environment": ["{URL}"]}}]}}'),
        ("manifest.yml", f"instances: 9\nenv: {{URL: '{URL}'}}\n"),
        ("big.cue", f'big: #App & {{image: "big:1", replicas: 9, env: DB: "{URL}"}}'),
        ("infra/app.ts", f'new Deployment("big", {{image: "b", replicas: 9, env: ["{URL}"]}})'),
        ("big.yaml", f"app: big\nimage: big:1\nscale: {{max: 9}}\nurl: {URL}\n"),
        ("big.yaml.j2", f"apiVersion: apps/v1\nkind: Deployment\nimage: {{{{ i }}}}\nurl: {URL}\n"),
        ("big.yaml", manifest(resource("x.dev/v1", "App", "big", spec={"image": "b", "u": URL}))),
    ],
)
def test_what_deploys_in_an_unknown_form_is_listed_and_doubts_only_what_it_names(lint, path, text):
    other = manifest(cluster(name="other"), deployment("mail", hikari(host="other-rw")))
    report = lint(SHOP | {path: text, "other.yaml": other})
    assert [each["path"] for each in report["unread"]] == [path]
    assert (report.status, complete(report)) == (0, {"shop/other"})
    assert report.finding(UNREAD)["severity"] == "warning"


def test_an_unread_ingress_controller_says_nothing_about_a_database(lint):
    report = lint(SHOP | {"edge.zorp": 'image = "haproxy:3"\nreplicas = 2\n'})
    assert (len(report["unread"]), complete(report)) == (1, {"shop/db"})


def test_files_that_deploy_nothing_are_not_listed(lint):
    files = {
        "board.jsonnet": "{title: 'replicas', expr: 'pg_up{container=\"postgres\"}'}",
        "panel.json": '{"panels": [{"image": "a.png", "title": "postgres replicas: 3"}]}',
        ".gitlab-ci.yml": f"image: maven\ntest:\n  script: mvn -Durl={URL}\n",
        "mail.tpl": "Hello {{ .Name }}",
        "compose.yaml": f"services:\n  app:\n    image: app\n    environment: [URL={URL}]\n",
        "compose.dev.yaml": "services:\n  app:\n    image: app\n    deploy: {replicas: 1}\n",
        ".env": "DB_HOST=db\nSOLR_REPLICAS=1\n",
        "check.sh": 'echo "container: $id"\npodman run postgres\nexport DB_HOST=localhost\n',
        "README.md": f"image: app\nreplicas: 2\n{URL}",
    }
    report = lint(SHOP | files)
    assert (report["unread"], complete(report)) == ([], {"shop/db"})


def test_a_manifest_with_a_template_suffix_is_read(lint):
    assert lint({"k8s/shop.tpl": SHOP["shop.yaml"]}).peak == lint({"a.txt": ""}).peak > 0


@pytest.mark.parametrize("position", range(3))
def test_a_field_that_is_not_known_makes_figures_assumed_and_is_named(lint, position):
    objects = [cluster(), deployment("orders", hikari()), hpa("orders", 50)]
    assert lint({"shop.yaml": manifest(*objects)}).status == 1
    objects[position]["spec"]["shards"] = 4
    report = lint({"shop.yaml": manifest(*objects)})
    assert report.status == 0 and "spec.shards" in report.database["assumptions"][0]
