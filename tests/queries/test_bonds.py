"""Blood bonds, from who drank from whom."""

import datetime

import pytest

from tests.projections.test_projections import asking
from tests.released import released_table
from tests.simulation.run import milestones_every
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink, bonds_of
from vitae_ledger.projections import health_track
from vitae_ledger.projections.indexes.drinks import deaths_of, drinks_of

SIP = "adjust mara --blood 5 \n feed mara 1 --from {} \n"
NEXT = "night --yes \n"


def bonds(table):
    with asking(table) as rows:
        names, present = health_track.names(rows), health_track.present(rows)
        end = (present.number + 1,)
        held = bonds_of(drinks_of(rows, names, end), deaths_of(rows, names, end), present.clock.date)
    return sorted((names[thrall], names[regnant], step, str(fades_on)) for thrall, regnant, step, fades_on in held)


def cast(table):
    table("add Mara --npc --willpower 6 \n add Lucian --npc \n add Vesna --npc")
    return table


def drinks(*nights, willpower=6):
    """Each is a regnant and a date."""
    return [
        Drink("thrall", regnant, number, (number,), datetime.date.fromisoformat(date), willpower)
        for number, (regnant, date) in enumerate(map(str.split, nights), 1)
    ]


def held_on(night, drunk, deaths=()):
    held = bonds_of(drunk, deaths, datetime.date.fromisoformat(night))
    return {bond.regnant: (bond.step, str(bond.fades_on)) for bond in held}


FULL = ("a 1999-01-29", "a 1999-01-30", "a 1999-01-31")


def test_a_bond_grows_once_a_night_up_to_three_steps():
    assert held_on("1999-01-29", drinks(FULL[0], FULL[0])) == {"a": (1, "1999-07-29")}
    assert held_on("1999-02-01", drinks(*FULL, "a 1999-02-01")) == {"a": (3, "1999-08-01")}


@pytest.mark.parametrize(
    ("night", "expected"),
    [
        ("1999-03-30", {"a": (3, "1999-03-31")}),
        ("1999-03-31", {"a": (2, "1999-05-31")}),
        ("1999-07-30", {"a": (1, "1999-07-31")}),
        ("1999-07-31", {}),
    ],
)
def test_steps_fade_by_calendar_months_from_the_last_drink(night, expected):
    assert held_on(night, drinks(*FULL, willpower=10)) == expected


def test_a_later_drink_builds_on_what_is_left():
    assert held_on("2000-02-01", drinks(*FULL, "a 2000-02-01")) == {"a": (2, "2000-08-01")}


def test_the_third_step_ends_other_bonds_and_blocks_them_while_it_lasts():
    drunk = drinks("b 1999-01-01", *FULL, "b 1999-07-30", "b 1999-07-31")
    assert held_on("1999-07-30", drunk[:-1]).keys() == {"a"}
    assert held_on("1999-07-31", drunk) == {"a": (2, "2000-01-31"), "b": (1, "2000-01-31")}


def test_the_regnants_death_frees_the_thrall_for_another():
    drunk = drinks(*FULL, "b 1999-02-01")
    assert held_on("1999-02-01", drunk, [Death("a", 9, (3, 9))]) == {"b": (1, "1999-08-01")}


def test_bonds_follow_corrections(any_table):
    table = cast(any_table)
    second = table(SIP.format("lucian") + NEXT + SIP.format("lucian"))["entry"]
    assert bonds(table) == [("Mara", "Lucian", 2, "1999-09-02")]
    table("undo 7 --yes")
    assert bonds(table) == [("Mara", "Lucian", 1, "1999-09-01")]
    table(f"redo --yes \n feed mara 1 --from vesna --replace {second} --yes")
    assert bonds(table) == [("Mara", "Lucian", 1, "1999-09-01"), ("Mara", "Vesna", 1, "1999-09-02")]
    # On a full pool she takes nothing.
    table("undo 5 --yes")
    assert bonds(table) == [("Mara", "Vesna", 1, "1999-09-02")]
    table("redo --yes")
    assert len(bonds(table)) == 2
    table("verify")


