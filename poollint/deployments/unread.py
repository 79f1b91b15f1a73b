"""Finds what may deploy a workload or size a database, and that nothing has read.

It goes by content, so that the files of a tool that is not known here are listed too.
"""

import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import orjson

from poollint.deployments.database_use import (
    COMMENT,
    UNRELATED,
    WORKLOAD_WORDS,
    is_server,
    reach_of,
)
from poollint.deployments.environments import naming
from poollint.deployments.listing import said_to_be_fakes, scope_of
from poollint.deployments.unit import DELIVERING, Deployments
from poollint.model.config import Config
from poollint.model.finding import MAY_DEPLOY, Problem, Reach, not_checked
from poollint.model.origin import Origin, in_file
from poollint.parsing.decoding import searchable
from poollint.parsing.paths import relative
from poollint.parsing.regex import lazy_regex
from poollint.sources.manifests import IS_TEMPLATE
from poollint.sources.objects import GroupKind, KubeObject, dig
from poollint.sources.tree import Tree

_Names = set[tuple[str, str]]  # each with its namespace
_READ = 256 * 1024  # of each file
_WORTH_STORING = 16 * 1024
_CURE = (
    "pipe the manifests that it makes to `poollint check . -`; or, in poollint.yaml, declare its"
    " connections under other_clients and list it under exclude"
)
# Prose, pictures, data and what the other readers take.
_NEVER = lazy_regex(
    r"(?i)\.(?:mdx?|rst|adoc|txt|html?|s?css|svg|png|jpe?g|gif|ico|webp|pdf|woff2?|ttf|zip|t?gz|jar"
    r"|lock|sum|map|snap(?:shot)?|csv|sql|po|properties|ipynb|patch|diff|log|mp[34]|[jt]sx|graphqls?|proto)$"
    r"|\.(?:md|rst|adoc|html)\.\w+$|\.(?:example|sample)$|(?:^|/)charts/[^/]+/(?:ci|example[\w-]*)/"
    r"|(?:^|/)(?:(?:poollint|application)[\w.-]*\.ya?ml|[\w.-]*(?:lock|schema)\.\w+|pom\.xml"
    r"|Dockerfile[^/]*|README(?:\.md\.gotmpl)?|CHANGELOG|test_[^/]*|ci/[^/]*values[^/]*)$"
    r"|(?:^|[/_.-])(?:test|spec)s?[_.-]\w+$"
)
# A program that deploys is kept apart from the application's own code, which is far larger.
_PROGRAM = lazy_regex(r"\.(?:py|[cm]?[jt]s|go|java|kt|scala|cs|rb|rs|php|exs?|c|h|cpp|vue|swift)$")
_APART = lazy_regex(
    r"(?i)deploy|infra|k8s|kube|pulumi|cdk|ops\b|stack|platform|/_*main_*\.|^[^/]*/?[^/]*$"
)

