"""What a browser may keep, what is compressed, and what a home screen is told."""

import gzip
import json
import re
import shutil
import struct
from pathlib import Path
from urllib.parse import urljoin

import pytest

from tests.web.serving import Link, site_of
from vitae_ledger.cli.web import static_files
from vitae_ledger.cli.web.api import ROUTES
from vitae_ledger.cli.web.static_files import StaticFiles
from vitae_ledger.cli.web.transport import responses

WEB = Path(static_files.__file__).parent
GZIP = {"Accept-Encoding": "gzip, deflate"}


@pytest.fixture
def links(table):
    table("add Zoë --player Ana")
    with site_of(table) as (storyteller, shared):
        yield storyteller, storyteller.invite("Ana"), shared


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The page's files, where a test may change them."""
    # The servers of other tests must not be left with the copy.
    static_files.static_files()
    for folder in ("static", "templates"):
        shutil.copytree(WEB / folder, tmp_path / "web" / folder)
    monkeypatch.setattr(static_files, "_HERE", tmp_path / "web")
    return tmp_path / "web"


def named_by(link):
    return re.findall(r'(?:href|src)="(static/[^"]+)"', link.get("").text)


def test_the_pages_own_files_are_kept_for_good_by_the_browser_alone(links):
    for link in links:
        answers = [link.get(path) for path in named_by(link)]
        assert {(answer.status_code, answer.headers["Cache-Control"]) for answer in answers} == {
            (200, "private, max-age=31536000, immutable")
        }


def test_no_page_failure_or_answer_from_the_ledger_may_be_kept(links):
    paths = ["", "?start", "manual/player.md", "nowhere", links[0].static("nowhere.js"), "api/head?hold=false"]
    paths += [f"api/{path}" for method, path in ROUTES if method == "GET"]
    for link in (*links, Link(links[0].server, "0" * 32)):
        for answer in [*(link.send("GET", f"/{path}", None, GZIP) for path in paths), link.post("record")]:
            assert answer.headers.get_all("Cache-Control") == ["no-store"]


def test_the_address_of_other_files_is_never_answered_with_these(links):
    for path in ("static/page.js", "static/0123456789ab/page.js"):
        answer = links[1].get(path)
        assert (answer.status_code, answer.headers["Cache-Control"]) == (404, "no-store")


@pytest.mark.parametrize("name", ["static/views/plot.js", "static/styles/fight.css", "templates/page.html"])
def test_any_change_gives_the_files_another_digest(copy, name):
    before = StaticFiles().digest
    assert before == static_files.static_files().digest
    (copy / name).write_bytes((copy / name).read_bytes() + b" ")
    assert StaticFiles().digest != before


def test_a_new_sheet_comes_last_in_the_one_that_is_served(copy):
    (copy / "static/styles/zz.css").write_text(".new {}")
    files = StaticFiles()
    joined = files.by_address[f"/{files.folder}/styles.css"].content
    assert joined.endswith(b".new {}") and all(sheet.read_bytes() in joined for sheet in copy.glob("static/styles/*"))


def test_every_script_is_found_by_following_the_imports():
    found = StaticFiles().with_imports("loader.js", "page.js", "deferred-views.js", "storyteller.js", "start.js")
    assert sorted(found) == sorted(path.relative_to(WEB / "static").as_posix() for path in WEB.glob("static/**/*.js"))


def test_only_a_storytellers_page_names_the_storytellers_scripts(links):
    assert [link.static("views/chronicle.js") in named_by(link) for link in links] == [True, False, False]


@pytest.mark.parametrize("most_at_once", [0, 1 << 30])
def test_pages_scripts_styles_and_answers_are_compressed(links, monkeypatch, most_at_once):
    monkeypatch.setattr(responses, "_MOST_BYTES_AT_ONCE", most_at_once)
    ana = links[1]
    for path in ("", ana.static("page.js"), ana.static("styles.css"), "api/table", "api/forms"):
        plain, packed = ana.get(path), ana.send("GET", f"/{path}", None, GZIP)
        assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
        assert gzip.decompress(packed.data) == plain.data and len(packed.data) < len(plain.data)
    assert ana.get(ana.static("page.js")).headers["Vary"] == "Accept-Encoding"


@pytest.mark.parametrize(
    ("accepted", "encoding"), [("br", None), ("gzip;q=0", None), ("gzip; q=0.0, br", None), ("br, GZIP;q=0.5", "gzip")]
)
def test_only_a_browser_that_takes_gzip_gets_it(links, accepted, encoding):
    for path in ("api/forms", links[0].static("page.js")):
        answer = links[0].send("GET", f"/{path}", None, {"Accept-Encoding": accepted})
        assert answer.headers["Content-Encoding"] == encoding


def test_downloads_and_short_answers_are_sent_as_they_are(links):
    for path in ("backup", "export", "download/rules", "head?hold=false"):
        answer = links[0].send("GET", f"/api/{path}", None, GZIP)
        assert (answer.status_code, answer.headers["Content-Encoding"]) == (200, None)


def test_a_home_screen_gets_a_name_icons_and_the_visitors_own_link(links):
    for link in links:
        home, page = f"{link.server}/{link.token}/", link.get("").text
        path, apples = (re.search(f'rel="{rel}" href="(.*?)"', page)[1] for rel in ("manifest", "apple-touch-icon"))
        answer = link.get(path)
        manifest = json.loads(answer.data)
        assert answer.headers["Content-Type"] == "application/manifest+json"
        assert manifest["name"] == "Vitae" and urljoin(home + path, manifest["start_url"]) == home
        icons = {urljoin(path, icon["src"]): icon["sizes"] for icon in manifest["icons"]}
        assert apples in icons
        for address, sizes in icons.items():
            icon = link.get(address)
            assert icon.headers["Content-Type"] == "image/png" and icon.data.startswith(b"\x89PNG")
            assert "{}x{}".format(*struct.unpack(">II", icon.data[16:24])) == sizes
