"""Seeded random files, given both to poollint and to the installed HikariCP."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from poollint.model.quantity import UNLIMITED
from tests.readers.clients.jvm.apps import RESOURCES, URL, only_pool, pom, read, troubles

JARS = Path("/usr/share/java")
KEYS = ["maximumPoolSize", "minimumIdle", "connectionTimeout", "maxLifetime", "idleTimeout"] * 4
KEYS += ["ValidationTimeout", "maxPoolSize", "keepaliveTime", "# maxLifetime"]
VALUES = ["0", "1", "7", "249", "250", "29999", "30000", "600000", "010", "4\\\n  0000"] * 3
VALUES += ["-1", "+5", "20 ", "30s", "", "0x10", "3000000000"]


def random_file(rng):
    lines = [f"jdbcUrl={URL}"] + [
        rng.choice(KEYS) + rng.choice(["=", " = ", ":", " "]) + rng.choice(VALUES)
        for _ in range(rng.randint(1, 3))
    ]
    return rng.choice(["\n", "\r\n", "\r"]).join(lines)


def predicted(text, version):
    build = pom(f"com.zaxxer:HikariCP:{version}", boot=None)
    reading = read({"pom.xml": build, RESOURCES + "hikari.properties": text})
    if "setting-invalid" in troubles(reading):
        return "refused"
    pool = only_pool(reading)
    wait = {UNLIMITED: 2**31 - 1}.get(pool.acquire_timeout.value, pool.acquire_timeout.value)
    lifetime = {UNLIMITED: 0}.get(pool.max_lifetime.value, pool.max_lifetime.value)
    return f"{pool.size.value} {wait} {lifetime}"


@pytest.mark.needs("hikari")
def test_random_files_are_read_as_hikaricp_reads_them(tmp_path):
    versioned = next(JARS.glob("HikariCP-[0-9]*.jar"))
    version = re.search(r"\d+(\.\d+)+", versioned.name)[0]
    rng = random.Random(3)
    files = {tmp_path / f"{number}.properties": random_file(rng) for number in range(400)}
    for path, text in files.items():
        path.write_bytes(text.encode())
    class_path = f"{versioned}:{JARS / 'slf4j-api.jar'}"
    command = ["java", "-cp", class_path, Path(__file__).with_name("Effective.java"), *files]
    real = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert 50 < real.count("refused") < 350
    real_by_text = dict(zip(files.values(), real, strict=True))
    assert {text: predicted(text, version) for text in real_by_text} == real_by_text
