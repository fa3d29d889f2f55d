import datetime

import pytest

from vitae_ledger import BadInput, parse_date


@pytest.mark.parametrize(
    "text",
    [
        "1999-03-01",
        "1999/3/1",
        " 1999.03.01 ",
        "1999\u201303\u201301",
        "1 March 1999",
        "1\u00a0MARCH\u00a01999",
        "March 1, 1999",
        "mar 1st 1999",
        "Monday, 1st of March 1999",
        "1-Mar-1999",
    ],
)
def test_a_date_can_be_written_in_any_way_that_has_one_meaning(text):
    assert parse_date(text) == datetime.date(1999, 3, 1)


@pytest.mark.parametrize("text", ["0012-03-05", "5 March 0012", "0012 March 5", "March 5, 012"])
def test_an_early_year_is_not_moved_to_this_century(text):
    assert parse_date(text) == datetime.date(12, 3, 5)


@pytest.mark.parametrize("text", ["03/01/1999", "1.3.1999", "03-01-99", "99-03-01", "03, 01, 1999"])
def test_figures_that_do_not_start_with_the_year_are_ambiguous(text):
    with pytest.raises(BadInput, match="ambiguous"):
        parse_date(text)


@pytest.mark.parametrize("text", ["March 1999", "1 March", "1 March 99", "1999", "1999-03", "1999-03-01 22:00"])
def test_no_part_of_a_date_is_filled_in_or_dropped(text):
    with pytest.raises(BadInput, match="a day, a month and a year"):
        parse_date(text)


@pytest.mark.parametrize(
    "text",
    ["", "tonight", "1999-02-29", "1999-13-01", "0000-01-01", "9000-01-01", "9" * 50 + "-1-1", "1 March 1999 BC"],
)
def test_what_is_not_on_the_calendar_is_refused_with_the_limits(text):
    with pytest.raises(BadInput, match="8999"):
        parse_date(text)


def test_a_long_text_is_not_cut_down_to_a_date():
    with pytest.raises(BadInput, match="too long"):
        parse_date("1 March 1999" + " " * 60 + "BC")


def test_commands_take_dates_in_words_and_refuse_ambiguous_ones(table):
    table("advance --to 'March 4, 1999'")
    assert table("status")["date"] == "1999-03-04"
    assert table("status --at '1 March 1999'")["date"] == "1999-03-01"
    assert "ambiguous" in table.fails("advance --to 04/05/1999", "usage")
