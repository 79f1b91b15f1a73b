"""ConfigMaps and Secrets that commands make."""

import pytest

from tests.support.manifests import cluster, config_map, deployment, hikari, manifest, resource

SIZE = "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE"
MAKE = f"kubectl create configmap web-settings --from-literal={SIZE}"


def app(*others, source="configMapRef", names=("web-settings",)):
    variables = {name: value for name, value in hikari().items() if name != SIZE}
    web = deployment("web", variables, replicas=3)
    web["spec"]["strategy"] = {"type": "Recreate"}
    container = web["spec"]["template"]["spec"]["containers"][0]
    container["envFrom"] = [{source: {"name": name}} for name in names]
    return {"k8s/all.yaml": manifest(web, cluster(50), *others)}


@pytest.mark.parametrize(
    "script",
    [
        f"{MAKE}=40\n",
        f'N=40\noc create -n "$1" cm "$2"-settings \\\n --from-literal {SIZE}="$N" | oc apply -f -',
        f"N=4\nif big; then\n  N=40\nfi\n{MAKE}=$N\n",
        f"{MAKE}=${{N:-40}}\n",
    ],
)
def test_a_literal_sizes_a_pool_and_proves_nothing(lint, script):
    result = lint(app() | {"up.sh": script})
    assert result.peak == 120
    assert not result.rules("error")


def test_a_workflow_makes_a_secret_that_is_never_quoted(lint):
    run = (
        f"kubectl -n shop create secret generic web-settings --from-literal={SIZE}=${{{{ env.P }}}}"
    )
    steps = f"    steps:\n    - run: {run} --from-literal=PASSWORD=hunter2\n"
    files = {".github/workflows/cd.yml": f"env: {{P: 40}}\njobs:\n  ship:\n{steps}"}
    result = lint(app(source="secretRef") | files)
    assert result.peak == 120
    assert "hunter2" not in repr(result)


@pytest.mark.parametrize(
    "files",
    [
        app() | {"up-dev.sh": f"{MAKE}=40\n"},
        app() | {"up.sh": f"kind create cluster\n{MAKE}=40\n"},
        app() | {"up.sh": f"{MAKE}=40 --from-literal=DB_HOST=localhost\n"},
        app() | {"up.sh": f"{MAKE}=40 -n elsewhere\n"},
        app(config_map("web-settings", {"A": "b"})) | {"up.sh": f"{MAKE}=40\n"},
        app(names=("a-settings", "b-settings")) | {"up.sh": f"{MAKE}=40".replace("web", "$1")},
        app(resource("bitnami.com/v1alpha1", "SealedSecret", "web-settings"), source="secretRef")
        | {"up.sh": f"{MAKE}=40".replace("configmap", "secret generic")},
    ],
)
def test_a_command_that_may_be_for_something_else_is_not_taken(lint, files):
    assert lint(files).peak == 30


def test_a_key_that_the_command_lacks_may_still_be_set(lint):
    files = app() | {"up.sh": MAKE.replace(SIZE, "A=b")}
    files["k8s/all.yaml"] = files["k8s/all.yaml"].replace("replicas: 3", "replicas: 9")
    assert not lint(files).rules("error")
