from contextlib import closing

import pytest

from tests.browser import Visitors, chromium, serving


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def table(prepare_file):
    return prepare_file('add "Lucian Vane" --generation 10 --humanity 7 --stamina 3')


@pytest.fixture
def visitors(browser, table):
    with serving(table) as (_, links), closing(Visitors(browser, links)) as visitors:
        yield visitors
    assert visitors.faults == []
