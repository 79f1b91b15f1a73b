import pytest

from poollint.model.origin import Span
from tests.support.languages import URL, figure, reading_of, sizes


def read(database="production:\n  pool: 30\n", env=None, command="puma", **config):
    files = {f"config/{name.replace('_', '.')}": text for name, text in config.items()}
    files |= {"Gemfile": 'gem "rails"\ngem "sidekiq", "~> 6.5"', "config/database.yml": database}
    return reading_of(
        files, {"DATABASE_URL": URL, "RAILS_ENV": "production"} | (env or {}), command
    )


@pytest.mark.parametrize(
    ("lines", "size"),
    [
        ("adapter: postgresql", "5"),
        ('pool: <%= ENV.fetch("SIZE") { 5 } %>', "8"),
        ("pool: <%= ENV['NONE'] || ENV['SIZE'] || 5 %>", "8"),
        ('pool: <%= ENV.fetch("NONE", 3).to_i + 2 %>', "5"),
        ('pool: "<%= [ENV["SIZE"].to_i, 12].max %>"', "12"),
        ("pool: <%= ENV['NONE'].presence || 4 %> # é <%# a comment %>", "4"),
        ("pool: <%= Rails.env.production? ? 9 : 2 %>", "9"),
        ("<% n = Integer(ENV['SIZE']) * 2 %>\n  pool: <%= n %>", "16"),
        ("<% if ENV['NONE'] %>\n  pool: 1\n  <% else %>\n  pool: 2\n  <% end %>", "2"),
        ("<% if Tuning.small? %>\n  pool: 1\n  <% end %>", "1~"),
        ("pool: 3\n  <%= Tuning.more %>", "3~"),
        ("pool: <%= Tuning.size %>", "5~"),
        ("max_connections: -1", "inf"),
        ("pool: 3\n  url: <%= ENV['DATABASE_URL'] %>?pool=6", "6"),
    ],
)
def test_database_yml(lines, size):
    assert sizes(read(f"production:\n  {lines}\n", {"SIZE": "8"})) == size


def test_a_default_keeps_its_place_and_its_variable():
    database = 'default: &d\n  pool: <%= ENV.fetch("SIZE") { 12 } %>\nproduction:\n  <<: *d\n'
    size = read(database).pools[0].size
    assert (figure(size), size.origin.span, size.setting.variable) == ("12", Span(2, 33, 2), "SIZE")


@pytest.mark.parametrize(("name", "size"), [("production", "12"), ("staging", "4")])
def test_only_its_own_environment_s_section_is_read(name, size):
    database = "default: &d\n  pool: 12\nstaging:\n  pool: 4\ntest:\n  pool: 1\nproduction: *d\n"
    assert sizes(read(database, {"RAILS_ENV": name})) == size


def test_each_database_has_a_pool():
    database = """production:
      primary: &main {adapter: postgresql, host: main, pool: 4, checkout_timeout: 2}
      queue: {<<: *main, pool: 2}
      events: {<<: *main, host: events, prepared_statements: false}
      cache: {adapter: sqlite3}
    """
    pools = read(database, {"QUEUE_DATABASE_URL": "postgres://jobs/q"}).pools
    found = [
        (p.address.host, figure(p.size), any(not use.is_universal for use in p.session_uses))
        for p in pools
    ]
    assert found == [("db", "4", True), ("jobs", "2~", True), ("events", "4~", False)]
    assert pools[0].acquire_timeout.value == 2000


def test_broken_yaml_is_reported_and_the_client_still_counts():
    reading = read("production: [")
    assert sizes(reading) == "5~"
    assert "bad YAML" in reading.problems[0].message


@pytest.mark.parametrize(
    ("puma", "command", "expected"),
    [
        ("workers 8\nthreads 1, 16\n# workers 9", "puma", ("8", "16")),
        ('n = ENV.fetch("RAILS_MAX_THREADS") { 5 }\nthreads n, n', "rails server", ("2", "3")),
        ("workers 8\nthreads 1, 16", "puma -w 3 -t 2:4", ("3", "4")),
        ("workers 4 if ENV['RAILS_ENV'] == 'staging'", "puma", ("2", "5~")),
        ("workers 0\nthreads(2, 2)", "puma", ("1", "2")),
        ("workers Etc.nprocessors\nthreads 2, 2", "puma", ("?", "2")),
        ("workers 8", "puma -C other.rb", ("?", "?")),
        ("Acme::Web.configure(self)", "puma", ("2~", "3~")),
        ("Acme.tune self\nworkers 4", "puma", ("4", "3~")),
    ],
)
def test_puma(puma, command, expected):
    env = {"WEB_CONCURRENCY": "2", "RAILS_MAX_THREADS": "3"}
    (pool,) = read(env=env, command=command, puma_rb=puma).pools
    assert (figure(pool.processes), figure(pool.threads)) == expected


