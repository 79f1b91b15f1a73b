"""Markdown, SARIF, annotations and Code Quality."""

import json
import random
import re

import pytest
from markdown_it import MarkdownIt

from poollint.reports.markup import prose
from tests.review.history import commit, line_of, scaled, shop
from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, hikari, hpa, manifest

FORMATS = ("text", "markdown", "sarif", "github", "gitlab")
HOSTILE = (
    "::stop-commands::x @all #1 <img src=x> [a](https://example.com) ``` ##[error]\x1b[2J\n/merge"
)
# What GitHub or GitLab turns into a mention, a reference, a link, an emoji or mathematics.
ACTIVE = re.compile(r"[@#!~&$<>\[\]]|://|www\.|:\w+:|%\w|GH-\d|\b[0-9a-f]{7,}\b")


def report(format_name, *args):
    run = run_cli("check", "--format", format_name, *args)
    assert run.status in (0, 1), run.err
    return json.loads(run.out) if format_name in ("sarif", "gitlab") else run.out


def inlines(markdown):
    tokens = MarkdownIt().parse(markdown)
    return [child for token in tokens for child in token.children or ()]


@pytest.fixture
def hostile(repo):
    commit(repo)
    config = {"databases": {HOSTILE: {"hosts": ["pg.example.com"], "max_connections": 20}}}
    env = hikari(50, host="app:hunter2@pg.example.com", MAXLIFETIME=600)
    files = {"a](b) @c,d:e%.yaml": manifest(deployment(HOSTILE, env))}
    write(repo, files | {"poollint.yaml": json.dumps(config)})


def test_the_comment_opens_with_each_database(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example.com")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    monkeypatch.setenv("GITHUB_SHA", "abc")
    lasting = {name: hikari(1, MAXLIFETIME=600) for name in ("old", "mended")}
    others = {f"{n}.yaml": manifest(deployment(n, env, surge=0)) for n, env in lasting.items()}
    commit(repo, shop(9) | others)
    write(repo, scaled(10) | {"mended.yaml": manifest(deployment("mended", hikari(1), surge=0))})
    title, databases, rest = report("markdown", "--base", "HEAD").split("\n\n", 2)
    assert title == "### poollint: 1 error new or worse"
    assert databases == "- `shop/db: 92 -> 102 of 92` **10 over**, from `shop/orders: 90 -> 100`"
    line = line_of(repo, "hpa.yaml", "maxReplicas")
    assert f"(https://git.example.com/acme/shop/blob/abc/hpa.yaml#L{line}) 10 pods" in rest
    assert "<details open><summary>1 fixed</summary>" in rest
    assert "<details><summary>1 warning already there</summary>" in rest


def test_hundreds_of_findings_stay_under_the_limit(repo):
    def services(size):
        return manifest(
            *(cluster(namespace=f"team-{n}") for n in range(300)),
            *(deployment("é" * 60, hikari(size(n)), namespace=f"team-{n}") for n in range(300)),
        )

    commit(repo, {"all.yaml": services(lambda n: 100 if n % 3 else 1)})
    write(repo, {"all.yaml": services(lambda n: 1 if n % 3 == 1 else 100)})
    comment = report("markdown", "--base", "HEAD")
    assert len(comment.encode()) < 65_536
    assert comment.count("\n#### ") == 5
    summaries = re.findall("<summary>(.*)</summary>", comment)
    assert summaries[:4] == [
        "190 more databases",
        "95 more",
        "100 fixed",
        "100 errors already there",
    ]
    assert comment.count("<details") == comment.count("</details>")


@pytest.mark.parametrize("args", [(), ("--base", "HEAD")])
def test_users_text_stays_text_in_markdown(hostile, args):
    comment = report("markdown", *args)
    tokens = inlines(comment)
    assert "@all" in comment
    assert not [
        each.content for each in tokens if each.type == "text" and ACTIVE.search(each.content)
    ]
    assert not [each for each in tokens if each.type in ("html_inline", "image")]
    targets = {each.attrs["href"].partition("#")[0] for each in tokens if each.type == "link_open"}
    assert targets == {"a%5D%28b%29%20%40c%2Cd%3Ae%25.yaml", "poollint.yaml"}
    assert not re.search("^/", comment, re.M)


def test_any_sentence_stays_text():
    rng = random.Random(6)
    pieces = [
        *"`*_[]()<>!@#~&$%:\\|'.,;-/ \n",
        "a",
        "12",
        "www.",
        "GH-1",
        "deadbeef",
        "&amp;",
        "://",
    ]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 12)))
        tokens = inlines(prose(text))
        assert {each.type for each in tokens} <= {"text", "code_inline"}, text
        assert not any(ACTIVE.search(t.content) for t in tokens if t.type == "text"), text


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("args", [(), ("--base", "HEAD")])
def test_no_log_gets_a_command_a_control_sequence_or_a_password(hostile, format_name, args):
    out = run_cli("check", "--format", format_name, *args).out
    assert "stop-commands" in out
    assert not re.search(r"\x1b|##\[|hunter2|^\s*::stop", out, re.M)


