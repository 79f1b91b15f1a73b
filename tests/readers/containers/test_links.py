import pytest

from poollint.model.config import Config, DeclaredWorkload
from poollint.model.origin import in_file
from poollint.model.text import HOLE, Text
from tests.support.containers import MANIFEST, applications_of, container_of

PYTHON = "FROM python:3.12\nCOPY . .\n"
ONLY = "the only application in the repository"
NAMED = "its image is named after it"


def python(root, code="", dockerfile=PYTHON):
    files = {"requirements.txt": "", "app/main.py": code, "Dockerfile": dockerfile}
    return {f"{root}/{name}".lstrip("/"): text for name, text in files.items() if text is not None}


def spring(root):
    return {f"{root}/pom.xml": "", f"{root}/src/main/resources/application.yml": ""}


def link(files, image, others=(), **fields):
    container = container_of(image, **fields)
    how = applications_of(files, [image, *others]).attach(container, "shop/web")
    return (container.application.root, how) if container.application else None


TWO = python("services/one") | python("services/two")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("skaffold.yaml", "build: {artifacts: [{image: one, context: services/two}]}"),
        ("compose.yaml", "services: {a: {image: 'acme/one:${TAG}', build: ./services/two}}"),
        ("Makefile", "I ?= acme/one\nb:\n\tdocker build --pull -t $(I):$(V) \\\n services/two\n"),
        ("build.sh", "cd services/two && docker buildx build . --tag=acme/one --push"),
        ("Tiltfile", "docker_build('acme/one', 'services/two')"),
        (
            ".github/workflows/ci.yml",
            "jobs:\n  b:\n    strategy: {matrix: {include: [{name: one, dir: two}]}}\n    steps:\n"
            "    - uses: docker/build-push-action@v6\n      with:\n"
            "        context: services/${{ matrix.dir }}\n"
            "        tags: ${{ env.REGISTRY }}/${{ matrix.name }}:${{ github.sha }}\n",
        ),
    ],
)
def test_a_build_file_beats_a_name(name, text):
    assert link(TWO | {name: text}, "r.example/acme/one:3") == (
        "services/two",
        f"{name} builds its image",
    )


BUILD_CONFIG = """\
kind: Template
parameters: [{name: NAME, value: one}]
objects:
- kind: BuildConfig
  spec:
    output: {to: {name: "${NAME}:1"}}
    source: {git: {uri: "https://git.example/shop"}, contextDir: %s}
    strategy: %s
"""
STARTUP = "{sourceStrategy: {env: [{name: DOTNET_STARTUP_PROJECT, value: Web/Web.csproj}]}}"


@pytest.mark.parametrize(
    ("context", "strategy", "root"),
    [
        ("/services/two", "{dockerStrategy: {}}", "services/two"),
        ("net", STARTUP, "net/Web"),
        ("app", "{dockerStrategy: {}}", "services/one"),  # which may be another repository's
    ],
)
def test_a_build_config_says_what_its_image_is_made_from(context, strategy, root):
    files = TWO | python("app") | {"net/Web/Web.csproj": "", "net/Data/Data.csproj": ""}
    assert link(files | {"openshift/a.yaml": BUILD_CONFIG % (context, strategy)}, "one")[0] == root


def test_an_unnamed_image_is_known_by_its_go_program_and_is_not_the_one_that_idles():
    files = {"go.mod": "module shop\n", "cmd/till/main.go": ""}
    files["Dockerfile"] = 'FROM golang\nCOPY . .\nENTRYPOINT ["/bin/bash"]\n'
    files["Dockerfile.api"] = 'FROM golang\nCOPY . .\nCMD ["/till"]\n'
    container = container_of(f"{HOLE}:1")
    container.command = [Text("/till", MANIFEST)]
    applications_of(files, [container.image, "acme/other"]).attach(container, "shop/web")
    assert container.application.dockerfile == "Dockerfile.api"


def test_loose_scripts_do_not_hide_the_one_project_below_a_dockerfile():
    files = {"Dockerfile": "FROM node\nCOPY . .\n", "load/run.js": "", "app/main.js": ""}
    assert link(files | {"app/package.json": '{"name": "till"}'}, "till")[0] == "app"


