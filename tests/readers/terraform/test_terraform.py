import random
from fnmatch import fnmatchcase

import pytest

from poollint.model.config import Config
from poollint.model.origin import Span
from poollint.model.pooler import Knob
from poollint.readers.terraform import read_terraform
from poollint.sources.tree import Tree

RDS = """
resource "aws_db_instance" "orders" {
  identifier     = "orders"
  engine         = "postgres"
  instance_class = %s
  %s
}
"""
GROUP = """
resource "aws_db_parameter_group" "tuned" {
  name = "tuned"
  parameter {
    name  = "max_connections"
    value = %s
  }
  parameter {
    name  = "idle_session_timeout"
    value = 60000
  }
}
"""
TUNED = RDS % ('"db.m5.large"', "parameter_group_name = aws_db_parameter_group.tuned.name")
AURORA = """
resource "aws_rds_cluster" "main" {
  cluster_identifier = "main"
  engine             = "aurora-postgresql"
  serverlessv2_scaling_configuration {
    min_capacity = %s
    max_capacity = %s
  }
}
resource "aws_rds_cluster_instance" "main" {
  count              = 3
  cluster_identifier = aws_rds_cluster.main.id
  instance_class     = "db.serverless"
}
resource "aws_db_proxy" "main" {
  name                = "main"
  idle_client_timeout = 900
}
resource "aws_db_proxy_default_target_group" "main" {
  db_proxy_name = aws_db_proxy.main.name
  connection_pool_config { max_connections_percent = 60 }
}
resource "aws_db_proxy_target" "main" {
  db_proxy_name         = aws_db_proxy.main.name
  db_cluster_identifier = aws_rds_cluster.main.cluster_identifier
}
"""
CLOUD_SQL = """
resource "google_sql_database_instance" "main" {
  name             = "shop-${random_id.suffix.hex}"
  region           = "europe-west1"
  database_version = "POSTGRES_16"
  settings {
    tier = "%s"
    dynamic "database_flags" {
      for_each = %s
      content {
        name  = database_flags.key
        value = database_flags.value
      }
    }
  }
}
"""
AZURE = """
resource "azurerm_postgresql_flexible_server" "main" {
  name     = "Shop"
  sku_name = "%s"
}
resource "azurerm_postgresql_flexible_server_configuration" "all" {
  for_each  = %s
  server_id = azurerm_postgresql_flexible_server.main.id
  name      = each.key
  value     = each.value
}
"""


def read(files):
    tree = Tree(".", list(files), {path: text.encode() for path, text in files.items()})
    return read_terraform(tree, Config())


def databases(source, **others):
    files = {"main.tf": source, **{name.replace("_", "."): text for name, text in others.items()}}
    reading = read(files)[""]
    assert reading.problems == []
    return reading.databases


def matches(thing, host):
    return any(fnmatchcase(host, pattern) for pattern in thing.host_patterns)


@pytest.mark.parametrize(
    ("size", "real"),
    [
        ("t3.small", 191),
        ("t4g.small", 181),
        ("r6g.large", 1722),
        ("m5.8xlarge", 5000),
    ],
)
def test_a_limit_derived_from_the_class_is_assumed_and_near_the_real_one(size, real):
    [database] = databases(RDS % (f'"db.{size}"', ""))
    limit = database.max_connections
    assert database.name == "aws_db_instance.orders"
    assert limit.assumptions
    assert 0.8 * real <= limit.value <= real
    assert limit.at_most == float("inf")
    assert (database.reserved.value, database.reserved.at_least) == (9, 3)


def test_an_unfamiliar_class_is_unknown():
    assert databases(RDS % ('"db.q9.huge"', ""))[0].max_connections.unknowns


def test_an_instance_answers_to_its_own_endpoint_only():
    [database] = databases(RDS % ('"db.t3.small"', ""))
    assert matches(database, "orders.c9akciq32.eu-west-1.rds.amazonaws.com")
    assert not matches(database, "orders.proxy-c9akciq32.eu-west-1.rds.amazonaws.com")
    assert not matches(database, "orders-2.c9akciq32.eu-west-1.rds.amazonaws.com")


