import pytest

from poollint.model.config import Config
from poollint.readers.terraform import read_terraform
from poollint.sources.walk import walk
from tests.readers.terraform.test_terraform import GROUP, TUNED
from tests.support.files import write

MODULE = {"modules/db/main.tf": 'variable "limit" { default = 200 }' + TUNED + GROUP % "var.limit"}
HERE = 'terraform { source = "../../../modules//db" }\n'


@pytest.fixture
def limits(repo):
    def read(files):
        write(repo, MODULE | files)
        found = read_terraform(walk(repo, [str(repo)], Config()), Config())
        return {
            key: (int(one.max_connections.value), one.max_connections.is_known)
            for key, reading in found.items()
            for one in reading.databases
        }

    return read


def test_each_unit_has_its_inputs_and_the_module_is_no_root(limits):
    files = {
        "live/prod/db/terragrunt.hcl": HERE + "inputs = { limit = 900 }",
        "live/dev/db/terragrunt.hcl": HERE,
    }
    assert limits(files) == {"live/prod/db": (900, True), "live/dev/db": (200, True)}


def test_includes_and_files_of_locals_are_followed(limits):
    root = """
    locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }
    terraform { source = "${get_repo_root()}/modules/db" }
    inputs = merge(local.env.locals, { other = 1 })
    """
    include = 'include "root" { path = find_in_parent_folders() }\n'
    files = {
        "live/terragrunt.hcl": root,
        "live/prod/env.hcl": "locals { limit = 700 }",
        "live/prod/a/terragrunt.hcl": include,
        "live/prod/b/terragrunt.hcl": include
        + "inputs = { limit = include.root.inputs.limit + 1 }",
    }
    assert limits(files) == {"live/prod/a": (700, True), "live/prod/b": (701, True)}


@pytest.mark.parametrize(
    "text",
    [
        HERE + 'inputs = { limit = get_env("LIMIT", 900) }',
        HERE + "inputs = dependency.sizes.outputs",
        HERE + 'inputs = merge(yamldecode(file("a.yaml")), {})',
        'terraform { source = "git::ssh://x.invalid/infra.git//modules/db?ref=v1" }',
        'terraform {\n source = "/modules/db"\n extra_arguments "a" { required_var_files = [] }\n}',
    ],
)
def test_what_may_be_given_elsewhere_is_not_proven(limits, text):
    assert not limits({"live/prod/db/terragrunt.hcl": text})["live/prod/db"][1]


def test_a_file_with_only_hooks_leaves_a_root_its_variable_files(limits):
    files = {
        "modules/db/terragrunt.hcl": 'terraform {\n before_hook "tunnel" {}\n}',
        "modules/db/vars/prod.tfvars": "limit = 650",
    }
    assert limits(files) == {"modules/db/vars/prod": (650, True)}


def test_an_empty_map_is_a_value(limits):
    inputs = 'inputs = merge({ limit = 300 }, lookup({ a = 1 }, "b", {}), local.none)'
    files = {"live/prod/db/terragrunt.hcl": HERE + "locals { none = {} }\n" + inputs}
    assert limits(files) == {"live/prod/db": (300, True)}
