"""Each setting by itself, laid over the preset that has the other value."""

import tomllib
from pathlib import Path

import pytest

from tests.rules.checks import assert_shows, events, rolls

# The setting, and its value in v20 and in house.
PRESETS = [
    ("marking", "push-down", "overwrite"),
    ("excess", "carries", "stops"),
    ("full_track", "falls", "falls"),
    ("lethal_upgrades", False, True),
    ("full_aggravated", "incapacitated", "incapacitated"),
    ("soak_ones", "cancel", "cancel"),
    ("reflexive_healing", False, True),
    ("rest_blood", 5, 3),
    ("rest_extra_blood", 5, 5),
    ("rest_extra_willpower", 1, 0),
    ("rest_extra_limit", "none", 1),
    ("mend_blood", "none", 3),
    ("mend_willpower", 0, 1),
    ("empty_pool_torpor", True, False),
    ("hunger_torpor", "rest", "rest"),
    ("bleeding_from", 1, 1),
    ("offstage", "recovers", "recovers"),
    ("ghoul_vitae_nights", 30, 30),
    ("resist_successes", 5, 1),
    ("penalty_on", ["break-free"], ["break-free", "rotschreck", "frenzy"]),
    ("rises", "as-hurt", "as-hurt"),
    ("beyond_the_limit", ["celerity"], ["celerity"]),
]


def test_the_presets_differ_only_in_their_settings_and_their_torpor(table):
    v20 = tomllib.loads(table.text("rules"))
    table("rules house")
    house = tomllib.loads(table.text("rules"))
    assert [(key, v20[key], house[key]) for key, _, _ in PRESETS] == PRESETS
    assert {key for key in v20 if v20[key] != house[key]} <= {"extends", "torpor", *(row[0] for row in PRESETS)}


@pytest.mark.parametrize(
    ("rules", "sheet", "play", "expected"),
    [
        ("v20 --set marking=overwrite", "--track ///", "damage Vera 2 l", {"track": "XX/...."}),
        ("house --set marking=push-down", "--track ///", "damage Vera 2 l", {"track": "XX///.."}),
        ("v20 --set excess=stops", "", "damage Vera 9 a", {"state": "incapacitated"}),
        ("house --set excess=carries", "", "damage Vera 9 l", {"track": "**XXXXX", "state": "torpor"}),
        ("v20 --set full_track=upgrades", "--track ///////", "damage Vera 8 l", {"state": "torpor"}),
        ("v20 --set lethal_upgrades=true", "--track XXXXXX/", "damage Vera 3 l", {"track": "**XXXXX"}),
        ("house --set lethal_upgrades=false", "--track XXXXXX/", "damage Vera 3 l", {"track": "XXXXXXX"}),
        ("house --set full_aggravated=death", "", "damage Vera 7 a", {"state": "dead"}),
        ("house --set full_aggravated=death", "--track XXXXXXX", "damage Vera 7 l", {"state": "dead"}),
        ("v20 --set full_aggravated=death", "--track X", "damage Vera 6 a", {"state": "incapacitated"}),
        ("v20", "", "damage Vera 2 l --soak-dice 1,9", {"track": "XX....."}),
        ("v20 --set soak_ones=ignore", "", "damage Vera 2 l --soak-dice 1,9", {"track": "X......"}),
        ("v20", "", "fall Vera 20ft --sharp --dice 1,9 --soak 0", {"track": "......."}),
        ("v20 --set soak_ones=ignore", "", "fall Vera 20ft --sharp --dice 1,9 --soak 0", {"track": "X......"}),
        ("v20 --set soak_ones=ignore", "", "rotschreck Vera --dice 1,9,2", {"conditions": ["rotschreck"]}),
        ("v20 --set soak_ones=ignore", "", "shock Vera socket --soak-dice 1,2", {"track": "*......"}),
        ("v20 --set reflexive_healing=true", "", "damage Vera 2 l --heal 1", {"track": "X......", "blood": 9}),
        ("v20 --set rest_blood=2", "--track **", "rest Vera 2", {"blood": 3, "willpower": 4}),
        ("v20 --set rest_extra_blood=1", "--track ***", "rest Vera 3", {"blood": 3}),
        ("house --set rest_extra_willpower=2", "--track **", "rest Vera 2", {"blood": 2, "willpower": 3}),
        ("house --set rest_extra_limit=none", "--generation 6 --track ****", "rest Vera 4", {"blood": 12}),
        ("v20 --set mend_blood=4", "--track *", "mend Vera", {"track": ".......", "blood": 6, "willpower": 5}),
        ("house --set mend_willpower=3", "--track *", "mend Vera", {"blood": 7, "willpower": 2}),
        ("v20 --set empty_pool_torpor=false", "--blood 0", "damage Vera 7 l", {"state": "incapacitated"}),
        ("house --set empty_pool_torpor=true", "--blood 0", "damage Vera 7 l", {"state": "torpor"}),
        ("v20", "", "torpor Vera --cause hunger\nfeed Vera 1", {"state": "torpor"}),
        ("v20 --set hunger_torpor=until-fed", "", "torpor Vera --cause wounds\nfeed Vera 1", {"state": "torpor"}),
        ("v20 --set bleeding_from=3", "--kind mortal --track XX", "advance 3 days", {"track": "X......"}),
        ("v20 --set bleeding_from=3", "--kind mortal --track *XX", "night --yes", {"track": "*XXX..."}),
    ],
)
def test_a_setting_changes_its_own_rule(table, rules, sheet, play, expected):
    table(f"rules {rules}\nadd Vera {sheet}")
    assert_shows(table(play), **expected)


