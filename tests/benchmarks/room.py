"""A room of fifty against the real `vitae serve`, over HTTP.

python -m tests.benchmarks.room [--entries 100000] [--folder DIR] [--only sqlite|postgres]
"""

import asyncio
import json
import multiprocessing
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.round_trips import counting_proxy
from tests.benchmarks.run import chronicle_of, landmarks
from tests.browser import serving
from tests.postgres import new_database, new_server
from tests.table import VITAE, Table
from tests.web.serving import Link

PLAYERS = 50
TAPS = 21
OLDER_PAGE = 2_000
SCRIPT_LINES = 20_000
_keys = map(str, count(time.time_ns()))


def seat_the_room(chronicle):
    """Each player has a character, requests that were settled, and a dispute. One character in ten is secret."""
    for name in ("Lodin", "Helena", "Menele"):
        chronicle.record(v.Add(name, {"secret": True, "npc": True}))
    for number in range(PLAYERS):
        chronicle.record(v.Add(f"Hero{number:02}", {"player": f"Player{number:02}", "secret": number % 10 == 9}))
        chronicle.record(v.Seat(f"Player{number:02}"))
    for round_ in range(3):
        chronicle.record(v.Turn())
        for number in range(PLAYERS):
            hero, player = f"Hero{number:02}", chronicle.as_seat(f"Player{number:02}")
            player.record(v.Spend(hero, 1))
            chronicle.record(v.Approve(player.record(v.Feed(hero, 1)).entry))
            if number % 5 == 0:
                chronicle.record(v.Note("The Sheriff is the traitor"))
            if round_ == 2:
                blow = chronicle.record(v.Damage(hero, 1, "blade", attacker="Lodin")).entry
                player.record(v.Dispute(blow, "It missed"))
                chronicle.record(v.Uphold(blow))
    chronicle.record(v.Night(), yes=True)


def prepared(folder, entries):
    """The ledger, and two early blows that are still there to undo."""
    plain, room = chronicle_of(folder, entries), folder / f"room-{entries}.vitae"
    blows = landmarks(plain)[0]
    if not room.exists():
        shutil.copy(plain, room)
        with v.Ledger(room) as ledger:
            chronicle = ledger.chronicle()
            chronicle.record(v.Undo(blows[1]), yes=True)
            seat_the_room(chronicle)
            chronicle.catch_up()
    return room, blows[0]