def test_a_jib_project_comes_before_the_context():
    skaffold = "build: {artifacts: [{image: ledger, context: ., jib: {project: src/books}}]}"
    files = spring("src/books") | spring("src/bank") | {"pom.xml": "", "skaffold.yaml": skaffold}
    assert link(files, "ledger")[0] == "src/books"


def test_compose_gives_only_the_directory():
    compose = (
        "services: {a: {image: acme/x, command: uvicorn --reload, environment: {POOL: '1'},"
        " build: {context: services/two, target: dev, args: {POOL: '1'}}}}"
    )
    dockerfile = (
        "FROM python AS dev\nENV STAGE=dev\nFROM python\nARG POOL=9\nENV POOL=$POOL\nCOPY . ."
    )
    container = container_of("acme/x")
    files = TWO | python("services/two", "", dockerfile) | {"docker-compose.yml": compose}
    applications_of(files).attach(container, "shop/web")
    assert {k: v.value for k, v in container.env.variables.items()} == {"POOL": "9"}
    assert container.args is None


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        ("registry.acme.example/shop", "Dockerfile.prod"),
        ("acme/shop-worker", "docker/worker.Dockerfile"),
    ],
)
def test_of_several_dockerfiles_the_one_that_ships_is_read(image, expected):
    names = ("Dockerfile.dev", "Dockerfile.prod", "docker/worker.Dockerfile", "Dockerfile.md")
    container = container_of(image)
    applications_of(python("") | dict.fromkeys(names, PYTHON), [image]).attach(container, "a/b")
    assert (container.application.dockerfile, container.application.root) == (expected, "")


@pytest.mark.parametrize(
    ("image", "root"),
    [
        ("acme/one:1", "services/one"),
        ("localhost:5000/shop-two@sha256:0a", "services/two"),
        ("acme/one_service-prod", "services/one"),
        ("acme/none", None),
        ("acme/one-dashboard", None),
    ],
)
def test_an_image_is_named_after_its_directory(image, root):
    assert link(TWO, image) == (root and (root, NAMED))


def test_a_name_links_only_where_it_is_unique():
    assert link(python("a/api") | python("b/api"), "acme/api") is None
    assert link(python("a/api") | python("b/api"), "acme/b-api") == ("b/api", NAMED)
    assert link(TWO, "acme/shop-one", ["vendor/metrics-one"]) is None
    assert link(TWO, "acme/admin-one", ["acme/one"]) is None


def test_a_placeholder_image_goes_by_the_workload_name():
    assert link(TWO | python("web"), "${IMAGE}")[0] == "web"


@pytest.mark.parametrize(
    "image", ["postgres:16", "redis", "bitnami/anything", "acme/pgbouncer", "migrate/migrate"]
)
def test_stock_images_are_never_linked(image):
    assert link(python("") | python("redis"), image) is None


def test_the_only_application_is_not_tied_to_a_third_party_image():
    files = python("", "os.environ['SHOP_POOL'], os.environ['SHOP_MODE']")
    assert link(files, "acme/wiki", ["postgres:16", "nginx"]) is None
    assert link(files, "registry.acme.example/x", ["postgres:16", "nginx"]) == ("", ONLY)
    assert link(files, "vendor/wiki", ["acme/x"], env={"WIKI_HOME": "/", "WIKI_KEY": "k"}) is None
    assert link(files, "acme/x", ["vendor/wiki"], env={"SHOP_POOL": "1", "SHOP_MODE": "a"})
    assert link(files, "acme/x", ["vendor/wiki"], command=["uvicorn", "app.main:app"])


CLIENT = {"DATABASE_URL": "postgresql://db/shop"}


@pytest.mark.parametrize(
    ("other", "is_linked"),
    [
        ("acme/shop-worker", True),
        ("acme/shop-ui", True),
        ("acme/log-shipper", True),
        ("mher/flower", True),
        ("acme/billing-api", False),
    ],
)
def test_the_only_application_beside_other_images(other, is_linked):
    found = link(python("", "import sqlalchemy"), "acme/shop-api", [other], env=CLIENT)
    assert found == (("", ONLY) if is_linked else None)


