from poollint.parsing.paths import is_within, lineage


def test_a_lineage_ends_with_the_root():
    assert (lineage("apps/api"), lineage("")) == (["apps/api", "apps", ""], [""])


def test_only_whole_names_count_as_a_directory():
    directories = ["", "apps", "apps/", "apps/api", "app", "apps/api/base"]
    assert [each for each in directories if is_within("apps/api", each)] == directories[:4]
    assert is_within("/etc/mysql", "/")
