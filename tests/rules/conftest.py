import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.table import Table


@pytest.fixture(scope="session")
def begun(tmp_path_factory):
    return Table.begun(tmp_path_factory.mktemp("rules") / "chronicle.vitae").location


@pytest.fixture
def table(begun, tmp_path):
    """The usual `table`, copied: hundreds of tests here would each build the same schema."""
    table = Table(shutil.copy(begun, tmp_path))
    # While one connection stays open, SQLite does not fold its log into the file after every command.
    with closing(sqlite3.connect(table.location)) as bystander:
        bystander.execute("PRAGMA schema_version")
        yield table


@pytest.fixture
def house(table):
    table("rules house")
    return table