@pytest.mark.parametrize(
    ("rules", "line", "reason"),
    [
        ("house --set reflexive_healing=false", "damage Vera 1 l --heal 1", "reflexive healing"),
        ("v20 --set rest_extra_limit=0", "rest Vera 2", "at most 1"),
        ("house --set mend_blood=none", "mend Vera", "no mending"),
    ],
)
def test_a_setting_can_forbid_what_its_preset_allows(table, rules, line, reason):
    table(f"rules {rules}\nadd Vera --track **")
    assert reason in table.fails(line)


def test_torpor_until_fed_has_no_count_and_ends_without_a_roll_on_feeding(table):
    table("rules --set hunger_torpor=until-fed\nadd Vera --blood 0 --humanity 0")
    assert_shows(table("advance 1 years --yes"), cause="hunger", rises_on=None, nights_left=None)
    assert "only when fed" in table.fails("awaken Vera")
    assert_shows(table("feed Vera 2"), state="active", level="crippled", blood=2)


@pytest.mark.parametrize(
    ("change", "sheet", "play", "expected"),
    [
        ("levels.hurt.penalty=-3", "", "damage Vera 2 l", {"penalty": -3}),
        (
            'levels.bruised.bashing="2 hours"',
            "--kind mortal --track /",
            "advance 1 hours\nstatus",
            {"level": "bruised"},
        ),
        ("weapons.bullet.vampire=lethal", "", "damage Vera 2 bullet", {"track": "XX....."}),
        (
            """'soak.mortal.lethal=["stamina"]'""",
            "--kind mortal",
            "damage Vera 2 l --soak-dice 6,2",
            {"level": "bruised"},
        ),
        ("generations.13.pool=12", "", "spend Vera 1", {"blood": 11}),
        ("ghoul.pool=4", "--kind ghoul", "spend Vera 1", {"blood": 3}),
        ('torpor.7="5 days"', "", "torpor Vera --cause wounds", {"nights_left": 5}),
        ("fire.torch=9", "--fortitude 1", "fire Vera torch --soak-dice 8", {"level": "bruised"}),
        ("sunlight.direct.soak=4", "--fortitude 1", "sun Vera direct --soak-dice 4", {"level": "unhurt"}),
        ("cover.part=2", "", "fire Vera torch", {"level": "hurt"}),
        ("electricity.socket=3", "", "shock Vera socket --soak 0", {"level": "injured"}),
        ("falling.feet_per_die=5", "", "fall Vera 10ft --dice 6,6 --soak 0", {"level": "bruised"}),
        ("heat.celsius=60", "", "heat Vera 61C", {"level": "bruised"}),
        ("stake_levels=1", "", "stake Vera 1", {"staked": True}),
        ("drowning_levels=2", "--kind mortal", "drown Vera", {"level": "hurt"}),
        ("downtime_aggravated_nights=2", "--track ***", "advance 4 days --downtime", {"level": "bruised"}),
    ],
)
def test_every_table_is_data_that_the_rules_can_override(table, change, sheet, play, expected):
    table(f"rules --set {change}\nadd Vera {sheet}")
    assert_shows(table(play), **expected)


def test_every_difficulty_is_data_that_the_rules_can_override(table):
    table("add Vera\nadd Tom --kind mortal\nadd Otto\ntorpor Otto --until 1999-03-01\nstake Otto 3")
    for key, line, purpose in [
        ("soak", "damage Vera 1 b --roll-soak", "soak"),
        ("damage", "fall Vera 10ft", "damage"),
        ("stake", "stake Vera 0 --attack 1", "attack"),
        ("unstake", "unstake Otto --dice 10", "Strength"),
        ("awakening", "awaken Otto", "Awakening"),
        ("rotschreck", "rotschreck Vera", "Courage"),
        ("break_free_vampire", "break-free Vera", "Strength"),
        ("break_free_living", "break-free Tom", "Strength"),
    ]:
        assert rolls(table(f"rules v20 --set difficulty.{key}=4\n{line}"), purpose)[0]["difficulty"] == 4


def test_the_age_at_which_a_vampire_leaves_ash_is_data(table):
    table("rules --set ash_after_years=5\nadd Vera --embraced 1994")
    assert events(table("destroy Vera sword"), "FinalDeath")[0]["remains"] == "ash"


def test_a_file_starts_from_a_preset_and_is_never_needed_again(table):
    file = Path("ours.toml")
    file.write_text('extends = "house"\nrest_blood = 1\n')
    table("rules ours.toml")
    file.unlink()
    table("add Vera --track */\nrest Vera")
    assert_shows(table("damage Vera 1 lethal"), track="*X.....", blood=9)


def test_a_preset_replaces_everything_and_set_only_the_keys_that_it_names(table):
    table("rules --set rest_blood=1\nrules --set mend_blood=2")
    kept = tomllib.loads(table.text("rules"))
    table("rules v20")
    replaced = tomllib.loads(table.text("rules"))
    assert [(rules["rest_blood"], rules["mend_blood"]) for rules in (kept, replaced)] == [(1, 2), (5, "none")]


def test_a_change_of_rules_leaves_earlier_wounds_and_torpors_as_they_were(table):
    table("add Vera --track //\ndamage Vera 1 lethal\ntorpor Vera\nrules house")
    assert_shows(table("damage Vera 1 lethal"), track="XX/....", rises_on="1999-03-08")
