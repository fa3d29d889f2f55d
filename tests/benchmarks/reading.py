"""Times every question, and every action, in an open chronicle: a large one against a small one.

python -m tests.benchmarks.reading [--entries 100000] [--folder DIR]
"""

import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import Work, chronicle_of, compare, seconds_of

SMALL = 3_000
PLAYED = "Character1"


def with_a_group(path):
    """A copy with a player, a secret, a sleeper hurt on the first night, and a dispute."""
    copy = Path(shutil.copyfile(path, path.with_name(f"group-{path.name}")))
    with v.Ledger(copy) as ledger:
        chronicle = ledger.chronicle()
        record = partial(chronicle.record, yes=True)
        added = record(v.Add("Sleeper", {"humanity": 0}), after=2).entry
        record(v.Damage("Sleeper", 9, "blade"), after=added)
        record(v.SetTraits(PLAYED, {"player": "Ana"}))
        record(v.Adjust(PLAYED, track="X", blood=9, alive=True))
        record(v.SetTraits("Character30", {"secret": True}))
        record(v.Seat("Ana"))
        record(v.Dispute(chronicle.log(event="DamageTaken", limit=3)[0].entry, "No"))
        chronicle.catch_up()
    return copy


def with_retired_extras(folder, extras):
    path = folder / f"extras-{extras}.vitae"
    if not path.exists():
        with v.Ledger(path) as ledger:
            ledger.begin("Extras")
            chronicle = ledger.chronicle()
            actions = [v.Add("Zoë", {"player": "Ana"}), v.Add("Lodin", {"secret": True}), v.Seat("Ana")]
            actions += [v.Add("Thug", count=50), v.Scene()] * (extras // 50) + [
                v.Spend("Zoë", 1),
                v.Feed("Zoë", 1),
            ] * 15
            ledger.atomically(lambda: [chronicle.record(action) for action in actions])
            chronicle.catch_up()
    return path


def questions(handle):
    status = handle.status()
    middle, early = handle.entries // 2, handle.entry(handle.log(session=1, limit=1)[0].entry)
    return {
        "status": handle.status,
        "status --at N": partial(handle.status, at=middle),
        "status --at DATE": partial(handle.status, at=early.date),
        "countdown": handle.countdown,
        "why": partial(handle.why, PLAYED),
        "why, of the first night": partial(handle.why, "Sleeper"),
        "blood --session": partial(handle.blood, PLAYED, session=status.session - 1),
        "bonds": handle.bonds,
        "log": handle.log,
        "log NAME": partial(handle.log, PLAYED),
        "log --session": partial(handle.log, session=2, limit=None),
        "log --disputed": partial(handle.log, disputed=True),
        "log --pending": partial(handle.log, pending=True),
        "log --event": partial(handle.log, event="Staked"),
        "log --author": partial(handle.log, author="nobody"),
        "log --until": partial(handle.log, until=early.date),
        "show": partial(handle.show, early.entry),
        "replay": partial(handle.replay, 2),
        "seats": handle.seats,
        "a spend, and its undo": lambda: [handle.record(action) for action in (v.Spend(PLAYED, 1), v.Undo())],
        # These answers, or the work of finding them, grow with the chronicle.
        "awakenings": handle.awakenings,
        "blood": partial(handle.blood, PLAYED),
        "status --all": partial(handle.status, with_retired=True),
        "log --search, with no match": partial(handle.log, search="zzz"),
        "replay of the whole, in 500 frames": partial(handle.replay, whole=True, most_frames=500),
    }


def main():
    with benchmark(__doc__, repeats=5) as options, ExitStack() as stack:
        folder = options.folder
        paths = [with_a_group(chronicle_of(folder, size)) for size in (options.entries, SMALL)]
        whys = (Work(path, "why sleeper") for path in paths)
        compare(f"why, for a wound from the first night / at {SMALL:,} entries", *whys, 1.5, options.repeats)
        logs = (Work(with_retired_extras(folder, extras), "log --seat Ana") for extras in (20_000, 100))
        compare("A player's log with 20,000 retired extras / with 100", *logs, 1.25, options.repeats)
        chronicles = [stack.enter_context(v.Ledger(path)).chronicle() for path in paths]
        for who, handles in (("Storyteller", chronicles), ("Player", [c.as_seat("Ana") for c in chronicles])):
            large, small = map(questions, handles)
            for name in large:
                works = [partial(seconds_of, asked[name]) for asked in (large, small)]
                compare(f"{who}: {name} / at {SMALL:,}", *works, None, 1 if works[0]() > 1 else options.repeats)


if __name__ == "__main__":
    main()
