"""Times whole processes side by side, and prints each ratio beside its target.

python -m tests.benchmarks.run [--entries 100000] [--tenfold] [--folder DIR]
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.chronicle import CHARACTERS, SESSION_ENTRIES
from tests.benchmarks.options import benchmark

VITAE = shutil.which("vitae", path=Path(sys.executable).parent)
MEMORY_LIMIT_MB = 150
_JSON_LOADS = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(*command):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return seconds, usage.ru_maxrss / 1024


@dataclass
class Work:
    """A command, on a fresh copy of the ledger if it records."""

    ledger: Path
    line: str
    records: bool = False
    first: tuple = ()

    def __call__(self):
        ledger = self.ledger
        if self.records:
            ledger = shutil.copyfile(ledger, ledger.with_name("copy.vitae"))
            os.sync()
        for line in self.first:
            measure(VITAE, "--ledger", ledger, *line.split())
        return measure(VITAE, "--ledger", ledger, *self.line.split())[0]


def report(name, seconds, yardstick, target, extra=""):
    ratio = seconds / yardstick
    verdict = "" if target is None else f"at most {target:<4} {'ok' if ratio <= target else 'MISSED'}"
    print(f"{name:<62} {seconds:8.4f} s /{yardstick:8.4f} s = {ratio:5.2f}  {verdict}{extra}", flush=True)


def compare(name, work, yardstick, target, repeats):
    """Medians of runs that take turns, so that both meet the same machine."""
    pairs = [(work(), yardstick()) for _ in range(repeats)]
    report(name, *map(statistics.median, zip(*pairs, strict=True)), target)


def chronicle_of(folder, entries):
    path = folder / f"{entries}.vitae"
    if not path.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        script = f"from tests.benchmarks.chronicle import generate; print(generate({str(path)!r}, {entries}))"
        print(f"Generating {entries:,} entries: ", end="", flush=True)
        subprocess.run([sys.executable, "-c", script], check=True)
    return path


def landmarks(path):
    """The oldest blows that stand, the oldest night, a character who can take a blow, and the newest session."""
    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        early = chronicle.log(event="DamageTaken", before=SESSION_ENTRIES, limit=None)
        blows = [
            entry.entry
            for entry in early
            if (entry.command, entry.status) == ("damage", "stands") and entry.events[-1].outcome()
        ]
        status = chronicle.status()
        target = next(view.name for view in status.characters if view.state == "active")
        night = next(entry.entry for entry in chronicle.log(session=1, limit=None) if entry.command == "night")
        return blows[:5], night, target, status.session


def at_the_table(small, large, entries, repeats):
    (blows, first_night, target, sessions), (_, _, small_target, _) = landmarks(large), landmarks(small)
    record = Work(large, f"damage {target} 1 blade", records=True)

    def imports():
        return measure(sys.executable, "-c", "import click, eventsourcing.sqlite")[0]

    compare("A recording command / importing click and eventsourcing", record, imports, 2, repeats)
    small_record = Work(small, f"damage {small_target} 1 blade", records=True)
    compare("A recording command / on one game session", record, small_record, 1.25, repeats)
    for line in ("status", "countdown", "log"):
        compare(f"{line} / on one game session", Work(large, line), Work(small, line), 1.25, repeats)
    for which, session in (("first", 1), ("newest whole", sessions - 1)):
        work = Work(large, f"replay {session}")
        compare(f"replay of the {which} session / on one game session", work, Work(small, "replay 1"), 1.25, repeats)

    undo = Work(large, "undo --yes", records=True, first=(record.line,))
    compare("Undoing the newest entry / a recording command", undo, record, 1.5, repeats)
    # A change of traits is never forgotten, so this correction runs to the end of the story.
    forever = f"set {target} --stamina 5 --after {CHARACTERS + 1} --yes"
    # And this one moves every later date.
    shift = f"undo {first_night} --yes"
    depths = {"undoing an old blow": f"undo {blows[0]} --yes", "a lifelong change": forever, "a date shift": shift}
    for name, deep in depths.items():
        undo = Work(large, f"undo {entries + 1} --yes", records=True, first=(record.line, deep))
        compare(f"The same, straight after {name}", undo, record, 1.5, repeats)
    slowest = max((Work(large, f"undo {blow} --yes", records=True) for blow in blows), key=lambda work: work())
    compare("Undoing the slowest of the five oldest blows / a recording", slowest, record, 5, repeats)
    compare("A lifelong change of Stamina / a recording", Work(large, forever, records=True), record, None, 3)
    compare("A date shift: undoing the oldest night / a recording", Work(large, shift, records=True), record, None, 3)

    points = (2, entries // 2 - 1, entries - 1)
    slowest = max((Work(large, f"status --at {point}") for point in points), key=lambda work: work())
    compare("status --at, the slowest of first, middle and last / status", slowest, Work(large, "status"), 2, repeats)
    jump, night = (Work(large, f"{line} --yes", records=True) for line in ("advance 1000 years", "night"))
    compare("advance 1000 years / night", jump, night, 2, repeats)


def rebuilding(large, entries, folder):
    export, stock = folder / f"{entries}.jsonl", folder / f"{entries}.stock"
    measure(VITAE, "--ledger", large, "export", export, "--yes")
    replay = (sys.executable, "-m", "tests.benchmarks.stock", stock)
    if not stock.exists():
        measure(*replay, entries)
    rebuild = Work(large, "rebuild")
    compare("rebuild / a stock aggregate's replay, one event an entry", rebuild, lambda: measure(*replay)[0], 0.75, 5)
    loads = (sys.executable, "-c", _JSON_LOADS, export)
    compare("rebuild / json.loads of the export's lines", rebuild, lambda: measure(*loads)[0], 8, 5)


def tenfold(large, huge, folder):
    restored = folder / "restored.vitae"

    def bulk(name, ledger):
        export = ledger.with_suffix(".jsonl")
        restored.unlink(missing_ok=True)
        if name == "export":
            export.unlink(missing_ok=True)
        files = [export] if name in ("export", "restore") else []
        return measure(VITAE, "--ledger", restored if name == "restore" else ledger, name, *files)

    for name in ("rebuild", "verify", "export", "restore"):
        # Five runs on each side take as long as the one, so a busy minute slows both alike.
        runs = [bulk(name, ledger) for ledger in [large] * 5 + [huge] + [large] * 5]
        seconds, megabytes = runs.pop(5)
        memory = f", {megabytes:.0f} MB {'ok' if megabytes < MEMORY_LIMIT_MB else 'MISSED'}"
        report(f"{name}, ten times the entries", seconds, statistics.mean(run[0] for run in runs), 12, memory)


def main():
    with benchmark(
        __doc__, repeats=11, tenfold={"action": "store_true", "help": "also compare with ten times the entries"}
    ) as options:
        folder = options.folder
        small, large = (chronicle_of(folder, size) for size in (CHARACTERS + 1 + SESSION_ENTRIES, options.entries))
        at_the_table(small, large, options.entries, options.repeats)
        rebuilding(large, options.entries, folder)
        if options.tenfold:
            tenfold(large, chronicle_of(folder, options.entries * 10), folder)


if __name__ == "__main__":
    main()
