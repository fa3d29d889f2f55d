"""When backups are made, what they hold, which are kept, and what is said when one fails."""

import datetime
import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

import vitae_ledger as v
from tests.app.running import downloaded, names_in
from tests.table import Table
from tests.web.serving import site_of
from vitae_ledger import files
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.web import dispatcher
from vitae_ledger.cli.web.auto_backups import BackupRunner, BackupsFolder
from vitae_ledger.cli.web.shelf import Shelf

FOLDER = BackupsFolder(Path("backups"), chosen=False)


def back_up(table, day="1999-03-01"):
    FOLDER.make_ready()
    ((chronicle, title),) = files.titles_in(table.location).items()
    with files.stored_copy(table.location, chronicle) as copy:
        return files.DailyBackups(FOLDER.path, chronicle, title).make(copy, datetime.date.fromisoformat(day))


def entries_in(file):
    return files.backups_in(file)[0].entries


def made_ago(file, minutes):
    os.utime(file, (then := time.time() - 60 * minutes, then))


def test_a_download_is_a_ledger_of_that_chronicle_alone_with_its_links(any_table):
    any_table("add Zoe --player Ana \n seat Ana \n damage zoe 2 blade \n undo")
    token, seal = any_table("link Ana")["path"].strip("/"), any_table("verify")["seal"]
    any_table("init Secrets")
    with site_of(any_table) as (storyteller, _):
        Path("copy.vitae").write_bytes(downloaded(storyteller))
    assert Table("copy.vitae")("verify")["seal"] == seal and b"Secrets" not in Path("copy.vitae").read_bytes()
    with v.Ledger("copy.vitae") as ledger:
        assert ledger.chronicle().seat_of_link(token) == "Ana"


def test_a_copy_holds_nothing_that_was_recorded_while_it_was_written(any_table):
    with closing(v.Ledger(any_table.location)) as ledger:
        chronicle = ledger.chronicle()
        chronicle.record(v.Note("Before"), key="before")
        with files.stored_copy(any_table.location, chronicle.id) as copy:
            chronicle.record(v.Note("During"), key="during")
            files.write_copy(copy, Path("copy.vitae"))
    with v.Ledger("copy.vitae") as ledger:
        copied = ledger.chronicle()
        assert copied.record(v.Note("Before"), key="before").entry == copied.entries == 2
        assert copied.record(v.Note("During"), key="during").entry == copied.entries == 3


def test_one_is_due_when_the_chronicle_has_changed_and_the_last_is_ten_minutes_old(table):
    def due():
        """The entries in the backup, and whether it is new."""
        BackupRunner().back_up(Shelf(table.location), FOLDER, only_due=True)
        (file,) = FOLDER.path.iterdir()
        return entries_in(file), time.time() - file.stat().st_mtime < 300

    assert due() == (1, True)
    (file,) = FOLDER.path.iterdir()
    table("seat Ana")
    made_ago(file, 9)
    assert due() == (1, False)
    made_ago(file, 11)
    assert due() == (2, True)
    made_ago(file, 11)
    table("status \n rebuild")
    assert due() == (2, False)
    table("link Ana")
    assert due() == (2, True)


def test_the_running_app_makes_them_by_itself(monkeypatch, request):
    monkeypatch.setattr(dispatcher, "BACKUP_CHECK_SECONDS", 0.01)
    teller = request.getfixturevalue("teller")
    for _ in range(6_000):
        if teller.get("api/backups").json["age"] is not None:
            break
        time.sleep(0.01)
    assert len(list(folders.usual_backups().glob("*.vitae"))) == 1


def test_the_newest_ten_and_each_months_last_are_kept_and_nothing_else_is_removed(table):
    first = back_up(table, "1999-01-05")
    others = [first.with_stem(f"{first.stem} - Copy"), first.with_suffix(".txt"), first.with_stem("Test 1999-01-04")]
    for other in others:
        shutil.copy(first, other)
    others.append(back_up(Table.begun("namesake.vitae"), "1999-01-03"))
    days = ["1999-01-20", "1999-02-01", "1999-02-02", *(f"1999-03-{day:02}" for day in range(1, 13))]
    made = [back_up(table, day) for day in days]
    assert set(FOLDER.path.iterdir()) == {made[0], made[2], *made[-10:], *others}
    # The clock has been put back.
    assert back_up(table, "1999-01-06").exists()


