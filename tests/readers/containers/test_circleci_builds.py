"""A CircleCI job builds in its own working directory."""

from poollint.readers.containers.applications.image_sources import find_pairings
from poollint.sources.tree import Tree

CONFIG = """\
jobs:
  web:
    working_directory: ~/shop/web
    steps:
      - run: docker build -t acme/shop-web .
  api:
    steps:
      - run: docker build -t acme/shop .
"""


def test_a_job_s_working_directory_is_the_context_of_its_builds_alone():
    files = {".circleci/config.yml": CONFIG.encode(), "Dockerfile": b"", "web/Dockerfile": b""}
    tree = Tree("/nowhere", list(files), files)
    found = {(each.name, each.context) for each in find_pairings(tree, [])}
    assert found == {("shop-web", "web"), ("shop", "")}