@pytest.mark.parametrize(
    ("settings", "flags", "threads"),
    [
        (":queues: [a]", "", "10"),
        (":concurrency: 4\n:production:\n  :concurrency: 6", "", "6"),
        ("concurrency: <%= ENV.fetch('NONE', 7) %>", "", "7"),
        (":concurrency: 4", "-c 9", "9"),
        (":concurrency: 4", "-C config/bulk.yml", "30"),
    ],
)
def test_sidekiq(settings, flags, threads):
    reading = read(command=f"sidekiq {flags}", sidekiq_yml=settings, bulk_yml=":concurrency: 30")
    assert figure(reading.pools[0].threads) == threads


@pytest.mark.parametrize(
    ("command", "env", "expected"),
    [
        ("unicorn -c config/unicorn.rb", {"WORKERS": "6"}, ("6", "1")),
        ("unicorn -c config/lost.rb", {}, ("?", "1")),
        ("passenger start", {}, ("6~", "1")),
        ("passenger start --max-pool-size 9", {}, ("9", "1")),
        ("good_job start", {}, ("1", "7~")),
        ("good_job start --max-threads=10", {"GOOD_JOB_MAX_THREADS": "3"}, ("1", "12~")),
        ("good_job", {"GOOD_JOB_QUEUES": "mail:2;*", "RAILS_MAX_THREADS": "3"}, ("1", "7~")),
        ("puma -t 4:4", {"GOOD_JOB_EXECUTION_MODE": "async"}, ("1", "11~")),
        ("puma -w 2 -t 4:4", {"SOLID_QUEUE_IN_PUMA": "true"}, ("2~", "4")),
        ("que -w 4", {}, ("1", "5")),
        ("rake jobs:work", {}, ("1~", "1~")),
        ("shoryuken --concurrency 8", {}, ("1", "8~")),
    ],
)
def test_other_servers_and_workers(command, env, expected):
    unicorn = 'worker_processes Integer(ENV["WORKERS"] || 3)'
    (pool,) = read(env=env, command=command, unicorn_rb=unicorn).pools
    assert (figure(pool.processes), figure(pool.threads)) == expected


def test_good_job_may_fill_the_pool_where_the_source_sets_its_threads():
    (pool,) = read(command="good_job", application_rb="config.good_job.max_threads = 20").pools
    assert (pool.per_process().at_least, pool.per_process().value) == (1, 30)


def test_threads_of_its_own_open_the_upper_bound():
    pool = read(puma_rb="threads 4, 4\nplugin :sidekiq_embed").pools[0]
    assert (pool.per_process().at_least, pool.per_process().at_most) == (4, 30)


@pytest.mark.parametrize(
    ("workers", "database", "expected"),
    [
        ("[{threads: 8, processes: 3}]", "{pool: 9}", ("3~", "10")),
        ("[{queues: [mail]}]", "{pool: 9}", ("1~", "5")),
        ("[{threads: 2}, {threads: 6, processes: 2}]", "{pool: 9}", ("3~", "8~")),
        ("[{threads: 8}]", "{primary: {pool: 9}, queue: {pool: 12}}", ("1~", "8")),
    ],
)
def test_solid_queue_s_workers(workers, database, expected):
    queue = f"production:\n  workers: {workers}\n"
    pool = read(f"production: {database}", command="bin/jobs", queue_yml=queue).pools[0]
    assert (figure(pool.processes), figure(pool.threads)) == expected


HELPER = """module Shop
  module Tuning
    SPARE = 2

    def self.plain
      size = 3
      size + SPARE
    end

    class << self
      def size
        given("SIZE") { 11 }.to_i
      end

      def unset
        given("NONE") { plain * 2 }.to_i
      end

      def given(name)
        size = ENV[name]
        size || yield
      end

      def remote
        Vault.read("size")
      end
    end
  end
end
"""


@pytest.mark.parametrize(
    ("call", "size"),
    [("plain", "5"), ("size", "8"), ("unset", "10"), ("remote", "7~"), ("absent", "7~")],
)
def test_a_module_of_the_application_is_followed_or_else_the_threads_stand_in(call, size):
    database = f"production:\n  pool: <%= Shop::Tuning.{call} %>\n"
    assert sizes(read(database, {"SIZE": "8"}, "puma -t 7", tuning_rb=HELPER)) == size


def test_a_module_that_two_files_define_is_not_followed():
    database = "production:\n  pool: <%= Shop::Tuning.size %>\n"
    assert sizes(read(database, {"SIZE": "8"}, tuning_rb=HELPER, more_rb=HELPER)) == "5~"


def test_a_program_whose_threads_are_not_told_is_sure_of_only_one_connection():
    held = read(command="ruby sweep.rb").pools[0].per_process()
    assert (held.at_least, held.value, held.at_most) == (1, 30, 30)


@pytest.mark.parametrize(("helper", "workers"), [("Acme", "1~"), ("GovukPuma", "2~")])
def test_a_gem_that_is_handed_pumas_settings_may_start_workers(helper, workers):
    (pool,) = read(puma_rb=f"{helper}.configure_rails(self)").pools
    assert (figure(pool.processes), figure(pool.threads)) == (workers, "5~")
