"""Times late approvals and scenes in the past, as commands and in the library.

python -m tests.benchmarks.out_of_order [--entries 100000] [--folder DIR]
"""

import os
import shutil
from functools import partial

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import VITAE, Work, chronicle_of, compare, landmarks, measure, seconds_of

PLAYERS, REQUESTS, NIGHTS = 40, 200, 30


def a_month_behind(large, path):
    """Each of 40 players has asked for five hunts, and a month has been played since. Returns the first request."""
    with v.Ledger(shutil.copyfile(large, path)) as ledger:
        chronicle = ledger.chronicle()
        for number in range(PLAYERS):
            traits = {"player": f"Player {number}", "max_blood": 100}
            chronicle.record(v.Add(f"Hunter {number}", traits, blood=60))
            chronicle.record(v.Seat(f"Player {number}"))
        first = chronicle.entries + 1
        for number in list(range(PLAYERS)) * (REQUESTS // PLAYERS):
            chronicle.as_seat(f"Player {number}").record(v.Feed(f"Hunter {number}", 2))
        for _ in range(NIGHTS):
            chronicle.record(v.Night(), yes=True)
            for number in range(0, PLAYERS, 4):
                chronicle.record(v.Spend(f"Hunter {number}", 1))
        chronicle.catch_up()
    return first


def approvals(large, folder, repeats):
    path = folder / "behind.vitae"
    first = a_month_behind(large, path)
    name = f"Approving {REQUESTS} requests from a month ago / one"
    every, one = (Work(path, f"approve {which} --yes", records=True) for which in ("--all", first))
    compare(name, every, one, 10, repeats)

    def in_the_library(action):
        with v.Ledger(shutil.copyfile(path, folder / "copy.vitae")) as ledger:
            # Otherwise the commit waits for the whole copy to reach the disk.
            os.sync()
            return seconds_of(partial(ledger.chronicle().record, action, yes=True))

    every, one = (partial(in_the_library, action) for action in (v.Approve(all=True), v.Approve(first)))
    compare("    in the library", every, one, None, repeats)


def taps(large, folder, repeats):
    path, who = shutil.copyfile(large, folder / "flashback.vitae"), landmarks(large)[2]
    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        chronicle.record(v.SetTraits(who, {"player": "Ana", "npc": False}))
        chronicle.record(v.Seat("Ana"))
        chronicle.record(v.Scene("Canal", cast=(who,)), on=chronicle.status(at=1).date, yes=True)
        chronicle.catch_up()
        for whose, handle, seat in (
            ("Storyteller", chronicle, ()),
            ("player", chronicle.as_seat("Ana"), ("--seat", "Ana")),
        ):

            def command(*more, seat=seat):
                return measure(VITAE, "--ledger", path, "roll", who, 3, *seat, *more)[0]

            compare(
                f"A {whose}'s tap on the first night / tonight", partial(command, "--in", "Canal"), command, 3, repeats
            )
            then, now = (
                partial(seconds_of, partial(handle.record, v.Roll(who, 3), scene=title)) for title in ("Canal", "")
            )
            compare("    in the library", then, now, None, 5 * repeats)


def main():
    with benchmark(__doc__, repeats=5) as options:
        folder = options.folder
        large = chronicle_of(folder, options.entries)
        approvals(large, folder, options.repeats)
        taps(large, folder, options.repeats)


if __name__ == "__main__":
    main()
