"""What a deployer says spares the renders that would only have been guesses."""

import pytest

from poollint.deployments import rendering
from tests.support.manifests import deployment, hikari, manifest, resource


@pytest.mark.needs("helm", "kustomize")
def test_a_chart_that_an_overlay_delivers_is_rendered_only_as_delivered(lint, monkeypatch):
    source = {"kind": "GitRepository", "name": "flux-system"}
    spec = {"chart": {"spec": {"chart": "helm/api", "sourceRef": source}}, "releaseName": "live"}
    release = resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "api", spec=spec)
    releases, render = set(), rendering.render

    def noting(tree, recipe):
        releases.update([recipe.release] if recipe.tool == "helm" else [])
        return render(tree, recipe)

    monkeypatch.setattr(rendering, "render", noting)
    files = {
        "helm/api/Chart.yaml": "apiVersion: v2\nname: api\nversion: 1.0.0\n",
        "helm/api/templates/api.yaml": manifest(deployment("api", hikari(7), 2, 0)),
        "flux/apps/api/prod/kustomization.yaml": "resources: [release.yaml]\n",
        "flux/apps/api/prod/release.yaml": manifest(release),
    }
    assert [each["peak_connections"] for each in lint(files)["databases"]] == [14]
    assert releases == {"live"}