_SET = rb"""["']?[ \t]*(?:[:=({]|[ \t]["'\d$])"""
_IMAGE = lazy_regex(
    rb"(?:image(?:_?(?:name|ref|repo\w*|tag|ur[il]))?|\bcontainers?)" + _SET + rb"|\bimage \S+[:/]"
)
_PODS = lazy_regex(
    rb"(?:replica(?:s|_?count)|(?:desired|instance|task)_?count|\bautoscal\w+"
    rb"|max_?scale|(?:max|num)_?(?:instances|pods))" + _SET + rb"|\b(?:instances|pods)\W{1,4}\d"
    rb"|kind(?!\W{0,3}[=!]=)\W{1,5}(?:deployment|statefulset|daemonset|cronjob|rollout)\b"
    rb"|(?:kubernetes_|kube|\.)(?:deployment|stateful_?set|cron_?job)(?:_v1)?(?:\.new)?[\"(]"
)
_ADDRESS = lazy_regex(
    rb"(?:postgres(?:ql)?|mysql|mariadb)[\w+]{0,20}://|(?:db|database)_(?:ur|host)"
)
# In an object's JSON: a URL or a setting for a server beyond its own pod.
_GIVEN_ADDRESS = lazy_regex(
    rb'(?:(?:postgres(?:ql)?|mysql|mariadb)[\w+]{0,20}://|"(?:db|database|pg|postgres(?:ql)?|mysql)'
    rb'[._-]?(?:host|hostname|url|uri)"(?=:"|,"value))(?![^}\s]{0,80}?(?:localhost|127\.0\.))'
)
# In the API of a database's own tools: a proxy, or what a controller logs in to keep up.
_SQL_GROUP = lazy_regex(r"\b(?:postgres(?:ql)?|mysql|mariadb)\.")
_LOGS_IN = lazy_regex(rb'"(?:forprovider|connectionsecretref|maxscale)"')
_RELEASE = lazy_regex(
    rb"\bchart" + _SET + rb"(?s:.{0,2000}?)\b(?:values\w*|set)" + _SET + rb"|\bhelm_release\b"
    rb"|\b(?:helm\s+(?:upgrade|install)|kubectl\s+(?:scale|autoscale|set\s+env))\b"
    rb"(?:\\\r?\n|.){0,2000}?(?:replica(?!s[= ]0\b)|--max|pool.?size|max.?connections)"
)
_TO_CLOUD_RUN = lazy_regex(rb"(?<!npm )\brun\W{1,30}deploy\b")
# An exporter's metric of the limit, or arithmetic on it, sets nothing.
_SIZES_DATABASE = lazy_regex(
    rb"max_?connections(?<!settings_max_connections)(?<!variables_max_connections)"
    rb"[^\w*/]{1,12}(?:value\W{1,6})?\d|rds::db(?:inst|clus)"
)
_SERVERS_OWN = lazy_regex(r"\.(?:tf|hcl|sh|co?nf|ini)")  # the readers of servers take these
# Compose, CI, Taskfiles and debugging scripts run an image for a trial, unless they ask for more.
_FOR_TRIALS = lazy_regex(
    rb"^[ \t]*(?:services|jobs|steps|stages|script|runs|pipelines|cmds):|dockercomposefile"
    rb"|(?:docker|podman) run|(?:docker|\w\))[ -]compose |compose_\w+\) "
    rb"|kubectl (?:debug|exec|port-forward)",
    re.M,
)
# Beside a deployment that was read, these are most likely for a developer's machine.
_ON_THE_SIDE = lazy_regex(
    r"(?i)compose|minikube|^(?!.*(?:deploy|install|release|prod|scale)).*\.(?:ba)?sh$"
)
_DOTENV = lazy_regex(r"(?:^|/)\.env[\w.-]*$")
_JUST_ONE = lazy_regex(rb"[ \t:=\"']*1\b")
_DASHBOARD = lazy_regex(rb"\bpanels\W{1,4}\[|^[ \t]*panels:", re.M)
# The API groups that scale workloads, hold rules about them or install controllers, and run none.
_runs_nothing = cache(
    re.compile(
        r"\bk8s\.io$|^[^.]*$|keda|flagger|kyverno|gatekeeper|fluxcd|^(?:image|build)\.openshift"
        r"|^pkg\.crossplane\.io$"
    ).search
)


def add_unread(
    found: Deployments, tree: Tree, config: Config, kinds: Set[GroupKind]
) -> Deployments:
    """Give each environment the problems of what it holds, or may hold, and that was not read."""
    problems = [problem for each in found.environments for problem in each.problems]
    for problem in problems:
        is_template = problem.cause == IS_TEMPLATE
        text = tree.read_bytes(problem.origin.path or "") if is_template else b""
        if reach := reach_of(text):
            problem.assumed, problem.reach = "", reach
        problem.is_harmless |= is_template and not (reach or WORKLOAD_WORDS.search(text))
    files = list(_files(tree, found.inputs | {each.origin.path or "" for each in problems}))
    if config.environments:  # which say what is deployed, among the formats that are read
        files = [each for each in files if not tree.may_be_manifest(each.origin.path or "")]
    if files and any(obj.type in kinds for each in found.environments for obj in each.objects):
        for problem in files:
            problem.is_harmless = _ON_THE_SIDE.search(problem.origin.path or "") is not None
    stages = {naming.stage_in(each.name) for each in found.environments} - {""}
    servers = cache(lambda: _servers(found, kinds))
    problem_of = cache(lambda obj: _unread_object(obj, config, servers))  # environments share many
    for environment in found.environments:
        others = (obj for obj in environment.objects if obj.type not in kinds)
        environment.problems.extend(filter(None, map(problem_of, others)))
        elsewhere = stages - {naming.stage_in(environment.name)}
        environment.problems.extend(
            each for each in files if naming.stage_in(each.origin.path or "") not in elsewhere
        )
    return found


def _servers(found: Deployments, kinds: Set[GroupKind]) -> _Names:
    return {
        (obj.namespace, obj.name)
        for each in found.environments
        for obj in each.objects
        if (obj.type in kinds and is_server(obj))
        or dig(obj.body, "spec", "ports", 0, "port") in (5432, 3306)
    }


def _homes_of_named(text: bytes, own: str, servers: _Names) -> set[str]:
    """The namespaces of the servers that it names, as in `orders` or `orders-rw.shop`."""
    hosts = re.findall(r'["\s@=]([\w-]++)(?!":|/)(?:\.([\w-]+))?', text.decode())
    named = {(home or own, n) for name, home in hosts for n in (name, name.rpartition("-")[0])}
    return {namespace for namespace, _ in named & servers}


