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
