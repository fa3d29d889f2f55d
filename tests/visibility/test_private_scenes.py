"""A private side scene is its cast's own, in the present and in the past."""

import pytest

import vitae_ledger as v
from tests.released import released_table

PAST = "--on 1999-03-01"
SIGNS = ("Pact", "candle", "Sabbat", "side scene", "Initiative", "Brought into")
each_time = pytest.mark.parametrize("when", ["", PAST], ids=["present", "past"])


@pytest.fixture
def pact(coterie):
    """Opens Zoë's private scene as #9, and wounds her there in #10."""

    def opened(when=""):
        coterie(f"""
            night
            night
            scene Pact --with zoe --with sheriff --private --reason "by candlelight" {when}
            damage zoe 1 blade --in Pact --reason "sealed with the Sabbat"
        """)
        return coterie

    return opened


def readings(table, viewer):
    views = ("log --all", "status --all", "replay", "replay --as-seen", "why zoe", "blood zoe")
    return "".join(str(table(f"{view} {viewer}")) for view in views)


def reads(table, seat, text):
    return text in readings(table, f"--seat {seat}")


def told(table, viewer, after=8):
    entries = table(f"log --all {viewer}")["entries"]
    return [(one["entry"], one["command"], one["details"]) for one in entries if one["entry"] > after]


@each_time
def test_only_the_casts_players_read_it_and_play_in_it(pact, when):
    table = pact(when)
    table("initiative --in Pact\nturn --in Pact\nspend zoe 1 --in Pact --seat Ana --for Sabbatical")
    table("note 'The Sabbat waits' --in Pact --public")
    assert all(reads(table, "Ana", text) for text in ("Pact", "candlelight", "with the Sabbat", "Sabbat waits"))
    assert "no side scene" in table.fails("spend lucian 1 --in Pact --seat Sam")
    for ending in ("note Meanwhile", "scene --end Pact --yes --reason 'The Sabbat leaves'"):
        table(ending)
        for viewer in ("--seat Sam", "--for-players"):
            everything = readings(table, viewer)
            assert not [word for word in SIGNS if word in everything]
            assert table(f"log --search Sabbat {viewer}")["entries"] == []
    assert table.character("zoe --seat Sam")["track"] == "X......"


def test_others_get_what_changes_in_the_present_and_no_sign_of_the_fight(pact):
    table = pact()
    before = table.character("zoe --seat Sam")
    table("initiative --in Pact\nturn --in Pact\nattack zoe sheriff fist --successes 0\nturn --in Pact")
    assert table.character("zoe --seat Sam") == before
    table("join zoe --yes\nscene --end Pact")
    assert told(table, "--seat Sam") == [(10, "hidden", ["Zoë takes 1 lethal"])]


@pytest.mark.parametrize("ending", ["note Meanwhile", "scene --end Pact --discard --yes"])
def test_others_get_nothing_of_what_is_held_or_asked_for(pact, ending):
    table = pact(PAST)
    table("add Messenger --in Pact\nfeed zoe 1 --in Pact --seat Ana\napprove 12\nfeed zoe 1 --in Pact --seat Ana")
    table(f"damage zoe 2 blade --replace 10 --yes\nundo --yes\ndispute 10 Unfair --seat Ana\n{ending}")
    assert told(table, "--seat Sam") == []
    assert "no character" in table.fails("log messenger --seat Sam")
    assert table("log messenger --seat Ana")["entries"]


@each_time
def test_whoever_joins_keeps_the_whole_scene_unless_the_join_is_undone(pact, when):
    table = pact(when)
    with v.Ledger(table.location) as ledger:
        sam = ledger.chronicle().as_seat("Sam")

        def reads_it():
            kept = "Sabbat" in str(sam.glance().log), bool(sam.log(search="Sabbat"))
            assert kept == (reads(table, "Sam", "Sabbat"),) * 2
            return kept[0]

        assert not reads_it()
        table("join lucian --in Pact")
        assert reads_it()
        table("undo --yes")
        assert not reads_it()
        table("redo --yes\nscene --end Pact --yes")
        assert reads_it()


def test_with_closed_sheets_one_who_joined_keeps_the_scene_too(coterie):
    coterie("sheets closed\nscene Docks --with zoe\njoin lucian --in Docks\nscene --end Docks")
    assert reads(coterie, "Sam", "Docks")
    assert "Docks" not in readings(coterie, "--for-players")