def test_an_annotation_escapes_its_properties(hostile):
    first, second, *rest = report("github").splitlines()
    assert first.startswith(
        "::error title=poollint%3A fleet-over-budget,file=a](b) @c%2Cd%3Ae%25.yaml,line="
    )
    assert "%0ATo fix it: " in first
    assert second.startswith("::warning title=poollint%3A setting-overridden,")
    assert all(line.startswith("poollint: ") for line in rest)


def test_sarif_has_all_that_github_requires(hostile):
    sarif = report("sarif", "--verbose")
    (run,) = sarif["runs"]
    assert (sarif["version"], run["columnKind"]) == ("2.1.0", "unicodeCodePoints")
    assert sarif["$schema"] and run["tool"]["driver"]["name"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert rule["help"]["text"]
        assert all(
            0 < len(rule[k]["text"]) <= 1024 for k in ("shortDescription", "fullDescription")
        )
    assert {each["level"] for each in run["results"]} == {"error", "warning", "note"}
    for result in run["results"]:
        (location,) = (each["physicalLocation"] for each in result["locations"])
        region = location["region"]
        assert result["ruleId"] in rules
        assert list(result["partialFingerprints"]) == ["poollint/v1"]
        assert re.fullmatch(r"[\w%.-]+", location["artifactLocation"]["uri"])
        assert 0 < region["startLine"] == region["endLine"]
        assert 0 < region["startColumn"] < region["endColumn"]
        links = re.findall(r"(?<!\\)\]\((.*?)\)", result["message"]["text"])
        assert links == [str(each["id"]) for each in result["relatedLocations"]]


def primary_places(*args):
    (result,) = report("sarif", *args)["runs"][0]["results"]
    (item,) = report("gitlab", *args)
    place = result["locations"][0]["physicalLocation"]
    annotation = re.search(r"file=(.*?),line=(\d+)", report("github", *args))
    return {
        (place["artifactLocation"]["uri"], place["region"]["startLine"]),
        (item["location"]["path"], item["location"]["lines"]["begin"]),
        (annotation[1], int(annotation[2])),
    }


def test_the_primary_place_is_a_changed_line_named_from_the_root(repo, monkeypatch):
    commit(repo, {f"k8s/{name}": text for name, text in shop(9).items()})
    write(repo / "k8s", scaled(10))
    monkeypatch.chdir(repo / "k8s")
    assert primary_places() == {("k8s/orders.yaml", line_of(repo, "k8s/orders.yaml", "'10'"))}
    changed = line_of(repo, "k8s/hpa.yaml", "maxReplicas")
    assert primary_places("--base", "HEAD") == {("k8s/hpa.yaml", changed)}


def test_old_findings_stay_in_reports_that_a_forge_compares(repo):
    commit(repo, shop(10))
    (result,) = report("sarif", "--base", "HEAD")["runs"][0]["results"]
    assert result["baselineState"] == "unchanged"
    assert len(report("gitlab", "--base", "HEAD")) == 1
    assert "::error" not in report("github", "--base", "HEAD")


def test_fingerprints_outlast_lines_and_totals_and_differ_by_environment(repo):
    def fingerprints(padding, most):
        for name, pods in (("prod", most), ("staging", 10)):
            write(repo / name, shop() | {"hpa.yaml": padding + manifest(hpa("orders", pods))})
        return {
            each["description"].count("[prod]"): each["fingerprint"] for each in report("gitlab")
        }

    first = fingerprints("", 11)
    assert len(set(first.values())) == 2
    assert fingerprints("\n\n", 50) == first
