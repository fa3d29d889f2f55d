"""Times the projections within one process, and prints each ratio beside its target.

python -m tests.benchmarks.projections [--entries 100000] [--extras 20000] [--folder DIR]
"""

import datetime
import shutil
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import chronicle_of, compare
from vitae_ledger.projections import health_track
from vitae_ledger.projections.indexes import amendments, disclosures
from vitae_ledger.projections.indexes.position import PositionTrackingRows
from vitae_ledger.projections.indexes.search import Search, find

_SMALL = 3_000
_FIRST_WEEK = datetime.date(1999, 3, 8)
_EXTRAS_A_SCENE = 500


def _page(**search):
    return lambda rows, head: find(rows, Search(**search), 0, head + 1, 20, True)


QUESTIONS = {
    "the present": lambda rows, head: health_track.present(rows),
    "names": lambda rows, head: health_track.names(rows, ["2", "3"]),
    "characters": lambda rows, head: health_track.characters(rows, ["2", "3"]),
    "the retired of a name": lambda rows, head: health_track.retired_called(rows, ["rare"]),
    "disclosures": lambda rows, head: disclosures.overlapping(rows, head - 20, head),
    "what amends the last page": lambda rows, head: amendments.entries(rows, range(head - 19, head + 1)),
    "the last page": _page(),
    "a page of one character": _page(subjects=["2"]),
    "a page of a rare event": _page(events=["ChronicleBegan"]),
    "a page of a rare author": _page(author="nobody"),
    "a page of the first week": _page(until=_FIRST_WEEK),
    "open disputes": _page(disputed=True),
}


def seconds(work, times=20):
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def ask(chronicle, question):
    with chronicle._open.projector.reading() as connection:
        return question(PositionTrackingRows(connection, chronicle.id), chronicle._open.timeline.head)


def add_retired(chronicle, extras):
    chronicle.record(v.Add("Rare"))
    chronicle.record(v.Retire("Rare"))
    for _ in range(extras // _EXTRAS_A_SCENE):
        chronicle.record(v.Add("Rioter", {"kind": "mortal"}, count=_EXTRAS_A_SCENE))
        chronicle.record(v.Scene())
    chronicle.catch_up()


def status_inside(chronicle):
    """Each is the first read of its transaction, and follows an entry that is not saved."""
    taken = []

    def work():
        chronicle.record(v.Turn())
        taken.append(seconds(chronicle.status, 1))
        raise InterruptedError

    with suppress(InterruptedError):
        chronicle.atomically(work)
    return taken[0]


def status_outside(chronicle):
    # The first read after a rollback works the present out again.
    chronicle.status()
    return seconds(chronicle.status, 1)


def catching_up(chronicle):
    chronicle.record(v.Turn())
    return seconds(chronicle.catch_up, 1)


def measure(small, large, repeats):
    for name, question in QUESTIONS.items():
        # A thousand of them, so that the times show.
        on_large, on_small = (lambda one=one: 1000 * seconds(partial(ask, one, question)) for one in (large, small))  # noqa: B023
        compare(f"1,000 queries for {name} / at {_SMALL:,}", on_large, on_small, None, repeats)
    outside = partial(status_outside, large)
    compare("status inside atomically / outside", partial(status_inside, large), outside, 3, repeats)
    on_large, on_small = partial(catching_up, large), partial(catching_up, small)
    compare(f"Catching up by one entry / at {_SMALL:,}", on_large, on_small, 1.25, repeats)


def main():
    with benchmark(__doc__, repeats=11, extras={"type": int, "default": 20_000}) as options, ExitStack() as held:
        copies = Path(held.enter_context(tempfile.TemporaryDirectory()))
        chronicles = []
        for entries, extras in ((_SMALL, _EXTRAS_A_SCENE), (options.entries, options.extras)):
            path = shutil.copyfile(chronicle_of(options.folder, entries), copies / f"copy-{entries}.vitae")
            chronicles.append(held.enter_context(v.Ledger(path)).chronicle())
            add_retired(chronicles[-1], extras)
        measure(*chronicles, options.repeats)


if __name__ == "__main__":
    main()
