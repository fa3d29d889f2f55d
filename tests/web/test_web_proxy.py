"""The page behind a real nginx."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.browser import chromium, entry, press, serving
from tests.postgres import free_port
from tests.required import missing, needs_posix
from tests.web.serving import Link, answer_on, site_of
from vitae_ledger.cli.web import asgi

needs_posix("The tests' nginx settings are for Unix")
HOSTING = Path(__file__).parents[2] / "docs/reference/hosting.md"


@contextmanager
def nginx(folder, server, port):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        missing("nginx is not installed (Debian: nginx)")
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {spools} {server} }}"
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while True:
                assert process.poll() is None, "nginx did not start."
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            yield
        finally:
            process.kill()


@pytest.mark.parametrize(("path", "passed_on"), [("/", ""), ("/vitae/", "/"), ("/games/vitae/", "")])
def test_a_default_nginx_carries_writes_and_news(table, tmp_path, path, passed_on):
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    table("add Zoë --player Ana\nseat Ana")
    with site_of(table, public_url=origin + path) as (direct, _):
        server = f"server {{ listen 127.0.0.1:{port}; location {path} {{ proxy_pass {direct.server}{passed_on}; }} }}"
        with nginx(tmp_path, server, port):
            storyteller = Link.at(f"{origin}{path}{direct.token}/")
            ana = Link.at(origin + path.rstrip("/") + table("link Ana")["path"])
            assert ana.get("").status_code == ana.get(ana.static("page.js")).status_code == 200
            assert ana.send("GET", "").headers["Location"] == f"{ana.token}/"
            waiting = ana.wait_for_news()
            for other in ("http://elsewhere.test", origin[:-1], origin.replace("http", "https")):
                assert storyteller.post("record", {"Origin": other}, command="turn").status_code == 403
            assert storyteller.post("record", {"Origin": origin}, command="turn").json["ok"]
            assert answer_on(waiting).json["head"] == 4
            assert direct.post("record", {"Origin": direct.server}, command="turn").json["ok"]


@pytest.mark.slow
def test_the_manuals_recipe_serves_a_browser_over_https(table, tmp_path):
    if shutil.which("openssl") is None:
        missing("openssl is not installed")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run([*certify.split(), "-keyout", "privkey.pem", "-out", "fullchain.pem"], cwd=tmp_path, check=True)
    inner, outer = free_port(), free_port()
    recipe = re.search(r"```nginx\n(.*?)```", HOSTING.read_text("utf-8"), re.DOTALL)[1]
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{outer}").replace(":8013", f":{inner}")
    recipe = recipe.replace("/etc/letsencrypt/live/example.org", str(tmp_path))
    public = f"https://127.0.0.1:{outer}/vitae"
    with (
        nginx(tmp_path, recipe, outer),
        serving(table, inner, "--public-url", public) as (_, links),
        chromium() as browser,
        closing(browser.new_context(ignore_https_errors=True)) as profile,
    ):
        assert all(links[key].startswith(f"{public}/") for key in ("storyteller_url", "player_url"))
        assert (
            Link.at(f"http://127.0.0.1:{inner}/vitae{links['storyteller_url'].removeprefix(public)}")
            .get("api/reach")
            .json["address"]
            == f"{public}/"
        )
        # More tabs than a browser has connections to one server.
        storyteller, *players = tabs = [profile.new_page() for _ in range(7)]
        for tab in tabs:
            tab.goto(links["storyteller_url" if tab is storyteller else "player_url"])
            entry(tab, 1).wait_for(state="attached")
        press(storyteller, "Next turn")
        for player in players:
            entry(player, 2).wait_for(state="attached", timeout=asgi.HOLD_SECONDS * 900)


@pytest.mark.parametrize("url", ["example.org", "ftp://example.org", "https://", "https://a:b/", "https://a/?b", ""])
def test_a_public_url_that_is_no_address_is_refused(table, url):
    assert "--public-url" in table.fails(["serve", "--public-url", url], "usage")
