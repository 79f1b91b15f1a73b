from tests.support.files import run_cli
from tests.support.manifests import cluster, deployment, hikari, manifest


def test_many_doubts_are_said_once_and_the_tightest_database_leads(lint):
    apps = [deployment(f"app{n}", hikari(15, host=f"db{n}.example.org")) for n in range(40)]
    apps += [cluster(900, "airy"), deployment("a", hikari(host="airy-rw"))]
    apps += [cluster(60, "tight"), deployment("b", hikari(host="tight-rw"))]
    assert len(lint({"k8s.yaml": manifest(*apps)}).findings("database-limit-unknown")) == 40
    out = run_cli("check").out
    assert len(out.splitlines()) < 30 and "39 more like it" in out
    assert out.index("shop/tight:") < out.index("shop/airy:") < out.index("and 32 more databases")
    assert "checked 42 workloads: 42 counted\n" in out and "next: run `poollint init`" in out
    assert run_cli("check", "-v").out.count("warning[database-limit-unknown]") == 40


def test_verbose_says_why_a_workload_is_not_counted(lint):
    lint({"k8s.yaml": manifest(deployment("web", image="nginx:1"))})
    assert "not a client: its image opens no database connection" in run_cli("check", "-v").out


def test_a_finding_shows_the_sum_of_the_environment_that_it_names(lint):
    files = {
        f"{name}/k8s.yaml": manifest(cluster(), deployment("api", hikari(size), replicas=pods))
        for name, size, pods in (("dev", 50, 1), ("prod", 20, 4))
    }
    found = lint(files).findings("fleet-over-budget")
    sums = {each["environment"]: each["working"][0]["formula"][-2:] for each in found}
    assert sums == {"dev": "50", "prod": "20"}


def test_a_yaml_error_names_a_tab_or_a_non_breaking_space(lint):
    head = "apiVersion: v1\nkind: Pod\nmetadata:\n"
    for line, cause in (("\tname: a\n", "tab"), ("  a: b\n\xa0\xa0name: c\n  d: e\n", "non-break")):
        assert cause in lint({"a.yaml": head + line}).finding("input-not-checked")["message"]


def test_threads_that_are_unknown_are_not_shown_as_none(lint):
    env = {"DATABASE_URL": "postgresql://db-rw/shop", "SQLALCHEMY_POOL_SIZE": "5"}
    sealed = [{"secretRef": {"name": "settings"}}]
    app = deployment("api", env, command=["gunicorn", "--threads", "$(N)", "a:b"], envFrom=sealed)
    (term,) = lint({"k8s.yaml": manifest(cluster(), app)}).database["terms"]
    assert term["formula"].endswith("min(15, ? threads)")
