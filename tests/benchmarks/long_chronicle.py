"""Finding, replaying and undoing in ten years of play, in processor time and peak memory.

python -m tests.benchmarks.long_chronicle [--entries 100000] [--tenfold] [--folder DIR]
"""

import os
import shutil
import subprocess
import time
from functools import partial

import vitae_ledger as v
from tests.benchmarks.chronicle import CHARACTERS, SESSION_ENTRIES
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import VITAE, chronicle_of, compare

MOST_FRAMES = 500


def usage_of(ledger, line):
    process = subprocess.Popen([VITAE, "--ledger", ledger, *line.split()], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{line} failed")
    return usage


def seconds(ledger, line):
    usage = usage_of(ledger, line)
    return usage.ru_utime + usage.ru_stime


def searching(ledger, entries, target, repeats):
    """The chronicle's title is in its first entry alone."""
    for viewer in ("", " --for-players"):
        print(f"The first search{viewer}, at {entries:,}: {seconds(ledger, f'log --search zzz{viewer}'):.1f} s")
        for name, word in (("no match", "zzz"), ("one match", "years")):
            works = (partial(seconds, ledger, line + viewer) for line in (f"log --search {word}", "log"))
            compare(f"log --search{viewer}, {name} / log, at {entries:,}", *works, target, repeats)


def undoing(ledger, entries):
    verify = usage_of(ledger, "verify").ru_maxrss / 1024
    for line in (f"undo 2-{entries * 99 // 100}", f"set Character1 --stamina 5 --after {CHARACTERS + 1}"):
        peak = usage_of(ledger, f"{line} --dry-run").ru_maxrss / 1024
        verdict = "ok" if peak <= 3 * verify else "MISSED"
        print(f"Memory of {line} / verify: {peak:.0f} MB / {verify:.0f} MB = {peak / verify:.2f}  at most 3 {verdict}")


def replaying(path, repeats):
    def replay(handle, *session, **how):
        start = time.process_time()
        handle.replay(*session, most_frames=MOST_FRAMES, **how)
        return time.process_time() - start

    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        for who, handle in (("Storyteller", chronicle), ("Player", chronicle.as_table())):
            first, one = (
                partial(replay, handle, whole=True, part=0),
                partial(replay, handle, handle.status().session - 1),
            )
            compare(f"{who}: the first frames of the whole / one game session", first, one, 3, repeats)


def at_the_table(large, new, repeats):
    for ledger in (large, new):
        usage_of(ledger, "add Newcomer")
        usage_of(ledger, "damage Newcomer 1 blade")
    for line in ("regain Newcomer 1", "status", "countdown", "log", "why Newcomer"):
        for ledger in (large, new):
            usage_of(ledger, "status")
        compare(
            f"{line} / on a new chronicle", partial(seconds, large, line), partial(seconds, new, line), 1.15, repeats
        )


def main():
    with benchmark(
        __doc__, repeats=7, tenfold={"action": "store_true", "help": "also measure ten times the entries"}
    ) as options:
        folder, entries = options.folder, options.entries

        def copy_of(size):
            return shutil.copyfile(chronicle_of(folder, size), folder / f"copy-{size}.vitae")

        large = copy_of(entries)
        # First, since a child's peak memory starts from its parent's.
        undoing(large, entries)
        searching(large, entries, 2, options.repeats)
        replaying(large, options.repeats)
        if options.tenfold:
            large = copy_of(entries * 10)
            searching(large, entries * 10, 10, options.repeats)
        at_the_table(large, copy_of(CHARACTERS + 1 + SESSION_ENTRIES), options.repeats)


if __name__ == "__main__":
    main()
