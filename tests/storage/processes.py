"""Real processes, forked from one that has done its importing, so that a test's time goes on the storage."""

import ctypes
import json
import multiprocessing
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.required import needs_posix
from vitae_ledger.cli.terminal.main import main

FORKS = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
FORKS.set_forkserver_preload(
    [
        "alembic.command",
        "pytest",
        "sqlalchemy.dialects.postgresql.psycopg",
        "vitae_ledger.cli.terminal.main",
        "vitae_ledger.ledger.store.postgres",
        "vitae_ledger.projections.projector",
        "vitae_ledger.public",
    ]
)


def _child(folder, outputs, function, arguments):
    os.chdir(folder)
    for name in [name for name in os.environ if name.startswith("VITAE_")]:
        del os.environ[name]
    # A shell's background jobs start with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for descriptor in (1, 2):
        with Path(outputs, str(descriptor)).open("wb") as output:
            os.dup2(output.fileno(), descriptor)
    sys.exit(function(*arguments))


class Child:
    """Runs a module's function, whose result is the exit code."""

    def __init__(self, function, *arguments):
        self._outputs = tempfile.TemporaryDirectory()
        self._process = FORKS.Process(
            target=_child, args=(Path.cwd(), self._outputs.name, function, arguments), daemon=True
        )
        self._process.start()

    @property
    def running(self):
        return self._process.is_alive()

    def send(self, signal_number):
        if self.running:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal_number)

    def kill(self):
        if self.running:
            self._process.kill()

    def wait(self):
        self._process.join(300)
        self.kill()
        self._process.join()
        with self._outputs as outputs:
            self.stdout, self.stderr = (Path(outputs, name).read_text(encoding="utf-8") for name in "12")
        self.code = self._process.exitcode
        assert "Traceback" not in self.stderr, self.stderr
        return self

    @property
    def answers(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def vitae(location, *words):
    sys.argv = ["vitae", "--ledger", str(location), *words]
    return main()


def _together(barrier, function, *arguments):
    barrier.wait()
    return function(*arguments)


def race(calls):
    """Each call is a function and its arguments. They start at one moment."""
    barrier = FORKS.Barrier(len(calls))
    children = [Child(_together, barrier, *call) for call in calls]
    return [child.wait() for child in children]


def _held_back(restraint, location, words):
    restraint()
    return vitae(location, "--json", *words)


def restrained(restraint, location, line):
    """The JSON answer of a command that runs after `restraint()`, with its exit code as `exit`."""
    needs_posix("It has neither resource limits nor read-only folders")
    child = Child(_held_back, restraint, location, line.split() if isinstance(line, str) else line).wait()
    assert (child.stderr, child.code >= 0) == ("", True), (child.code, child.stderr)
    return child.answers[-1] | {"exit": child.code}


def cap(limit, most):
    import resource

    resource.setrlimit(getattr(resource, f"RLIMIT_{limit}"), (most, most))


def obey_permissions():
    """Root ignores a file's permissions only by its capabilities, so it gives them all up."""
    if os.geteuid() == 0:
        version_3_for_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version_3_for_this_process, (ctypes.c_uint32 * 6)()) == 0
