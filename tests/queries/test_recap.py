"""The recap: what it tells, in what words, and to whom."""

import re

import pytest

import vitae_ledger as v

COTERIE = """
    add "Lucian Vane" --player Sam --generation 10
    add "Zoë Marchetti" --player Ana --generation 8
    seat Sam
    seat Ana
    session "The docks"
"""
MISS, HIT = "--successes 0", "--successes 1 --soak 0 --damage"


@pytest.fixture
def story(prepare):
    return prepare(COTERIE)


def said(table, options=""):
    return [line["text"] for line in table(f"replay --brief {options}")["recap"]]


def tally(table, options):
    return {row.pop("name"): list(row.values())[1:] for row in table(f"replay --brief {options}")["tally"]}


def test_a_fight_is_one_line_with_its_sides_its_dead_and_its_entries(story):
    story(f"""
        add Ilse --secret
        scene "The pier"
        add Thug --count 3 --kind mortal
        initiative lucian zoe
        attack lucian thug1 blade {HIT} 9
        attack lucian thug2 blade {HIT} 9
        attack thug3 zoe fist {MISS}
        turn
        attack ilse zoe blade {HIT} 8
    """)
    fight, last = story("replay --brief --for-players")["recap"]
    assert fight["text"] == (
        "The pier: Lucian Vane and Zoë Marchetti fought three Thugs and someone unseen. "
        "Lucian killed two Thugs. Zoë fell into torpor."
    )
    assert fight["entries"] == [10, 11, 12, 13, 15]
    assert re.fullmatch(r"Zoë sleeps until \d+ March 1999\.", last["text"])
    assert "fought Ilse and three Thugs" in said(story)[0]


def test_fights_in_two_scenes_are_told_apart_however_they_are_interleaved(story):
    story("add Rat --npc \n add Bat --npc \n scene Roof --with zoe --with bat")
    story(f"attack lucian rat fist {MISS} \n attack bat zoe fist {MISS} \n attack rat lucian fist {MISS}")
    assert said(story) == ["Lucian Vane fought Rat.", "Roof: Bat attacked Zoë Marchetti."]
    assert said(story, "--in Roof") == ["Roof: Bat attacked Zoë Marchetti."]


def test_the_table_hears_only_what_it_was_told(story):
    story("add Marta --kind mortal --npc \n frenzy lucian --successes 0 --private \n drain lucian marta")
    story("embrace lucian marta \n note 'A plot' \n note 'Bells ring' --public")
    story("add Lodin --secret \n destroy lodin fire")
    assert said(story, "--for-players") == ["Marta died, and came back from the dead.", "Bells ring."]
    assert said(story) == [
        "Lucian Vane frenzied, and drained Marta to death. Lucian then Embraced Marta.",
        "Bells ring.",
        "Lodin met Final Death.",
        "Marta is hungry.",
    ]


def test_closed_sheets_keep_even_wounds_out_of_it(story):
    story("sheets closed \n damage lucian 8 lethal \n damage zoe 4 lethal")
    assert said(story, "--for-players") == []
    assert said(story, "--seat Ana") == ["Zoë Marchetti was hurt.", "Zoë is Wounded."]
    assert tally(story, "0-1 --seat Ana")["Lucian Vane"] == [None, None, None, None, 0, 0]


def test_only_a_thralls_own_player_and_the_storyteller_hear_how_deep_a_bond_is(story):
    story("spend lucian 9" + "\n feed lucian 1 --from zoe \n night" * 3 + "\n feed lucian 8")
    assert said(story) == said(story, "--seat Sam")
    assert said(story)[:3] == [
        "Lucian Vane drank from Zoë Marchetti (the first step of a blood bond).",
        "The next night, Lucian drank from Zoë again (the second step of a blood bond).",
        "The next night, Lucian became fully blood bound to Zoë.",
    ]
    assert not any("bo" in line for line in said(story, "--seat Ana"))


def test_an_overturned_ruling_is_told_in_the_game_session_that_overturned_it(story):
    story("damage zoe 8 lethal \n session \n dispute 7 'She dodged' --seat Ana \n note Rain --public")
    story("overturn 7 'Ana is right' --yes \n damage lucian 1 lethal \n undo")
    assert said(story, "1") == []
    assert said(story, "2 --for-players") == [
        "Rain.",
        'The blow that hit Zoë Marchetti was overturned: "Ana is right".',
    ]
    assert said(story, "1 --as-seen")[0] == "Zoë Marchetti fell into torpor."
    assert "It turned out that Zoë was not in torpor." in said(story, "2 --as-seen")
    assert tally(story, "1-2")["Zoë Marchetti"] == [0, 0, 0, 0, 1, 1]
    story("undo 11 --yes")
    assert not any("overturned" in line for line in said(story, "2"))