def test_a_parameter_group_gives_a_known_limit_and_its_place():
    [database] = databases(TUNED, groups_tf=GROUP % '"250"')
    limit = database.max_connections
    assert (limit.is_known, limit.value) == (True, 250)
    assert (limit.origin.path, limit.origin.span) == ("groups.tf", Span(6, 14, 3))
    assert [cutoff.limit.value for cutoff in database.cutoffs] == [60000]


def test_a_formula_is_worked_out_for_the_class():
    [database] = databases(TUNED + GROUP % '"LEAST({DBInstanceClassMemory/19062784},400)"')
    assert database.max_connections.value == 360


@pytest.mark.parametrize(
    ("size", "limit"),
    [
        ('format("db.%s.%s", "t3", "small")', 180),
        ('join(".", ["db", "t3", "small"])', 180),
        ('format("db.%s.%-5s", "t3", "small")', 0),
    ],
)
def test_format_and_join(size, limit):
    assert databases(RDS % (size, ""))[0].max_connections.value == limit


@pytest.mark.parametrize(
    ("expression", "tfvars", "value", "is_known"),
    [
        ("var.limit", "", 120, False),
        ("var.limit", "limit = 300", 300, True),
        ("local.doubled", "limit = 300", 600, True),
        ('var.limit > 200 ? 80 : "40"', "limit = 300", 80, True),
        ('lookup({ prod = 500 }, "prod", 1)', "", 500, True),
        ('"${local.sizes["b"]}"', "", 20, True),
        ('"1" == 1 ? 80 : 40', "", 40, True),
        ('true != "true" ? 80 : 40', "", 80, True),
        ("1.0 == 1 && max(7 % 4, 2) == 3 ? 80 : 40", "", 80, True),
        ('tonumber("1") == 1 && tostring(1) == "1" ? 80 : 40', "", 80, True),
        ('(true ? 1 : "a") == 1 ? 80 : 40', "", 40, True),
        ("var.limit == 300 ? 80 : 40", 'limit = "300"', 40, True),
        ("var.number == 300 ? 80 : 40", 'number = "300"', 80, True),
        ("var.sizes.a.least == 3 ? 80 : 40", 'sizes = { a = { least = "3" } }', 80, True),
        ("var.sizes.a.most", "sizes = { a = { least = 3 } }", 70, False),
        ("var.unset && false ? 80 : 40", "", 40, True),
        ("var.unset ? 80 : 80", "", 80, True),
        ("var.unset ? 80 : 40", "", 0, False),
        ("local.loop", "", 0, False),
        ("parseint(var.x, 16)", "", 0, False),
        ("var.unset", "", 0, False),
    ],
)
def test_variables_and_locals(expression, tfvars, value, is_known):
    declared = """
    variable "limit" { default = 120 }
    variable "unset" {}
    variable "number" { type = number }
    variable "sizes" { type = map(object({ least = number, most = optional(number, 70) })) }
    locals {
      doubled = var.limit * 2
      sizes   = merge({ a = 10 }, { b = 20 })
      loop    = "${local.loop}${local.loop}"
    }"""
    [database] = databases(TUNED + GROUP % expression, vars_tf=declared, terraform_tfvars=tfvars)
    assert (database.max_connections.value, database.max_connections.is_known) == (value, is_known)


def test_each_variable_file_that_matters_is_an_alternative():
    readings = read(
        {
            "infra/main.tf": TUNED + GROUP % "var.limit",
            "infra/envs/prod.tfvars": "limit = 400",
            "infra/dev.tfvars": "limit = 50",
            "infra/secrets.tfvars": 'password = "x"',
        }
    )
    limits = {key: each.databases[0].max_connections.value for key, each in readings.items()}
    assert limits == {"infra/envs/prod": 400, "infra/dev": 50}


