"""What the page, the terminal and Discord say of characters is the same, and claims only what the viewer can know."""

import pytest

from tests.web.serving import site_of

STORY = """add Mara --player Ana --humanity 9
add Sheriff --npc
seat Ana
night
torpor Sheriff --cause wounds
awaken Sheriff --force
torpor Sheriff --cause wounds"""


@pytest.fixture
def table(prepare_file):
    return prepare_file(STORY)


def test_a_player_is_not_told_that_nobody_sleeps_or_has_tried(table):
    with site_of(table) as (storyteller, shared):
        for link in (shared, storyteller.invite("Ana", role=None)):
            now = link.get("api/table").json
            assert now["characters"][1]["torpor"] == {"left": "The countdown is hidden"}
            assert now["notes"] == {"attempts": "There is no attempt to show."}
            assert link.get("api/status?at=4").json["notes"]["countdowns"] == "There is no countdown to show."
            assert link.get("api/bonds").json["note"] == "There is no blood bond to show."
    for line in ("countdown", "awakenings"):
        assert "Nobody" not in table.text(f"{line} --seat Ana") + table.text(f"{line} --for-players")


def test_the_past_has_its_own_attempts_and_is_spoken_of_as_the_past(table):
    table("undo 7 --yes")
    with site_of(table) as (storyteller, _):
        seen, corrected = (storyteller.get(f"api/status?at=7&as_seen={on}").json for on in ("true", "false"))
        assert [(one["entry"], one["result"]) for one in seen["attempts"]] == [(7, "was roused")]
        assert (corrected["attempts"], corrected["when"]) == ([], "As it stood on 2 March 1999, just after #7")
        assert corrected["notes"]["attempts"] == table.text("awakenings --at 7").strip()
        assert storyteller.get("api/status?at=1").json["notes"]["others"] == "Nobody was in play then."
    assert table.text("awakenings --at 7").strip() == "Nobody had tried to awaken by then."


def test_only_one_who_is_seen_unhurt_is_said_to_have_no_wound(table):
    table("sheets closed")
    with site_of(table) as (storyteller, shared):
        assert "no wound" in storyteller.get("api/why?who=2").json["note"]
        assert shared.get("api/why?who=3").json["note"] == "There is no cause to show."


def test_why_does_not_repeat_a_cause_among_its_details(table):
    blow = table("damage id:2 1 lethal")
    with site_of(table) as (storyteller, _):
        told = storyteller.get("api/why?who=2").json["details"][str(blow["entry"])]
        assert told and blow["headline"] not in told


def test_the_page_has_the_terminals_sentences_with_their_dates_in_words(table):
    in_the_terminal = table.text("status Sheriff") + table.text("countdown")
    with site_of(table) as (storyteller, _):
        sheriff = storyteller.get("api/table").json["characters"][1]
    sentences = [sheriff["reminders"][0], sheriff["torpor"]["outlook"], sheriff["torpor"]["roll"]]
    assert sentences[0] == "In torpor from wounds since 2 March 1999: may rise on 16 March 1999, in 14 nights."
    for sentence in sentences:
        in_figures = sentence.replace("16 March 1999", "1999-03-16").replace("2 March 1999", "1999-03-02")
        assert in_figures in " ".join(in_the_terminal.split())


def test_one_who_sleeps_until_fed_is_given_no_odds(table):
    table("rules --set hunger_torpor=until-fed\ntorpor Mara --cause hunger")
    with site_of(table) as (storyteller, _):
        countdown = storyteller.get("api/table").json["characters"][0]["torpor"]
    assert (countdown["left"], "roll" in countdown) == ("No end in sight", False)


def test_a_statement_has_vitaes_dates_in_words_and_typed_ones_as_typed(table):
    table("advance --to 1999-03-04\nspend Mara 1 --for 1999-03-04")
    with site_of(table) as (storyteller, _):
        *_, jump, spend = (line["headline"] for line in storyteller.get("api/blood?who=2").json["lines"])
    assert "4 March 1999" in jump and "1999-03-04" in spend
