"""What the path of a Helm values file says about it."""

import re

from poollint.deployments.environments import naming
from poollint.deployments.environments.naming import fold, stage_in, stem, words
from poollint.parsing.paths import is_within, lineage, parent

_VALUES = re.compile(r"^values?(?:[._-]|$)|[._-]values$", re.I)
_NOT_DEPLOYED = {"secret", "secrets", "enc", "schema", "example", "sample", "template", "ci"}
_PROFILES = re.compile(r"(?:^|/)(?:profiles|presets|flavou?rs|variants|scenarios|test-values)/")
_GENERIC = {"", *naming.SHARED, *naming.DEPLOYMENT_FOLDERS}


def may_be_values(path: str, beside_chart: bool) -> bool:
    """Whether it may be passed with -f. A chart's own values.yaml needs no passing."""
    name = stem(path)
    if not path.endswith((".yaml", ".yml")) or not _NOT_DEPLOYED.isdisjoint(words(name)):
        return False
    if _VALUES.search(name) or stage_in(name) == fold(name):
        return not (beside_chart and name == "values")
    if beside_chart or name.lower() == "kustomization":
        return False
    return "/values/" in f"/{path}" or bool(naming.environment_of(parent(path)))


def chart_named_by(path: str) -> str:
    """orders, for orders-prod.yaml or kind-orders.yaml. Nothing for a name with no environment."""
    parts = words(stem(path)) if path.endswith((".yaml", ".yml")) else []
    rest = [word for word in parts if not (stage_in(word) or naming.is_lower_stage(word))]
    return "-".join(rest) if rest != parts and _NOT_DEPLOYED.isdisjoint(parts) else ""


def is_common(path: str, charts_environment: str, release: str) -> bool:
    """Whether it lies under each environment's own file, as values-common.yaml does."""
    is_bare = _suffix(path) in ("", release, *naming.SHARED)
    return is_bare and naming.environment_of(parent(path)) in ("", charts_environment)


def environment_of(path: str, *not_environments: str) -> str:
    """`not_environments` are the chart's and release's names, which a suffix may repeat."""
    suffix = fold(_suffix(path))
    for name in filter(None, not_environments):
        suffix = re.sub(rf"(?:^|[._-]){re.escape(fold(name))}(?:[._-]|$)", "-", suffix).strip("-")
    directory = naming.environment_of(parent(path))
    if suffix in naming.SHARED or (directory and not stage_in(suffix)):
        return directory
    return suffix or directory


def may_be_layer(path: str) -> bool:
    """Whether its directory alone gives its environment, as for envs/prod/replicas.yaml."""
    return bool(naming.environment_of(parent(path))) and not stage_in(_suffix(path))


def subject_of(path: str) -> str:
    """What the file's name says besides "values" and a stage: a service, or else a region."""
    return _without_stage(_suffix(path))


def is_profile(path: str, chart: str) -> bool:
    """One of several ways to install a chart, which are kept within it."""
    return is_within(path, chart) and bool(_PROFILES.search(path, len(chart)))


def names_in(path: str, chart: str) -> list[str]:
    """What may be a service's name in the path, innermost first, apart from the chart's own."""
    if chart and is_profile(path, chart):
        return []
    environment = naming.environment_of(parent(path))
    folders = [d for d in lineage(parent(path)) if not is_within(chart, d)]
    parts = [folder.rpartition("/")[2] for folder in folders]
    # In values-eu.yaml alone, the suffix is the environment.
    if environment or stage_in(_suffix(path)) or not chart:
        parts.insert(0, _suffix(path))
    names = (_without_stage(part) for part in parts if fold(part) != environment)
    return [name for name in names if name not in _GENERIC]


def _without_stage(name: str) -> str:
    return "-".join(word for word in words(name) if not stage_in(word))


def _suffix(path: str) -> str:
    """What the file's name says besides "values"."""
    return _VALUES.sub("", stem(path)).lower()
