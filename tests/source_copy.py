"""A copy of Vitae's source that a test can edit and run."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import vitae_ledger
from tests.manual import ROOT


class SourceCopy:
    def __init__(self, folder):
        self._folder, self._package = folder, folder / "source/vitae_ledger"
        shutil.copytree(Path(vitae_ledger.__file__).parent, self._package, ignore=shutil.ignore_patterns("static"))

    def insert(self, path, text, *, after="", before=""):
        """Put `text` between `after` and `before`, in the file at that path of the repository, or in a new file."""
        file = self._package / path.removeprefix("src/vitae_ledger/")
        source = file.read_text(encoding="utf-8") if after + before else ""
        assert source.count(after + before) == 1, f"{path} does not have this once: {after + before}"
        file.write_text(source.replace(after + before, after + text + before), encoding="utf-8")

    def run(self, script):
        """Run Python code against the copy, in a new folder, and return what it prints."""
        path = os.pathsep.join(map(str, (self._package.parent, ROOT)))
        done = subprocess.run(
            [sys.executable, "-c", script],
            cwd=tempfile.mkdtemp(dir=self._folder),
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout
