import pytest


@pytest.fixture
def house(table):
    table("rules house")
    return table
