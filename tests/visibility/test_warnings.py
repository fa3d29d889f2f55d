"""What keeps a Storyteller from giving a secret away: the safety net, the questions and the marks."""

import pytest

from tests.released import released_table

FLASH = "night\nscene Flash --with zoe --with sheriff --on 1999-03-01"
NAMING = """
    damage zoe 1 blade --from Nemo
    spend zoe 1 --reason "Nemo's debt"
    condition zoe "owes Nemo"
    scene "Chez Nemo" --with lucian
"""


def newest(table):
    return table("log --limit 1")["entries"][0]


@pytest.mark.parametrize("ending", ["", "scene --end Flash --yes", "scene --end Flash --discard --yes"])
@pytest.mark.parametrize(
    "secret",
    [
        "add Nemo --secret --in Flash",
        "add Nemo --secret --in Flash\nretire nemo --in Flash",
        "add Spy --secret --in Flash\nset spy --name Nemo --in Flash\nset nemo --name Third --in Flash",
        "add Spy --in Flash\nset spy --name Nemo --secret --in Flash",
    ],
)
def test_the_net_knows_a_secret_of_a_scene_in_the_past(coterie, secret, ending):
    coterie(f"{FLASH}\n{secret}\n{ending}\n{NAMING}")
    coterie(f"note Harmless\nreveal 7-{newest(coterie)['entry'] + 1} --yes")
    shown = coterie.text("log --all --for-players") + str(coterie("status --all --for-players"))
    assert "Harmless" in shown and "Nemo" not in shown


def test_one_who_is_set_secret_there_is_caught_until_that_is_discarded(coterie):
    coterie(FLASH)
    assert "Sheriff becomes secret in that scene." in coterie("set sheriff --secret --in Flash")["visibility"]
    assert coterie("spend zoe 1 --reason 'for the Sheriff'")["withheld"]
    coterie("scene --end Flash --discard --yes")
    assert not coterie("spend zoe 1 --reason 'for the Sheriff'")["withheld"]


def test_coming_into_the_open_does_not_show_a_time_in_secret_in_a_flashback(coterie):
    coterie(f"{FLASH}\nadd Nemo --secret --in Flash\ndamage nemo 1 blade --in Flash\nset nemo --public --in Flash")
    assert [one["entry"] for one in coterie("log nemo --for-players")["entries"]] == [11]


@pytest.mark.parametrize("first", ["spend zoe 1 --reason 'Menele sleeps'", "reveal 244-247 --yes"])
def test_the_net_knows_the_secret_of_a_scene_that_format_3_left_open(first):
    table = released_table(format=3)
    table(first)
    assert table("note 'Menele stirs' --public")["withheld"]
    assert "Menele" not in table.text("log --all --for-players")


@pytest.mark.parametrize(
    ("closed", "opening", "listed"),
    [
        ("sheets closed\nspend zoe 1 --reason meanwhile", "sheets open", "meanwhile"),
        ("sheets closed\ndamage sheriff 1 blade --private", "sheets open", "Sheriff takes 1 lethal"),
        ("sheets closed\nscene Docks --with zoe", "sheets open", "Docks"),
        (
            "sheets closed\nstake sheriff 3\nadjust sheriff --blood 0\ndiablerize zoe sheriff",
            "sheets open",
            "generation",
        ),
        ("spend sheriff 1 --for Dominate", "set sheriff --open", "Dominate"),
        ("spend sheriff 1\nhide 7", "set sheriff --pc", "loses 1 blood"),
        ("scene Pact --with sheriff --private\nspend sheriff 1", "set sheriff --open", "loses 1 blood"),
        ("set zoe --closed\ncondition zoe bound", "set zoe --open", "bound"),
        ("set zoe --closed\ncondition zoe bound", "undo 7", "bound"),
        ("spend sheriff 1 --for Dominate\nsheets closed\nset sheriff --pc", "sheets open", "Dominate"),
        (
            f"{FLASH}\nadd Spy --in Flash\nspend spy 1 --for Dominate --in Flash",
            "set spy --open --in Flash",
            "Dominate",
        ),
    ],
)
def test_opening_a_sheet_asks_before_it_gives_something_away(coterie, closed, opening, listed):
    coterie(closed)
    assert "kept from them" in coterie.fails(opening, "confirm")
    assert listed in str(coterie(f"{opening} --dry-run")["consequences"])


