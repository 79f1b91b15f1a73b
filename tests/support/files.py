"""Write a small repository and run the command line on it, in this process."""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from poollint import cli

ROOT = Path(__file__).parents[2]


class Run(NamedTuple):
    status: int
    out: str
    err: str


class Result(dict):
    """The JSON report."""

    status = 0

    @classmethod
    def of(cls, run):
        assert run.status in (0, 1), run.err
        result = cls(json.loads(run.out))
        result.status = run.status
        return result

    def findings(self, rule):
        return [finding for finding in self["findings"] if finding["rule"] == rule]

    def finding(self, rule):
        (only,) = self.findings(rule)
        return only

    def rules(self, *severities):
        """By default, those with an error or a warning."""
        wanted = severities or ("error", "warning")
        return {each["rule"] for each in self["findings"] if each["severity"] in wanted}

    @property
    def pool(self):
        (only,) = self["pools"]
        return only

    @property
    def database(self):
        (only,) = self["databases"]
        return only

    @property
    def peak(self):
        return self.database["peak_connections"]


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def run_cli(*args, stdin=None):
    with CliRunner().isolation(input=stdin) as (out, err, _):
        status = cli.run([str(arg) for arg in args])
        return Run(status, out.getvalue().decode(), err.getvalue().decode())


def run_in_copy(directory, *args):
    """Outside the checkout, so that paths are relative to the example and nothing else is seen."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(directory, scratch, dirs_exist_ok=True)
        with contextlib.chdir(scratch):
            return run_cli(*args)


def places(finding):
    return [(location["path"], location["line"]) for location in finding["locations"]]