def test_a_module_in_the_tree_is_read_with_each_callers_arguments():
    call = 'module "db" {\n  source = "../../modules/db"\n  %s\n}\n'
    readings = read(
        {
            "modules/db/main.tf": TUNED + GROUP % "var.limit" + 'variable "limit" { default = 90 }',
            "envs/prod/main.tf": call % "limit = 400",
            "envs/dev/main.tf": call % "",
            "envs/off/main.tf": call % "count = 0",
        }
    )
    found = {key: each.databases[0] for key, each in readings.items()}
    assert {key: each.max_connections.at_most for key, each in found.items()} == {
        "envs/prod": 400,
        "envs/dev": 90,
    }
    assert found["envs/prod"].name == "module.db.aws_db_instance.orders"


@pytest.mark.parametrize(
    ("least", "most", "limit"),
    [(1, 1, 189), (1, 4, 823), (1, 16, 3360), (0.5, 16, 2000), (2, 64, 5000)],
)
def test_serverless_follows_its_maximum_capacity(least, most, limit):
    assert databases(AURORA % (least, most))[0].max_connections.value == limit


def test_aurora_has_a_writer_its_readers_and_a_proxy():
    writer, readers = databases(AURORA % (1, 4))
    [proxy] = writer.proxies
    hosts = [
        f"main.{kind}-c9akciq32.us-east-1.rds.amazonaws.com"
        for kind in ("cluster", "cluster-ro", "proxy")
    ]
    assert [[matches(each, host) for host in hosts] for each in (writer, readers, proxy)] == [
        [True, False, False],
        [False, True, False],
        [False, False, True],
    ]
    assert readers.max_connections.value == writer.max_connections.value
    assert proxy.share.value == 60
    assert [proxy.number(each).value for each in (Knob.CLIENT_IDLE, Knob.CLIENT_AGE)] == [
        9e5,
        864e5,
    ]


def test_the_public_modules():
    rds, aurora, google = databases(
        """
        module "rds" {
          source         = "terraform-aws-modules/rds/aws"
          identifier     = "legacy"
          engine         = "mysql"
          instance_class = "db.r5.large"
          parameters     = [{ name = "wait_timeout", value = "300" }]
        }
        module "aurora" {
          source         = "terraform-aws-modules/rds-aurora/aws"
          name           = "main"
          engine         = "aurora-postgresql"
          instance_class = "db.r6g.large"
          instances      = { one = {} }
          db_parameter_group_parameters = [{ name = "max_connections", value = 700 }]
        }
        module "proxy" {
          source                = "terraform-aws-modules/rds-proxy/aws"
          name                  = "front"
          db_cluster_identifier = module.aurora.cluster_id
        }
        module "google" {
          source           = "terraform-google-modules/sql-db/google//modules/postgresql"
          name             = "shop"
          project_id       = "acme"
          database_version = "POSTGRES_15"
          tier             = "db-g1-small"
        }
        """
    )
    assert (rds.engine, rds.max_connections.value, rds.cutoffs[0].limit.value) == (
        "mysql",
        1092,
        3e5,
    )
    assert (aurora.max_connections.at_most, aurora.proxies[0].name) == (700, "module.proxy")
    assert google.max_connections.value == 50
    assert matches(google, "acme:us-east1:shop")
    assert not matches(google, "other:us-east1:shop")


@pytest.mark.parametrize(
    ("tier", "flags", "limit"),
    [
        ("db-f1-micro", "{}", 25),
        ("db-custom-1-3840", "{}", 100),
        ("db-custom-2-7424", "{}", 200),
        ("db-custom-2-7680", "{}", 400),
        ("db-custom-2-7680", "{ max_connections = 77 }", 77),
    ],
)
def test_cloud_sql(tier, flags, limit):
    [database] = databases(CLOUD_SQL % (tier, flags))
    assert database.max_connections.value == limit
    assert matches(database, "acme:europe-west1:shop-1f3a")
    assert matches(database, "/cloudsql/acme:europe-west1:shop-1f3a")


@pytest.mark.parametrize(
    ("sku", "usable"),
    [
        ("B_Standard_B1ms", 35),
        ("B_Standard_B2s", 414),
        ("B_Standard_B2ms", 844),
        ("GP_Standard_D4s_v3", 1703),
        ("MO_Standard_E4ds_v4", 3422),
        ("GP_Standard_D16s_v3", 4985),
    ],
)
def test_azure(sku, usable):
    [database] = databases(AZURE % (sku, "{}"))
    assert (database.max_connections - database.reserved).value == usable
    assert matches(database, "shop.postgres.database.azure.com")