@pytest.mark.parametrize("image", ["acme/shop-ui", "acme/shop-web", "acme/log-shipper"])
def test_an_image_beside_the_only_application_does_not_get_its_source(image):
    assert link(python("", "import sqlalchemy"), image, ["acme/shop-api"]) is None


@pytest.mark.parametrize("root", ["docs", "test", "services/docs", "src/ci"])
def test_a_service_may_be_called_docs_or_test(root):
    assert link(TWO | python(root), f"acme/{root.rpartition('/')[2]}") == (root, NAMED)


@pytest.mark.parametrize(
    ("image", "root"), [("acme/pgbouncer", "pgbouncer"), ("bitnami/pgbouncer", None)]
)
def test_a_stock_name_under_another_maker_goes_to_its_directory(image, root):
    files = TWO | {"pgbouncer/Dockerfile": "FROM edoburu/pgbouncer\nCOPY a.ini /etc/\n"}
    assert link(files, image) == (root and (root, NAMED))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("build.gradle", "jib {\n from { image = 'jre' }\n to {\n  image = 'acme/bank'\n }\n}"),
        ("build.gradle.kts", 'jib.to.image = "acme/bank:$version"'),
        ("pom.xml", "<build><to>\n <image>acme/bank:${project.version}</image></to></build>"),
    ],
)
def test_jib_names_its_module_s_image(name, text):
    files = spring("provider") | spring("other") | {f"provider/{name}": text}
    assert link(files, "acme/bank") == ("provider", f"provider/{name} builds its image")


def test_a_program_of_another_language_is_not_the_only_application():
    assert link(python(""), "acme/x", command=["java", "-jar", "a.jar"]) is None
    assert link(python(""), "acme/x", env={"SPRING_DATASOURCE_URL": ""}) is None


def test_tooling_in_a_configuration_repository_is_no_application():
    assert link({"requirements.txt": "", "render.py": ""}, "acme/x") is None
    assert link(python("tests/load") | python("scripts"), "acme/x") is None


def test_a_static_site_leaves_the_back_end_as_the_only_application():
    site = {"ui/package.json": "{}", "ui/Dockerfile": "FROM node AS b\nCOPY . .\nFROM nginx\n"}
    assert link(python("server") | site, "acme/shop", ["acme/shop-ui"], env=CLIENT) == (
        "server",
        ONLY,
    )


def test_variables_that_only_one_source_reads():
    files = python("a", "CART_TTL, CART_SIZE, DATABASE_URL") | python(
        "b", "DATABASE_URL, MAIL_FROM"
    )
    env = {"CART_TTL": "1", "CART_SIZE": "2", "DATABASE_URL": ""}
    assert link(files, "acme/x", env=env) == ("a", "only it reads the pod's variables")
    assert link(files, "acme/x", env=env | {"MAIL_FROM": ""}) is None


def test_a_dockerfile_apart_from_its_source():
    dockerfile = "FROM python\nCOPY services/two/requirements.txt .\nCOPY services/two/app app\n"
    files = python("services/one", "", None) | python("services/two", "", None)
    assert link(files | {"deploy/api/Dockerfile": dockerfile}, "acme/api")[0] == "services/two"


def test_a_parent_module_leads_to_the_module_that_is_packaged():
    files = spring("orders") | spring("billing") | {"pom.xml": "", "common/pom.xml": ""}
    dockerfile = (
        "FROM maven AS b\nCOPY . .\nFROM eclipse-temurin\nCOPY --from=b /{}/target/a.jar .\n"
    )
    assert link(files | {"Dockerfile.api": dockerfile.format("orders")}, "acme/api")[0] == "orders"
    assert link(files | {"Dockerfile": dockerfile.format("$M")}, "acme/billing")[0] == "billing"
    assert link(files | {"Dockerfile": dockerfile.format("$M")}, "acme/other") is None


