"""A held entry has one reading: what its scene now decides it to be."""

import pytest

import vitae_ledger as v


@pytest.fixture
def deadly(table):
    """Entry 5 is held. It was a wound when it was ruled, and entry 6 has made it a death."""
    table("""
        add Myca
        advance 9 days --downtime
        scene Canal --with Myca --on 1999-03-04
        damage Myca 4 claws --in Canal
    """)
    assert numbers(table, "--search 'final death'") == []
    table("damage Myca 4 claws --on 1999-03-03 --yes")
    return table


def numbers(table, options):
    return [told["entry"] for told in table(f"log --all {options}")["entries"]]


@pytest.mark.parametrize("viewer", ["", "--for-players"])
def test_every_question_reads_it_as_it_now_comes_out(deadly, viewer):
    shown = deadly(f"show 5 {viewer}")
    assert "Final Death" in shown["details"][0] and "Final Death" not in shown["announced"][0]
    assert deadly(f"replay --in Canal {viewer}")["frames"][-1]["beat"]["details"] == shown["details"]
    for options in ("--event Died", "Myca --event Died --session 0", "--search 'final death'"):
        assert numbers(deadly, f"{options} {viewer}") == [5]
    assert numbers(deadly, f"--since 1999-03-04 --until 1999-03-04 {viewer}") == [4, 5]


def test_it_reads_as_before_once_the_correction_is_undone(deadly):
    deadly("undo 6 --yes")
    assert numbers(deadly, "--event Died") == [] and deadly("show 5")["details"][0] == "Myca takes 4 aggravated"


@pytest.mark.parametrize("taking_it_out", ["undo 5", "scene --end Canal --discard", "spend Myca 1 --replace 5"])
def test_it_keeps_its_last_reading_when_it_is_taken_out(deadly, taking_it_out):
    last = deadly("show 5")["details"]
    deadly(f"{taking_it_out} --yes \n verify")
    assert deadly("show 5")["details"] == last and numbers(deadly, "--event Died") == [5]


@pytest.mark.parametrize(
    ("correction", "night"),
    [
        ("spend Myca 1", "1999-03-04"),
        ("undo 3 --yes", "1999-03-01"),
        ("advance 2 days --downtime --replace 3 --yes", "1999-03-03"),
        ("advance 20 days --downtime --after 2 --yes", "1999-03-24"),
    ],
)
def test_a_discarded_scene_is_dated_and_found_by_where_it_now_lies(table, correction, night):
    table(f"""
        add Myca
        advance 9 days --downtime
        scene Canal --with Myca --on 1999-03-04
        damage Myca 1 claws --in Canal
        scene --end Canal --discard --yes
        {correction}
    """)
    assert [table(f"show {number}")["date"] for number in (4, 5)] == [night, night]
    assert {4, 5} <= set(numbers(table, f"--since {night} --until {night}"))


def test_a_stored_search_text_follows_a_correction_before_the_scene(table, monkeypatch):
    monkeypatch.setattr("vitae_ledger.queries.searching.BLOCK", 5)
    table("add Myca \n advance 9 days --downtime \n scene Canal --with Myca --on 1999-03-04")
    table("damage Myca 4 claws --in Canal \n log --search death \n damage Myca 4 claws --on 1999-03-03 --yes")
    assert numbers(table, "--search 'final death'") == [5]


def test_a_page_that_stays_open_follows_it(deadly):
    with v.Ledger(deadly.location) as ledger:
        table = ledger.chronicle().as_table()
        assert "Final Death" in table.glance().log[4].details[0]
        deadly("undo 6 --yes")
        assert table.glance().log[4].details[0] == "Myca takes 4 aggravated"


def test_an_extra_who_turns_secret_and_retires_in_the_scene_stays_unseen(deadly):
    deadly("add Nemo --in Canal \n set Nemo --secret --in Canal \n retire Nemo --in Canal \n turn --in Canal")
    assert "Nemo" in deadly.text("log --all") and "Nemo" not in deadly.text("log --all --for-players")
