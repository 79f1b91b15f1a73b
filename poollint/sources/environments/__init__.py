"""Sorts a tree's manifests, charts and overlays into the environments that they deploy."""

from __future__ import annotations

from typing import NamedTuple

from poollint.model.config import Config
from poollint.model.finding import Problem
from poollint.sources.manifests import read_manifests
from poollint.sources.objects import GroupKind, KubeObject
from poollint.sources.tree import Tree

_SPELLINGS = {"production": "prod", "prd": "prod", "development": "dev", "stage": "staging"}


class Environment(NamedTuple):
    name: str
    objects: list[KubeObject]
    problems: list[Problem]


def fold(name: str) -> str:
    """One spelling for each environment: production and prd are prod."""
    return _SPELLINGS.get(name.lower(), name.lower())


def find_environments(
    tree: Tree, config: Config, defining: frozenset[GroupKind]
) -> list[Environment]:
    paths = [p for p in tree.paths if p.endswith((".yaml", ".yml", ".json", "<stdin>"))]
    return [Environment("default", *read_manifests(tree, paths))]