def test_a_days_backup_is_renewed_unless_it_holds_what_the_chronicle_has_lost(table):
    shutil.copy(table.location, "earlier.vitae")
    file = back_up(table)
    table("note One \n note Two")
    assert back_up(table) == file and names_in(FOLDER.path) == [file.name]
    earlier = Table("earlier.vitae")
    earlier("note Another")
    back_up(earlier)
    found = sorted(FOLDER.path.iterdir(), key=files.backup_order)
    assert [(one.stem.removeprefix(file.stem), entries_in(one)) for one in found] == [(" (1)", 3), ("", 2)]


def test_an_older_one_that_holds_what_the_chronicle_has_lost_is_never_removed(table):
    earlier = Table(shutil.copy(table.location, "earlier.vitae"))
    table("note Lost")
    only_copy = back_up(table)
    for day in range(2, 14):
        back_up(earlier, f"1999-03-{day:02}")
    assert entries_in(only_copy) == 2 and len(names_in(FOLDER.path)) == 11


def test_a_backup_that_was_copied_is_as_old_as_its_name_says(table):
    back_up(table, str(datetime.date.today() - datetime.timedelta(200)))
    ((chronicle, title),) = files.titles_in(table.location).items()
    assert 198 < FOLDER.age(chronicle, title) / (24 * 60 * 60) < 201


def test_a_backup_that_has_been_damaged_is_made_again(table):
    table("note Unmistakable \n note Another")
    file = back_up(table, str(datetime.date.today()))
    file.write_bytes(file.read_bytes().replace(b"Unmistakable", b"Unmistakably"))
    BackupRunner().back_up(Shelf(table.location), FOLDER, only_due=False)
    assert Table(file)("verify")["entries"] == 3


def test_a_damaged_chronicle_replaces_no_backup(table):
    table("note Unmistakable")
    whole = back_up(table).read_bytes()
    path = Path(table.location)
    path.write_bytes(path.read_bytes().replace(b"Unmistakable", b"Unmistakably"))
    with pytest.raises(v.StorageError, match="#2 is damaged"):
        back_up(table)
    assert [file.read_bytes() for file in FOLDER.path.iterdir()] == [whole]


def test_a_draft_that_a_crash_left_goes_after_a_day(table):
    FOLDER.make_ready()
    old, fresh = (FOLDER.path / f".vitae-{digit * 12}.draft" for digit in "01")
    for draft, minutes in ((old, 25 * 60), (fresh, 60)):
        draft.touch()
        made_ago(draft, minutes)
    back_up(table)
    assert (old.exists(), fresh.exists()) == (False, True)


def test_an_unplugged_folder_is_reported_until_a_backup_succeeds(teller):
    stick = Path("stick").absolute()
    assert teller.post("backups/folder", folder=f'"{stick}"').json["ok"]
    stick.rename("unplugged")
    (trouble,) = teller.post("backups").json["troubles"]
    assert "Chicago was not backed up" in trouble and str(stick) in trouble and not stick.exists()
    Path("unplugged").rename(stick)
    assert teller.post("backups", only_due=True).json["troubles"] == [trouble]
    assert teller.post("backups").json["troubles"] == [] and len(names_in(stick)) == 1
    assert teller.post("backups/folder").json["ok"]
    assert teller.get("api/backups").json["folder"] == str(folders.usual_backups())


def test_a_folder_that_would_not_do_is_refused(teller):
    Path("file").touch()
    for folder in ("relative", folders.chronicles(), Path("file").absolute(), f"{Path.cwd()}/a\0b"):
        assert not teller.post("backups/folder", folder=str(folder)).json["ok"]
    assert teller.get("api/backups").json["chosen"] is False


def test_the_page_is_offered_the_folders_inside_one(teller):
    for name in ("b", "a", ".hidden"):
        Path("drive", name).mkdir(parents=True)
    Path("drive/file").touch()
    answer = teller.get(f"api/backups/folders?folder={Path('drive').absolute()}").json
    assert ([one["name"] for one in answer["inside"]], answer["parent"]) == (["a", "b"], str(Path.cwd()))
    assert teller.get(f"api/backups/folders?folder={Path('not yet').absolute()}").json["inside"] == []
