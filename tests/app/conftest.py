import pytest

from tests.app.running import app_site, begin


@pytest.fixture
def owner():
    with app_site() as link:
        yield link


@pytest.fixture
def teller(owner):
    return begin(owner)
