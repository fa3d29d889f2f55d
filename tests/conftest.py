import os
import random
import signal
import sys
from types import SimpleNamespace

import pytest

from tests.table import Table
from vitae_ledger.recording import confirmation

pytest_plugins = ["tests.postgres"]
# A run in the background ignores Ctrl-C, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / ".config"))
    if sys.platform == "darwin":
        monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("VITAE_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def same_dice_each_run(monkeypatch):
    """So that no test passes or fails by luck. The processes that a test starts still throw their own."""
    monkeypatch.setattr(confirmation, "os", SimpleNamespace(urandom=random.Random(0).randbytes))


@pytest.fixture
def table(tmp_path):
    """A chronicle that began on 1999-03-01 under v20, in an SQLite file."""
    return Table.begun(tmp_path / "chronicle.vitae")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where no ledger is yet, on each engine."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return str(tmp_path / "chronicle.vitae")


@pytest.fixture
def any_table(location):
    """As `table`, on each engine."""
    return Table.begun(location)
