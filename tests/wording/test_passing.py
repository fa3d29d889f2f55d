"""What the page says that each kind of time would do, and how the hunts that were approved together went."""

import pytest

from tests.web.serving import site_of


@pytest.fixture
def links(table):
    with site_of(table) as both:
        yield both


def passing(link, query):
    """What holds for all, and each kind's lines with what is under them."""
    answer = link.get(f"api/passing?{query}").json
    kinds = {
        kind["name"]: [(line["text"], *(one["text"] for one in line.get("under", ()))) for line in kind["effects"]]
        for kind in answer["kinds"]
    }
    return [line["text"] for line in answer["whichever"]], kinds


def test_each_character_is_told_of_by_the_worst_that_befalls_them(table, links):
    table("""
        add Fed --generation 8
        add Dry --blood 3
        add Starving --blood 1
        add Falling --blood 0 --track XXXXX
        add Bleeding --kind mortal --track XXXXXX
        add Away --npc --blood 1
        add Sleeper --npc --humanity 10
        torpor Sleeper
    """)
    whichever, kinds = passing(links[0], "amount=3&unit=days")
    assert whichever == ["3 nights, until 4 March 1999.", "By then Sleeper will have slept long enough to rise."]
    assert kinds["Ordinary"] == [
        ("Bleeding dies",),
        ("Falling starves into torpor",),
        ("Starving starves", "Hurt"),
        ("Dry runs out of blood",),
        ("Fed spends blood", "15→12"),
        ("Offstage, 1 character changes",),
    ]


def test_a_steady_month_shows_only_what_was_paid_for(table, links):
    table("add Jonas --track ** --blood 7 --player Ana \n seat Ana \n rest Jonas \n hunt Jonas 5 --seat Ana")
    table("turn \n scene Roof --with Jonas \n turn --in Roof")
    whichever, kinds = passing(links[0], "amount=1&unit=months")
    assert whichever == [
        "31 nights, until 1 April 1999.",
        "This ends the fight in the main scene and in Roof, with its buffs and extras.",
        "1 request is waiting.",
    ]
    assert ("Jonas heals", "Bruised") in kinds["Steady"]


@pytest.mark.parametrize(("index", "flag"), [(0, {}), (1, {"steady": True}), (2, {"downtime": True})])
def test_a_kinds_token_records_that_kind_alone_and_asks_nothing(table, links, index, flag):
    table("add Zoe --blood 1 \n add Mara --blood 1 \n stake Mara 3")
    kinds = links[0].get("api/passing?amount=30&unit=days").json["kinds"]
    values = {"amount": "30", "unit": "days", **flag}
    assert links[0].record("advance", values, confirmed=kinds[index - 1]["token"])["code"] == "not_previewed"
    assert table("status")["date"] == "1999-03-01"
    assert links[0].record("advance", values, confirmed=kinds[index]["token"], key="tap")["ok"]
    assert table("status")["date"] == "1999-03-31"


@pytest.mark.parametrize("query", ["", "amount=x&unit=days", "amount=99999999&unit=years", "to=1999-02-01"])
def test_a_length_that_cannot_pass_is_refused_in_plain_words(links, query):
    answer = links[0].get(f"api/passing?{query}")
    assert (answer.status_code in (400, 409, 422), "--" in answer.json["message"]) == (True, False)


def test_only_a_storyteller_is_shown_it(links):
    assert links[1].get("api/passing?amount=1&unit=days").status_code == 403


def test_many_hunts_are_summed_up_with_the_botches_by_name(table):
    faces = {"Anna": "7,2", "Bela": "8,2", "Cora": "2,2", "Dirk": "1,2"}
    table("seat Ana")
    for name, dice in faces.items():
        table(f"add {name} --player Ana --blood 1 \n hunt {name} 2 --dice {dice} --points 2 --seat Ana")
    assert table("approve --all")["details"][0] == "Of 4 hunts, 2 find blood, 1 finds no prey, and 1 botches: Dirk"