def test_azures_own_pgbouncer():
    flags = '{ "pgbouncer.enabled" = "true", "pgbouncer.default_pool_size" = 10 }'
    [pooler] = read({"main.tf": AZURE % ("GP_Standard_D2s_v3", flags)})[""].poolers
    assert (pooler.port, pooler.number("default_pool_size").at_most) == (6432, 10)
    assert pooler.word("pool_mode").value == "transaction"


def test_only_a_broken_file_that_is_needed_is_reported():
    files = {"db.tf": RDS % ('"db.t3.small', ""), "vpc.tf": "{{{", "dns/main.tf": "{{{"}
    [problem] = read(files)[""].problems
    assert problem.message == "db.tf was not checked: it is not valid HCL"


def test_garbled_files_give_no_exception():
    rng = random.Random(1)
    sources = [
        TUNED + GROUP % '"{a/0}"',
        AURORA % (1, 2),
        CLOUD_SQL % ("x", "{ a = 1 }"),
        AZURE % ("x", "[1]"),
    ]
    values = [
        "null",
        "[]",
        "{}",
        "[[1]]",
        "{ a = null }",
        "-1",
        "var.x[0]",
        "a.b.*.c",
        '"${""}"',
        "1/0",
    ]
    for _ in range(300):
        lines = rng.choice(sources).split("\n")
        for at in rng.sample(range(len(lines)), 3):
            if " = " in lines[at] and "{" not in lines[at]:
                lines[at] = f"{lines[at].partition('=')[0]}= {rng.choice(values)}"
        assert read({"main.tf": "\n".join(lines)})[""].databases


AURORA_MYSQL = """
resource "aws_rds_cluster" "main" {
  count  = 1
  engine = "aurora-mysql"
}
resource "aws_rds_cluster_instance" "main" {
  count              = 2
  cluster_identifier = aws_rds_cluster.main[0].id
  instance_class     = "db.%s"
}
"""


@pytest.mark.parametrize(
    ("size", "documented"),
    [("t3.small", 45), ("t4g.large", 135), ("r6g.large", 1000), ("r5.12xlarge", 6000)],
)
def test_aurora_mysql_has_the_default_of_its_class(size, documented):
    limit = databases(AURORA_MYSQL % size)[0].max_connections
    assert (limit.value, limit.is_known) == (documented, False)


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ('join("", local.one.*.limit)', 70),
        ("one(local.one[*].limit)", 70),
        ("local.two.*.limit[1]", 90),
        ("element(local.two[*].limit, 3)", 90),
        ("element(local.two[*].more[1], 0)", 20),
        ("element(concat(local.none.*.limit, [50]), 0)", 50),
        ("one(local.two[0][*].limit)", 80),
        ("one(var.unset[*].limit)", 0),
    ],
)
def test_a_splat_looks_into_each_element(expression, limit):
    lists = """locals {
      none = []
      one  = [{ limit = 70 }]
      two  = [{ limit = 80, more = [10, 20] }, { limit = 90, more = [3, 4] }]
    }"""
    assert databases(TUNED + GROUP % expression + lists)[0].max_connections.value == limit


@pytest.mark.parametrize(("attribute", "at"), [("endpoint", 0), ("reader_endpoint", 1)])
def test_a_reference_to_a_clusters_endpoint_reaches_its_writer_or_its_readers(lint, attribute, at):
    app = f"""resource "kubernetes_deployment" "app" {{
      metadata {{ name = "app" }}
      spec {{
        template {{
          spec {{
            container {{
              image = "kubevious/backend"
              env {{
                name  = "MYSQL_HOST"
                value = join("", aws_rds_cluster.main.*.{attribute})
              }}
            }}
          }}
        }}
      }}
    }}"""
    found = lint({"main.tf": AURORA_MYSQL % "t3.medium" + app})["databases"]
    reached = [each["name"] for each in found if each["peak_connections"]]
    assert reached == ["aws_rds_cluster.main" + ".reader" * at]