def _unread_object(
    obj: KubeObject, config: Config, servers: Callable[[], _Names]
) -> Problem | None:
    """A platform's own resource, say, which a controller turns into pods or connects for."""
    if obj.type in DELIVERING or _runs_nothing(obj.type[0]) or "Secret" in obj.kind:
        return None
    if (own := config.workloads.get(obj.id)) and own.database and own.database.value == "none":
        return None
    if dig(obj.body, "spec", "template", "spec", "containers"):
        return None  # read as a workload
    with suppress(orjson.JSONEncodeError):
        text = orjson.dumps({k: v for k, v in obj.body.items() if k != "metadata"}).lower()
        keys = b" ".join(re.findall(rb'"\w+":\d?', text))
        image, pods = _IMAGE.search(keys), _PODS.search(keys)
        homes = _homes_of_named(text, obj.namespace, servers()) if image else set()
        logs_in = _SQL_GROUP.search(obj.type[0]) and _LOGS_IN.search(text)
        connects = homes or logs_in or _GIVEN_ADDRESS.search(text)
        if obj.type[0] == "tekton.dev" and not connects:  # it only builds and tests
            return None
        runs = (image and pods) or ((image or pods) and reach_of(text))
        if connects or runs or _RELEASE.search(keys) or _SIZES_DATABASE.search(text):
            cause = "its kind may run pods or use a database, and is not one that poollint reads"
            name, origin = f"{obj.kind} {obj.id}", obj.origin.child("kind")
            # A controller that connects on its behalf may do so to any namespace.
            is_afar = homes - {obj.namespace} or (connects and not (image or pods))
            namespace = "" if is_afar else obj.namespace
            reach = reach_of(text, namespace) or (Reach(namespace) if connects else None)
            problem = _problem(name, cause, origin, reach)
            return replace(problem, subject=obj.id, aspect=obj.kind)
    return None


def _files(tree: Tree, read: Set[str]) -> Iterator[Problem]:
    scope, fakes = scope_of(tree), tuple(f"{each}/" for each in said_to_be_fakes(tree))
    for path in tree.paths:
        if path in read or not _is_deployed(relative(path, scope)) or _NEVER.search(path):
            continue
        if path.startswith(fakes):
            continue
        text = searchable(tree.read_or_empty(path)[:_READ]).lower()
        search = partial(_line_of_evidence, path, text)
        is_slow = len(text) > _WORTH_STORING and b"\0" not in text
        if line := tree.cache.remember(search, "evidence", path, text) if is_slow else search():
            reach = reach_of(COMMENT.sub(b"", text))
            yield _problem(path, MAY_DEPLOY, in_file(path).at(line, 1, 0), reach)


def _line_of_evidence(path: str, text: bytes) -> int | None:
    if b"\0" in text or not _evidence(path, text):
        return None
    found = _evidence(path, text := COMMENT.sub(b"", text))
    return text.count(b"\n", 0, found.start()) + 1 if found else None


def _is_deployed(path: str) -> bool:
    if (_PROGRAM.search(path) and not _APART.search(path)) or naming.is_example(path):
        return False
    folders = path.lower().split("/")[:-1]
    return not any(
        naming.is_for_tests(name, above) or naming.is_for_examples(name, above)
        for name, above in zip(folders, ["", *folders], strict=False)
    )


def _evidence(path: str, text: bytes) -> re.Match[bytes] | None:
    """Any two of an image, a count of pods and a database's address; a release; or a limit."""
    is_program = _PROGRAM.search(path)
    image = _IMAGE.search(text) if b"image" in text or b"container" in text else None
    names_server = b"postgres" in text or b"mysql" in text or b"mariadb" in text
    address = (names_server or b"db_" in text or b"database_" in text) and _ADDRESS.search(text)
    # An application's own code speaks of replicas and of its database, but seldom of an image.
    if (image or (address and not is_program)) and not _DASHBOARD.search(text):
        is_trial = _FOR_TRIALS.search(text) or _DOTENV.search(path)
        for pods in _PODS.finditer(text):
            if not (is_trial and _JUST_ONE.match(text, pods.end() - 1)):
                return pods
        if image and address and not (is_program or is_trial):
            return image
    if address and b"gcloud" in text and (found := _TO_CLOUD_RUN.search(text)):
        return found
    names_tool = b"chart" in text or b"helm" in text or b"kubectl" in text
    if names_tool and (found := _RELEASE.search(text)):
        return found
    if names_server and not (is_program or _SERVERS_OWN.search(path) or _FOR_TRIALS.search(text)):
        return _SIZES_DATABASE.search(text)
    return None


def _problem(what: str, cause: str, origin: Origin, reach: Reach | None) -> Problem:
    return not_checked(what, cause, origin, _CURE, assumed="" if reach else UNRELATED, reach=reach)
