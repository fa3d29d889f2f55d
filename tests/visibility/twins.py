"""Pairs of random chronicles that differ only in what the player Ana may not see."""

import datetime
import random
import re

import msgspec

import vitae_ledger as v

START = datetime.date(1999, 3, 1)
SEEN = ["Zoë", "Lucian"]
CLOSED = ["Sheriff", "Harpy"]
SECRET_NAMES = (["Lodin", "Helena"], ["Mithras", "Odile"])


class Twins:
    """Each step records one entry in both chronicles. `ids` of characters are the same in both."""

    def __init__(self, ledgers, seed):
        self.rng, self.own_rngs = random.Random(seed), [random.Random(f"{seed}/{side}") for side in (0, 1)]
        self.ledgers, self.shared, self.hidden = ledgers, [], []
        for ledger in ledgers:
            ledger.begin("Twins", date=START, author="st")
        self.chronicles = [ledger.chronicle() for ledger in ledgers]
        self.both(lambda side, rng: (v.Add("Zoë", {"player": "Ana", "humanity": 10}), {}))
        self.both(lambda side, rng: (v.Add("Lucian", {"player": "Sam"}), {}))
        for name in CLOSED:
            self.both(lambda side, rng, name=name: (v.Add(name, self.closed_traits(rng)), {}))
        for index in (0, 1):
            self.both(lambda side, rng, i=index: (v.Add(SECRET_NAMES[side][i], {"secret": True, "npc": True}), {}))
        for name in ("Ana", "Sam"):
            self.both(lambda side, rng, name=name: (v.Seat(name), {}))

    @staticmethod
    def closed_traits(rng):
        return {
            "npc": True,
            "generation": rng.randint(6, 9),
            "courage": rng.randint(1, 5),
            "path": f"Path {rng.random()}",
            "clan": f"Clan {rng.random()}",
            # Their sum is the same, since the order of a fight is seen.
            **dict(zip(("dexterity", "wits"), rng.choice([(1, 4), (2, 3), (4, 1)]), strict=True)),
            **{trait: rng.randint(0, 4) for trait in ("stamina", "strength", "melee", "athletics", "potence")},
        }

    def both(self, move, seat=None):
        """Records the move on each side, or on neither if either refuses it. Returns its number."""
        seed, outcomes = str(self.rng.random()), []

        def record(side):
            action, options = move(side, self.own_rngs[side])
            chronicle = self.chronicles[side]
            if seat:
                outcomes.append(chronicle.as_seat(seat).record(action, **options))
            else:
                outcomes.append(chronicle.record(action, **{"author": "st", "yes": True, "seed": seed} | options))

        try:
            self.ledgers[0].atomically(lambda: (record(0), self.ledgers[1].atomically(lambda: record(1))))
        except (v.Refusal, v.BadInput):
            return None
        if seat == "Ana":
            assert scrubbed(outcomes[0]) == scrubbed(outcomes[1])
        return outcomes[0].entry

    def play(self, steps):
        moves = [self.in_sight, self.out_of_sight, self.by_a_player, self.correct, self.in_the_past, self.ask]
        moves += [self.in_private, self.secret_in_the_past]
        for _ in range(steps):
            self.rng.choices(moves, [5, 5, 2, 2, 4, 1, 3, 1])[0]()

    def in_sight(self):
        pick, number = self.rng.choice, self.rng.randint
        who, closed, levels, attacker = pick(SEEN), pick(CLOSED), number(1, 3), number(0, 1)
        same = pick([
            v.Heal(who), v.Spend(who, 1, purpose="Auspex"), v.Feed(who, 3), v.Turn(), v.Scene("Elysium"), v.Session(),
            v.Night(), v.Advance(3, "days", downtime=True), v.Fire(who, "candle"), v.Frenzy(who), v.EnterTorpor(who),
            v.Awaken(who, force=True), v.Condition(who, "cold", clear=pick([True, False])), v.Stake(closed, 3),
            v.Unstake(closed), v.Scene("Docks", cast=(who,)), v.Turn(scene="Docks"), v.Scene(end="Docks"),
            v.Initiative((who, closed)), v.Initiative(), v.Initiative(out=(closed,)), v.Roll(who, 4, purpose="hunting"),
            v.Attack(*self.rng.sample(SEEN, 2), "knife", dodge=True), v.Heal(who, free=True), v.Turn(),
            v.Condition(who, "slowed", lasts=2, gives={"dexterity": -1}), v.Spend(who, 1, purpose="Celerity"),
            v.Hunt(who, 4), v.Defend(who, "parry"), v.Initiative((who, closed), total=3), v.Night(steady=True),
            v.SetBond(who, pick([*SEEN, closed]), number(0, 3)), v.SetTraits(who, {"clan": "Brujah"}),
            v.Attack(*self.rng.sample(SEEN, 2), "smg", maneuvers=("burst",), parry=True),
        ])  # fmt: skip

        def soaked_differently(side, rng):
            soak = rng.randint(0, 2)
            return v.Damage(closed, levels + soak, rng.choice(["blade", "axe"]), soak=soak), {"reason": str(soak)}

        def blast(side, rng):
            return v.Damage(who, 1, "blade", also=tuple(SECRET_NAMES[side][: rng.randint(0, 2)])), {}

        def attacked_from_hiding(side, rng):
            unseen = SECRET_NAMES[side][attacker] if levels > 1 else closed
            pool = rng.randint(1, 5)
            return v.Attack(unseen, who, "knife", roll=(9,) * pool, pool=pool, damage=levels, soak=0), {}

        def attack_on_the_closed(side, rng):
            defense = rng.randint(0, 3)
            return v.Attack(who, closed, "knife", roll=0, defense=(8,) * defense, defense_pool=defense, damage=0), {}

        def attack_on_the_secret(side, rng):
            target = rng.choice(SECRET_NAMES[side])
            return v.Attack(who, target, "knife", roll=1, damage=1), {"reason": str(rng.random())}

        moves = [
            lambda side, rng: (same, {"note": f"aside {rng.random()}"}),
            lambda side, rng: (v.Damage(who, levels, "blade", attacker=SECRET_NAMES[side][attacker]), {}),
            lambda side, rng: (v.Spend(who, 1, purpose=f"plot {rng.random()}"), {"private": True}),
            lambda side, rng: (v.Scene(f"Chez {SECRET_NAMES[side][0]}"), {}),
            soaked_differently,
            blast,
            attacked_from_hiding,
            attack_on_the_closed,
            attack_on_the_secret,
        ]
        self.shared.append(self.both(self.rng.choices(moves, [16, 1, 1, 1, 2, 1, 2, 1, 1])[0]))

    def out_of_sight(self, **where):
        def move(side, rng):
            secret, closed, who = rng.choice(SECRET_NAMES[side]), rng.choice(CLOSED), rng.choice(SEEN)
            action, options = rng.choice([
                (v.Note(f"plot {rng.random()}", rng.choice([None, who, secret])), {}),
                (v.Condition(who, rng.choice(["cold", "poisoned"])), {"private": True}),
                (v.Damage(who, 1, "blade", soak=1), {"private": True}),
                (v.Damage(secret, rng.randint(1, 2), "blade", attacker=who), {}),
                (v.Spend(secret, 1, purpose="Dominate"), {}),
                (v.Feed(secret, 1, closed), {}),
                (v.Spend(closed, 1, "willpower"), {}),
                (v.SetTraits(closed, {"self_control": rng.randint(1, 5)}), {}),
                (v.Regain(closed, 1), {}),
                (v.Attack(secret, closed, "fist", roll=0, dodge=True, damage=0), {}),
                (v.Roll(rng.choice([secret, closed]), rng.randint(1, 9)), {}),
                (v.Condition(who, "marked", lasts=rng.choice([1, 3, "night"])), {"private": True}),
                (v.Scene(f"Lair {rng.random()}", cast=(secret,)), {}),
                (v.Hunt(rng.choice([secret, closed]), rng.randint(1, 9)), {}),
                (v.SetBond(*rng.choice([(who, secret), (secret, who), CLOSED]), rng.randint(0, 3)), {}),
                (v.SetBond(*rng.sample(SEEN, 2), rng.randint(0, 3)), {"private": True}),
                (v.SetTraits(closed, {"clan": f"Clan {rng.random()}"}), {}),
                (v.ChangeRules(settings={"maneuvers": {f"{secret} feint": {"accuracy": 1}}}), {"private": True}),
            ])  # fmt: skip
            return action, options | where

        self.hidden.append(self.both(move))

    def by_a_player(self):
        pick = self.rng.choice
        entry, guess = self.rng.randint(1, self.chronicles[0].entries), pick([*CLOSED, "Lodin", "Odile"])
        action = pick([
            v.Spend("Zoë", 1), v.Feed("Zoë", 1), v.Feed("Zoë", 30, guess), v.Dispute(entry, "Was it Lodin?"), v.Undo(),
            v.Damage("Zoë", 1, "fist", attacker=guess), v.Condition("Zoë", "cold", clear=True),
            v.Attack("Zoë", guess, "knife", roll=0, defense=(6, 7), soak=9), v.Attack("Zoë", guess, "stake", roll=(9,)),
            v.Attack(guess, "Zoë", "fist"), v.Initiative((guess,)), v.Roll("Zoë", 3, roll=2),
            v.Hunt("Zoë", 4), v.Defend(pick(["Zoë", guess])), v.Initiative((pick(["Zoë", guess]),), total=0),
            v.Attack("Zoë", guess, "knife", maneuvers=(pick(["lodin feint", "odile", "rear"]),), roll=0),
        ])  # fmt: skip
        refusals = [refusal_of(chronicle, action) for chronicle in self.chronicles]
        assert refusals[0] == refusals[1]
        self.both(lambda side, rng: (action, {}), seat="Ana")
        self.both(lambda side, rng: (v.Note(f"Sam's plan {rng.random()}"), {}), seat="Sam")

    def in_a_fight(self):
        """In one chronicle someone attacks or defends in private, where the other has only a note."""
        pick, first = self.rng.choice, self.chronicles[0]
        (who, other), entry = self.rng.sample(SEEN, 2), self.rng.randint(max(10, first.entries - 8), first.entries + 1)
        there = pick([{}, {"scene": "Docks"}]) if "Docks" in first.scenes else {}
        where = pick([there, there, {"after": entry}])
        miss = v.Attack(who, other, "fist", roll=0, **{pick(["dodge", "undefended"]): True})

        def in_private(side, rng):
            unseen = [v.Defend(rng.choice(SEEN), rng.choice(["dodge", "parry", "none"])), miss]
            return v.Note("plot") if side else rng.choice(unseen), {"private": True} | where

        if self.rng.random() < 0.4:
            self.hidden.append(self.both(in_private))
            return
        turn = v.Turn(there.get("scene", ""))
        weighted = [
            (4, miss, where), (3, v.Defend(who, pick(["dodge", "parry"])), where), (2, turn, {}),
            (1, v.Turn(), {"after": entry}), (2, v.Initiative(scene=turn.scene), {}),
            (2, v.Scene("Docks", tuple(pick([SEEN, [who]]))), {}), (3, v.Join(who, pick(["", "Docks"])), {}),
            (0.5, v.Scene(end="Docks"), {}), (0.4, v.Night(keep_scenes=True), {}),
        ]  # fmt: skip
        if known := [number for number in self.shared if number][-6:]:
            weighted += [(2, v.Undo(pick(known)), {}), (1, v.Hide((pick(known),)), {})]
            weighted += [(1, turn, {"replace": pick(known)})]
        move = self.rng.choices(weighted, [weight for weight, _, _ in weighted])[0][1:]
        self.shared.append(self.both(lambda side, rng: move))

    def ask(self):
        """A request that is approved on a later night, or that lapses."""
        pick = self.rng.choice
        action = pick([v.Feed("Zoë", 1), v.Attack("Zoë", "Lucian", "fist", roll=0)])
        number = self.both(lambda side, rng: (action, {}), seat="Ana")
        self.out_of_sight()
        for later in pick([
            [v.Night(), v.Approve(number or 1)], [v.Scene(), v.Undo()], [v.Night(), v.Approve(all=True)],
            [v.SetTraits("Zoë", {"player": "Sam"}), v.Undo()],
        ]):  # fmt: skip
            self.both(lambda side, rng, later=later: (later, {}))

    def in_the_past(self):
        """Canal is in sight. The other scene has only secret characters, and a title that differs."""
        pick, first = self.rng.choice, self.chronicles[0]
        night = START + datetime.timedelta(self.rng.randint(0, max(0, (first.status().date - START).days - 1)))
        lairs, there = ("Crypt", "Cathedral"), {"scene": "Canal"}
        if not any(scene.title == "Canal" for scene in first.status().scenes):
            self.both(lambda side, rng: (v.Night(), {}))
            self.both(lambda side, rng: (v.Scene("Canal", ("Zoë", "Sheriff", SECRET_NAMES[side][0])), {"on": night}))
            self.both(lambda side, rng: (v.Scene(lairs[side], (SECRET_NAMES[side][1],)), {"on": night}))
        same = pick([
            (v.Damage("Zoë", 1, "blade"), there), (v.Turn("Canal"), {}), (v.Initiative(scene="Canal"), {}),
            (v.Stake("Sheriff", 3), there), (v.Scene(end="Canal", discard=pick([False, False, True])), {}),
        ])  # fmt: skip
        extras = [f"{name}'s spy {first.entries}" for name in ("Lodin", "Odile")]
        seen = [lambda side, rng: same] * 2 + [
            lambda side, rng: (v.Damage("Zoë", 1, "blade", attacker=SECRET_NAMES[side][0]), there)
        ]
        unseen = [
            lambda side, rng: (v.Add(extras[side], {"secret": True}, scene="Canal"), {}),
            lambda side, rng: (v.Damage(SECRET_NAMES[side][0], rng.randint(1, 2), "blade"), there),
            lambda side, rng: (v.Spend("Sheriff", 1, rng.choice(["blood", "willpower"])), there),
            lambda side, rng: (v.Note(f"plot {rng.random()}"), there),
            lambda side, rng: (v.Roll(SECRET_NAMES[side][1], rng.randint(1, 5)), {"scene": lairs[side]}),
        ]
        self.hidden.append(self.both(pick(unseen)))
        title = pick(["Canal", "Canal", "Canal", "C", "Ca", *lairs])
        action = pick([v.Heal("Zoë"), v.Feed("Zoë", 1), v.Attack("Zoë", pick([*CLOSED, "Lodin"]), "fist", roll=0)])
        assert len({str(refusal_of(chronicle, action, scene=title)) for chronicle in self.chronicles}) == 1
        self.both(lambda side, rng: (action, {"scene": title}), seat="Ana")
        self.shared.append(self.both(pick(seen)))
        assert len({scrubbed(chronicle.as_seat("Ana").status()) for chronicle in self.chronicles}) == 1

    def in_private(self):
        """A scene that Ana is not in. Its title, its fight and all that is said in it differ."""
        pick, titles = self.rng.choice, ("Pact", "Parley")
        if not any(scene.title == "Pact" for scene in self.chronicles[0].status().scenes):
            options = {"private": True} | pick([{}, {"on": self.past_night()}])
            self.both(lambda side, rng: (v.Scene(titles[side], ("Lucian", "Harpy")), options))

        def there(side, rng, **more):
            return {"scene": titles[side], "reason": f"plot {rng.random()}"} | more

        def changes_nothing(side, rng):
            action = rng.choice([v.Roll("Lucian", 4), v.Note(f"plot {rng.random()}"), v.Initiative(), v.Turn()])
            return action, there(side, rng, public=isinstance(action, v.Note))

        def wounds_alike(side, rng):
            return v.Damage("Lucian", 1, rng.choice(["blade", "axe"]), soak=0, attacker="Harpy"), there(side, rng)

        self.hidden.append(self.both(changes_nothing))
        self.both(lambda side, rng: (v.Feed("Lucian", 2), there(side, rng)), seat="Sam")
        self.shared.append(self.both(wounds_alike))
        for title in (*titles, "Pa"):
            assert len({str(refusal_of(one, v.Heal("Zoë"), scene=title)) for one in self.chronicles}) == 1
        if self.rng.random() < 0.3:
            self.both(lambda side, rng: (v.Scene(end=titles[side]), {"reason": f"plot {rng.random()}"}))
        assert len({scrubbed(chronicle.as_seat("Ana").status()) for chronicle in self.chronicles}) == 1

    def secret_in_the_past(self):
        """Someone is only ever in a flashback, which is left open, ended or discarded. Then they are named tonight."""
        pick, night = self.rng.choice, self.past_night()
        title = f"Dream {self.chronicles[0].entries}"
        names = [f"{name}{self.chronicles[0].entries}" for name in ("Nemo", "Nessus")]
        self.both(lambda side, rng: (v.Scene(title, ("Zoë",)), {"on": night}))
        if self.both(lambda side, rng: (v.Add(names[side], {"secret": True}, scene=title), {})):
            for ending in pick([[], [v.Scene(end=title)], [v.Scene(end=title, discard=True)]]):
                self.both(lambda side, rng, ending=ending: (ending, {}))
            self.both(lambda side, rng: (v.Damage("Zoë", 1, "fist", attacker=names[side]), {"reason": names[side]}))
            self.both(lambda side, rng: (v.Condition("Zoë", f"owes {names[side]}", lasts="night"), {}))

    def past_night(self):
        self.both(lambda side, rng: (v.Night(keep_scenes=True), {}))
        return START + datetime.timedelta(
            self.rng.randint(0, max(0, (self.chronicles[0].status().date - START).days - 1))
        )

    def correct(self):
        pick = self.rng.choice
        shared, hidden = (pick([n for n in numbers if n] or [2]) for numbers in (self.shared, self.hidden))
        waiting = self.chronicles[0].log(pending=True)
        pending = [entry.entry for entry in waiting if "from" not in entry.headline]
        match self.rng.randrange(6):
            case 0 if shared != 2:
                self.both(lambda side, rng: (v.Undo(shared), {"reason": "a slip"}))
            case 1 if hidden != 2:
                self.both(lambda side, rng: (v.Undo(hidden), {"reason": f"why {rng.random()}"}))
            case 2:
                self.out_of_sight(after=max(shared, 9))
            case 3:
                self.both(lambda side, rng: (v.Damage("Zoë", 1, "blade"), {"after": shared}))
            case 4:
                self.both(lambda side, rng: (v.Hide((shared,)), {}))
            case 5 if pending:
                self.both(lambda side, rng: (v.Approve(pending[0]), {}))


class _RollBack(Exception):
    pass


def refusal_of(chronicle, action, **options):
    def trial():
        chronicle.as_seat("Ana").record(action, **options)
        raise _RollBack

    try:
        chronicle.atomically(trial)
    except _RollBack:
        return None
    except v.VitaeError as error:
        return str(error), error.code, error.facts


def scrubbed(answer):
    """Without its times, hashes and tokens."""
    text = answer if isinstance(answer, str) else msgspec.json.encode(answer).decode()
    return re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z|\b[0-9a-f]{16,}\b", "", text)
