"""Times taps during a backup, a restore, and a shelf of many chronicles, against the real `vitae app`.

python -m tests.benchmarks.backups [--entries 100000] [--folder DIR]
"""

import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles
from unittest import mock

import vitae_ledger as v
from tests.app.running import app_process, begin
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import chronicle_of, compare, seconds_of
from tests.folders import own_folders
from tests.web.serving import Link
from vitae_ledger.cli.app import folders

# So that none of them reaches a player's limit of taps in a minute.
PLAYERS = 40
PAUSE_SECONDS = 0.05
OTHER_CHRONICLES = 30
MEASURES = {"median": median, "95th percentile": lambda times: quantiles(times, n=20)[-1], "slowest": max}
_keys = map(str, count())


def seated(path):
    """The tokens of players who each have a character."""
    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        for number in range(PLAYERS):
            chronicle.record(v.Add(f"Hero {number}", {"player": f"Player {number}"}))
            chronicle.record(v.Seat(f"Player {number}"))
        chronicle.catch_up()
        return [chronicle.link(f"Player {number}") for number in range(PLAYERS)]


def tap(link, name):
    start = time.perf_counter()
    answer = link.record("roll", {"name": name, "pool": 3}, key=next(_keys))
    if not answer["ok"]:
        raise SystemExit(answer["message"])
    return time.perf_counter() - start


def during_a_backup(whose, owner, next_tap, repeats):
    def paced():
        time.sleep(PAUSE_SECONDS)
        return next_tap()

    usual, during, backups = [], [], []
    with ThreadPoolExecutor(1) as thread:
        for _ in range(repeats):
            usual += [paced() for _ in range(20)]
            backup = thread.submit(seconds_of, partial(owner.post, "backups"))
            while not backup.done():
                during.append(paced())
            backups.append(backup.result())
    for name, of in MEASURES.items():
        times = f"{1000 * of(during):.1f} ms / {1000 * of(usual):.1f} ms = {of(during) / of(usual):.2f}"
        print(f"A {whose}'s tap during a backup / usually, {name} of {len(during)} and {len(usual)}: {times}")
    print(f"    the backup takes {median(backups):.1f} s")


def restoring(owner):
    (backup,) = owner.get("api/start/backups").json["backups"]
    start = time.perf_counter()
    token = owner.upload("start/restore", b"", file=backup["file"])["preview"]["token"]
    asked = time.perf_counter()
    if not owner.upload("start/restore", b"", file=backup["file"], confirmed=token)["ok"]:
        raise SystemExit("The restore failed")
    size = Path(backup["file"]).stat().st_size >> 20
    print(f"Restoring {size} MB: {asked - start:.1f} s to ask, and {time.perf_counter() - asked:.1f} s to do")


def among_many(large, players, repeats):
    """Against an app that serves a copy of the large chronicle alone."""
    with app_process("--port", "0", "--ledger", large) as (_, alone):
        Link.at(alone["storyteller_url"]).post("backups")
        address = Link.at(alone["player_url"]).server
        others = cycle([(Link(address, link.token), name) for link, name in (next(players) for _ in range(PLAYERS))])
        many, one = (lambda some=some: tap(*next(some)) for some in (players, others))
        compare(f"A player's tap, with {OTHER_CHRONICLES} other chronicles / alone", many, one, None, 20 * repeats)


def run(large, home, repeats):
    folders.chronicles().mkdir(parents=True)
    path = shutil.copyfile(large, folders.chronicles() / "Large.vitae")
    tokens, alone = seated(path), shutil.copyfile(path, home / "alone.vitae")
    os.sync()
    with app_process("--port", "0") as (_, links):
        owner, address = Link.at(links["storyteller_url"]), Link.at(links["player_url"]).server
        players = cycle([(Link(address, token), f"Hero {number}") for number, token in enumerate(tokens)])
        owner.post("backups")
        tap(*next(players))
        during_a_backup("Storyteller", owner, partial(tap, owner, "Hero 0"), repeats)
        during_a_backup("player", owner, lambda: tap(*next(players)), repeats)
        restoring(owner)
        for number in range(OTHER_CHRONICLES):
            begin(owner, f"Other {number}")
        owner.post("backups")
        among_many(alone, players, repeats)


def with_an_own_home(work, description, repeats):
    """Reads the options, and calls `work` with the large chronicle, the app's home folder and the repeats."""
    with (
        benchmark(description, repeats) as options,
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, own_folders(Path(home))),
    ):
        work(chronicle_of(options.folder, options.entries), Path(home), options.repeats)


if __name__ == "__main__":
    with_an_own_home(run, __doc__, repeats=5)
