"""Driving Vitae in its own language, so that each test is also an example."""

import io
import json
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout

from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.main import run_and_print
from vitae_ledger.commands import split_line

VITAE = [sys.executable, "-m", "vitae_ledger"]


class Table:
    """Each call opens the ledger anew, as a command does, but within this process."""

    def __init__(self, location):
        self.location = str(location)

    @classmethod
    def begun(cls, location):
        table = cls(location)
        table("init Test --date 1999-03-01")
        return table

    def _run(self, line, as_json):
        output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="")
        invocation = Invocation(self.location, author="sam", as_json=as_json)
        with closing(invocation), redirect_stdout(output), redirect_stderr(output):
            code = run_and_print(invocation, split_line(line) if isinstance(line, str) else line)
        output.flush()
        return code, output.buffer.getvalue().decode()

    def answer(self, line):
        """The JSON answer to one line or list of words, good or bad, with its exit code as `exit`."""
        code, output = self._run(line, as_json=True)
        return json.loads(output) | {"exit": code}

    def __call__(self, script):
        """Run each line, which must succeed. Returns the last answer."""
        for line in filter(str.strip, script.splitlines()) if isinstance(script, str) else [script]:
            last = self.answer(line)
            assert last["ok"], f"{line}: {last['message']}"
        return last

    def fails(self, line, error="refused"):
        """The message of a line that must fail in this way."""
        failure = self.answer(line)
        assert (failure.get("error"), failure["exit"]) == (error, _EXITS[error]), failure
        return failure["message"]

    def text(self, line):
        """What a person sees, piped."""
        return self._run(line, as_json=False)[1]

    def character(self, arguments):
        return self(f"status {arguments}")["characters"][0]

    def process(self, *words, **options):
        """The real command, in a process of its own."""
        command = [*VITAE, "--ledger", self.location, *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


_EXITS = {"refused": 1, "usage": 2, "confirm": 3, "storage": 4}