@pytest.mark.parametrize(
    ("closed", "opening"),
    [
        ("sheets closed\nspend zoe 1\ndamage lucian 1 blade", "sheets open"),
        ("spend zoe 1 --reason 'read already'\nspend zoe 1 --private\nsheets closed", "sheets open"),
        ("sheets closed\nspend sheriff 1 --reason 'still closed'\nnote plot --about zoe", "sheets open"),
        ("sheets closed\nspend zoe 1 --reason mine\nreveal 8 --yes", "sheets open"),
        ("spend sheriff 1\nroll sheriff 3 --private\nspend zoe 1 --private", "set sheriff --open"),
        ("spend sheriff 1 --for Dominate", "set sheriff --stamina 3"),
    ],
)
def test_it_does_not_ask_when_nothing_was_kept_back(coterie, closed, opening):
    coterie(closed)
    assert coterie(opening)["consequences"] == []


@pytest.mark.parametrize(
    ("before", "line", "named"),
    [
        ("add Lodin --secret", "set lodin --public", "Lodin becomes public."),
        ("add Lodin --secret\nset lodin --public", "undo 8", "Lodin becomes secret."),
        ("set sheriff --secret\nretire sheriff", "undo 7", "Sheriff becomes public."),
        (f"{FLASH}\nset sheriff --secret --in Flash", "scene --end Flash", "Sheriff becomes secret."),
    ],
)
def test_a_preview_names_whoever_becomes_secret_or_public(coterie, before, line, named):
    coterie(before)
    assert named in coterie(f"{line} --dry-run")["visibility"]


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        ("damage zoe 1 blade", None),
        ("damage zoe 1 blade --private", "private"),
        ("damage lodin 1 blade", "private"),
        ("damage sheriff 1 blade --reason ambush", "partly private"),
        ("damage zoe 1 blade --from lodin", "partly private"),
        ("damage zoe 1 blade --also lodin", "partly private"),
        ("attack sheriff zoe fist --successes 0", "partly private"),
        ("damage zoe 1 blade --note aside", "private text"),
        ("scene Pact --with zoe --private\nspend zoe 1", "private scene"),
    ],
)
def test_an_entry_says_what_the_table_lacks_and_offers_only_a_reveal_that_works(coterie, line, mark):
    coterie(f"add Lodin --secret\n{line}")
    number = newest(coterie)["entry"]
    shown = coterie.text(f"show {number}")
    assert f"[{mark}]" in shown if mark else "private" not in shown
    assert "partly" not in coterie.text("log --all --seat Ana")
    if f"reveal {number}" in shown:
        assert coterie(f"reveal {number} --yes")["consequences"]
    else:
        assert "no player anything new" in coterie.fails(f"reveal {number} --yes")


def test_an_answer_offers_a_reveal_only_of_what_is_kept_back_and_could_be_shown(coterie):
    coterie("add Lodin --secret")
    lines = (
        "spend zoe 1",
        "damage sheriff 1 blade",
        "spend lodin 1",
        "spend zoe 1 --private",
        "spend sheriff 1 --for X",
    )
    assert [coterie(line)["revealable"] for line in lines] == [False, False, False, True, True]


@pytest.mark.parametrize("where", ["", "--in Flash"])
def test_a_private_attack_shows_no_tick(coterie, where):
    def ticks():
        return [coterie.character(f"zoe {where} {viewer}")["this_turn"]["attacked"] for viewer in ("", "--seat Sam")]

    coterie(f"{FLASH}\ninitiative zoe sheriff {where}\nattack zoe sheriff fist --successes 0 --private {where}")
    assert ticks() == [True, False]
    coterie(f"attack zoe sheriff fist --successes 0 {where}")
    assert ticks() == [True, True]
    coterie("undo --yes")
    assert ticks() == [True, False]
