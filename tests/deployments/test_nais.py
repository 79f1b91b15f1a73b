from tests.readers.kubernetes.test_platforms import SOURCE, listed, nais
from tests.support.manifests import hikari, manifest, resource

TEMPLATE = """\
apiVersion: nais.io/v1alpha1
kind: Application
metadata:
  name: {{ app }}
  namespace: shop
spec:
  image: {{ image }}
  replicas:
    {{#if pods}}
    max: {{ pods.most }}
    {{else}}
    max: 1
    {{/if}}
  strategy: {type: Recreate}
  env:
    {{#each settings as |setting|}}
    - name: {{ @key }}
      value: "{{ setting }}"
    {{/each}}
  gcp:
    sqlInstances:
      - flags: [{name: max_connections, value: "40"}]
        databases: [{name: orders, envVarPrefix: DB}]
"""
STEP = """\
      - uses: nais/deploy/actions/deploy@v2
        env:
          CLUSTER: ${{ matrix.cluster }}
          RESOURCE: .nais/app.yaml
          VAR: image=${{ needs.build.outputs.image }},app=web
          VARS: .nais/${{ matrix.stage }}.yaml
"""


def test_a_template_is_filled_from_each_file_of_variables(lint):
    files = {
        ".nais/app.yaml": TEMPLATE,
        ".nais/dev.yaml": "settings: {MODE: quiet}\n",
        ".nais/prod.yaml": "settings: {MODE: loud, COLOUR: red}\npods:\n  most: 9\n",
        ".github/workflows/deploy.yaml": f"jobs:\n  deploy:\n    steps:\n{STEP}",
    }
    result = lint(SOURCE | files)
    found = {e["environment"]: (e["name"], e["peak_connections"]) for e in result["databases"]}
    assert (found, result.status) == ({"dev": ("shop/web", 6), "prod": ("shop/web", 54)}, 1)
    assert ".nais/prod.yaml" in str(result["findings"])


def test_a_job_shares_the_instance_whose_secret_it_takes(lint):
    env = hikari(7) | {"SPRING_DATASOURCE_URL": "${DB_JDBC_URL}"}
    spec = {"image": "example/job", "env": listed(env), "envFrom": [{"secret": "google-sql-web"}]}
    job = resource("nais.io/v1", "Naisjob", "nightly", spec=spec)
    web = nais({}, image="example/web", replicas={"max": 1})
    result = lint({"nais.yaml": manifest(web, job)})
    terms = {term["name"]: term["connections"] for term in result.database["terms"]}
    assert (result.database["name"], terms["shop/nightly"]) == ("shop/web", 7)


def test_a_manifests_name_chooses_among_applications(lint):
    files = {f"web-{part}/{path}": text for part in ("api", "ui") for path, text in SOURCE.items()}
    files["web-ui/main.py"] = SOURCE["main.py"].replace("=6", "=2")
    assert lint(files | {".nais/web-api.yaml": manifest(nais({}))}).peak == 5 * 6