def test_a_flashback_is_told_in_the_game_session_that_played_it(story):
    story("add Rat --npc \n night \n night \n session \n scene Canal --with zoe --with rat --on 1999-03-02")
    story(f"attack zoe rat claws {HIT} 9 --in Canal")
    told = ["In a flashback to 2 March 1999 (Canal), Zoë Marchetti attacked and destroyed Rat."]
    assert (said(story, "1"), said(story, "2")) == ([], told)
    story("scene --end Canal --yes")
    assert said(story, "2") == told
    assert sum("destroyed" in line for line in said(story, "1-2")) == 1
    story("scene Plot --with zoe --on 1999-03-01 --private")
    assert ["Plot" in " ".join(said(story, f"2 --seat {seat}")) for seat in ("Ana", "Sam")] == [True, False]
    story("scene --end Plot --discard --yes")
    assert said(story, "2") == told


def test_what_is_put_into_the_past_is_told_in_its_place_under_the_present_name(story):
    story("note First --public \n night \n note Last --public \n stake zoe 3 --after 7 --yes \n set zoe --name Mina")
    assert said(story) == ["First.", "Mina was staked.", "Last.", "Mina is staked."]


@pytest.mark.parametrize(
    ("jump", "words"),
    [
        ("3 days", None),
        ("1 week", "A week"),
        ("10 days", "Ten nights"),
        ("3 months", "Three months"),
        ("20 years", "20 years"),
    ],
)
def test_only_a_long_jump_is_told(story, jump, words):
    story(f"advance {jump} --downtime")
    assert said(story) == ([f"{words} passed."] if words else [])


def test_the_tally_adds_up_a_range_and_is_left_out_of_one_game_session(story):
    story("spend zoe 3 \n feed zoe 2 \n damage zoe 2 lethal \n heal zoe \n torpor lucian \n session \n night \n night")
    figures = tally(story, "1-2")
    assert figures["Zoë Marchetti"] == [2, 6, 2, 0, 0, 0]
    assert figures["Lucian Vane"][3] == 2
    assert tally(story, "2") == {}
    assert re.search(r"^Zoë Marchetti +2 +6 +2 +0 +0 +0$", story.text("replay 1-2 --brief"), re.MULTILINE)
    assert "| Zoë Marchetti | 2 | 6 | 2 | 0 | 0 | 0 |" in story.text("replay 1-2 --brief --format markdown")
    assert "Zoë Marchetti</th><td>2</td><td>6</td>" in story.text("replay 1-2 --brief --format html")


def test_the_gravest_are_kept_and_plain_fights_are_counted(story):
    story("add Rat --npc \n add Victim --npc \n destroy victim fire")
    story(f"attack zoe rat fist {MISS} \n scene \n" * 20 + "note Dawn --public")
    lines = said(story)
    assert (len(lines), lines[0]) == (12, "Victim met Final Death.")
    assert lines[-2:] == ["Dawn.", "There were also eleven fights."]


def test_no_line_is_too_long_however_long_the_names_and_the_night(story):
    names = [f"{letter}{'a' * 20} {letter * 20}" for letter in "BCDEFGHIJKLMNOPQRSTUVW"]
    with v.Ledger(story.location) as ledger:
        chronicle = ledger.chronicle()
        actions = [*(v.Add(name, {"humanity": 1 + n % 9}) for n, name in enumerate(names)), v.Turn()]
        actions += [v.Damage(name, 9, "blade", attacker=names[0]) for name in names[2:]]
        actions += [v.Damage(names[1], 9, "claws", attacker=names[0]), v.Scene()]
        ledger.atomically(lambda: [chronicle.record(action) for action in actions])
        for _ in range(40):
            chronicle.record(v.Note("word\nand " * 100), public=True)
        for recap, most in (chronicle.recap(), 12), (chronicle.recap(whole=True), 30):
            assert len(recap.lines) == most
            assert all(len(line.text) <= 200 and "\n" not in line.text for line in recap.lines)
            told = " ".join(line.text for line in recap.lines)
            assert told.count("fought") == 1 and f"destroyed {names[1]}" in told and "fell into torpor" in told
        assert chronicle.replay(brief=True).recap == chronicle.recap().lines


