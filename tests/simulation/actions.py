"""Random actions of every kind, weighted so that characters live long enough to be interesting."""

import datetime

import vitae_ledger as v

START = datetime.date(1999, 1, 30)
NAMES = ["Ada", "Bram", "Cato", "Dara", "Eli"]
PLAYERS = {"Bram": "Ana", "Cato": "Sam"}
SCENES = ["Docks", "Docks", "Elysium"]
SETTINGS = {
    "marking": ["push-down", "overwrite"],
    "excess": ["carries", "stops"],
    "full_track": ["falls", "upgrades"],
    "lethal_upgrades": [True, False],
    "full_aggravated": ["incapacitated", "death"],
    "soak_ones": ["cancel", "ignore"],
    "reflexive_healing": [True, False],
    "rest_blood": [1, 3, 5],
    "rest_extra_limit": ["none", 1],
    "mend_blood": ["none", 3],
    "empty_pool_torpor": [True, False],
    "hunger_torpor": ["rest", "until-fed"],
    "bleeding_from": [1, 3],
    "offstage": ["recovers", "holds"],
    "ghoul_vitae_nights": ["none", 3, 30],
    "downtime_aggravated_nights": [2, 5],
    "resist_successes": [1, 3, 5],
    "penalty_on": [[], ["break-free"], ["soak", "frenzy", "rotschreck"]],
    "rises": ["as-hurt", "crippled"],
    "initiative": ["each-turn", "once"],
    "drink_per_turn": [1, 3],
    "weapons": [
        {"claws": {"armor": True}},
        {"knife": {"difficulty": 10}},
        {"knife": {"difficulty": 3, "dice": 4}},
        {"knife": {"attribute": "strength"}},
    ],
    "maneuvers": [
        {"lunge": {"fits": ["melee", "fist"], "damage": 2, "at_least": "lethal"}},
        {"burst": {"fits": ["smg"], "harder": 3}},
        {"flank": {"accuracy": 4, "stakes": True}},
    ],
    "kinds": [
        {"mortal": {"blood": "boxes"}},
        {"werewolf": {"boxes": ["bruised", "mauled"], "regeneration": {"turn": 2}}},
        {"ghoul": {"regeneration": {"turn": 1, "dusk": 1}}},
    ],
}
TRAITS = {
    "kind": ["vampire", "vampire", "vampire", "vampire", "ghoul", "mortal", "werewolf"],
    "generation": [6, 8, 10, 13, 14, 15],
    "humanity": [0, 6, 7, 9, 10, 10],
    "stamina": [0, 1, 3, 5],
    "fortitude": [0, 1, 3],
    "willpower": [1, 5, 9],
    "armor": [0, 3],
    "extra_boxes": [[], ["bruised"], ["hurt", "mauled"]],
    "embraced": [1850, 1990],
    "npc": [True, False],
    "secret": [True, False],
    "offstage": [True, False],
    "self_control": [1, 5],
    "boxes": [[], ["bruised", "wounded"]],
    "dexterity": [0, 4],
    "celerity": [0, 2],
    "potence": [0, 2],
    "melee": [1, 4],
    "armor_penalty": [0, 1, 3],
    "clan": ["", "Brujah"],
    "path": ["", "Path of Night"],
}
# Each weapon, with the maneuvers that may be tried with it.
ARMS = {
    **dict.fromkeys(("fist", "knife", "claws", "stake", "clinch", "bite"), ("flank", "rear", "lunge")),
    **dict.fromkeys(("pistol", "smg"), ("burst", "auto", "head")),
    "crossbow": ("heart", "head"),
}
KINDS_OF_TIME = [{}, {}, {}, {"downtime": True}, {"steady": True}, {"steady": True}]


def some(rng, choices, most):
    return {key: rng.choice(choices[key]) for key in rng.sample(sorted(choices), rng.randint(1, most))}


def newcomer(rng, name):
    traits = some(rng, TRAITS, 4) | {"kind": rng.choice(TRAITS["kind"])}
    blood = rng.choice([None, None, 0, 2]) if traits["kind"] in ("vampire", "ghoul") else None
    return v.Add(name, traits, blood=blood)


def random_attack(rng, who, target):
    pick = rng.choice
    weapon = pick([*ARMS, "knife", "knife"])
    defense = pick([
        {}, {}, {}, {"dodge": True}, {"defense_pool": 3}, {"defense": 1}, {"parry": True}, {"undefended": True},
        {"parry": True, "defense_difficulty": 4},
    ])  # fmt: skip
    dice = pick([{}, {}, {"pool": 6}, {"pool": 6}, {"attack_bonus": 3}, {"attack_bonus": -1, "attack_specialty": True}])
    return v.Attack(
        who,
        target,
        weapon,
        maneuvers=tuple(rng.sample(ARMS[weapon], pick([0, 0, 1, 2]))),
        roll=pick([None, None, 0, 2]),
        willpower=rng.random() < 0.2,
        damage=pick([None, None, 5]),
        soak=pick([None, None, 0]),
        **defense | dice,
    )


def random_request(rng, who, other):
    """What a player may ask for, and a little that they may simply do."""
    return rng.choice([
        v.Feed(who, rng.randint(1, 4)), v.Feed(who, 1), v.Feed(who, 2, other), v.Attack(who, other, "knife"),
        v.Damage(who, rng.randint(1, 9), "blade"), v.Spend(who, 1), v.Hunt(who, 6), v.Defend(who),
        v.Attack(who, other, "smg", maneuvers=("burst",), willpower=True),
    ])  # fmt: skip


