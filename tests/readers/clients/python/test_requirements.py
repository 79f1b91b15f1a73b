import pytest

from poollint.readers.clients.python.inputs.requirements import Versions

OLD, NEW = (
    "sqlalchemy==1.4.54 ; python_version < '3.8'",
    "sqlalchemy==2.0.30 ; python_version >= '3.8'",
)
LOCKED = '[[package]]\nname = "sqlalchemy"\nversion = "%s"\n'


def is_2(path, text):
    return Versions({path: text}).at_least("sqlalchemy", 2)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("requirements.txt", "SQLAlchemy[asyncio]==1.4.54 ; python_version > '3'", False),
        ("requirements.txt", "sqlalchemy>=1.3,<2", False),
        ("requirements.txt", "sqlalchemy~=1.4.0", False),
        ("requirements.txt", "sqlalchemy==1.4.*  # not 2", False),
        ("requirements.txt", "sqlalchemy>=1.4", None),
        ("requirements.txt", "sqlalchemy==2.0.0b1", True),
        ("requirements.txt", "sqlalchemy==2.0.1 \\\n  --hash=sha256:1\n", True),
        (
            "requirements.txt",
            "# sqlalchemy==1.4\nflask-sqlalchemy==1.0\nsqlalchemy-utils==0.4",
            None,
        ),
        ("pyproject.toml", 'dependencies = ["sqlalchemy>=2.0.1", "x"]', True),
        ("pyproject.toml", '[extras]\nsqlalchemy = ["sqlalchemy>=2.0.1"]', True),
        ("pyproject.toml", 'sqlalchemy = { extras = ["asyncio"], version = "^1.4" }', False),
        ("pyproject.toml", '[tool.poetry.dependencies.SQLAlchemy]\nversion = "^2.0"', True),
        ("pyproject.toml", 'sqlalchemy = "^2.0', None),
        ("Pipfile", '[packages]\nsqlalchemy = "==2.0.1"', True),
        ("uv.lock", LOCKED % "2.0.30", True),
        ("poetry.lock", LOCKED % "1.4.1" + '[package.extras]\nmypy = ["sqlalchemy>=2"]', False),
        (
            "Pipfile.lock",
            '{"default": {"sqlalchemy": {\n"hashes": [],\n"version": "==1.4.1"}}}',
            False,
        ),
        ("setup.py", 'setup(install_requires=["x", "SQLAlchemy<2"])', False),
        ("setup.cfg", "[options]\ninstall_requires =\n    sqlalchemy >= 2.0\n", True),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_versions_are_read_from_every_kind_of_requirement(path, text, expected, line_end):
    assert is_2(path, text.replace("\n", line_end)) is expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements.txt", f"{OLD}\n{NEW}"),
        ("requirements.txt", f"{NEW}\n{OLD}"),
        ("requirements.txt", f"{OLD}\nsqlalchemy"),
        ("pyproject.toml", f'dependencies = ["{OLD}", "{NEW}"]'),
        ("pyproject.toml", 'sqlalchemy = [{version = "^1.4", python = "<3.8"}, {version = "^2"}]'),
        ("pyproject.toml", 'sqlalchemy = "^1.4 || ^2.0"'),
        ("uv.lock", LOCKED % "1.4.54" + LOCKED % "2.0.30"),
    ],
)
def test_requirements_split_by_markers_allow_each_release(path, text):
    assert is_2(path, text) is None


def test_alternatives_prove_what_they_agree_on():
    versions = Versions({"requirements.txt": f"{OLD}\n{NEW}"})
    assert versions.at_least("sqlalchemy", 1, 4) is True
    assert versions.at_least("sqlalchemy", 2, 1) is False
