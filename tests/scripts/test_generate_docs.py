import pytest

from scripts.generate_docs import ROOT, generated


@pytest.mark.parametrize(("path", "text"), list(generated()), ids=dict(generated()))
def test_generated_file_is_current(path, text):
    assert (ROOT / path).read_text() == text(), "run `make docs`"


def test_the_comment_in_the_docs_shows_a_total_that_rises():
    assert "shop/orders-db: 165 -> 195 of 172" in (ROOT / "docs/ci.md").read_text()
