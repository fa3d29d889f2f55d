"""Follows the architecture page's steps for a new action and a new trait, in a copy of the source."""

import json
import re

from tests.manual import ROOT, blocks
from tests.source_copy import SourceCopy

TRIAL = """
import json
import vitae_ledger as vitae
from tests.table import Table
from vitae_ledger.cli.discord.commands.registry import COMMANDS
from vitae_ledger.cli.web.markup import forms

table, found = Table.begun("trial.vitae"), {}
table("add Ada --player Kim --willpower-left 1 --occult 3 \\n seat Kim")
found["help"] = table.text("help meditate")
found["answer"] = table.text("meditate ada 3 --dice 7,8,2")
willpower = [table.character("ada")["willpower"]]
for line in ("undo", "redo", "meditate ada 4 --successes 1 --seat Kim", "approve --all --yes"):
    table(line)
    willpower.append(table.character("ada")["willpower"])
found["willpower"] = willpower
found["player's log"] = table.text("log --seat Kim")
found["player's trait"] = table.character("ada --seat Kim")["occult"]
found["slash command"] = "meditate" in COMMANDS
with vitae.Ledger("trial.vitae") as ledger:
    chronicle = ledger.chronicle()
    found["form"] = [field["name"] for field in forms.described(chronicle)["meditate"]["fields"]]
    found["rolled"] = [type(event).__name__ for event in chronicle.record(vitae.Meditate("ada", 5)).events]
    found["verified"] = chronicle.verify()[0]
print(json.dumps(found))
"""


def follow(source, path, diff):
    """Apply one of the page's blocks. A hunk's first line is in the file already, unless the file is new."""
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        anchor, added = ("".join(line[1:] for line in lines if line[0] == mark) for mark in " +")
        source.insert(path, added, after=anchor)


def test_the_steps_for_adding_an_action_and_a_trait_work(tmp_path):
    source = SourceCopy(tmp_path)
    for info, diff in blocks(ROOT / "docs/programmers/architecture.md"):
        follow(source, re.fullmatch(r'diff title="(.+)"', info)[1], diff)

    found = json.loads(source.run(TRIAL))
    assert "vitae meditate lucian 4" in found["help"]
    assert "Ada meditates" in found["answer"] and "Ada meditates" in found["player's log"]
    assert found["willpower"] == [3, 1, 3, 3, 4]
    assert found["form"][:4] == ["name", "pool", "dice", "successes"] and found["slash command"]
    assert (found["rolled"], found["verified"]) == (["Rolled", "WillpowerRegained"], 9)
    assert found["player's trait"] == 3
