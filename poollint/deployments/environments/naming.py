"""What a path says about the environment that its files belong to."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

DEFAULT = "default"

_SPELLINGS = {
    **dict.fromkeys(("prod", "production", "prd"), "prod"),
    **dict.fromkeys(("staging", "stage", "stg"), "staging"),
    **dict.fromkeys(("dev", "development", "develop"), "dev"),
    **dict.fromkeys(("test", "testing", "tst"), "test"),
    **{word: word for word in ("qa", "uat", "preprod", "nonprod", "sandbox", "preview", "local")},
}
_NEVER_PROD = {
    *("demo", "perf", "loadtest", "review", "playground", "training", "sit", "ci", "e2e", "lint"),
    *("minikube", "kind", "k3d", "quickstart", "ephemeral", "feature"),
}
_HOLDERS = {"overlays", "overlay", "envs", "environments", "clusters"}
# Names for what every environment has, and so for none of them.
SHARED = {"base", "bases", "_base", "common", "shared", "global", "default", "defaults", "all"}
DEPLOYMENT_FOLDERS = _HOLDERS | {
    *("k8s", "kube", "kubernetes", "kustomize", "helm", "chart", "charts", "values", "env"),
    *("deploy", "deployment", "deployments", "manifests", "apps", "argocd", "gitops", "config"),
}
_TESTS = {
    *("test", "tests", "testdata", "test-data", "fixtures", "e2e", "__snapshots__", "__tests__"),
    *(".github", ".gitlab", ".circleci", ".devcontainer", "skeleton"),
}
_MORE_TESTS = re.compile(
    r"(?:integration|unit|e2e|acceptance|functional|system|smoke|component|contract)[-_.]?tests"
    r"|(?:tests?|e2e)[-_]?(?:data|files|fixtures|resources|assets|cases)|__(?:fixtures|mocks)__"
)
_EXAMPLES = {"example", "examples", "sample", "samples", "doc", "docs", "starters"}
_RETIRED = {
    *("bak", "bkp", "archived", "attic", "deprecated", "obsolete", "unused", "disabled"),
    *("retired", "decommissioned", "graveyard", "archive", "wip"),
}
_SERVICE_FOLDERS = {"services", "microservices"}
_SAYS_NOTHING = {*DEPLOYMENT_FOLDERS, *_SERVICE_FOLDERS, "templates"}
# link-preview, code-sandbox and load-test are services.
_ORDINARY_WORDS = {"test", "preview", "sandbox"}
_EXAMPLE_FILE = re.compile(
    r"[._-](?:example|sample|template|tmpl|tpl|dist|bak|bkp|orig)s?\.|^(?:example|sample)[._-](?:secret|config)",
    re.I,
)
_TELLING = re.compile("|".join([*_SPELLINGS, *_HOLDERS]))
_WORD = re.compile(r"[^\W_]+")


def words(name: str) -> list[str]:
    """The words of a name, with each environment's spellings folded together."""
    return [_SPELLINGS.get(word, word) for word in _WORD.findall(name.lower())]


@lru_cache(4096)
def fold(name: str) -> str:
    """One spelling for each environment: production and prd are both prod."""
    return _WORD.sub(lambda word: _SPELLINGS.get(word[0], word[0]), name.lower())


def is_called(environment: str, wanted: str) -> bool:
    """Whether `--env wanted` selects this environment. "prod" selects "prod/helm" too."""
    return f"{fold(environment)}/".startswith(f"{fold(wanted)}/")


def is_among(environment: str, patterns: Sequence[str]) -> bool:
    """Whether any of these globs names it, or a part of it. With none, every environment is."""
    parts = fold(environment).split("/")
    names = ["/".join(parts), *parts]
    return not patterns or any(fnmatchcase(n, fold(each)) for each in patterns for n in names)


@lru_cache(4096)
def stage_in(name: str) -> str:
    """The stage that a name such as orders-production mentions, if any."""
    return next((word for word in reversed(words(name)) if word in _SPELLINGS), "")


def is_lower_stage(name: str) -> bool:
    """Whether an environment's name shows that it is not production."""
    stage = stage_in(name)
    return stage != "prod" and bool(stage or _NEVER_PROD.intersection(words(name)))


def above_stage(path: str) -> str:
    """The start of a path, up to the first name in it that mentions a stage."""
    return "/".join(takewhile(lambda name: not stage_in(name), path.split("/")))


@lru_cache(4096)
def environment_of(directory: str) -> str:
    if not _TELLING.search(directory := directory.lower()):
        return ""
    segments = directory.split("/")
    for position, segment in enumerate(segments[:-1]):
        if segment in _HOLDERS:
            held, *deeper = segments[position + 1 :]
            # overlays/aws/prod is prod, or it would be added to overlays/aws/dev.
            if not stage_in(held) and (stage := _stage_among(deeper)):
                return stage
            if held not in SHARED and held not in _HOLDERS:
                return fold(held).removesuffix("-env")
    return _stage_among(segments)


def _stage_among(segments: list[str]) -> str:
    for segment in reversed(segments):
        # k8s-test and prod-manifests say no more than test and prod do.
        parts = [word for word in words(segment) if word not in DEPLOYMENT_FOLDERS]
        if not parts:
            continue
        # prod-eu is an environment, but dev-portal and local-path are services.
        if len(parts) > 1 and parts[0] in ("prod", "staging"):
            return fold(segment)
        if parts[-1] in _SPELLINGS and (len(parts) == 1 or parts[-1] not in _ORDINARY_WORDS):
            return parts[-1]
    return ""


def only_mentions_stage(path: str) -> bool:
    """As mirrors-qa and staging-api do, which may be services. k8s/qa says more."""
    segments = path.lower().split("/")
    names = ([w for w in words(each) if w not in DEPLOYMENT_FOLDERS] for each in segments)
    is_plain = any(len(name) == 1 and name[0] in _SPELLINGS for name in names)
    return not is_plain and _HOLDERS.isdisjoint(segments)


def is_for_tests(name: str, above: str) -> bool:
    """Of a directory, and the one that it is in. k8s/test is an environment."""
    is_named = name in _TESTS or _MORE_TESTS.fullmatch(name)
    return "{{" in name or bool(is_named and not (name == "test" and above in DEPLOYMENT_FOLDERS))


def is_for_examples(name: str, above: str) -> bool:
    """Or for what is no longer used. services/sample and charts/docs are services."""
    is_app = name in ("docs", "archive") and above in ("apps", "charts")
    # unused-services says no more than unused does.
    rest = [word for word in words(name) if word not in _SAYS_NOTHING]
    is_retired = len(rest) == 1 and rest[0] in _RETIRED - {"archive"}
    is_shelved = name in _EXAMPLES or name.strip("_.") in _RETIRED or is_retired
    return is_shelved and not (is_app or above in _SERVICE_FOLDERS)


def is_example(path: str) -> bool:
    return _is_example_name(path.rpartition("/")[2])


@lru_cache(1024)
def _is_example_name(name: str) -> bool:
    return _EXAMPLE_FILE.search(name) is not None


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
