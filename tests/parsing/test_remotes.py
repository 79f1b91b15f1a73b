import pytest

from poollint.parsing.remotes import Remote, located


@pytest.mark.parametrize(
    ("text", "address", "revision", "directory"),
    [
        ("github.com/a/b/deploy/base?ref=v1", "https://github.com/a/b", "v1", "deploy/base"),
        ("git@git.example:a/b.git//base?timeout=9&ref=v1", "git@git.example:a/b.git", "v1", "base"),
        ("ssh://git@git.example:2222/a/b/c//d", "ssh://git@git.example:2222/a/b/c", "", "d"),
        ("git::https://git.example/a/b/c.git/d", "https://git.example/a/b/c.git", "", "d"),
        ("https://git.example/o/p/_git/r/d?version=x", "https://git.example/o/p/_git/r", "x", "d"),
        ("https://git.example/a/b/x.yaml?ref=HEAD", "https://git.example/a/b", "", "x.yaml"),
    ],
)
def test_a_base_is_split_into_repository_revision_and_directory(text, address, revision, directory):
    assert located(text) == (Remote("git", address, revision), directory)


def test_an_applications_repository_may_be_in_a_subgroup():
    address = "https://git.example/group/team/orders"
    assert located(address, is_whole=True) == (Remote("git", address), "")


def test_an_address_is_shown_without_its_secrets():
    remote, _ = located("https://me:hunter2@files.example/all.yaml?token=hunter2")
    assert (remote.kind, str(remote)) == ("file", "https://files.example/all.yaml")