def test_users_text_stays_text_in_a_document(story):
    story("add '<b>A|B</b>' \n note '# <script>{0}</script>' --public \n damage '<b>A|B</b>' 5 lethal")
    for form in ("markdown", "html"):
        shown = story.text(f"replay 0-1 --brief --format {form}")
        assert "&lt;script&gt;{0}" in shown and "<b>A" not in shown


def test_a_fight_has_all_who_are_seen_in_its_order_and_nobody_who_was_hurt_elsewhere(story):
    story("add Guard --count 2 --kind mortal \n add Lodin --secret \n initiative \n scene")
    story("add Rat --npc \n damage zoe 1 lethal --from rat \n damage lucian 1 lethal \n note 'Lodin waits' --public")
    assert said(story, "--for-players") == [
        "Lucian Vane, Zoë Marchetti and two Guards were in a fight.",
        "Rat attacked Zoë.",
        "Lucian was hurt.",
    ]
    assert said(story)[1:] == said(story, "--for-players")[1:]


def test_what_a_fights_line_has_no_room_for_runs_on_and_is_not_lost(story):
    story("add 'The Sheriff of Gary' --npc \n scene 'The opera' \n turn")
    story("add Policeman --count 4 --kind mortal \n stake lucian 3 --from sheriff \n frenzy zoe --successes 0")
    story("damage policeman1 9 blade --from zoe \n unstake lucian --successes 3")
    story("damage policeman2 9 blade --from lucian")
    story("damage policeman3 9 blade --from zoe \n damage sheriff 9 claws --from zoe")
    assert said(story)[:2] == [
        "The opera: Lucian Vane and Zoë Marchetti fought The Sheriff of Gary and three Policemen. "
        "Lucian was staked. Zoë frenzied, and killed two Policemen.",
        "Lucian was freed from the stake, and killed a Policeman. Zoë destroyed The Sheriff of Gary.",
    ]


def test_a_bond_is_told_as_it_stood_then_whatever_came_of_the_thrall_later(story):
    story("add Renfield --kind ghoul --npc \n spend renfield 1 \n feed renfield 1 --from zoe \n night \n session")
    story("spend renfield 1 \n feed renfield 1 --from zoe \n night \n session")
    story("spend renfield 1 \n feed renfield 1 --from zoe \n retire renfield")
    for session, words in enumerate(("the first step", "the second step", "fully blood bound"), 1):
        assert words in said(story, str(session))[0]


def test_a_fight_that_is_undone_with_a_reason_is_overturned_in_one_line(story):
    story(f"add Sheriff --npc \n attack sheriff zoe claws {HIT} 9 \n attack lucian sheriff blade {HIT} 3 \n session")
    story("dispute 8 'I had Celerity' --seat Ana \n undo --scene 8 --reason 'He was in Gary' --yes")
    told = [
        'Zoë Marchetti and Lucian Vane\'s fight with Sheriff in "The docks" was overturned: "He was in Gary".',
        "It turned out that Zoë was not dead.",
    ]
    assert said(story, "2") == said(story, "2 --for-players") == said(story, "2 --as-seen") == told
    assert said(story, "1-2") == told[:1]
    assert tally(story, "1-2")["Zoë Marchetti"][-2:] == [1, 1]
    story("undo 11 --yes")
    assert said(story, "2") == told
    story("undo 12 --yes")
    assert not any("overturned" in line or "turned out" in line for line in said(story, "2"))


def test_an_undo_is_told_only_with_a_reason_and_of_a_deed(story):
    story("spend zoe 1 \n undo --reason Typo \n damage zoe 1 lethal \n undo")
    assert said(story) == []
    story("add Marta --kind mortal --npc \n drain lucian marta \n undo --reason 'Lucian held back'")
    story("add Rat --npc \n damage zoe 1 lethal --from rat \n undo --reason Dodged")
    story("session \n fire zoe torch --soak 0 \n undo --session 2 --reason 'A dream' --yes")
    assert said(story, "1-2") == [
        'The draining of Marta was overturned: "Lucian held back".',
        'Rat\'s attack on Zoë Marchetti was overturned: "Dodged".',
        'A whole game session was overturned: "A dream".',
    ]


def test_the_table_hears_that_someone_lives_though_the_reason_is_kept_from_it(story):
    story(f"add Ilse --secret \n attack ilse zoe claws {HIT} 9 \n session \n undo 8 --reason 'Ilse was away' --yes")
    assert said(story, "--for-players") == ["It turned out that Zoë Marchetti was not dead."]


