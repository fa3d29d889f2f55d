"""The download in dist/, used as a Storyteller would. pytest collects this file only when it is named."""

import re
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from tests.bundle.computers import OLDER_VERSION, ThisComputer, wait_for
from tests.manual import ROOT
from tests.released import released_table
from tests.web.serving import Link

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Unlike the other tests' fixture, it leaves Windows' folders where the installer knows them."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def computer(tmp_path):
    with closing(ThisComputer(tmp_path)) as computer:
        computer.install()
        yield computer
        print(computer.log())
        assert "Traceback" not in computer.log()


def begin(owner, title):
    return Link(owner.server, owner.post("start/begin", title=title).json["token"])


def add(chronicle, name):
    assert chronicle.record("add", {"name": name})["ok"]


def cast(chronicle):
    return {name for name in ("Zoë", "Lucian") if name in str(chronicle.get("api/table").json)}


def test_a_double_click_opens_the_page_and_a_second_opens_the_same(computer):
    owner = computer.double_click()
    page = owner.get("")
    assert page.status_code == 200
    assert "Vitae" in page.text
    assert vars(computer.double_click()) == vars(owner)
    assert owner.get("api/app").json["version"] == PROJECT["version"]
    assert (computer.logs / "vitae.log").is_file()
    assert owner.token not in computer.log()
    assert not re.search("LD_LIBRARY_PATH|_PYI_", computer.browser_environment.read_text(errors="replace"))


def test_it_starts_though_its_log_cannot_be_opened(computer):
    (computer.logs / "vitae.log").mkdir(parents=True)
    assert computer.double_click().get("").status_code == 200


def test_a_failure_to_start_is_shown_and_added_to_the_log(computer):
    computer.logs.mkdir(parents=True)
    (computer.logs / "vitae.log").write_text("An older line\n")
    computer.environment["VITAE_SEAT"] = "Ana"
    page = computer.double_click()
    del computer.environment["VITAE_SEAT"]
    assert "takes no seat" in page.send("GET", "").text
    # The app writes it once by name, and once to its stderr.
    wait_for(lambda: computer.log().count("takes no seat") == 2, "the log")
    assert computer.log().startswith("An older line\n")


def test_a_chronicle_is_begun_played_and_restored(computer):
    owner = computer.double_click()
    chronicle = begin(owner, "Montréal by Night")
    add(chronicle, "Zoë")
    assert chronicle.post("backups").status_code == 200
    (listed,) = owner.get("api/start/backups").json["backups"]
    backup = (computer.backups / listed["file"]).read_bytes()
    add(chronicle, "Lucian")
    assert cast(chronicle) == {"Zoë", "Lucian"}

    preview = owner.upload("start/restore", backup)["preview"]
    restored = owner.upload("start/restore", backup, confirmed=preview["token"])
    assert cast(Link(owner.server, restored["token"])) == {"Zoë"}


@pytest.mark.parametrize("format", [1, 2, 3])
def test_a_ledger_of_each_released_format_is_brought_in(computer, format):
    owner = computer.double_click()
    released = released_table(format=format)
    brought = owner.upload("start/restore", Path(released.location).read_bytes())
    chronicle = Link(owner.server, brought["token"])
    entries = computer.vitae("verify", "--ledger", released.location)["entries"]
    assert chronicle.get("api/table").json["head"] == entries > 1
    add(chronicle, "Newcomer")


def test_it_is_upgraded_while_it_runs(computer):
    computer.make_older()
    older = computer.double_click()
    assert older.get("api/app").json["version"] == OLDER_VERSION
    chronicle = begin(older, "Chicago")
    add(chronicle, "Zoë")
    # The first change may be backed up at once, but the next only at Quit.
    assert chronicle.post("backups").status_code == 200
    add(chronicle, "Lucian")

    newer = computer.upgrade()
    assert newer.get("api/app").json["version"] == PROJECT["version"]
    assert cast(chronicle) == {"Zoë", "Lucian"}
    backup = max(computer.backups.glob("*.vitae"))
    assert "Lucian" in str(computer.vitae("status", "--ledger", backup))


def test_uninstalling_while_it_runs_keeps_every_chronicle(computer):
    add(begin(computer.double_click(), "Chicago"), "Zoë")
    computer.uninstall()
    assert list(computer.program.glob("*")) == []
    (kept,) = (computer.data / "chronicles").glob("*.vitae")
    computer.install()
    assert "Zoë" in str(computer.vitae("status", "--ledger", kept))


def test_it_is_the_vitae_command_without_postgresql_or_the_bot(computer):
    assert b"Lucian Vane" in computer.run(computer.command, "demo").stdout
    assert computer.vitae("verify")["ok"]
    for words in (("status", "--ledger", "postgresql:///vitae"), ("discord", "--guild", "1")):
        message = computer.vitae(*words, check=False)["message"]
        assert re.match("This download of Vitae leaves .* out. Use the ordinary install", message)


def test_it_carries_its_licences_and_no_readline(computer):
    text = computer.licences.read_text(encoding="utf-8")
    headed = {name.lower().replace("_", "-") for name in re.findall(r"(?m)^={78}\n(\S+).*\n={78}\n\n\s*\S", text)}
    required = {re.match(r"[\w-]+", requirement)[0] for requirement in PROJECT["dependencies"]}
    native = {"python", "pyinstaller", "openssl", "libsqlite", "libzlib", "libffi", "bzip2", "liblzma"}
    assert {"vitae-ledger"} | required | native <= headed
    assert (ROOT / "LICENSE").read_text(encoding="utf-8") in text
    assert list(computer.program.rglob("*readline*")) == []
