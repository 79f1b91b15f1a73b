"""Source that is cut about, as it is halfway through an edit, is read without a crash."""

import random
import re

import pytest

from tests.readers.clients.jvm.apps import PLAIN, read
from tests.support.languages import GO, NODE, NODE_LIBRARIES, URL, go_files, node_files, reading_of

ROUNDS = 60
CSHARP = """class Db { const int N = 3; public Db(int n = 2) { }
  static void Main() { var b = new NpgsqlConnectionStringBuilder(config["A:B"]) { MaxPoolSize = N };
    if (!int.TryParse($"{b}", out var n)) return;
    NpgsqlDataSource.Create(b.ToString() ?? "x"); } }"""
KOTLIN = """class Db(@Value("\\${a}") val n: Int = 2) {
  fun size(a: Int = 1) = if (a > 0) System.getenv("N")?.let { it.toInt() } ?: n else -1
  @Bean fun pool() = HikariDataSource(HikariConfig().apply {
    maximumPoolSize = size(a = 2)
    addDataSourceProperty("a", "${n}") })
  val db by lazy { Database.connect(pool()) }
}"""
RAILS = {
    "config/database.yml": "d: &d\n  pool: <%= [ENV.fetch('A') { 1 }.to_i, 2].max %>\n"
    'production:\n<% unless ENV["B#{1}"] %>\n  <<: *d\n<% end %>\n  host: a<%= x ? 1 : 2 %>\n',
    "config/puma.rb": "def n(a = 1)\n return a\nend\nworkers n(2) if ENV.key?('A')\nthreads 1, 2",
}
PROGRAMS = {
    "node main.js": [node_files(case[0]) for case in (NODE | NODE_LIBRARIES).values()],
    "/shop": [go_files(*case[:2]) for case in GO.values()],
    "dotnet a.dll": [{"a.csproj": "Npgsql", "a.cs": CSHARP}],
    "puma": [{"Gemfile": 'gem "rails"'} | RAILS],
    "java": [PLAIN | {"src/main/kotlin/Db.kt": KOTLIN}],
}


def damaged(text, chance):
    words = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 3)] = chance.choices(words, k=chance.randint(0, 2))
    return "".join(words)


@pytest.mark.parametrize("command", PROGRAMS)
def test_every_size_keeps_its_bounds_in_order(command):
    chance, sizes = random.Random(command), []
    for _ in range(ROUNDS):
        files = dict(chance.choice(PROGRAMS[command]))
        name = chance.choice(
            [each for each in files if re.search(r"\.(js|go|cs|yml|rb|kt)$", each)]
        )
        files[name] = damaged(files[name], chance)
        env = {"DATABASE_URL": URL}
        reading = read(files, env) if command == "java" else reading_of(files, env, command)
        sizes += [pool.size for pool in (reading.pools if reading else ())]
    assert len(sizes) > ROUNDS / 4
    assert all(size.at_least <= size.value <= size.at_most for size in sizes)
