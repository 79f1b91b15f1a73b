"""docs/ci.md shows real output. Run this file as a module to rewrite it."""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from tests.review.history import commit
from tests.support.files import run_cli

PROJECT = Path(__file__).parents[2]
PAGE = PROJECT / "docs/ci.md"


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def current_page():
    with tempfile.TemporaryDirectory() as root, contextlib.chdir(root):
        shutil.copytree(PROJECT / "examples/shop", root, dirs_exist_ok=True)
        edit("k8s/checkout.yaml", "maxReplicas: 12", "maxReplicas: 9")
        commit(Path(root))
        edit("k8s/checkout.yaml", "maxReplicas: 9", "maxReplicas: 12")
        edit("services/checkout/src/main/resources/application.properties", "1800000", "510000")
        comment = run_cli("check", "--base", "HEAD", "--format", "markdown").out
    lines = comment.replace("`](", "`](../examples/shop/").splitlines()
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in lines)
    between = r"(?<=<!-- comment -->\n).*(?=<!-- /comment -->)"
    return re.sub(between, lambda _: f"{quoted}\n", PAGE.read_text(), flags=re.S)


def test_the_comment_in_the_docs_is_current():
    assert "shop/orders-db: 165 -> 195 of 172" in PAGE.read_text()
    assert PAGE.read_text() == current_page(), "run: python -m tests.review.test_docs"


if __name__ == "__main__":
    PAGE.write_text(current_page())
