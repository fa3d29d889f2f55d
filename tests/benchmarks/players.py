"""Speed as a player meets it, in the library.

python -m tests.benchmarks.players [--entries 100000] [--folder DIR]
"""

import shutil
import time
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.room import PLAYERS, prepared
from tests.benchmarks.run import chronicle_of, compare, seconds_of


@contextmanager
def seated(path):
    """A copy with a player: the Storyteller's handle, and hers."""
    copy = Path(shutil.copyfile(path, path.with_name("seated.vitae")))
    with v.Ledger(copy) as ledger:
        chronicle = ledger.chronicle()
        chronicle.record(v.Scene())
        chronicle.record(v.Add("Zoë", {"player": "Ana", "max_blood": 1_000, "per_turn": 10}))
        chronicle.record(v.Seat("Ana"))
        chronicle.catch_up()
        yield chronicle, chronicle.as_seat("Ana")
    copy.unlink()


def page_after_an_entry(chronicle, handle):
    chronicle.record(v.Spend("Zoë", 1))
    return seconds_of(handle.log)


def tapping(folder, sizes, repeats):
    for size in sizes:
        with seated(chronicle_of(folder, size)) as (chronicle, ana):
            players, storytellers = (
                partial(seconds_of, partial(h.record, v.Spend("Zoë", 1))) for h in (ana, chronicle)
            )
            compare(f"A player's spend / a Storyteller's, at {size:,}", players, storytellers, 5, repeats)
        # A new copy, since this one is now full of spends, which every viewer gets whole.
        with seated(chronicle_of(folder, size)) as (chronicle, ana):
            pages = (partial(page_after_an_entry, chronicle, handle) for handle in (ana, chronicle))
            compare(f"A player's page of log after an entry / a Storyteller's, at {size:,}", *pages, 2, 5)


def requesting(folder):
    def ask(requests):
        with seated(chronicle_of(folder, 200)) as (_, ana):
            return seconds_of(lambda: [ana.record(v.Feed("Zoë", 1)) for _ in range(requests)])

    compare("2,000 requests / 200", partial(ask, 2_000), partial(ask, 200), 12, 1)


def the_room(folder, entries, repeats):
    room = prepared(folder, entries)[0]
    copy = Path(shutil.copyfile(room, room.with_name("glances.vitae")))
    with v.Ledger(copy) as ledger:
        chronicle = ledger.chronicle()
        players = [chronicle.as_seat(f"Player{number:02}") for number in range(PLAYERS)]
        hero, names, tracks = v.by_id(chronicle.status("Hero01").characters[0].id), count(), cycle(["X", "XX"])

        def reaching_all(action):
            start = time.process_time()
            chronicle.record(action, yes=True)
            for player in players:
                player.glance()
            return time.process_time() - start

        def ordinary():
            return reaching_all(v.Adjust(hero, track=next(tracks)))

        def reveal():
            return reaching_all(v.Reveal((chronicle.record(v.Note("A rumour")).entry,)))

        def rename():
            return reaching_all(v.SetTraits(hero, {"name": f"Renamed {next(names)}"}))

        for name, work in (("reveal", reveal), ("rename", rename)):
            compare(
                f"Processor time of a {name} in a room of {PLAYERS} / an ordinary entry's", work, ordinary, 2, repeats
            )
    copy.unlink()


def main():
    with benchmark(__doc__, repeats=21) as options:
        folder = options.folder
        tapping(folder, (200, 3_000, options.entries), options.repeats)
        requesting(folder)
        the_room(folder, options.entries, options.repeats)


if __name__ == "__main__":
    main()
