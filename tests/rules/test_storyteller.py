"""What is left to the Storyteller, and how it is recorded."""

from tests.rules.checks import assert_shows, soak_pool


def test_status_reminds_the_table_that_the_torpid_may_dream(table):
    table("add Vera\ntorpor Vera")
    assert "dream" in table.text("status")


def test_status_reminds_the_table_what_the_staked_can_do_and_need(table):
    table("add Vera\nstake Vera 3")
    status = " ".join(table.text("status").split())
    assert "Auspex" in status
    assert "held still" in status


def test_a_dream_is_a_note_in_the_sleepers_log(table):
    table('add Vera\ntorpor Vera\nnote "Dreams of her sire" --about Vera')
    assert "Dreams of her sire" in table.text("log Vera")


def test_a_regrown_limb_is_blood_spent_for_it(table):
    table("add Vera")
    assert_shows(table('spend Vera 4 --for "a new hand"'), blood=6)
    assert "a new hand" in table.text("log Vera")


def test_armor_that_stops_more_or_less_is_a_bonus(table):
    table("add Tom --kind mortal --armor 3")
    assert [soak_pool(table(f"damage Tom 1 bullet --roll-soak --bonus {bonus}")) for bonus in (2, -1, -9)] == [5, 2, 0]


def test_how_a_body_crumbles_is_a_note_on_its_destruction(table):
    table('add Vera\ndestroy Vera sword --note "Dust within a minute"')
    assert "Dust within a minute" in table.text("show 3")
