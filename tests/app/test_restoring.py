"""Bringing in backups and exports, and restoring a chronicle that is there already."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest

import vitae_ledger as v
from tests.app.running import app_site, begin, downloaded, names_in, opened, restore, table_of
from tests.released import released_export, released_table
from tests.required import needs_posix
from tests.table import Table
from tests.web.serving import PATIENCE_SECONDS, Link, answer_on, site_of
from vitae_ledger import files
from vitae_ledger.cli.app import folders


def seats(teller):
    return {seat["name"]: seat["role"] for seat in table_of(teller)["seats"]}


def statuses(*links):
    return [link.get("api/table").status_code for link in links]


@pytest.mark.parametrize("format", [1, 2, 3])
def test_a_ledger_of_each_released_format_comes_in_whole_and_is_left_as_it_was(owner, format):
    released = released_table(format=format)
    data = Path(released.location).read_bytes()
    folders.usual_backups().mkdir(parents=True)
    listed = shutil.copy(released.location, folders.usual_backups())
    answer = owner.upload("start/restore", data)
    copy = Table(table_of(opened(owner, answer))["file"])
    assert copy.location in answer["said"][0] and len(answer["said"]) == 1
    restore(owner, file=listed)
    assert Path(listed).read_bytes() == data
    for line in ("status --all", "log --all"):
        assert copy(line) == released(line)
    assert copy("verify") == released("verify")


def test_serve_and_the_command_take_a_ledger_too_but_restore_none_in_place(table):
    data = Path(table.location).read_bytes()
    with site_of(Table("served.vitae"), title=None) as (starter, _):
        assert starter.upload("start/restore", data)["title"] == "Test"
        assert starter.upload("start/restore", data)["code"] == "title_taken"
    assert Table("typed.vitae")("restore chronicle.vitae")["seal"] == table("verify")["seal"]


def test_a_backup_goes_into_postgres(table, postgres_url):
    table("seat Ana \n link Ana")
    assert Table(postgres_url)("restore chronicle.vitae")["seal"] == Table(postgres_url)("verify")["seal"]
    with app_site(postgres_url) as owner:
        assert "PostgreSQL" in owner.upload("start/restore", Path(table.location).read_bytes())["message"]
        assert owner.post("backups").json["troubles"] == [] and len(names_in(folders.usual_backups())) == 1


def test_after_an_export_it_says_that_players_need_new_links(owner):
    assert "new links" in owner.upload("start/restore", released_export().read_bytes())["said"][1]


def test_of_several_chronicles_in_a_file_it_asks_which(owner, table):
    table("init Other")
    data = Path(table.location).read_bytes()
    assert owner.upload("start/restore", data)["titles"] == ["Test", "Other"]
    assert owner.upload("start/restore", data, title="Other")["title"] == "Other"
    assert "--chronicle" in Table("copy.vitae").fails("restore chronicle.vitae", "usage")


@pytest.mark.parametrize("there", [False, True])
def test_a_bad_file_is_refused_by_its_own_name_and_nothing_is_written(owner, table, there):
    table("note Unmistakable")
    whole = Path(table.location).read_bytes()
    if there:
        opened(owner, owner.upload("start/restore", whole))
    before = names_in(folders.chronicles())
    for data, cause in (
        (b"", "not a Vitae"),
        (b"A shopping list", "not a Vitae"),
        (whole[:5000], "mine.vitae"),
        (whole[:68] + b"\0\0\0\0" + whole[72:], "mine.vitae is not a Vitae ledger"),
        (whole.replace(b"Unmistakable", b"Unmistakably"), "#2 is damaged"),
        (whole.replace(b"0005", b"0099"), "newer release"),
    ):
        answer = owner.upload("start/restore", data, name="mine.vitae")
        assert cause in answer["message"] and "preview" not in answer
    assert names_in(folders.chronicles()) == before


def test_only_a_listed_file_is_read(owner, table):
    assert owner.upload("start/restore", b"", file=table.location)["code"] == "no_backup"


def test_a_restore_says_what_is_lost_keeps_the_present_file_and_can_be_taken_back(owner, teller):
    paris = begin(owner, "Paris")
    backup, before, untouched = downloaded(teller), table_of(teller), Path(table_of(paris)["file"]).read_bytes()
    teller.record("note", {"text": "Regretted"})
    after = table_of(teller)
    assert owner.upload("start/restore", backup, confirmed="stale")["error"] == "confirm"
    assert table_of(teller) == after
    preview, answer = restore(teller, backup)
    assert "1 entry after #2" in preview["lines"][1] and [one["entry"] for one in preview["newest"]] == [3]
    assert answer["token"] == teller.token and table_of(teller)["seal"] == before["seal"]
    assert Path(table_of(paris)["file"]).read_bytes() == untouched and Table(before["file"])("verify")["ok"]
    (kept,) = (one for one in owner.get("api/start/backups").json["backups"] if one["folder"] == "Before a restore")
    assert kept["file"] in answer["said"][-1]
    assert "Nothing would be lost" in restore(owner, file=kept["file"])[0]["lines"][1]
    assert table_of(teller)["seal"] == after["seal"] and len(files.files_before_restores(before["file"])) == 2


@pytest.mark.parametrize("kind", ["backup", "export"])
def test_the_present_links_hold_with_their_seats_and_none_that_has_ended_comes_back(owner, teller, kind):
    ana, ben, kim, dee = (teller.invite(*seat) for seat in (["Ana"], ["Ben"], ["Kim", "storyteller"], ["Dee"]))
    backup, shared = teller.get(f"api/{kind}").data, Link(owner.players, table_of(teller)["table_token"])
    new_dee, eve = teller.invite("Dee", None), teller.invite("Eve")
    Table(table_of(teller)["file"])("unseat Ben --yes")
    teller.record("seat", {"name": "Kim"})
    restore(owner, backup)
    assert statuses(ana, kim, new_dee, eve, shared, ben, dee) == [200] * 5 + [404] * 2
    assert seats(teller) == dict.fromkeys(("Ana", "Kim", "Dee", "Eve"), "player")
    assert [table_of(link)["seat"]["name"] for link in (new_dee, eve)] == ["Dee", "Eve"]


def test_a_newcomer_under_an_old_name_gets_a_new_seat_and_not_the_former_holders(owner, teller):
    teller.invite("Ana")
    backup = downloaded(teller)
    Table(table_of(teller)["file"])("unseat Ana --yes")
    newcomer = teller.invite("Ana")
    restore(owner, backup)
    assert [told["command"] for told in Table(table_of(teller)["file"])("log")["entries"][-2:]] == ["unseat", "seat"]
    assert statuses(newcomer) == [200]


def test_nobody_gets_back_a_role_or_a_discord_id_that_they_have_lost(owner, teller):
    def seats_after(*actions):
        with v.Ledger(table_of(teller)["file"]) as ledger:
            for action in actions:
                ledger.chronicle().record(action, yes=True)
            return {seat.name: (seat.storyteller, seat.discord) for seat in ledger.chronicle().links().group.seats}

    seats_after(v.Seat("Kim", True, discord="11"), v.Seat("Lee", True, discord="12"), v.Seat("Max", discord="13"))
    backup = downloaded(teller)
    seats_after(v.Unseat("Kim"), v.Seat("Lee"), v.Seat("Max", discord=""), v.Seat("Eve", discord="11"))
    restore(owner, backup)
    assert seats_after() == {"Lee": (False, "12"), "Max": (False, ""), "Eve": (False, "11")}


def test_taking_a_restore_back_leaves_a_newcomer_their_seat_and_their_request(owner, teller):
    backup, ana = downloaded(teller), teller.invite("Ana")
    teller.record("spend", {"name": "Zoe", "points": 1})
    assert ana.record("feed", {"name": "Zoe", "points": 1})["outcome"]["pending"]
    before = table_of(teller)
    restore(owner, backup)
    anew = teller.invite("Ana", None)
    restore(owner, file=files.files_before_restores(before["file"])[0])
    assert table_of(teller)["seal"] == before["seal"] and statuses(anew, ana) == [200, 404]


def test_a_newer_copy_keeps_its_own_seats_and_the_links_that_it_has_ended_stay_so(owner, teller):
    ben, kim = teller.invite("Ben"), teller.invite("Kim")
    Path("elsewhere.vitae").write_bytes(downloaded(teller))
    Table("elsewhere.vitae")("unseat Ben --yes \n seat Ben \n seat Eve")
    restore(owner, Path("elsewhere.vitae").read_bytes())
    assert statuses(ben, kim) == [404, 200] and seats(teller).keys() == {"Ben", "Kim", "Eve"}


def test_a_page_and_a_tap_from_before_are_told_even_if_no_entry_differs(owner, teller):
    ana = teller.invite("Ana")
    before = table_of(ana)
    waiting = ana.begin("GET", f"/api/head?after={before['seal']}&era={before['era']}")
    restore(owner, downloaded(teller))
    assert not answer_on(waiting).json["ok"]
    spend = {"command": "spend", "values": {"name": "Zoe", "points": 1}, "key": "tap"}
    for answer in (ana.post(f"record?era={before['era']}", **spend), ana.get(f"api/head?era={before['era']}")):
        assert answer.json["code"] == "restored"
    now = table_of(ana)
    assert now["seal"] == before["seal"] and ana.post(f"record?era={now['era']}", **spend).json["ok"]


def test_while_one_is_restored_its_players_wait_and_the_others_play_on(owner, teller, monkeypatch):
    ana, paris, begun, go_on = teller.invite("Ana"), begin(owner, "Paris"), Event(), Event()

    def held_up(*arguments, restore_in_place=files.restore_in_place, **options):
        begun.set()
        go_on.wait(PATIENCE_SECONDS)
        return restore_in_place(*arguments, **options)

    monkeypatch.setattr(files, "restore_in_place", held_up)
    with ThreadPoolExecutor() as threads:
        restoring = threads.submit(restore, teller, downloaded(teller))
        begun.wait(PATIENCE_SECONDS)
        tap, other = ana.post("record", command="spend", values={"name": "Zoe", "points": 1}), paris.record("turn")
        go_on.set()
        restoring.result()
    assert (tap.status_code, other["ok"]) == (503, True) and "being restored" in tap.json["message"]


def test_in_a_ledger_of_several_the_others_keep_every_entry_and_link(table):
    table("init Other")
    with app_site(table.location) as owner:
        test, other = (opened(owner, owner.post("start/open", title=title).json) for title in ("Test", "Other"))
        backup, ben = downloaded(test), other.invite("Ben")
        test.record("turn")
        before = table_of(ben)
        restore(owner, backup)
        assert table_of(ben) == before and table_of(test)["head"] == 1
    assert table("verify --chronicle Other")["entries"] == 2


def damage(file, kind):
    whole = file.read_bytes()
    damaged = {
        "an entry": whole.replace(b"Unmistakable", b"Unmistakably"),
        "cut off": whole[: whole.rindex(b"Unmistakable 20") // 4096 * 4096],
        "cut in half": whole[: len(whole) // 2],
        "its start": bytes(100) + whole[100:],
    }
    file.unlink()
    if kind != "removed":
        file.write_bytes(damaged[kind])


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("kind", ["an entry", "cut off", "cut in half", "its start", "removed"])
def test_a_damaged_chronicle_is_reported_and_restored_and_no_ended_link_comes_back(kind, running):
    if running:
        needs_posix("It removes no file that is open")
    with ExitStack() as app:
        owner = app.enter_context(app_site())
        teller = begin(owner)
        kim = teller.invite("Kim", "storyteller")
        for number in range(30):
            teller.record("note", {"text": f"Unmistakable {number} {'x' * 900}"})
        backup, before = downloaded(teller), table_of(teller)
        Table(before["file"])("unseat Kim --yes")
        if not running:
            app.close()
        damage(Path(before["file"]), kind)
        if running:
            assert "Chicago was not backed up" in owner.post("quit", if_backed_up=True).json["troubles"][0]
        else:
            owner = app.enter_context(app_site())
        after = table_of(opened(owner, restore(owner, backup)[1]))
        assert after["file"] == before["file"] and Table(after["file"])(f"verify --seal {before['seal']}")["ok"]
        assert statuses(Link(owner.players, kim.token)) == [404] and owner.post("backups").json["troubles"] == []


def test_a_journal_that_a_lost_file_left_is_not_played_into_the_restored_one(owner, teller):
    needs_posix("It removes no file that is open")
    backup, file = downloaded(teller), Path(table_of(teller)["file"])
    file.unlink()
    Path(f"{file}-journal").write_bytes(b"unfinished")
    restore(owner, backup)
    assert [left.read_bytes() for left in file.parent.rglob("*-journal")] == [b"unfinished"]
    assert not Path(f"{file}-journal").exists()


def test_on_a_new_computer_the_backups_alone_bring_chronicles_and_links_back():
    with app_site() as owner:
        tellers = [begin(owner, title) for title in ("Chicago", "Paris")]
        tokens = [teller.invite("Ana").token for teller in tellers]
        seals = [table_of(teller)["seal"] for teller in tellers]
    for folder in (".data", ".config"):
        shutil.rmtree(folder)
    with app_site() as owner:
        begin(owner, "Chicago")
        for backup in owner.get("api/start/backups").json["backups"]:
            if backup["entries"] == 3:
                opened(owner, owner.upload("start/restore", b"", file=backup["file"]))
        assert [table_of(Link(owner.players, token))["seal"] for token in tokens] == seals