def test_a_renamed_postgres_image_shows_its_base():
    container = container_of("acme/ledger-db")
    files = python("api") | {"ledger-db/Dockerfile": "FROM postgres:16-alpine\nCOPY init.py /\n"}
    applications_of(files | {"ledger-db/init.py": ""}).attach(container, "shop/db")
    application = container.application
    assert (application.base_image, application.language) == ("postgres:16-alpine", "")


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("package.json", "node"),
        ("go.mod", "go"),
        ("Gemfile", "ruby"),
        ("Api.csproj", "dotnet"),
        ("mix.exs", "elixir"),
        ("Cargo.toml", "rust"),
        ("build.gradle.kts", "jvm"),
    ],
)
def test_languages(name, language):
    container = container_of("acme/api")
    applications_of({f"api/{name}": ""}).attach(container, "shop/api")
    assert container.application.language == language


def test_a_declaration_needs_no_build_file_and_skips_sidecars():
    config = Config(workloads={"shop/web": DeclaredWorkload(MANIFEST, Text(".", MANIFEST))})
    applications = applications_of({"app/main.py": ""}, config=config)
    main, sidecar = container_of(), container_of("envoyproxy/envoy")
    assert [applications.attach(one, "shop/web") for one in (main, sidecar)] == ["declared", ""]
    assert (main.application.language, main.tree_path("/app/app/main.py")) == (
        "python",
        "app/main.py",
    )
    assert list(applications.unused()) == []


def test_a_declaration_of_a_missing_directory_is_reported():
    applications = applications_of(TWO)
    assert applications.attach(container_of(), "shop/web", Text("gone", MANIFEST)) == ""
    assert [(p.trouble.value, p.subject) for p in applications.problems] == [
        ("declaration-stale", "shop/web")
    ]


def test_applications_that_nothing_runs_stand_alone():
    files = (
        TWO
        | spring("java")
        | {"lib/shop/__init__.py": "import sqlalchemy", "ui/package.json": "", "tests/t.py": ""}
    )
    applications = applications_of(files)
    applications.attach(container_of("acme/one"), "shop/one")
    unused = list(applications.unused())
    assert sorted(one.application.root for one in unused) == ["java", "lib", "services/two"]
    assert all(one.env.doubt("X") for one in unused)
    assert applications.owns("java/src/test/resources/hikari.properties")
    assert not applications.owns("hikari.properties")


def test_a_declaration_covers_one_image_of_the_pod():
    applications, declared = applications_of(TWO), Text("services/one", MANIFEST)
    pod = {"log-agent": "vendor/a", "web": "acme/x:1", "cache": "vendor/b", "init": "acme/x:2"}
    links = [
        applications.attach(container_of(image, name=name), "shop/web", declared)
        for name, image in pod.items()
    ]
    assert links == ["", "declared", "", "declared"]


def test_a_placeholder_outranks_a_third_party_image_for_the_only_application():
    assert link(python(""), "<image>", ["vendor/balancer"]) == ("", ONLY)
    assert link(python(""), "vendor/balancer", ["<image>"]) is None


def test_a_lone_image_whose_many_variables_the_source_never_mentions_is_someone_else_s():
    env = {f"WIKI_OPTION_{letter}": "" for letter in "ABCDE"}
    assert link(python(""), "vendor/wiki", env=env) is None
    assert link(python("", "WIKI_OPTION_A"), "vendor/wiki", env=env) == ("", ONLY)


def test_an_image_name_may_gain_words_in_the_middle():
    assert link(spring("shop-vets") | spring("shop-pets"), "acme/shop-cloud-vets")[0] == "shop-vets"


def test_a_server_s_configuration_is_no_application_s_own():
    applications = applications_of({"pom.xml": "", "requirements.txt": ""})
    paths = ["production.ini", "infra/pgbouncer.ini", "db/postgresql.conf"]
    assert [applications.owns(path) for path in paths] == [True, False, False]


def test_an_application_is_not_linked_just_because_it_is_left_over():
    assert link(TWO, "acme/shop", ["acme/two"]) is None


