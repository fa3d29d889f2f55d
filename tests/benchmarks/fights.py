"""Times an attack, and a turn with twenty in the order, each beside a blow.

python -m tests.benchmarks.fights [--entries 100000] [--folder DIR]
"""

import argparse
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path

import vitae_ledger as v
from tests.benchmarks.run import Work, chronicle_of, compare

IN_THE_ORDER = 20
TARGET = 1.25


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    with nullcontext(options.folder) if options.folder else tempfile.TemporaryDirectory() as name:
        fight = shutil.copyfile(chronicle_of(Path(name), options.entries), Path(name) / "fight.vitae")
        with v.Ledger(fight) as ledger:
            chronicle = ledger.chronicle()
            chronicle.record(v.Add("Fighter", count=IN_THE_ORDER))
            chronicle.record(v.Initiative(tuple(f"Fighter{number + 1}" for number in range(IN_THE_ORDER))))
        blow = Work(fight, "damage Fighter1 1 blade", records=True)
        lines = {"An attack": "attack Fighter2 Fighter1 knife --pool 9 --dodge", "A turn with twenty": "turn"}
        for what, line in lines.items():
            compare(f"{what} / a blow", Work(fight, line, records=True), blow, TARGET, options.repeats)


if __name__ == "__main__":
    main()