def test_the_donors_kind_and_the_thralls_willpower_are_those_at_the_drink(table):
    cast(table)("add Renfield --kind ghoul --blood 1 \n" + SIP.format("renfield") + SIP.format("lucian"))
    table("set renfield --kind vampire \n set lucian --kind ghoul")
    table("set mara --willpower 10")
    assert bonds(table) == [("Mara", "Lucian", 1, "1999-09-01")]
    table("set mara --willpower 9 --after 2 --yes")
    assert bonds(table) == [("Mara", "Lucian", 1, "1999-06-01")]


def test_only_undoing_a_final_death_brings_the_bond_back(table):
    death = cast(table)(SIP.format("lucian") + "destroy lucian beheaded --yes")["entry"]
    table("adjust lucian --alive --track .......")
    assert bonds(table) == []
    table(f"undo {death} --yes")
    assert bonds(table) == [("Mara", "Lucian", 1, "1999-09-01")]


def test_the_embrace_is_a_step_and_draining_a_ghoul_is_none(table):
    cast(table)("add Renfield --kind ghoul \n drain lucian renfield 1 --yes \n embrace lucian renfield --yes")
    table("drain vesna mara 1 --yes")
    assert bonds(table) == [("Renfield", "Lucian", 1, "1999-10-01"), ("Vesna", "Mara", 1, "1999-10-01")]


def test_a_released_chronicle_has_its_bonds():
    """Those who fed on a full pool took nothing."""
    assert bonds(released_table()) == [
        ("Lucian", "Prince Aldous", 1, "1999-10-02"),
        ("Mara", "Lucian", 3, "1999-09-03"),
        ("Renfield", "Lucian", 1, "1999-10-01"),
        ("Sheriff", "Prince Aldous", 1, "1999-11-13"),
    ]


def ghouls_bonds(table):
    return [(bond["regnant"], bond["step"], bond["fades_on"]) for bond in table("bonds")["bonds"]]


@pytest.fixture
def thrall(table):
    """Fully bound on 3 March 1999. A step lasts seven months."""
    table("add Myca --npc \n add Vesna --npc \n add Tibor --kind ghoul")
    table("night \n".join(["feed Tibor 1 --from Myca \n"] * 3))
    return table


def test_a_kept_ghoul_stays_bound(thrall):
    thrall("advance 2 years --downtime")
    assert ghouls_bonds(thrall) == [("Myca", 3, "2001-11-02")]
    thrall("set Tibor --offstage")
    assert ghouls_bonds(thrall) == [("Myca", 3, None)]


@pytest.mark.parametrize(
    ("then", "fades_on"),
    [
        ("advance 10 months", "2002-06-02"),
        ("spend Tibor 2 \n feed Tibor 2 \n advance 10 months --downtime", "2002-05-03"),
        ("feed Tibor 1 --from Vesna \n advance 10 months --downtime", "2002-05-03"),
        ("embrace Vesna Tibor \n advance 10 months --downtime", "2002-05-03"),
    ],
)
def test_a_ghouls_bond_begins_to_fade_when_the_vitae_that_held_it_is_gone(thrall, then, fades_on):
    thrall(f"advance 2 years --downtime \n {then}")
    assert ghouls_bonds(thrall) == [("Myca", 2, fades_on)]