@each_time
def test_reveal_and_hide_of_the_opening_carry_the_scene(pact, when):
    table = pact(when)
    assert "Sabbat" in str(table("reveal 9 --dry-run")["consequences"])
    table("reveal 9 --yes")
    assert reads(table, "Sam", "Sabbat")
    table("hide 9")
    assert not reads(table, "Ana", "Sabbat") and not reads(table, "Ana", "Pact")
    table("undo --yes\nhide 10\nreveal 10 --yes\nundo 11 --yes")
    assert reads(table, "Sam", "Sabbat") and not reads(table, "Sam", "Pact")


@each_time
def test_a_new_title_is_as_private_as_the_old_unless_it_says_otherwise(pact, when):
    table = pact(when)
    table("scene Oath --with zoe --replace 9 --yes")
    assert reads(table, "Ana", "Oath") and not reads(table, "Sam", "Oath") and not reads(table, "Sam", "Sabbat")
    table("scene Vow --with zoe --replace 11 --public --yes")
    assert reads(table, "Sam", "Vow") and reads(table, "Sam", "Sabbat") and not reads(table, "Sam", "candlelight")
    table("scene Secret --with zoe --replace 12 --private --yes")
    assert reads(table, "Ana", "Secret") and not reads(table, "Sam", "Sabbat")


@pytest.mark.parametrize(("first", "ana"), [("note Meanwhile", True), ("hide 9", False)])
def test_the_next_night_is_as_private_as_the_last(pact, first, ana):
    table = pact(PAST)
    table(f"{first}\nnight --in Pact --yes\nnight --in Pact --yes --private\nroll zoe 1 --reason Afterwards")
    assert [reads(table, seat, text) for seat in ("Ana", "Sam") for text in ("Pact", "Afterwards")] == [ana, ana, 0, 0]


def test_the_next_night_keeps_back_a_title_that_was_withheld(coterie):
    coterie(f"add Lodin --secret --npc\nnight\nscene 'Chez Lodin' --with zoe {PAST}\nset lodin --public")
    coterie("night --in chez --yes")
    assert [scene["title"] for scene in coterie("status --seat Ana")["scenes"]] == ["A side scene"]


def test_one_of_format_3_keeps_its_text_from_every_player_until_it_is_revealed():
    def read(viewer):
        shown = table.text(f"log --all {viewer}")
        return [text for text in ("mk105", "mk106", "mk107", "Afterwards") if text in shown]

    table = released_table(format=3)
    table('spend mara 1 --in "A side scene" --seat Ana')
    table("damage mara 1 bashing --in crypt --reason Afterwards\nnight --in crypt --yes")
    assert (read("--seat Ana"), read("--for-players")) == (["mk107", "Afterwards"], [])
    table("reveal 244 --yes")
    assert read("--for-players") == ["mk105", "mk106", "mk107", "Afterwards"]


def test_the_reason_for_its_end_is_not_told_with_an_awakening(coterie):
    coterie(f"advance 60 days --downtime\nscene Pact --with zoe --private {PAST}\ndamage zoe 8 lethal --in Pact")
    coterie("scene --end Pact --wake --yes --reason Sabbat")
    assert coterie.character("zoe")["state"] != "torpor" and not reads(coterie, "Sam", "Sabbat")


def test_the_private_end_of_an_open_scene_has_a_frame(coterie):
    coterie("scene Docks --with zoe\nscene --end Docks --private")
    assert told(coterie, "--seat Sam", 7) == [(8, "hidden", ["Zoë leaves Docks"])]


@pytest.mark.parametrize(("fate", "is_seen"), [("damage Vykos 2 lethal", False), ("set Vykos --stay", True)])
def test_an_extra_of_a_private_flashback_is_seen_only_if_they_reach_the_present(coterie, fate, is_seen):
    coterie(f"night\nscene Pact --with zoe --private {PAST}\nadd Vykos --npc --in Pact\n{fate} --in Pact")
    coterie("scene --end Pact --yes")
    assert reads(coterie, "Ana", "Vykos")
    assert ("Vykos" in coterie.text("log --all --for-players") + coterie.text("status --all --for-players")) == is_seen
