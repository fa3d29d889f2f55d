"""What only the owner may do, and where their link works."""

from pathlib import Path

import pytest

from tests.app.running import app_site, begin, names_in, table_of
from tests.required import needs_posix
from tests.web.serving import Link, site_of
from vitae_ledger import files
from vitae_ledger.cli.app import folders


def test_the_owners_link_is_a_wrong_link_on_the_players_port(owner, teller):
    wrong = Link(owner.players, "0" * 32).get("")
    for token in (owner.token, teller.token):
        for answer in (Link(owner.players, token).get(""), Link(owner.players, token).post("quit")):
            assert (answer.status_code, answer.text) == (404, wrong.text)
    assert teller.get("api/reach").json["address"] == f"{owner.players}/"


def test_a_storytellers_seat_can_download_a_backup_and_do_nothing_of_the_owners(owner, teller):
    kim, ana = (Link(owner.players, teller.invite(*seat).token) for seat in (("Kim", "storyteller"), ("Ana",)))
    for link in (kim, ana):
        answers = [link.post(path) for path in ("quit", "backups", "backups/folder", "start/restore")]
        answers += [link.get(f"api/{path}") for path in ("app", "backups", "backups/folders", "start/backups")]
        assert {answer.status_code for answer in answers} == {403}
        assert str(folders.chronicles()) not in str(table_of(link).values())
    assert [link.get("api/backup").status_code for link in (kim, ana)] == [200, 403]
    assert teller.post("close", location="x").status_code == 404


def test_serve_has_no_quit_and_makes_no_backups(table):
    with site_of(table) as (storyteller, _):
        assert [storyteller.post(path).status_code for path in ("quit", "backups")] == [403, 403]
    assert not folders.usual_backups().exists()


def test_each_link_leads_into_its_own_chronicles_file_after_a_restart():
    with app_site() as owner:
        tokens = [begin(owner, title).invite("Ana").token for title in ("Chicago", "Paris")]
    with app_site() as owner:
        assert [table_of(Link(owner.players, token))["title"] for token in tokens] == ["Chicago", "Paris"]


def test_a_title_that_is_taken_makes_no_file(owner, teller):
    assert owner.post("start/demo").json["ok"]
    refusals = [owner.post("start/begin", title="CHICAGO").json, owner.post("start/demo").json]
    assert [refusal["code"] for refusal in refusals] == ["title_taken"] * 2
    assert len(names_in(folders.chronicles())) == 2


@pytest.mark.parametrize("title", ["../..", 'a<b>:"c"|?*', "Москва ночью", "CON", "[x] " + "🦇" * 60])
def test_any_title_gets_a_file_and_backups(owner, title):
    teller = begin(owner, title)
    assert Path(table_of(teller)["file"]).parent == folders.chronicles()
    standing = teller.post("backups").json
    assert standing["troubles"] == [] and standing["age"] is not None
    assert [one["title"] for one in owner.get("api/start/backups").json["backups"]] == [title]


def test_a_bad_file_or_a_copy_among_the_chronicles_is_named_and_hides_no_other(owner, teller):
    original = Path(table_of(teller)["file"])
    original.with_stem("Old").write_bytes(original.read_bytes())
    original.with_name(f"._{original.name}").write_text("A Mac's own")
    original.with_stem("Notes").write_text("A shopping list")
    start = owner.get("api/start").json
    assert [one["file"] for one in start["chronicles"]] == [str(original)]
    assert "Notes.vitae is not a Vitae ledger" in start["troubles"][0] and "Old.vitae" in start["troubles"][1]
    assert len(start["troubles"]) == 2


def test_a_chronicle_whose_file_is_renamed_opens_again_under_the_same_links(owner, teller):
    needs_posix("It renames no file that is open")
    ana, file = teller.invite("Ana"), Path(table_of(teller)["file"])
    renamed = file.rename(file.with_stem("Renamed"))
    assert owner.post("start/open", title="Chicago").json["token"] == teller.token
    assert table_of(teller)["file"] == str(renamed) and table_of(ana)["title"] == "Chicago"


def test_quit_backs_up_after_the_last_tap_or_goes_on_if_that_fails(owner, teller):
    ana, stick = teller.invite("Ana"), Path("stick").absolute()
    teller.post("backups/folder", folder=str(stick))
    stick.rename("unplugged")
    assert teller.post("quit", if_backed_up=True).json["quit"] is False
    assert "is not there" in owner.get("api/start/backups").json["troubles"][0]
    assert ana.record("spend", {"name": "Zoe", "points": 1})["ok"]
    Path("unplugged").rename(stick)
    assert teller.post("quit", if_backed_up=True).json == {"ok": True, "quit": True, "troubles": []}
    assert [files.backups_in(file)[0].entries for file in stick.iterdir()] == [4]