def test_the_empty_pool_is_found_far_from_the_drink_and_follows_corrections(thrall):
    with milestones_every(3):
        thrall("advance 1 year --downtime \n" + "note idle \n" * 7)
        spent = thrall("spend Tibor 2")["entry"]
        thrall("note idle \n" * 7 + "advance 8 months --downtime")
        assert ghouls_bonds(thrall) == [("Myca", 2, "2001-05-03")]
        thrall(f"undo {spent} --yes")
        assert ghouls_bonds(thrall)[0][1] == 3


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("bond mara lucian 2", [("Lucian", 2, "1999-09-01")]),
        ("bond mara lucian 3 \n advance 13 months --steady", [("Lucian", 1, "2000-09-01")]),
        ("bond mara lucian 1 \n advance 6 months --steady", []),
        ("bond mara lucian 3 \n night \n bond mara lucian 1", [("Lucian", 1, "1999-09-02")]),
        ("bond mara lucian 3 \n bond mara lucian 0", []),
        ("bond mara lucian 0", []),
        # It counts as that night's drink.
        (f"bond mara lucian 2 \n {SIP.format('lucian')}", [("Lucian", 2, "1999-09-01")]),
        (f"{SIP.format('lucian')} bond mara lucian 2", [("Lucian", 2, "1999-09-01")]),
        (f"bond mara lucian 2 \n night \n {SIP.format('lucian')}", [("Lucian", 3, "1999-09-02")]),
        (f"bond mara lucian 3 \n bond mara lucian 0 \n {SIP.format('lucian')}", [("Lucian", 1, "1999-09-01")]),
        # A full bond ends the others and lets no drink begin one, but the Storyteller's word holds.
        ("bond mara vesna 2 \n bond mara lucian 3", [("Lucian", 3, "1999-09-01")]),
        ("bond mara vesna 3 \n bond mara lucian 3", [("Lucian", 3, "1999-09-01")]),
        (f"bond mara lucian 3 \n {SIP.format('vesna')}", [("Lucian", 3, "1999-09-01")]),
        ("bond mara vesna 3 \n bond mara lucian 1", [("Lucian", 1, "1999-09-01"), ("Vesna", 3, "1999-09-01")]),
        ("bond mara vesna 3 \n bond mara lucian 0", [("Vesna", 3, "1999-09-01")]),
        ("bond mara lucian 3 \n destroy lucian beheaded --yes", []),
        ("bond mara lucian 3 \n set lucian --kind mortal \n bond mara lucian 0", []),
        ("bond mara lucian 1 \n bond mara lucian 3 \n undo", [("Lucian", 1, "1999-09-01")]),
        ("bond mara lucian 2 \n bond mara lucian 0 \n undo", [("Lucian", 2, "1999-09-01")]),
        (
            f"advance 9 days --steady \n {SIP.format('lucian')} bond mara lucian 2 --on 1999-03-04 --yes",
            [("Lucian", 3, "1999-09-10")],
        ),
        ("night \n bond mara lucian 1 \n bond mara lucian 0 --on 1999-03-01 --yes", [("Lucian", 1, "1999-09-02")]),
    ],
)
def test_a_stated_bond_is_as_if_its_step_were_reached_that_night(table, lines, expected):
    cast(table)(lines)
    assert ghouls_bonds(table) == expected


def test_a_bond_is_stated_only_to_another_who_is_a_vampire_and_never_of_the_dead(table):
    cast(table)("add Tom --kind mortal \n destroy vesna beheaded --yes")
    for pair in ("mara mara", "mara tom", "mara vesna", "vesna mara"):
        table.fails(f"bond {pair} 1")
    table.fails("bond mara lucian 4", "usage")


def test_a_bond_stated_in_a_scene_in_the_past_counts_once_the_scene_ends(table):
    cast(table)("advance 9 days --steady \n scene Canal --with mara --with lucian --on 1999-03-04")
    table("bond mara lucian 2 --in Canal")
    assert ghouls_bonds(table) == []
    table("scene --end Canal --yes")
    assert ghouls_bonds(table) == [("Lucian", 2, "1999-09-04")]


def test_a_ghouls_stated_bond_is_kept_by_steady_nights_and_by_the_breaking_of_another(thrall):
    thrall("bond tibor myca 2 \n bond tibor vesna 0 \n advance 2 years --steady")
    assert ghouls_bonds(thrall) == [("Myca", 2, "2001-11-02")]
    thrall("bond tibor myca 0")
    assert ghouls_bonds(thrall) == []


def test_a_ghouls_vitae_keeps_only_the_bond_that_was_stated_last_as_it_does_the_last_drinks(thrall):
    thrall("bond tibor vesna 1 \n advance 8 months --steady")
    assert [bond[:2] for bond in ghouls_bonds(thrall)] == [("Myca", 2), ("Vesna", 1)]


@pytest.mark.parametrize("traits", ["--kind mortal", "--kind werewolf", "--kind ghoul --blood 0"])
def test_without_vitae_the_stated_bond_of_the_living_fades(table, traits):
    cast(table)(f"add Tom {traits} \n bond tom lucian 2 \n advance 8 months --steady")
    assert ghouls_bonds(table) == [("Lucian", 1, "2000-05-01")]
