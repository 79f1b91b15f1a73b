import base64
import json
import random
import re

import pytest

from poollint.model.text import HOLE
from poollint_webhook.cluster.masking import masked, masked_secret

PLANTED = "hunter2"


def variable(name, value):
    return masked({"env": [{"name": name, "value": value}]})["env"][0]["value"]


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("DB_PASSWORD", "hunter2", "*"),
        ("DB_PW", "12345", "*"),
        ("DB_PSW", "hunter2", "*"),
        ("ANYTHING", "hunter2", "*"),
        ("ANYTHING", "4", "4"),
        ("DB_HOST", "db-rw.shop", "db-rw.shop"),
        ("DB_POOL_SIZE", "20", "20"),
        ("X", "postgres://app:hunter2@db:5432/shop", "postgres://app:*@db:5432/shop"),
        ("DB_URL", "postgres://app:hun@ter/2@db/shop", "postgres://app:*@db/shop"),
        ("DB_URL", "postgres://db:5432/shop?user=a@b", "postgres://db:5432/shop?user=a@b"),
        ("DB_URLS", "mysql://a:x@one/a,mysql://b:y@two/b", "mysql://a:*@one/a,mysql://b:*@two/b"),
        ("DSN", "app:hunter2@tcp(db:3306)/shop", "app:*@tcp(db:3306)/shop"),
        (
            "URL",
            "jdbc:postgresql://db/a?password=hunter2&ssl=true",
            "jdbc:postgresql://db/a?password=*&ssl=true",
        ),
        ("DSN", "host=db password='hunter2 too' port=1", "host=db password='*' port=1"),
        (
            "JAVA_OPTS",
            "-Dspring.datasource.password=hunter2 -Xmx1g",
            "-Dspring.datasource.password=* -Xmx1g",
        ),
        ("SPRING_APPLICATION_JSON", '{"password": "hunter2", "a": 1}', '{"password": "*", "a": 1}'),
    ],
)
def test_a_variable_keeps_its_setting_and_loses_its_password(name, value, kept):
    assert variable(name, value) == kept.replace("*", HOLE)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "setting"),
    [
        ("pgbouncer.ini", "[databases]\na = host=db password=hunter2 pool_size=7\n", "pool_size=7"),
        (
            "pgbouncer.ini",
            "; was hunter2\n[pgbouncer]\npool_mode = session\n",
            "pool_mode = session",
        ),
        ("userlist.txt", '"app" "hunter2"\n"other" "a hunter2"\n', '"other" '),
        ("app.properties", "a.password=my \\\nhunter2\nhikari.maximum-pool-size=9\n", "size=9"),
        ("app.yml", "datasource:\n  password: |\n    hunter2\n  url: jdbc:x\n", "  url: jdbc:x"),
        ("app.yml", "datasource:\n  password: my hunter2\n  url: jdbc:x\n", "  url: jdbc:x"),
        ("db-init.sql", "CREATE USER a PASSWORD 'hunter2';\nSET x = 1;\n", "SET x = 1"),
    ],
)
def test_a_file_keeps_its_settings_and_loses_its_passwords(name, text, setting, ending):
    kept = masked({"data": {name: text.replace("\n", ending)}})["data"][name]
    assert setting in kept
    assert PLANTED not in kept


def test_commands_fields_and_annotations_lose_their_passwords():
    container = {
        "image": "app:1@sha256:00ff",
        "command": ["sh", "-c", "PGPASSWORD=hunter2 psql; mysql -phunter2; app --db-pass hunter2"],
        "args": ["--password", PLANTED, "--workers", "4"],
        "livenessProbe": {"exec": {"command": [PLANTED]}},
        "env": [{"name": "P", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}],
    }
    metadata = {"annotations": {"note": PLANTED, "poollint.io/pool-size": "${DB_POOL_SIZE:5} + 10"}}
    kept = masked(
        {"metadata": metadata, "spec": {"rootPassword": PLANTED, "containers": [container]}}
    )
    assert PLANTED not in json.dumps(kept)
    assert kept["metadata"]["annotations"]["poollint.io/pool-size"] == "${DB_POOL_SIZE:5} + 10"
    (left,) = kept["spec"]["containers"]
    assert (left["image"], left["env"]) == (container["image"], container["env"])
    assert left["args"] == ["--password", HOLE, "--workers", "4"]


def test_a_cached_secret_keeps_only_the_way_to_its_database():
    data = {"uri": "postgres://app:hunter2@db/shop", "password": PLANTED, "other": PLANTED}
    secret = {"data": {key: base64.b64encode(text.encode()).decode() for key, text in data.items()}}
    kept = {
        key: base64.b64decode(text).decode() for key, text in masked_secret(secret)["data"].items()
    }
    assert kept == {"uri": f"postgres://app:{HOLE}@db/shop", "password": HOLE, "other": HOLE}


def test_no_part_of_a_random_password_survives_in_a_url():
    rng = random.Random(0)
    for _ in range(500):
        password = "".join(rng.choices("QZ9@:/?#%&=;,'\"$(){}\\-", k=rng.randint(1, 30)))
        if not re.search(r"^//|://|^9+(/[\w-]*)?[?;]", password):  # these read as a URL's own
            assert (
                variable("DB_URL", f"postgres://app:{password}@db/shop")
                == f"postgres://app:{HOLE}@db/shop"
            )
