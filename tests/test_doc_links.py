"""Every link in the manual leads to a file, and to a heading that the file has."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.support.files import ROOT

PATTERNS = "*.md", "docs/*.md", "rules/README.md", "examples/*/README.md"
PAGES = sorted(str(page.relative_to(ROOT)) for each in PATTERNS for page in ROOT.glob(each))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [each.attrs["href"] for each in inline if each.type == "link_open"]


def anchors(page):
    """As GitHub makes them."""
    parsed = tokens(page)
    titles = (parsed[n + 1].content for n, each in enumerate(parsed) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            needs_heading = anchor and target.suffix == ".md"
            if not target.exists() or (needs_heading and anchor not in anchors(target)):
                yield link


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    assert list(broken_links(ROOT / page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# C# and `go`\n\n[a](#c-and-go) [b](a.md#gone) [c](gone.md)\n")
    assert list(broken_links(page)) == ["a.md#gone", "gone.md"]


def test_the_readme_lists_every_page():
    pages = {page for page in PAGES if page.startswith("docs/")}
    assert pages <= set(links(ROOT / "README.md"))
