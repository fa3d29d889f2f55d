"""Chronicles that are built once and then copied, which is far quicker than migrating and playing each anew."""

import random
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from tests.postgres import create_database, new_database
from tests.table import Table
from vitae_ledger.recording import trial


def same_dice():
    """A patch under which the dice fall the same way each time."""
    return mock.patch.object(trial, "os", SimpleNamespace(urandom=random.Random(0).randbytes))


def _build(location, recipe):
    # With dice of its own, so that it makes no difference which test asks for it first.
    with same_dice():
        if callable(recipe):
            recipe(location)
        else:
            table = Table.begun(location)
            if recipe:
                table(recipe)


@cache
def _template_file(recipe):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chronicle.vitae")
        _build(path, recipe)
        return path.read_bytes()


@cache
def _template_database(server_url, recipe):
    name = create_database(server_url)
    _build(f"{server_url}/{name}", recipe)
    return name


def prepared_file(path, recipe=""):
    """A table in a new file. All copies of a recipe have the same chronicle id and seal.

    The recipe is a script to play after `Table.begun`, or a module's function that makes a ledger at a location.
    """
    with Path(path).open("xb") as file:
        file.write(_template_file(recipe))
    return Table(path)


@contextmanager
def prepared_database(server_url, recipe=""):
    """A table in a new PostgreSQL database, from a recipe as for `prepared_file`."""
    with new_database(server_url, f"TEMPLATE {_template_database(server_url, recipe)}") as url:
        yield Table(url)
