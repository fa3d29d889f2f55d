"""A large, realistic chronicle: 40 characters, fights, nights, torpors, feeding, and 1% corrections."""

import datetime
import random
from collections import Counter
from contextlib import suppress

import vitae_ledger as v

CHARACTERS = 40
SESSION_ENTRIES = 200
_SAVED_AT_ONCE = 5_000


class Storyteller:
    def __init__(self, chronicle, entries):
        self.chronicle, self.entries = chronicle, entries
        self.rng = random.Random(entries)
        self.head = chronicle.entries
        self.correctable = []
        self.counts = Counter()

    @property
    def cast(self):
        opened = self.chronicle._open
        # Earlier releases generate this chronicle too, and call the timeline their history.
        return list((getattr(opened, "timeline", None) or opened.history).present().characters.values())

    def record(self, action, **where):
        if self.head >= self.entries:
            return
        with suppress(v.Refusal):
            outcome = self.chronicle.record(action, author="sam", yes=True, seed=str(self.head), **where)
            self.head = outcome.entry
            self.counts["corrections" if where or isinstance(action, v.Undo) else outcome.command] += 1
            if isinstance(action, v.Damage | v.Heal | v.Spend | v.Feed) and not where:
                self.correctable.append((outcome.entry, action))
        if self.counts["corrections"] < self.head // 100 and not where and not isinstance(action, v.Undo):
            self.correct()

    def correct(self):
        """Most are of tonight's play, some of the last weeks', and a few of any time at all."""
        reach = self.rng.choices([30, 1_000, len(self.correctable)], [80, 17, 3])[0]
        if not self.correctable:
            return
        number, action = self.correctable.pop(-self.rng.randint(1, min(reach, len(self.correctable))))
        match self.rng.randrange(4):
            case 0:
                self.record(v.Damage(action.who, 2, "blade"), replace=number)
            case 1:
                self.record(v.Feed(action.who, 2), after=number)
            case _:
                self.record(v.Undo(number))

    def gather(self):
        for number in range(CHARACTERS):
            traits = {
                "kind": "vampire" if number < 34 else "ghoul" if number < 37 else "mortal",
                "generation": self.rng.randint(8, 13),
                "humanity": self.rng.randint(7, 9),
                "stamina": self.rng.randint(2, 4),
                "fortitude": self.rng.randint(0, 2),
                "npc": number >= 24,
            }
            self.record(v.Add(f"Character{number}", traits))

    def game_session(self):
        opened = self.head
        self.record(v.Session())
        while self.head < min(opened + SESSION_ENTRIES - 20, self.entries):
            self.fight()
            self.tend_the_fallen()
            self.hunt()
            self.record(v.Night())
        self.record(v.Advance(3, "days", downtime=self.rng.random() < 0.5))

    def fight(self):
        rng = self.rng
        able = [character for character in self.cast if character.vampire and character.can_act]
        fighters = [character.name for character in rng.sample(able, min(4, len(able)))]
        if rng.random() < 0.3:
            self.record(v.Add("Thug", {"kind": "mortal"}, count=2))
            fighters += ["Thug1", "Thug2"]
        for _ in range(rng.randint(3, 5)):
            self.record(v.Turn())
            for who in rng.choices(fighters, k=7):
                weapon = rng.choices(["bullet", "blade", "fist", "claws"], [8, 8, 4, 1])[0]
                blow = v.Damage(who, rng.randint(1, 2 if weapon == "claws" else 6), weapon, soak="roll")
                moves = [blow, v.Heal(who), v.Spend(who, 1, purpose="Celerity"), v.Buff(who, "stamina", 1)]
                self.record(rng.choices([*moves, v.Stake(who, 3), v.Fire(who, "torch")], [55, 25, 12, 6, 1, 1])[0])
        self.record(v.Scene())

    def tend_the_fallen(self):
        for character in self.cast:
            who = character.name
            if character.dead:
                self.record(v.Adjust(who, track="XX", alive=True))
            elif character.staked:
                self.record(v.Unstake(who, strength=4))
            elif character.torpor:
                self.record(v.Awaken(who) if character.blood else v.Feed(who, 3))
            elif character.vampire and character.track.lethal + character.track.bashing > 1:
                self.record(v.Heal(who, "all" if character.blood > 6 else 1))
            elif character.vampire and character.track.aggravated > 1:
                self.record(v.Rest(who))

    def hunt(self):
        cast = self.cast
        for character in cast:
            if character.vampire and character.can_act and character.blood < 5:
                donor = self.rng.choice(cast).name if self.rng.random() < 0.25 else None
                self.record(v.Feed(character.name, 2 if donor else self.rng.randint(5, 12), donor))


def generate(path, entries):
    """Returns how many entries of each command it recorded."""
    with v.Ledger(path) as ledger:
        ledger.begin("Ten Years", date=datetime.date(1999, 3, 1))
        storyteller = Storyteller(ledger.chronicle(), entries)
        ledger.atomically(storyteller.gather)

        def play_on():
            stop = min(storyteller.head + _SAVED_AT_ONCE, entries)
            while storyteller.head < stop:
                storyteller.game_session()

        while storyteller.head < entries:
            ledger.atomically(play_on)
        storyteller.chronicle.catch_up()
    return storyteller.counts