def test_drinks_from_one_regnant_are_told_together_and_once(story):
    story("add Lodin --npc \n spend lucian 4 \n spend zoe 4 \n feed lucian 1 --from lodin \n feed zoe 1 --from lodin")
    story("night \n feed zoe 1 --from lodin \n feed zoe 1 --from lodin")
    assert said(story)[:2] == [
        "Lucian Vane and Zoë Marchetti drank from Lodin (the first step of a blood bond).",
        "The next night, Zoë drank from Lodin again (the second step of a blood bond).",
    ]


def test_a_jump_keeps_its_length_when_something_is_put_inside_it_or_an_aside_comes_first(story):
    story("damage zoe 1 lethal \n session \n undo 7 --reason No \n advance 3 weeks --downtime")
    story("note Rain --public --on 1999-03-06 --yes")
    assert [line for line in said(story) if "passed" in line] == ["Three weeks passed."]


def test_a_death_that_only_followed_from_an_undone_wound_is_taken_back_aloud(story):
    story("add Marta --kind mortal --npc \n damage marta 5 lethal \n damage marta 4 lethal \n session \n undo 8 --yes")
    assert said(story, "2")[0] == "It turned out that Marta was not dead."


@pytest.mark.parametrize("blow", ["damage zoe 3 lethal --soak 3", "stake zoe 3 --successes 0"])
def test_a_blow_that_left_no_mark_is_no_wound(story, blow):
    story(blow)
    assert said(story) == said(story, "--for-players") == []


@pytest.mark.parametrize(
    ("blows", "told"),
    [
        (
            "lucian prince, zoe sheriff, prince sheriff",
            "Lucian Vane, Zoë Marchetti, Prince and Sheriff were in a fight.",
        ),
        ("lucian zoe, prince sheriff", "Zoë Marchetti, Lucian Vane, Sheriff and Prince were in a fight."),
        ("lucian prince, zoe sheriff", "Lucian Vane and Zoë Marchetti attacked Prince and Sheriff."),
        ("lucian prince, sheriff prince", "Lucian Vane and Sheriff attacked Prince."),
    ],
)
def test_sides_are_named_only_where_the_blows_show_them(story, blows, told):
    story("add Prince --npc \n add Sheriff --npc")
    story("\n".join(f"attack {pair} fist {HIT} 1" for pair in blows.split(", ")))
    assert said(story) == [told]


def test_one_who_only_stood_in_the_order_is_put_on_no_side_of_others_quarrel(story):
    story(f"add Prince --npc \n add Sheriff --npc \n initiative \n attack prince sheriff fist {MISS}")
    assert said(story) == ["Sheriff fought Prince."]


def test_nights_in_torpor_are_a_dash_for_one_who_cannot_know_when_they_began(story):
    story("add Prince --npc --onstage --blood 1 \n advance 30 days -y \n session \n advance 2 days -y \n session")
    assert [tally(story, f"1-2 {seat}")["Prince"][3] for seat in ("", "--seat Sam")] == [24, None]
    assert [tally(story, f"2-3 {seat}")["Prince"][3] for seat in ("", "--seat Sam")] == [2, 2]


@pytest.mark.parametrize(
    "late", ["approve --all -y", "damage zoe 9 aggravated --on 1999-03-01 -y", "damage zoe 9 aggravated --after 6 -y"]
)
def test_a_death_that_is_put_into_an_earlier_game_session_is_told_in_the_one_that_did_that(story, late):
    story(f"damage zoe 9 aggravated --seat Ana \n night \n session \n {late}")
    assert said(story) == said(story, "--for-players") == ["It turned out that Zoë Marchetti had met Final Death."]
    assert said(story, "1-2") == ["On 1 March 1999, Zoë Marchetti met Final Death."]
    story("undo -y")
    assert not any("Final Death" in line for line in said(story))


def test_a_flashback_tells_the_rising_of_one_whom_it_left_in_torpor(story):
    story("advance 3 weeks --downtime \n session \n scene Crypt --with zoe --on 1999-03-03")
    story("damage zoe 8 lethal --in Crypt \n scene --end Crypt --wake -y")
    told = ["In a flashback to 3 March 1999 (Crypt), Zoë Marchetti fell into torpor, and later rose again."]
    assert said(story) == said(story, "--for-players") == told


def test_a_torpor_of_long_ago_is_not_told_or_tallied_as_tonights(story):
    story("add Prince --npc \n torpor prince --cause wounds --since 1949-03-01")
    assert said(story, "0-1")[0] == "Prince had been in torpor since 1 March 1949."
    assert tally(story, "0-1")["Prince"][2] == 0
    assert "1949" not in " ".join(said(story, "0-1 --for-players"))


