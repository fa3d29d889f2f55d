"""How the page's own files reach a browser: once, anew after an upgrade, and in spite of a bad connection."""

import shutil
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import vitae_ledger
from tests.browser import PHONE, Visitors, card, dialog, entry, press, serving
from tests.web.serving import Link

pytestmark = pytest.mark.slow
FETCHED = """() => performance.getEntriesByType("resource")
    .filter(({ transferSize }) => transferSize > 0).map(({ name }) => new URL(name).pathname)"""


@pytest.fixture
def ana(table, visitors):
    """Her own link."""
    table("add Zoë --player Ana")
    link = Link.at(visitors.links["storyteller_url"]).invite("Ana")
    return f"{link.server}/{link.token}/"


def test_a_second_visit_fetches_no_script_or_style_and_reads_the_ledger_anew(table, visitors, ana):
    page = visitors.visit(visitors.blank(PHONE), ana)
    first = page.evaluate(FETCHED)
    assert any(path.endswith("/coterie.js") for path in first)
    assert not any(path.endswith("/chronicle.js") for path in first)
    page.goto("about:blank")
    table("add Ilse --player Bo")
    visitors.visit(page, ana)
    expect(card(page, "Ilse")).to_be_visible()
    second = page.evaluate(FETCHED)
    assert [path for path in second if path.endswith((".js", ".css"))] == []
    assert [sum(path.endswith(f"/api/{name}") for path in second) for name in ("table", "forms")] == [1, 1]


def test_an_upgrade_of_the_same_version_reaches_an_open_page_and_a_next_visit(browser, table, tmp_path, monkeypatch):
    installed = tmp_path / "installed" / "vitae_ledger"
    shutil.copytree(Path(vitae_ledger.__file__).parent, installed, ignore=shutil.ignore_patterns("pictures"))
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    changes = {
        "static/parts/tracks.js": "document.body.dataset.script = 'new';",
        "static/styles/page.css": "body { --sheet: new; }",
        "templates/page.html": "{% block subtitle %}<i id='new'></i>{% endblock %}",
    }
    with closing(Visitors(browser, {})) as visitors:
        with serving(table) as (_, visitors.links):
            left_open, closed = visitors.player(PHONE), visitors.player(PHONE)
            closed.goto("about:blank")
            for name, change in changes.items():
                with (installed / "cli/web" / name).open("a") as file:
                    file.write(change)
            # The server that is running keeps to the files that it started with.
            assert "id='new'" not in Link.at(visitors.links["player_url"]).get("").text
            assert visitors.player().locator("body").get_attribute("data-script") is None
        with serving(table, urlsplit(visitors.links["player_url"]).port):
            for page in (visitors.visit(closed, visitors.links["player_url"]), left_open):
                expect(page.locator("body")).to_have_attribute("data-script", "new")
                expect(page.locator("body")).to_have_css("--sheet", "new")
                expect(card(page, "Lucian Vane")).to_be_visible()
    assert visitors.faults == []


@pytest.mark.parametrize("lost", ["styles.css", "parts/tracks.js", "views/journal.js"])
def test_a_page_that_lost_a_file_loads_again(visitors, lost):
    page, losing = visitors.blank(PHONE), [True]
    page.route(f"**/{lost}", lambda route: route.abort() if losing else route.continue_())
    page.goto(visitors.links["player_url"], wait_until="commit")
    expect(page.locator("#news")).to_contain_text("Part of this page did not arrive")
    losing.clear()
    expect(entry(page, 1)).to_be_attached()
    expect(card(page, "Lucian Vane")).to_be_visible()
    expect(page.locator("#news")).to_be_empty()


def test_so_does_the_start_page(visitors):
    page, losing = visitors.blank(), [True]
    page.route("**/views/backups.js", lambda route: route.abort() if losing else route.continue_())
    page.goto(f"{visitors.links['storyteller_url']}?start", wait_until="commit")
    expect(page.locator("#news")).to_contain_text("Part of this page did not arrive")
    losing.clear()
    expect(page.locator("#titles")).to_have_text("Test")


def test_a_page_takes_taps_as_soon_as_it_shows_though_nothing_more_arrives(table, visitors, ana):
    page, offline = visitors.blank(PHONE), [True]

    def lose(route):
        lost = offline and not route.request.is_navigation_request()
        return route.abort() if lost else route.continue_()

    for address in (ana, "**/deferred-views.js", "**/api/record?*"):
        page.route(address, lose)
    page.goto(ana)
    expect(page.locator("#news")).to_contain_text("Part of this page did not arrive")
    press(page, "More: Zoë")
    press(dialog(page), "Spend 2")
    expect(page.locator("#pending")).to_contain_text("Trying again")
    offline.clear()
    expect(entry(page, 5)).to_be_attached()
    expect(page.locator("#pending")).to_be_empty()
    assert table("log --limit 1")["entries"][0]["command"] == "spend"


def test_a_player_who_is_made_a_storyteller_gets_the_rest_of_the_page(table, visitors, ana):
    page, held = visitors.blank(), []
    page.route("**/api/answers?*", lambda route: held.append(route))
    visitors.visit(page, ana)
    table("seat Ana --storyteller")
    press(page, "Chronicle", "link")
    # What she asked as a player is answered only now.
    with page.expect_request_finished(lambda request: "/api/answers?" in request.url):
        held[0].continue_()
    expect(page.get_by_role("heading", name="The seal")).to_be_visible()
