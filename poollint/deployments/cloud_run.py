"""The services that Cloud Build deploys with `gcloud run deploy`, as Knative would state them."""

from collections.abc import Iterator
from itertools import pairwise

from poollint.model.origin import Document, Origin
from poollint.sources.objects import Json, KubeObject, items, string, strings
from poollint.sources.tree import Tree

REVISION_LIMIT = "autoscaling.knative.dev/maxScale"
ON_CLOUD_RUN = "cloud.googleapis.com/location"
_KNATIVE = "serving.knative.dev", "Service"
_READ = ("--image", "--max-instances", "--set-env-vars")
_HARMLESS = (
    *("--region", "--project", "--platform", "--allow-unauthenticated", "--quiet", "--port"),
    *("--no-allow-unauthenticated", "--memory", "--cpu", "--min-instances", "--service-account"),
)


def services_in(tree: Tree, path: str) -> list[KubeObject]:
    """Empty if any command has a substitution or another flag, so the file is listed as unread."""
    found = list(_services(path, tree.mapping_or_empty(path)))
    return [] if None in found else list(filter(None, found))


def _services(path: str, build: Json) -> Iterator[KubeObject | None]:
    for position, step in items(build, "steps"):
        words = [string(step, "entrypoint"), *(word for _, word in strings(step, "args"))]
        if ("run", "deploy") not in pairwise(words):
            if "deploy" in " ".join(words) or "kubectl" in string(step, "name"):
                yield None
            continue
        words = words[words.index("deploy") + 1 :]
        spread = [
            part for word in words for part in (word.split("=", 1) if word[:1] == "-" else [word])
        ]
        flags = {flag: value for flag, value in pairwise([*spread, ""]) if flag.startswith("-")}
        is_read = "--image" in flags and flags.keys() <= {*_READ, *_HARMLESS}
        if not is_read or words[0] in flags or {"$", "^"} & set("".join(words)):
            yield None
            continue
        pairs = (each.partition("=") for each in flags.get("--set-env-vars", "").split(",") if each)
        env = [{"name": name, "value": value} for name, _, value in pairs]
        template = {
            "metadata": {"annotations": {REVISION_LIMIT: flags.get("--max-instances")}},
            "spec": {"containers": [{"name": words[0], "image": flags["--image"], "env": env}]},
        }
        metadata = {"name": words[0], "labels": {ON_CLOUD_RUN: flags.get("--region")}}
        body = {"metadata": metadata, "spec": {"template": template}}
        origin = Origin(Document(path, 0)).child("steps", position)
        # Without the flag, a service keeps the variables that it had.
        doubt = "" if "--set-env-vars" in flags else f"{words[0]} has no variables from before"
        spellings = {REVISION_LIMIT: "--max-instances"}
        yield KubeObject(_KNATIVE, "default", words[0], body, origin, doubt, spellings)
