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


@pytest.mark.parametrize("text", ["03/01/1999", "1.3.1999", "03-01-99", "12/11/1999", "03, 01, 1999"])
def test_figures_with_two_readings_are_ambiguous(text):
    with pytest.raises(BadInput, match="ambiguous"):
        parse_date(text)


@pytest.mark.parametrize(("text", "day"), [("16/3/1999", 16), ("3/16/1999", 16), ("13.03.1999", 13), ("3/3/1999", 3)])
def test_figures_with_one_reading_are_a_date(text, day):
    assert parse_date(text) == datetime.date(1999, 3, day)


@pytest.mark.parametrize(
    ("text", "night"),
    [
        *((text, "2001-03-03") for text in ("3 March", "March 3", "3rd of mar", "Mar. 3rd", "3/3", "3.3.")),
        *((text, "2000-03-16") for text in ("16/3", "3/16", "16 March")),
        ("10 March", "2001-03-10"),
        ("29 February", "2000-02-29"),
        ("3 March 1999", "1999-03-03"),
    ],
)
def test_a_day_and_month_are_the_latest_such_night_up_to_tonight(text, night):
    assert parse_date(text, tonight=datetime.date(2001, 3, 10)).isoformat() == night


@pytest.mark.parametrize("text", ["2/3", "30 February", "3 claws", "0 March", "13/13", "March", "March 99"])
def test_a_day_and_month_must_have_one_reading(text):
    with pytest.raises(BadInput):
        parse_date(text, tonight=datetime.date(2001, 3, 10))


@pytest.mark.parametrize(
    "text", ["March 1999", "1 March", "1 March 99", "1999", "1999-03", "1999-03-01 22:00", "16/3/99", "99-03-01"]
)
def test_no_part_of_a_date_is_filled_in_or_dropped(text):
    with pytest.raises(BadInput, match="a day, a month and a year"):
        parse_date(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "tonight",
        "13/13/1999",
        "30/2/1999",
        "0/3/1999",
        "16/3/9000",
        "1999-02-29",
        "1999-13-01",
        "0000-01-01",
        "9000-01-01",
        "9" * 50 + "-1-1",
        "1 March 1999 BC",
    ],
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
    table("advance --to 16/3/1999")
    assert table("status --at 3/14/1999")["date"] == "1999-03-14"
    assert "ambiguous" in table.fails("advance --to 04/05/1999", "usage")
