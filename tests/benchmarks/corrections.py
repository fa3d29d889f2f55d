"""Times corrections, and the reads that come after them, each beside its yardstick.

python -m tests.benchmarks.corrections [--entries 100000] [--folder DIR]
"""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import Work, chronicle_of, compare, landmarks, seconds_of

FIGHT_ENTRIES = 20


def _chain(chronicle, length):
    last = 2
    for action in [v.Spend("Mara", 1), v.Feed("Mara", 1)] * (length // 2):
        last = chronicle.record(action, after=last, yes=True).entry


def _bare_undos(chronicle, length):
    for _ in range(length):
        chronicle.record(v.Undo(), yes=True)


def long_runs(folder, repeats):
    """In one process, since its start-up would flatter the longer run."""
    names = (folder / f"run{number}.vitae" for number in count())

    def run(work, length, *, at_once):
        path = next(names)
        with v.Ledger(path) as ledger:
            ledger.begin("A long run")
            chronicle = ledger.chronicle()
            played = [v.Spend("Mara", 1), v.Feed("Mara", 1)] * (length // 2 if work is _bare_undos else 5)
            ledger.atomically(lambda: [chronicle.record(action) for action in (v.Add("Mara"), *played)])
            whole = partial(work, chronicle, length)
            seconds = seconds_of(partial(ledger.atomically, whole) if at_once else whole)
        path.unlink()
        return seconds

    for name, work in (("chained --after entries", _chain), ("bare undos", _bare_undos)):
        for how, at_once in (("in one transaction", True), ("one by one", False)):
            long, short = (partial(run, work, length, at_once=at_once) for length in (1_000, 100))
            compare(f"1,000 {name}, {how} / 100", long, short, 12, repeats)


def deep_undos(large, repeats):
    blows, first_night, target, _ = landmarks(large)
    record = Work(large, f"damage {target} 1 blade", records=True)
    with v.Ledger(large) as ledger:
        head = ledger.chronicle().entries
        recent = ledger.chronicle().log(event="DamageTaken", before=head - FIGHT_ENTRIES, limit=100)
    newest = next(entry.entry for entry in recent if (entry.command, entry.status) == ("damage", "stands"))
    for which, blow in (("oldest", blows[0]), ("a recent", newest)):
        fight, first = (
            Work(large, f"undo {entries} --yes", records=True)
            for entries in (f"{blow}-{blow + FIGHT_ENTRIES - 1}", blow)
        )
        compare(f"Undoing {which} fight of {FIGHT_ENTRIES} entries / its first blow", fight, first, 1.5, repeats)
    shift = Work(large, f"undo {first_night} --yes", records=True)
    compare("Undoing the oldest night / a recording", shift, record, 15, repeats)

    corrected = Path(shutil.copyfile(large, large.with_name("corrected.vitae")))
    with v.Ledger(corrected) as ledger:
        for action in [v.Undo(first_night), v.Redo()] * 5:
            ledger.chronicle().record(action, yes=True)
        ledger.chronicle().catch_up()

    def last_page(path):
        with v.Ledger(path) as ledger:
            chronicle = ledger.chronicle()
            return seconds_of(lambda: chronicle.log(limit=40))

    after, before = partial(last_page, corrected), partial(last_page, large)
    compare("The last 40 of log after five deep undos and redos / before", after, before, 1.5, 5 * repeats)
    compare("A recording after them / before", Work(corrected, record.line, records=True), record, 1.5, repeats)
    corrected.unlink()


def main():
    with benchmark(__doc__, repeats=5) as options:
        folder = options.folder
        long_runs(folder, options.repeats)
        deep_undos(chronicle_of(folder, options.entries), options.repeats)


if __name__ == "__main__":
    main()
