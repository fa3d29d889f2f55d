"""The arithmetic that an entry shows."""

import pytest


@pytest.mark.parametrize(
    ("given", "line", "told"),
    [
        ("", "damage Vera 7 fist --soak 2", "7 bashing, soaks 2, halved to 2"),
        ("", "damage Vera 3 blade", "3 lethal, no soak"),
        ("", "damage Vera 3 blade --soak 1", "3 lethal, soaks 1, takes 2"),
        ("", "damage Vera 1 blade --soak-dice 2,5", "soak roll 2 5 at difficulty 6: 0 successes; 1 lethal, soaks none"),
        (
            "\nrules house",
            "damage Vera 3 blade --heal 1",
            "spends 1 blood on healing; 3 lethal, no soak, heals 1 as it lands, takes 2",
        ),
        ("--track //\nrules house", "damage Vera 3 blade", "3 lethal, no soak, displaces 2 bashing"),
        (
            "--track X/\nrules house",
            "damage Vera 9 claws",
            "9 aggravated, no soak, marks only 7 and displaces 1 lethal and 1 bashing",
        ),
        (
            "--kind mortal --track //////",
            "damage Vera 3 fist",
            "3 bashing, no soak, overflows the track and turns 2 marks lethal",
        ),
        ("--kind mortal --track XXXXXXX", "damage Vera 1 blade", "1 lethal, no soak, finds no box left to mark; dies"),
        ("", "fall Vera 5ft", "takes no damage"),
        ("", "stake Vera 2", "2 lethal, no soak; is not paralyzed, which takes 3 after soak"),
        ("", "stake Vera 4 --dice 8 --roll-soak", "attack roll 8 at difficulty 9: 0 successes; the stake misses"),
        (
            "",
            "sun Vera direct --turns 3",
            "1 aggravated, no soak (3 times); roll Courage against Rötschreck at difficulty 8",
        ),
        ("--track XXXX", "break-free Vera", "has no Strength dice left to roll; cannot let go"),
        ("", "regain Vera 1", "already has full Willpower"),
        ("", "advance 3 days", "Vera: spends 3 blood over 3 nights"),
        ("--kind mortal --track X", "advance 2 days --yes", "Vera: takes 1 lethal for want of care (2 times)"),
    ],
)
def test_an_entry_tells_how_its_outcome_came_about(table, given, line, told):
    table(f"add Vera {given}")
    assert table(line)["details"][-1] == told
