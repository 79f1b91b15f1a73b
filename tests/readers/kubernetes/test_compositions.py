"""A host that a Crossplane Composition writes into a Secret."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest, resource


def composition(name, source, form):
    patch = {
        "fromFieldPath": source,
        "toFieldPath": "name",
        "transforms": [{"type": "string", "string": {"type": "Format", "fmt": form}}],
    }
    details = [
        {"type": "FromValue", "name": "HOST", "value": "db-rw.data.svc"},
        {"type": "FromConnectionSecretKey", "name": "USER", "fromConnectionSecretKey": "username"},
    ]
    given = {
        "writeConnectionSecretToRef": {"patches": [patch]},
        "resources": [{"name": "role", "connectionDetails": details}],
    }
    spec = {"pipeline": [{"step": "one", "input": given}]}
    return resource("apiextensions.crossplane.io/v1", "Composition", name, spec=spec)


@pytest.mark.parametrize(
    ("writers", "is_joined"),
    [
        ([("a", "metadata.namespace", "%s-login")], True),
        ([("a", "metadata.name", "%s-login")], True),
        ([("a", "metadata.namespace", "%sin")], False),
        ([("a", "metadata.name", "%s")], False),
        ([("a", "metadata.name", "%s-login"), ("b", "metadata.name", "shop-%s")], False),
    ],
)
def test_the_only_composition_that_names_a_secret_gives_its_host(lint, writers, is_joined):
    app = deployment(
        "app", hikari(host="$(HOST)"), surge=0, envFrom=[{"secretRef": {"name": "shop-login"}}]
    )
    objects = app, cluster(namespace="data"), *(composition(*each) for each in writers)
    databases = lint({"a.yaml": manifest(*objects)})["databases"]
    terms = next(each["terms"] for each in databases if each["name"] == "data/db")
    assert [each["certainty"] for each in terms] == ["assumed"] * is_joined
