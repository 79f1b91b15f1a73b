import pytest

from tests.support.environments import chart, deployment

API = chart("api") | {"api/live.yaml": "replicas: 8\n"}
DRONE = """\
steps:
  - image: pelotech/drone-helm3
    settings: {mode: %s, chart: ./api, release: web, values_files: [api/live.yaml]}
"""
ACTION = """\
jobs:
  ship:
    steps:
      - uses: deliverybot/helm@v1
        with: {chart: api, release: web, value-files: '["api/live.yaml"]'}
"""
AZURE = """\
steps:
  - task: HelmDeploy@0
    inputs: {command: upgrade, chartPath: api, releaseName: web, overrideValues: replicas=8}
"""


def releases(found):
    return [each for own in found.replicas.values() for each in own.items()]


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    "pipeline",
    [
        {".drone.yml": DRONE % "upgrade"},
        {".github/workflows/deploy.yml": ACTION},
        {"azure-pipelines.yml": AZURE},
        {"deploy.sh": "helm upgrade web api -f api/live.yaml --set fullnameOverride=$NAME\n"},
    ],
)
def test_a_step_that_installs_a_chart(find, pipeline):
    found = find(API | pipeline)
    assert ("web", 8) in releases(found) and not found.problems


@pytest.mark.needs("helm")
def test_a_step_that_lints_a_chart_installs_nothing(find):
    assert "web" not in dict(releases(find(API | {".drone.yml": DRONE % "lint"})))


@pytest.mark.parametrize(
    "files",
    [
        {"integration_tests/k8s/app.yaml": deployment("fake")},
        {"pkg/test_data/app.yaml": deployment("fake")},
        {
            "seed/README.md": "# Seed\n\nThis folder holds mock resources.\n",
            "seed/dev/app.yaml": deployment("fake"),
        },
    ],
)
def test_test_data_is_not_deployed(find, files):
    found = find({"app.yaml": deployment()} | files)
    assert releases(found) == [("api", 2)] and len(found.passed_over) == 1


SKAFFOLD = """\
apiVersion: skaffold/v4beta6
deploy: {helm: {releases: [{name: api, chartPath: api, setValues: {replicas: 1, %s}}]}}
"""
BIG = API | {"api/values.yaml": "replicas: 8\ntls: false\n"}


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    "files",
    [
        {"skaffold.yaml": SKAFFOLD % "debug: true"},
        {"skaffold.yaml": SKAFFOLD % "ingress.host: shop.localhost"},
        {"up.sh": "helm install api api --set replicas=1,image.pullPolicy=Never\n"},
    ],
)
def test_a_release_for_a_laptop_does_not_stand_for_production(find, files):
    assert find(BIG | files).replicas == {"default": {"api": 8}, "local": {"api": 1}}


@pytest.mark.needs("helm")
def test_a_database_behind_a_sidecar_is_no_sign_of_a_laptop(find):
    found = find(BIG | {"skaffold.yaml": SKAFFOLD % "db.host: localhost"})
    assert releases(found) == [("api", 1)]


@pytest.mark.needs("helm")
@pytest.mark.parametrize("folder", [".github/integration/charts", "tests", "ci/e2e"])
def test_a_script_among_tests_deploys_nothing_whatever_its_name(find, folder):
    found = find(BIG | {f"{folder}/deploy.sh": "helm install api api --set replicas=1\n"})
    assert releases(found) == [("api", 8)]


@pytest.mark.needs("helm")
@pytest.mark.parametrize("archive", ["api-*.tgz", "dist/api-1.2.0-rc.1.tgz", "api-$VERSION.tgz"])
def test_a_packaged_chart_is_the_one_in_the_repository(find, archive):
    found = find(API | {"up.sh": f"helm upgrade web {archive} -f api/live.yaml\n"})
    assert releases(found) == [("web?", 8)] and not found.problems


@pytest.mark.needs("helm")
def test_auto_deploy_gives_each_of_its_values_files_to_the_bundled_chart(find):
    files = {f"chart/{path.partition('/')[2]}": text for path, text in chart("api").items()}
    files[".gitlab/auto-deploy-values.yaml"] = "replicas: 3\n"
    files[".gitlab/prod-auto-deploy-values.yaml"] = "replicas: 8\n"
    assert find(files).replicas == {"default": {"api": 3}, "prod": {"api": 8}}


@pytest.mark.needs("helm")
def test_a_switch_that_is_set_at_install_time_is_on_and_doubts_what_it_changes(find):
    files = BIG | {
        "api/templates/other.yaml": deployment("other", "{{ ternary 5 2 .Values.tls }}"),
        "up.sh": "helm install api api --set tls=$TLS\n",
    }
    found = find(files)
    assert sorted(releases(found)) == [("api", 8), ("other?", 5)] and not found.problems
