"""Readings of a whole chronicle against another release's, and a player's readings of a crowded one.

python -m tests.benchmarks.whole_readings [--against PYTHON] [--entries 100000] [--conditions 500] [--extras 20000]

PYTHON is the interpreter of an earlier release. A size of 0 leaves its rows out. Times are processor time.
"""

import os
import shutil
import subprocess
import sys
import time
from functools import partial

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import compare

_GENERATE = """
import sys, vitae_ledger as v
from tests.benchmarks.chronicle import generate
generate(sys.argv[1], int(sys.argv[2]))
with v.Ledger(sys.argv[1]) as ledger:
    chronicle = ledger.chronicle()
    for action in v.SetTraits("Character1", {"player": "Ana"}), v.SetTraits("Character30", {"secret": True}):
        chronicle.record(action, yes=True)
    chronicle.record(v.Seat("Ana"))
    chronicle.catch_up()
"""
_ASK = """
import sys, time, vitae_ledger as v
with v.Ledger(sys.argv[1]) as ledger:
    handle = ledger.chronicle().as_seat(sys.argv[2]) if sys.argv[2] else ledger.chronicle()
    handle.log(limit=1)
    start = time.process_time()
    eval(sys.argv[3])
    print(time.process_time() - start)
"""
# As a command, and in the library.
QUESTIONS = {
    "log --all": ("log --all", "sum(1 for _ in handle.whole_log())"),
    "log --event": ("log --event DamageTaken --all", "sum(1 for _ in handle.whole_log(event='DamageTaken'))"),
    "a whole replay": ("replay 0-{sessions}", "handle.replay(whole=True)"),
    "500 frames": (None, "handle.replay(whole=True, most_frames=500)"),
}


def seconds_of(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def as_a_command(python, ledger, seat, line):
    words = [python, "-m", "vitae_ledger", "--ledger", ledger, *line.split(), *(("--seat", seat) if seat else ())]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{line} failed")
    return usage.ru_utime + usage.ru_stime


def in_the_library(python, ledger, seat, question):
    return float(subprocess.check_output([python, "-c", _ASK, ledger, seat, question]))


def against(other, folder, entries, repeats):
    """The other release records the chronicle, and this one reads a migrated copy."""
    releases = (sys.executable, folder / f"own-{entries}.vitae"), (other, folder / f"other-{entries}.vitae")
    if not releases[1][1].exists():
        subprocess.run([other, "-c", _GENERATE, releases[1][1], str(entries)], check=True)
    shutil.copyfile(releases[1][1], releases[0][1])
    with v.Ledger(releases[0][1]) as ledger:
        sessions = ledger.chronicle().status().session
    for who, seat in (("Storyteller", ""), ("Player", "Ana")):
        for name, (line, question) in QUESTIONS.items():
            works = (partial(in_the_library, *release, seat, question) for release in releases)
            compare(f"{who}: {name} / the other's, in the library", *works, 1.1, repeats)
            if line:
                works = (partial(as_a_command, *release, seat, line.format(sessions=sessions)) for release in releases)
                compare("    as a command", *works, 1.1, repeats)


def recorded(path, actions):
    """Ana plays Zoë, and then come the actions."""
    if not path.exists():
        with v.Ledger(path) as ledger:
            ledger.begin("Crowded")
            chronicle = ledger.chronicle()
            actions = [v.Add("Zoë", {"player": "Ana"}), v.Seat("Ana"), v.Session(), *actions]
            ledger.atomically(lambda: [chronicle.record(action) for action in actions])
            chronicle.catch_up()
    return path


def with_conditions(folder, size):
    return recorded(folder / f"conditions-{size}.vitae", [v.Condition("Zoë", f"omen {n}") for n in range(size)])


def after_extras(folder, size, who):
    """A page about the Sheriff, who is closed, needs the state around each entry for a player's reading."""
    crowds = [v.Add("Thug", count=min(size, 1_000)), v.Scene()] * max(1, size // 1_000)
    blows = [v.Damage(who, 1, "blade"), v.Heal(who, free=True)] * 15
    cast = [v.Add("Lodin", {"secret": True}), v.Add("Sheriff", {"npc": True})]
    return recorded(folder / f"crowds-{size}-{who}.vitae", [*cast, *crowds, *blows])


def a_players(path, question):
    """On a ledger opened anew, so that no earlier answer is kept."""
    with v.Ledger(path) as ledger:
        return seconds_of(partial(question, ledger.chronicle().as_seat("Ana")))


def conditions(folder, most, repeats):
    paths = [with_conditions(folder, size) for size in (most, most // 10)]
    # So that no import is timed.
    a_players(paths[1], v.Handle.replay)
    works = (partial(a_players, path, v.Handle.replay) for path in paths)
    compare(f"A player's replay with {most} conditions / {most // 10}, in the library", *works, 12, repeats)
    works = (partial(as_a_command, sys.executable, path, "Ana", "replay") for path in paths)
    compare("    as a command", *works, 12, repeats)


def extras(folder, most, repeats):
    for who in ("Zoë", "Sheriff"):
        paths = [after_extras(folder, size, who) for size in (most, most // 20)]
        works = [partial(as_a_command, sys.executable, path, "Ana", "log") for path in paths]
        compare(f"A player's page about {who} after {most:,} extras / {most // 20:,}", *works, 1.2, 3 * repeats)


def main():
    with benchmark(
        __doc__,
        repeats=3,
        against={"metavar": "PYTHON", "help": "without it, the rows against another release are left out"},
        conditions={"type": int, "default": 500},
        extras={"type": int, "default": 20_000},
    ) as options:
        folder = options.folder
        if options.against and options.entries:
            against(options.against, folder, options.entries, options.repeats)
        if options.conditions:
            conditions(folder, options.conditions, options.repeats)
        if options.extras:
            extras(folder, options.extras, options.repeats)


if __name__ == "__main__":
    main()