def test_a_database_client_is_not_the_front_end():
    site = {"ui/package.json": "{}", "ui/Dockerfile": "FROM node\nCOPY . .\n"}
    assert link(python("server") | site, "acme/shop") is None
    assert link(python("server") | site, "acme/shop", env={"DB_HOST": "db"}) == ("server", ONLY)


def test_a_shared_spring_variable_does_not_undo_an_exact_name():
    assert link(TWO, "acme/one", env={"SPRING_PROFILES_ACTIVE": "prod"}) == ("services/one", NAMED)


def test_one_pod_s_command_links_every_pod_of_its_image():
    applications = applications_of(TWO | {"services/two/cart/api.py": ""}, ["acme/x"])
    pods = [container_of("acme/x", command=["uvicorn", "cart.api:app"]), container_of("acme/x")]
    links = {applications.attach(pod, "shop/web") for pod in pods}
    assert links == {"only it has the module that the pod starts"}


def test_a_placeholder_in_another_application_s_manifest_is_another_image():
    applications = applications_of(TWO | {"services/two/cart/api.py": ""}, ["${IMAGE}"])
    first = container_of("${IMAGE}", command=["uvicorn", "cart.api:app"])
    beside, apart = container_of("${IMAGE}"), container_of("${IMAGE}")
    first.origin = beside.origin = in_file("services/two/k8s/pod.yaml")
    apart.origin = in_file("services/one/k8s/pod.yaml")
    linked = [bool(applications.attach(pod, "shop/web")) for pod in (first, beside, apart)]
    assert linked == [True, True, False]


def go(root, built, module="example.com/shop", code=""):
    files = {"go.mod": f"module {module}\n", "main.go": f"package main\n{code}"}
    files["Dockerfile"] = f"FROM golang\nCOPY . .\nRUN go build -o /bin/{built} .\n"
    return {f"{root}/{name}".lstrip("/"): text for name, text in files.items()}


@pytest.mark.parametrize(
    ("program", "is_linked"), [("/bin/serve", True), ("/bin/sh", True), ("/bin/renewer", False)]
)
def test_a_go_image_starts_only_what_it_is_built_with(program, is_linked):
    assert bool(link(go("", "serve"), "${IMAGE}", command=[program])) == is_linked


def test_a_program_or_a_suffix_tells_apart_the_tags_of_one_image():
    files = go("core", "serve") | go("reports", "reports", "example.com/reports")
    assert link(files, "acme/shop:1", command=["serve"])[0] == "core"
    assert link(files, "acme/shop:2", command=["reports"])[0] == "reports"
    assert link(files, "acme/shop:1-reports")[0] == "reports"


def test_a_stand_in_for_tests_does_not_take_the_image_s_name():
    script = "docker build -t acme/shop:stub -f tests/Dockerfile .\n"
    files = go("core", "serve") | {"tests/Dockerfile": PYTHON, "build.sh": script}
    assert link(files, "acme/shop:1") == ("core", NAMED)


def test_a_copy_of_an_image_is_linked_if_the_source_reads_its_variables():
    files = python("shop", "SHOP_THEME, SHOP_OWNER")
    env = {"SHOP_THEME": "dark", "SHOP_OWNER": "me"}
    assert link(files, "in.acme/shop-copy", ["acme/shop"], env=env)[0] == "shop"
    assert link(files, "in.acme/shop-copy", ["acme/shop"]) is None


def test_a_workload_s_name_speaks_for_one_of_its_containers():
    applications = applications_of(python("web") | python("other"), [HOLE])
    main, pages = container_of(HOLE), container_of(HOLE)
    pages.name = "pages"
    assert [applications.attach(each, "shop/web") for each in (main, pages)] == [NAMED, ""]


def test_a_linter_s_build_file_does_not_decide_the_language():
    files = {f"api/part{n}.go": "package main" for n in range(12)}
    files |= {"go.mod": "module shop", "api/pyproject.toml": ""}
    files["api/Dockerfile"] = "FROM ubuntu\nCOPY api /bin/api\n"
    container = container_of("acme/api")
    applications_of(files, ["acme/api"]).attach(container, "shop/api")
    assert container.application.language == "go"
