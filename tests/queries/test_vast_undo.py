import pytest

from vitae_ledger.loading import facts


def test_players_read_a_vast_undo_as_a_correction_with_how_things_stand(table, monkeypatch):
    monkeypatch.setattr(facts, "MOST_TARGETS", 2)
    table("add Mara\nadd Lodin --secret\ndamage mara 1 blade\ndamage lodin 1 blade\nspend mara 1")
    done = table("undo 4-6 --reason 'a dream' --yes")
    *_, spend, undo = table("log --for-players")["entries"]
    assert (undo["headline"], undo["details"]) == ("The record was corrected", ["Mara now has no wounds, 10 blood"])
    assert (undo["reason"], undo["remarks"], undo["events"], undo["characters"]) == ("", [], [], ["2"])
    assert (done["told"]["headline"], done["told"]["details"]) == (undo["headline"], undo["details"])
    assert (spend["status"], spend["remarks"]) == ("undone", ["Undone in #7 by sam"])
    whole = table("log")["entries"][-1]
    assert whole["withheld"] and "#5 (Lodin is hit: 1 blade)" in whole["remarks"][0]
    assert table("log lodin")["entries"][-1] == whole
    table("redo --yes")
    assert table("log --for-players")["entries"][-1]["details"] == ["Mara now has 1 lethal, 9 blood"]


@pytest.mark.parametrize("most_targets", [2, 2_000], ids=["vast", "ordinary"])
def test_a_crowd_that_has_left_is_not_fetched_one_by_one(table, monkeypatch, most_targets):
    monkeypatch.setattr(facts, "MOST_TARGETS", most_targets)
    fetches, departures = [], facts.Facts._departures
    monkeypatch.setattr(facts.Facts, "_departures", lambda self, ids: fetches.append(ids) or departures(self, ids))
    table("add Mara \n add Thug --count 40 \n turn \n scene \n add Cop --count 40 \n night")
    for line in ("spend Mara 1 --after 5 --yes", "undo 3-7 --public --yes", "redo --yes"):
        for step in (line, "log --limit 1", "log --limit 1 --for-players", "replay --as-seen --for-players"):
            fetches.clear()
            table(step)
            assert len(fetches) <= 4, (line, step)
