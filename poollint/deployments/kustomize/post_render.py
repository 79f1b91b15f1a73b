"""Patches a chart's output with the real kustomize, as Flux does."""

import orjson

from poollint.deployments.kustomize.batch import Build, run_build
from poollint.deployments.workbench import RefusedError, Rendered
from poollint.model.finding import InputError
from poollint.model.origin import Recipe
from poollint.sources.objects import dig, items


def patched(rendered: list[Rendered], recipe: Recipe) -> list[Rendered]:
    def key(body: object) -> str:
        return repr((dig(body, "kind"), dig(body, "metadata", "name")))

    origin = next(inline.origin for inline in recipe.inline if inline.role == "post-render")
    before = {key(one.body): one for one in rendered}
    patches = [
        {name: patch[name] for name in ("patch", "target") if name in patch}
        for listed in recipe.given("post-render")
        for _, patch in items(listed)
    ]
    files = {
        "chart/kustomization.yaml": orjson.dumps({"resources": ["all.yaml"], "patches": patches}),
        "chart/all.yaml": b"\n---\n".join(orjson.dumps(one.body) for one in rendered if one.body),
    }
    try:
        bodies = run_build(Build("chart", files, origin.path or recipe.path))
    except RefusedError:
        cause = "kustomize refuses the patches under postRenderers"
        raise InputError(cause, origin, "correct the patches") from None
    other = Rendered(None, origin.path or recipe.path)
    return [before.get(key(body), other)._replace(body=body) for body in bodies]