async def _page(url, arrivals):
    """Asks what the page's script asks, and reports when it has each new head."""
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)

    async def get(path):
        writer.write(f"GET {address.path}api/{path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        headers = await reader.readuntil(b"\r\n\r\n")
        assert headers.startswith(b"HTTP/1.1 200"), headers
        return await reader.readexactly(int(headers.lower().partition(b"content-length:")[2].split()[0]))

    news = json.loads(await get("head"))
    while True:
        await get("table")
        await get("journal")
        arrivals.send((url, news["head"], time.time()))
        shown = news["seal"]
        while news["seal"] == shown:
            news = json.loads(await get(f"head?after={shown}"))


def _browsers(urls, arrivals):
    async def all_pages():
        await asyncio.gather(*(_page(url, arrivals) for url in urls))

    asyncio.run(all_pages())


@contextmanager
def watching(links):
    """Gives a function that waits until every page has an entry, and returns when the last of them got it."""
    arrivals, sent = multiprocessing.Pipe(duplex=False)
    heads = {f"{link.server}/{link.token}/": (0, 0) for link in links}

    def reached(entry):
        while any(head < entry for head, _ in heads.values()):
            assert arrivals.poll(120), "A page has stopped."
            url, *heads[url] = arrivals.recv()
        return max((when for _, when in heads.values()), default=0)

    browsers = multiprocessing.Process(target=_browsers, args=(list(heads), sent))
    browsers.start()
    try:
        reached(1)
        yield reached
    finally:
        browsers.kill()
        browsers.join()


@contextmanager
def room_at(location, players=PLAYERS):
    """The Storyteller's link, and the players'."""
    with v.Ledger(location) as ledger:
        tokens = [ledger.chronicle().link(f"Player{number:02}") for number in range(players)]
    with serving(Table(str(location))) as (_, printed):
        storyteller = Link.at(printed["storyteller_url"])
        for _ in range(2):
            tap(storyteller, 0)
            for path in ("table", "journal?before=9"):
                storyteller.get(f"api/{path}")
        yield storyteller, [Link(storyteller.server, token) for token in tokens]


def tap(storyteller, number):
    """Its entry, when it was sent, and how long it took."""
    track = "X" * (number % 3)
    command, values = (
        ("turn", {}) if number % 4 == 3 else ("adjust", {"name": f"Hero{number:02}", "track": track + "/"})
    )
    if number == 0:
        command, values = "note", {"text": "The night goes on", "public": True}
    sent = time.time()
    answer = storyteller.record(command, values, key=next(_keys))
    assert answer["ok"], answer
    return answer["outcome"]["entry"], sent, time.time() - sent


def taps(storyteller, players, offset):
    """The median seconds of a tap, of its reaching every page, and of one made while they still read the last."""
    took, reach, hurried = [], [], []
    with watching(players) as reached:
        for number in range(TAPS):
            time.sleep(0.2)
            entry, sent, seconds = tap(storyteller, offset + number % 12)
            took.append(seconds)
            reach.append(reached(entry) - sent)
        for number in range(TAPS):
            time.sleep(0.1)
            hurried.append(tap(storyteller, offset + number % 12)[2])
    return median(took), median(reach), median(hurried)


def row(name, figure, target="", detail=""):
    print(f"{name:<66} {figure:>9}   {target:<15} {detail}", flush=True)


def ratio_row(name, seconds, usual, most):
    row(name, f"{seconds / usual:.2f}", f"at most {most}", f"{seconds * 1000:.1f} ms / {usual * 1000:.1f} ms")


def a_full_room(engine, location):
    with room_at(location) as (storyteller, players):
        alone, _, hurried_alone = taps(storyteller, [], 1)
        watched, reach, hurried = taps(storyteller, players, 13)
        ratio_row(f"{engine}: a tap with {PLAYERS} players watching / with none", watched, alone, 2)
        ratio_row(f"{engine}: the same, at ten taps a second", hurried, hurried_alone, 2)
        row(f"{engine}: that entry reaching all {PLAYERS}", f"{reach:.2f} s", "at most 0.5 s")
        with watching(players) as reached:
            undo = {"entries": tap(storyteller, 0)[0]}
            token = storyteller.record("undo", undo)["preview"]["token"]
            reached(undo["entries"])
            sent, answer = time.time(), storyteller.record("undo", undo, confirmed=token)
            row(f"{engine}: an undo reaching all {PLAYERS}", f"{reached(answer['outcome']['entry']) - sent:.2f} s")


def reads_during(player, busy):
    """The median seconds of the page's own read, and of an older page of the journal, which no cache holds."""
    table, older = [], []
    while busy():
        for times, path in ((table, "table"), (older, f"journal?before={OLDER_PAGE}&again={next(_keys)}")):
            start = time.perf_counter()
            assert player.get(f"api/{path}").status_code == 200
            times.append(time.perf_counter() - start)
        time.sleep(0.05)
    return median(table), median(older)


def heavy_work(ledger, blow, folder):
    script = folder / "long-script.txt"
    script.write_text("spend Hero00 1 --over-limit\nfeed Hero00 1\n" * (SCRIPT_LINES // 2))
    with room_at(ledger) as (storyteller, players), ThreadPoolExecutor(20) as pool:

        def deep_undo():
            token = storyteller.record("undo", {"entries": blow})["preview"]["token"]
            assert storyteller.record("undo", {"entries": blow}, confirmed=token)["ok"]

        def long_script():
            subprocess.run([*VITAE, "--ledger", ledger, "run", script], check=True, stdout=subprocess.DEVNULL)

        def replay(player):
            # The server stops before the last of them is answered.
            with suppress(OSError), closing(player.begin("GET", "/api/replay")) as connection:
                connection.getresponse()

        def for_seconds(seconds):
            until = time.monotonic() + seconds
            return lambda: time.monotonic() < until

        for name, work in (("a deep undo", deep_undo), ("a long script", long_script), ("20 whole replays", None)):
            usual = reads_during(players[-1], for_seconds(3))
            if work:
                running = pool.submit(work)
                during = reads_during(players[-1], lambda running=running: not running.done())
                running.result()
            else:
                pool.map(replay, players[:20])
                during = reads_during(players[-1], for_seconds(10))
            ratio_row(f"A player's read during {name} / usually", during[0], usual[0], 3)
            ratio_row("  of an older page of the journal", during[1], usual[1], 3)


def on_postgres(room, folder):
    with new_server() as server:
        server.configure(fsync="on")
        server.start()
        with new_database(server.url) as url, tempfile.TemporaryFile(dir=folder) as export:
            with v.Ledger(room) as source, v.Ledger(url) as target:
                source.chronicle().export(export)
                export.seek(0)
                target.restore(export)
            a_full_room("PostgreSQL", url)
            with (
                counting_proxy(server.folder) as (proxy, trips),
                room_at(url.replace(server.url, proxy)) as (_, players),
            ):
                for pages in (1, PLAYERS):
                    with watching(players[:pages]):
                        time.sleep(1)
                        trips.clear()
                        time.sleep(5)
                        row(
                            f"Queries a second while nothing happens, {pages} watching",
                            f"{len(trips) / 5:.0f}",
                            "the same",
                        )
            with (
                counting_proxy(server.folder, delay=0.02) as (proxy, _),
                room_at(url.replace(server.url, proxy), 5) as (storyteller, players),
            ):
                took, reach, _ = taps(storyteller, players, 25)
                row("PostgreSQL 20 ms away, 5 watching: a tap", f"{took:.2f} s", detail=f"reaching all: {reach:.2f} s")


def main():
    with benchmark(__doc__, only={"choices": ["sqlite", "postgres"]}) as options:
        folder = options.folder
        os.environ["XDG_CONFIG_HOME"] = str(folder)
        room, blow = prepared(folder, options.entries)
        if options.only != "postgres":
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                copy = shutil.copy(room, scratch)
                a_full_room("SQLite", copy)
                heavy_work(copy, blow, Path(scratch))
        if options.only != "sqlite":
            on_postgres(room, folder)


if __name__ == "__main__":
    main()
