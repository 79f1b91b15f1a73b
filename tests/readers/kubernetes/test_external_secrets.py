from tests.support.manifests import deployment, manifest, resource

URL = "postgres://app:{{ .password }}@%s:5432/shop?pool_max_conns=7"


def client(name, namespace="shop", template=None, store="ClusterSecretStore", **spec):
    workload = deployment(name, namespace=namespace, replicas=4)
    reference = {"secretKeyRef": {"name": f"{name}-db", "key": "url"}}
    container = workload["spec"]["template"]["spec"]["containers"][0]
    container["env"] = [{"name": "DATABASE_URL", "valueFrom": reference}]
    target = {"name": f"{name}-db", "template": {"data": {"url": template}} if template else None}
    spec |= {"secretStoreRef": {"kind": store, "name": "vault"}, "target": target}
    fetcher = resource("external-secrets.io/v1", "ExternalSecret", name, namespace, spec=spec)
    return {f"{name}.yaml": manifest(workload, fetcher)}


def fetching(name, key, **options):
    data = [
        {"secretKey": "password", "remoteRef": {"key": name}},
        {"secretKey": "host", "remoteRef": {"key": key, "property": "host"}},
    ]
    return client(name, template=URL % "{{ .host }}", data=data, **options)


def test_a_template_gives_the_host_and_the_size(lint):
    result = lint(client("api", template=URL % "db.example.invalid"))
    assert (result.database["name"], result.peak) == ("db.example.invalid", 35)


def test_the_same_remote_key_is_the_same_server_whatever_the_password(lint):
    whole = client("c", "other", URL % "{{ .host }}", dataFrom=[{"extract": {"key": "core"}}])
    result = lint(fetching("a", "core") | fetching("b", "audit") | whole)
    assert {each["name"]: each["peak_connections"] for each in result["databases"]} == {
        "the database at core#host of ClusterSecretStore vault": 70,
        "the database at audit#host of ClusterSecretStore vault": 35,
    }


def test_declaring_one_secret_covers_those_with_its_remote_key(lint):
    config = {"poollint.yaml": "databases: {core: {secrets: [shop/a-db], max_connections: 50}}"}
    result = lint(fetching("a", "core") | fetching("b", "core") | config)
    assert (result.database["name"], result.peak, result.status) == ("core", 70, 1)


def test_stores_of_one_name_in_two_namespaces_prove_nothing(lint):
    files = fetching("a", "core", store="SecretStore")
    files |= fetching("b", "core", store="SecretStore", namespace="other")
    files["poollint.yaml"] = "databases: {core: {secrets: [shop/a-db], max_connections: 50}}"
    result = lint(files)
    assert (result.peak, result.status) == (70, 0)


def test_a_secret_key_that_is_no_string_leaves_the_others_to_be_read(lint):
    host = {"secretKey": "host", "remoteRef": {"key": "core"}}
    data = [{"secretKey": {"placeholder": None}}, host]
    result = lint(client("api", template=URL % "{{ .host }}", data=data))
    assert result.database["name"] == "the database at core of ClusterSecretStore vault"
