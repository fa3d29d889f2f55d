import csv
import io
import re
from html.parser import HTMLParser

import pytest


@pytest.fixture
def odd_names(table):
    table(["add", '=HYPERLINK("x")'])
    table(["add", "<script>alert(1)</script> *Bold* [a](b)"])
    table(["damage", '=HYPERLINK("x")', "2", "blade", "--note", "+1;-2", "--reason", "@a\nb", "--author", " =me"])
    table("undo 4")
    return table


def test_the_csv_log_has_a_row_for_each_entry_and_no_formula(odd_names):
    rows = list(csv.DictReader(io.StringIO(odd_names.text("log --format csv"))))
    assert [row["status"] for row in rows] == ["stands", "stands", "stands", "undone", "stands"]
    assert rows[1]["headline"] == '\'=HYPERLINK("x") joins the chronicle'
    assert (rows[3]["note"], rows[3]["reason"], rows[3]["author"]) == ("'+1;'-2", "'@a\\nb", " '=me")


@pytest.mark.parametrize("command", ["log", "replay"])
def test_markdown_shows_markup_as_text(odd_names, command):
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; \*Bold\* \[a\](b)" in odd_names.text(f"{command} --format markdown")


def test_the_markdown_log_strikes_undone_entries_through(odd_names):
    assert re.search(r"\*\*#4\*\* ~~.*blade~~", odd_names.text("log --format markdown"))


def test_the_html_replay_stands_alone_and_draws_the_tracks(odd_names):
    class Page(HTMLParser):
        tags, text = [], ""

        def handle_starttag(self, tag, attributes):
            self.tags.append((tag, dict(attributes)))

        def handle_data(self, data):
            self.text += data

    page = Page()
    page.feed(odd_names.text("replay --as-seen --format html"))
    assert "<script>alert(1)</script>" in page.text
    assert not [tag for tag, given in page.tags if tag in ("script", "link") or given.keys() & {"src", "href"}]
    assert "XX....." in [given.get("aria-label") for _, given in page.tags]
    assert "meter" in [tag for tag, _ in page.tags]
