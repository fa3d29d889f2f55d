import gc
import os
import signal
from contextlib import ExitStack
from functools import partial

import pytest

from tests.folders import own_folders
from tests.postgres import new_database, new_server, quicken_logins
from tests.prepared import prepared_database, prepared_file, same_dice

# A run in the background ignores Ctrl-C and hangups, and the processes that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_collection_finish():
    # The modules and the collected tests live to the end, so the garbage collector need not go through them again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name, folder in own_folders(tmp_path).items():
        monkeypatch.setenv(name, folder)
    for name in [name for name in os.environ if name.startswith("VITAE_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def same_dice_each_run():
    """So that no test passes or fails by luck. The processes that a test starts still throw their own."""
    with same_dice():
        yield


@pytest.fixture
def prepare_file(tmp_path):
    """A function that makes the test's one table, in an SQLite file, from a recipe as for `prepared_file`."""
    return partial(prepared_file, tmp_path / "chronicle.vitae")


@pytest.fixture
def table(prepare_file):
    """A chronicle that began on 1999-03-01 under v20, in an SQLite file."""
    return prepare_file()


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of the server, without a database."""
    with new_server() as server:
        server.start()
        quicken_logins(server.url)
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    """The URL of a new, empty database."""
    with new_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where no ledger is yet, on each engine."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return str(tmp_path / "chronicle.vitae")


@pytest.fixture(params=["sqlite", "postgres"])
def prepare(request, prepare_file):
    """As `prepare_file`, on each engine."""
    if request.param == "sqlite":
        yield prepare_file
    else:
        server = request.getfixturevalue("postgres_server")
        with ExitStack() as databases:
            yield lambda recipe="": databases.enter_context(prepared_database(server, recipe))


@pytest.fixture
def any_table(prepare):
    """As `table`, on each engine."""
    return prepare()
