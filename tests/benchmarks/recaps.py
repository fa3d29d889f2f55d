"""The recap of a game session against a page of the log, and that of the whole chronicle against its replay.

python -m tests.benchmarks.recaps [--entries 100000] [--folder DIR]

Times are processor time. In the library, the game sessions are twenty that are spread over the chronicle.
"""

import sys
from functools import partial

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.reading import with_a_group
from tests.benchmarks.run import chronicle_of, compare
from tests.benchmarks.whole_readings import as_a_command, seconds_of

SESSIONS, IN_A_ROW = 20, 10


def in_the_library(who, handle, repeats):
    newest = handle.status().session
    sessions = range(newest - 1, 0, -max(1, newest // SESSIONS))

    def each(ask, among=sessions):
        return lambda: seconds_of(lambda: [ask(session) for session in among]) / len(among)

    def afresh(session):
        """Without the recap that readers share, which costs next to nothing."""
        handle._readers._shared = None
        handle.recap(session)

    page, brief = each(lambda _: handle.log()), partial(handle.replay, brief=True)
    compare(f"{who}: recap / a page of log", each(afresh), page, 2, repeats)
    compare("    with the frames of a brief replay", each(brief), page, 2, repeats)
    # The steps of bonds come from all the earlier drinks, so a later game session costs more.
    for name, first in ("first", 1), ("middle", newest // 2), ("newest", max(1, newest - IN_A_ROW + 1)):
        some = range(first, min(first + IN_A_ROW, newest + 1))
        compare(f"    the {name} {len(some)} game sessions", each(afresh, some), page, 2, repeats)
    recap, brief, replay = (
        partial(seconds_of, partial(ask, whole=True)) for ask in (handle.recap, brief, handle.replay)
    )
    compare(f"{who}: the whole recap / the whole replay", recap, replay, 1, 1)
    compare("    with the frames of a brief replay", brief, replay, 1, 1)


def as_commands(who, run, newest, repeats):
    compare(f"{who}: replay --brief / log", run(f"replay {newest - 1} --brief"), run("log"), 2, repeats)
    compare("    with --json", run(f"replay {newest - 1} --brief --json"), run("log --json"), 2, repeats)
    compare(
        f"{who}: the whole replay --brief / replay", run(f"replay 0-{newest} --brief"), run(f"replay 0-{newest}"), 1, 1
    )


def main():
    with benchmark(__doc__, repeats=5) as options:
        path = with_a_group(chronicle_of(options.folder, options.entries))
        for who, seat in (("Storyteller", ""), ("Player", "Ana")):
            with v.Ledger(path) as ledger:
                handle = ledger.chronicle().as_seat(seat) if seat else ledger.chronicle()
                in_the_library(who, handle, options.repeats)
                newest = handle.status().session

            def run(line, seat=seat):
                return partial(as_a_command, sys.executable, path, seat, line)

            as_commands(who, run, newest, options.repeats)


if __name__ == "__main__":
    main()
