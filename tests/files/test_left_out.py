"""What `roster` says that it could not carry."""

import pytest

import vitae_ledger as vitae
from vitae_ledger import files, scripts
from vitae_ledger.cli.terminal.command_box import run_typed


def left_out(table, line="roster"):
    return {one["name"]: one["parts"] for one in table(line)["left_out"]}


@pytest.mark.parametrize(
    ("script", "parts"),
    [
        ("add Ada --track *X/ --blood 3 --clan Brujah", None),
        ("add Ada --kind ghoul", None),
        ("add Ada\ntorpor ada\nretire ada", None),
        ("add Ada\ntorpor ada", ["the torpor"]),
        ("add Ada\nstake ada 3 --soak 0", ["the stake"]),
        ("add Ada\ncondition ada blinded\ndestroy ada beheaded --yes", ["Final Death"]),
        ("add Ada --kind mortal\ndestroy ada beheaded --yes", ["death"]),
        ("add Ada\ncondition ada blinded", ["the condition blinded"]),
        ("add Ada --blood 5\nadd Bo\nfeed ada 1 --from bo", ["the bond to Bo at step 1"]),
        ("add Ada\nbuff ada strength 1", ["the Attributes raised with blood"]),
        ("add Ada --kind mortal --track XX\ntreat ada", ["the care that they have had"]),
        ("add Ada --kind ghoul\nnight", ["the nights since they had vitae"]),
        ("add Ada --track *\nrest ada", ["the healing under way"]),
        ("add Ada\ninitiative ada", ["the place in a fight's order"]),
        ("add Ada\nscene Docks --with ada", ["being in Docks"]),
    ],
)
def test_each_part_of_a_state_that_has_no_column_is_named(table, script, parts):
    table(script)
    assert left_out(table) == ({"Ada": parts} if parts else {})


def test_burns_an_owed_roll_and_being_an_extra_are_named(table):
    table("add Ada --appearance 4\nfire ada chemical --cover all --turns 2 --soak 0\nadd Thug --count 2")
    found = left_out(table)
    assert {"the Appearance lost to burns", "the roll owed against Rötschreck"} <= set(found["Ada"])
    assert [parts for name, parts in found.items() if name != "Ada"] == [["being an extra"]] * 2


def test_it_is_said_apart_from_the_file(table):
    table("add Ada\nadd Bo\nstake ada 3 --soak 0\ncondition ada blinded")
    said = "Left out: Ada: the stake and the condition blinded."
    with vitae.Ledger(table.location) as ledger:
        text = files.roster_csv(ledger.chronicle().status())
        assert run_typed(ledger.chronicle(), "roster").splitlines() == [*text.splitlines(), said]
        assert scripts.run_script(ledger, "roster").answers[0].result == text
    done = table.process("roster")
    assert (done.returncode, done.stdout.splitlines(), done.stderr) == (0, text.splitlines(), f"{said}\n")
    assert table("roster")["text"] == text
    assert left_out(table, "roster --format foundry") == left_out(table)


def test_a_player_is_told_only_what_they_see(table):
    table("add Ada --player Kim --blood 5\nadd Prince --npc\nadd Lodin --secret\nseat Kim\ntorpor prince")
    table("condition ada cursed --private\nfeed ada 1 --from lodin --private\ncondition lodin blinded")
    assert left_out(table).keys() == {"Ada", "Prince", "Lodin"}
    assert left_out(table, "roster --seat Kim") == {}
    table("torpor ada")
    assert left_out(table, "roster --seat Kim") == {"Ada": ["the torpor"]}


def test_an_undone_entry_leaves_nothing_out(table):
    table("add Ada\ntorpor ada\nundo --yes")
    assert left_out(table) == {}