def random_action(rng, names):
    """`names` are those in play. The rules may well refuse what comes out."""
    pick, number = rng.choice, rng.randint
    who, other = pick(names or NAMES), pick(names or NAMES)
    soak = pick([None, None, 0, 1, "roll"])
    roll = pick([None, None, 0, 1])
    date = START + datetime.timedelta(number(0, 60))
    cover = pick(["part", "part", "half"])
    weapon = pick(["bashing", "lethal", "lethal", "bullet", "claws"])
    scene, also = pick(SCENES), pick([(), (), (), (other,)])
    lasts, gives = pick([1, 2, 3, "scene", "night", None]), pick([{}, {"stamina": 2}, {"dexterity": -3, "armor": 1}])
    weighted = [
        (3, newcomer(rng, pick(NAMES))),
        (1, v.Add("Thug", {"kind": pick(TRAITS["kind"])}, count=number(1, 2), scene=pick(["", "", scene]))),
        (1, v.Import((v.Sheet(who, some(rng, TRAITS, 2), blood=0), v.Sheet("Fay")), update=pick([True, False]))),
        (3, v.SetTraits(who, some(rng, TRAITS, 2))),
        (1, v.SetTraits(who, {"name": pick(NAMES)})),
        (0.5, v.SetTraits(who, stay=True)),
        (1, v.Retire(who)),
        (2, v.Adjust(who, pick([None, "", "XX/", "*XXXXXX"]), pick([None, 0, 2]), alive=True)),
        (12, v.Damage(who, number(0, 6), weapon, soak=soak, heal=pick([0, 0, 0, 0, 1]))),
        (2, v.Damage(who, number(1, 4), weapon, soak=soak, also=also)),
        (1, v.Damage(who, 3, weapon, soak="roll", also=also, soak_difficulty=pick([None, 4]), specialty=True)),
        (5, v.Heal(who, pick([1, 2, "all"]), acting=rng.random() < 0.1)),
        (3, v.Rest(who, number(1, 2))),
        (2, v.Mend(who, pick([None, 1]))),
        (2, v.Treat(who, pick(["first-aid", "medical", "hospital"]))),
        (5, v.Spend(who, number(1, 4), pick(["blood", "blood", "willpower"]))),
        (1, v.Spend(who, number(1, 3), purpose=pick(["Celerity", ""]), over_limit=pick([True, False]))),
        (2, v.Drain(who, other, pick([None, None, 2]))),
        (3, v.Embrace(who, other)),
        (4, v.Diablerize(who, other, number(1, 2))),
        (7, v.Feed(who, number(1, 8), pick([None, other]))),
        (3, v.Hunt(who, number(1, 8), points=pick([None, None, 3]), willpower=rng.random() < 0.2, roll=roll)),
        (5, v.SetBond(who, other, number(0, 3))),
        (1, v.Regain(who, 2)),
        (2, v.Buff(who, pick(["stamina", "strength"]), pick([1, 1, 4]), over_limit=pick([True, False]))),
        (2, v.Stake(who, number(2, 4), attack=pick([None, 6]), soak=soak)),
        (2, v.Unstake(who, strength=pick([None, 3]))),
        (2, v.EnterTorpor(who, pick([None, "wounds", "hunger"]), pick([None, START]), pick([None, None, date]))),
        (6, v.Awaken(who, roll, force=rng.random() < 0.2)),
        (0.3, v.Destroy(who, "a blade")),
        (1, v.Fire(who, pick(["candle", "torch"]), cover, turns=number(1, 3), soak=soak, also=also)),
        (1, v.Sun(who, pick(["faint", "direct", "moon"]), cover, pick([True, False]), also=also)),
        (0.5, v.Heat(who, pick([90, 120]), "C")),
        (1, v.Shock(who, pick(["socket", "fence"]), turns=number(1, 3))),
        (0.5, v.BreakFree(who, roll)),
        (1, v.Fall(who, pick([5, 35, 120]), "ft", pick([True, False]))),
        (0.5, v.Drown(who, number(1, 3))),
        (1.5, v.Rotschreck(who, roll)),
        (1.5, v.Frenzy(who, roll, pick([None, 4]))),
        (1, v.Condition(who, pick(["paralyzed", "cold", "frenzy"]), clear=pick([True, False]))),
        (2, v.Condition(who, pick(["paralyzed", "dazed", "frenzy"]), lasts=lasts, gives=gives)),
        (1, v.Heal(who, pick([1, "all"]), free=True, aggravated=pick([True, False]))),
        (2, v.Spend(who, 1, *pick([("blood", "Celerity"), ("blood", "Potence"), ("willpower", "pain")]))),
        (10, random_attack(rng, who, other)),
        (1, v.Roll(who, number(1, 6), willpower=pick([True, False]), reflexive=pick([True, False]), roll=roll)),
        (3, v.Initiative(scene=pick(["", "", scene]))),
        (2, v.Initiative((who, *also), pick([None, None, (5,)]))),
        (2.5, v.Defend(who, pick(["dodge", "parry", "none"]))),
        (1, v.Initiative((who, *also), total=number(0, 15))),
        (0.5, v.Initiative(out=(who,))),
        (7, v.Turn()),
        (3, v.Scene()),
        (3, v.Scene(scene, cast=(who, *also))),
        (3, v.Turn(scene)),
        (2, v.Join(who, pick(["", scene]))),
        (1.5, v.Scene(end=scene)),
        (2, v.Session()),
        (1, v.Note("A dream", pick([None, who]))),
        (6, v.Night(steady=rng.random() < 0.2)),
        (4, v.Advance(number(1, 30), pick(["hours", "days"]), **pick(KINDS_OF_TIME))),
        (0.8, v.Advance(1, "months", **{pick(["downtime", "steady"]): True})),
        (1, v.Advance(to=date)),
        (2, v.ChangeRules(settings=some(rng, SETTINGS, 3))),
    ]
    return rng.choices([action for _, action in weighted], [weight for weight, _ in weighted])[0]