def test_a_discarded_flashback_is_no_overturned_ruling(story):
    story("night \n scene Crypt --with zoe --on 1999-03-01 \n damage zoe 2 lethal --in Crypt")
    story("scene --end Crypt --discard --reason 'Only a dream' -y")
    assert said(story, "0-1") == []
    assert tally(story, "0-1")["Zoë Marchetti"][-1] == 0


def test_a_source_that_is_no_character_attacks_nobody(story):
    story("damage zoe 1 lethal --from 'a {falling} beam' \n damage lucian 12 aggravated --from 'the sun'")
    assert said(story) == ["Zoë Marchetti was hurt by a {falling} beam.", "Lucian Vane was destroyed by the sun."]


def test_as_seen_blood_that_a_correction_gives_back_is_no_gain(story):
    story("night \n session \n damage zoe 8 lethal --on 1999-03-01 -y")
    assert tally(story, "1-2 --as-seen")["Zoë Marchetti"][:3] == [0, 1, 7]


@pytest.mark.parametrize(("opening", "title"), [("note Fog", "The docks"), ("scene 'The pier'", "The pier")])
def test_an_overturned_fight_goes_by_its_title_and_its_sides(story, opening, title):
    story(f"{opening} \n add Thug --count 2 --kind mortal \n initiative")
    story(f"attack thug1 lucian fist {MISS} \n attack lucian thug1 fist {MISS} \n session")
    story("undo --scene 10 --reason Warned -y")
    told = [f'Lucian Vane and Zoë Marchetti\'s fight with two Thugs in "{title}" was overturned: "Warned".']
    assert said(story) == said(story, "--for-players") == told


def test_a_stated_bond_is_told_to_those_who_read_its_step_and_is_no_drink(story):
    story("add Ilse --npc \n bond zoe ilse 2 \n night \n bond ilse lucian 3 \n night \n bond zoe ilse 0")
    bound, freed = (
        "Zoë Marchetti was at the second step of a blood bond to Ilse.",
        "Zoë was free of any blood bond to Ilse.",
    )
    assert said(story) == [
        bound,
        "The next night, Ilse was fully blood bound to Lucian Vane.",
        f"The next night, {freed}",
    ]
    assert said(story, "--seat Ana") == [bound, f"Two nights later, {freed}"]
    assert said(story, "--seat Sam") == said(story, "--for-players") == []


def test_a_stated_bond_counts_towards_the_next_drink(story):
    story("bond zoe lucian 2 \n night \n feed zoe 1 --from lucian")
    assert said(story)[-1].endswith("Zoë became fully blood bound to Lucian.")


@pytest.mark.parametrize(
    ("line", "ruling"),
    [
        ("bond zoe lucian 3", "The ruling on Zoë Marchetti's blood bond"),
        (f"attack lucian zoe smg --maneuver burst --maneuver head {HIT} 1", "Lucian Vane's attack on Zoë Marchetti"),
    ],
)
def test_an_overturned_bond_or_maneuver_is_told_as_a_ruling(story, line, ruling):
    story(f"{line} \n undo --reason Misheard")
    assert said(story) == said(story, "--for-players") == [f'{ruling} was overturned: "Misheard".']


def test_only_a_botched_hunt_is_told_and_all_hunted_blood_is_counted(story):
    story("spend zoe 5 \n hunt zoe 3 --successes 1 --points 4 \n hunt zoe 3 --successes 0")
    assert said(story) == []
    assert tally(story, "0-1")["Zoë Marchetti"][:2] == tally(story, "0-1 --seat Ana")["Zoë Marchetti"][:2] == [4, 5]
    story("hunt lucian 2 --dice 1,2")
    assert said(story) == said(story, "--for-players") == ["Lucian Vane botched a hunt."]


def test_a_steady_month_is_a_long_jump_in_which_nothing_is_gained_or_spent(story):
    story("advance 2 weeks --steady \n night --steady \n advance --to 1999-04-01 --steady")
    assert said(story) == ["A month passed."]
    assert tally(story, "0-1")["Lucian Vane"][:2] == [0, 0]


def test_a_delay_is_no_new_squaring_up_but_a_first_total_is_one(story):
    story("add Rat --npc")
    first = story("initiative lucian rat --total 9")["entry"]
    story(f"attack lucian rat fist {MISS} \n initiative lucian --total 2")
    for viewer in ("", "--for-players"):
        assert [line["entries"] for line in story(f"replay --brief {viewer}")["recap"]] == [[first, first + 1]]
