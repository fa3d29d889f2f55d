"""What a character has lately attacked and hunted with."""

import pytest

from vitae_ledger import Attack, Habits, Hunt, Ledger, VitaeError
from vitae_ledger.redacted import history

MISS = "--successes 0"


@pytest.fixture
def table(prepare_file):
    return prepare_file(
        "seat Ana\nseat Ben\nadd Zoe --player Ana\nadd Marta --player Ben\nadd Sheriff --npc\nadd Lurker --secret"
    )


@pytest.fixture
def chronicle(table):
    with Ledger(table.location) as ledger:
        yield ledger.chronicle()


def test_they_come_from_what_stands_or_waits_the_newest_first(table, chronicle):
    assert chronicle.habits("zoe") == Habits([])
    table(f"attack zoe marta bite {MISS}\nattack zoe marta sword {MISS}\nattack marta zoe axe {MISS}")
    table(f"hunt zoe 4 {MISS}\nhunt zoe 6 --difficulty 7 {MISS}\nattack zoe marta fangs {MISS}")
    table(f"attack zoe marta club {MISS}\nundo --yes\nhunt zoe 9 {MISS}\nundo --yes")
    ana = chronicle.as_seat("Ana")
    assert chronicle.habits("zoe") == ana.habits("zoe") == Habits(["fangs", "sword"], 6, 7)
    ana.record(Attack("zoe", "sheriff", "smg"))
    ana.record(Hunt("zoe", 5))
    assert chronicle.habits("zoe") == ana.habits("zoe") == Habits(["smg", "fangs", "sword"], 5, 6)
    table("decline --all --yes")
    assert ana.habits("zoe") == Habits(["fangs", "sword"], 6, 7)


def test_a_player_gets_nothing_from_what_they_do_not_see(table, chronicle):
    table(f"attack marta zoe knife {MISS}\nhunt marta 3 {MISS}\nhunt sheriff 8 {MISS}\nhunt marta 9 {MISS} --private")
    table(f"attack marta sheriff axe {MISS} --private\n" * (history.MOST_ATTACKS + 1))
    ana = chronicle.as_seat("Ana")
    assert chronicle.habits("marta") == Habits(["axe"], 9, 6)
    assert ana.habits("marta") == Habits(["knife"], 3, 6)
    assert ana.habits("sheriff") == Habits([])
    with pytest.raises(VitaeError):
        ana.habits("lurker")


def test_they_reach_only_so_far_back(table, chronicle, monkeypatch):
    monkeypatch.setattr(history, "LATELY_ENTRIES", 3)
    table(f"attack zoe marta knife {MISS}\nattack zoe marta club {MISS}\nnote one\nnote two")
    assert chronicle.habits("zoe").weapons == ["club"]
