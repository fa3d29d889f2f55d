"""Random chronicles, as command lines, that mix requests, scenes in the past, secrets and corrections."""

import datetime
import os
import random
from unittest import mock

import vitae_ledger as v
from vitae_ledger import scripts

START = datetime.date(1999, 3, 1)
PLAYERS = ("Ana", "Ben", "Dana")
OPENING = f"""init Troupe --date {START}
add Zoë --player Ana --humanity 10 --generation 10 --melee 3 --willpower 8
add Lucian --player Ben --humanity 9 --generation 8 --stamina 3 --fortitude 1
add Renfield --player Ben --kind ghoul
add Rival --player Dana --closed --generation 9 --brawl 2
add Helena --player Dana --secret --generation 7
add Sheriff --npc --generation 7 --melee 3
add Harpy --npc --open --humanity 10
add Tom --npc --kind mortal
add Lodin --npc --secret --generation 6
seat Ana
seat Ben --trusted
seat Dana
seat Morgan --storyteller
session First
advance 3 days --downtime"""
WORDS = ("rain", "ashes", "velvet", "harbor", "candle", "Lodin")
_OPENING_ENTRIES = len(OPENING.splitlines())


class Troupe:
    """Each line suits the chronicle as it then stands, though the rules may still refuse it."""

    def __init__(self, chronicle, seed, *, past_scenes=True):
        self.chronicle, self.rng = chronicle, random.Random(seed)
        self.pick = self.rng.choice
        self._moves = {
            self.in_the_present: 20, self.pass_time: 7, self.side_scene: 5, self.by_a_player: 9, self.answer: 14,
            self.correct: 13, self.secrecy: 8, self.dispute: 4, self.change_the_cast: 4,
            self.in_the_past: 28 * past_scenes,
        }  # fmt: skip

    def line(self):
        self.status = self.chronicle.status()
        self.open_scenes = [scene for scene in self.status.scenes if scene.past]
        return self.rng.choices(list(self._moves), list(self._moves.values()))[0]()

    def filler(self, entries):
        """Quiet lines, to carry a chronicle towards a milestone."""
        name = f"Drudge{self.chronicle.entries}"
        drill = (f"damage {name} 1 lethal --exact", f"heal {name} --free", "note Quiet --public", "turn")
        return "\n".join([f"add {name}", *(drill[index % 4] for index in range(entries - 2)), f"retire {name}"])

    def chance(self, odds):
        return self.rng.random() < odds

    def words(self):
        return f'"{self.pick(WORDS)} w{self.chronicle.entries}x"'

    def someone(self, views=None):
        views = views or self.status.characters
        up = [view for view in views if view.state != "dead"]
        return f'"{self.pick(up if up and self.chance(0.9) else views).name}"'

    def entry(self, *statuses):
        """One past the opening, more often a recent one."""
        found = self.chronicle.log(limit=self.pick([6, 20, 300]), after=_OPENING_ENTRIES - 1)
        fitting = [told for told in found if told.status in statuses and not told.pending and told.characters]
        return self.pick(fitting or found)

    def night(self):
        return START + datetime.timedelta(self.rng.randint(0, max(0, (self.status.date - START).days - 1)))

    def remarks(self):
        options = ((0.2, f"--reason {self.words()}"), (0.1, f"--note {self.words()}"), (0.05, "--author Guest"))
        seen = self.rng.choices(["", " --private", " --public"], [16, 2, 1])[0]
        return "".join(f" {option}" for odds, option in options if self.chance(odds)) + seen

    def deed(self, views=None, who=None):
        pick, number = self.pick, self.rng.randint
        who, other = who or self.someone(views), self.someone(views)
        weighted = [
            (8, f"damage {who} {number(1, 4)} {pick(['blade', 'claws', 'fist'])} {pick(['', '--roll-soak'])}"),
            (3, f"damage {who} {number(1, 5)} {pick(['blade', 'claws'])} --soak 0 --from {other}"),
            (1, f"damage {who} 1 blade --also {other}"),
            (5, f"attack {who} {other} {pick(['knife', 'claws', 'fist'])} {pick(['', '--dodge', '--successes 2'])}"),
            (3, f"heal {who} {pick(['1', 'all', 'all --free --aggravated'])}"),
            (4, f"spend {who} {pick(['1', '1', '4', '1 willpower', '1 --for Celerity'])}"),
            (2, f"feed {who} {number(1, 4)}"),
            (3, f"feed {who} {number(1, 2)} --from {other}"),
            (2, f"condition {who} {pick(['dazed', 'cold'])} {pick(['', '--lasts 2', '--lasts scene', '--clear'])}"),
            (1, f"condition {who} hardy --lasts night --gives stamina=2"),
            (1, pick([f"stake {who} 3 --soak 0", f"unstake {who}"])),
            (2, f"attack {who} {other} {pick(['smg --maneuver burst', 'clinch --parry', 'bite --maneuver rear'])}"),
            (2, f"defend {who} {pick(['dodge', 'parry', 'none'])}"),
            (2, f"hunt {who} {number(1, 6)}{pick(['', ' --points 2', ' --willpower'])}"),
            (2, f"bond {who} {other} {number(0, 3)}"),
            (1, f"initiative {who} --total {number(1, 12)}"),
            (1, f"torpor {who}"),
            (2, f"awaken {self.someone([c for c in views or self.status.characters if c.torpor] or views)}"),
            (1, pick([f"roll {who} 5 --for hunting", f"frenzy {who}", f"fire {who} torch", f"buff {who} stamina 1"])),
            (1, f"adjust {who} --track {pick(['X', '**X', '*****'])} --blood {number(0, 6)} --alive"),
            (1, f"note {self.words()} --about {who}"),
            (0.7, pick([f"drain {who} {other}", f"diablerize {who} {other}", f"embrace {who} {other}"])),
        ]
        return self.rng.choices([line for _, line in weighted], [weight for weight, _ in weighted])[0].strip()

    def in_the_present(self):
        if self.chance(0.2):
            return self.pick(["turn", "turn", "initiative", f"note {self.words()}", f"scene {self.words()}"])
        return self.deed() + self.remarks()

    def pass_time(self):
        keeping = self.pick(["downtime", "steady"])
        line = self.pick(["night", "night", "session", f"advance {self.rng.randint(2, 9)} days --{keeping}"])
        return line + self.pick(["", " --keep-scenes"] if self._moves[self.in_the_past] else [""])

    def new_scene(self):
        cast = sorted({self.someone() for _ in range(self.rng.randint(1, 3))})
        title = f"{self.pick(['Canal', 'Crypt', 'Roof'])}{self.chronicle.entries}"
        return f"scene {title} --with {' --with '.join(cast)}{' --private' * self.chance(0.3)}"

    def side_scene(self):
        titles = [scene.title for scene in self.status.scenes if not scene.past]
        if not titles:
            return self.new_scene()
        title = self.pick(titles)
        keep = ["night --keep-scenes"] * 2 if self._moves[self.in_the_past] else []
        moves = [f"join {self.someone()} --in {title}", f"join {self.someone()}", f"initiative --in {title}"]
        return self.pick([f"turn --in {title}", *moves, f"scene --end {title}{' --private' * self.chance(0.2)}", *keep])

    def in_the_past(self):
        if self.status.date == START:
            return "advance 2 days --downtime"
        if not self.open_scenes or (len(self.open_scenes) < 3 and self.chance(0.08)):
            return f"{self.new_scene()} --on {self.night()}"
        pick, scene = self.pick, self.pick(self.open_scenes)
        try:
            cast = self.chronicle.status(scene=scene.title).characters
        except v.Refusal:
            cast = []
        if not cast:
            return f"scene --end {scene.title} --discard"
        there, who = f"--in {scene.title}", self.someone(cast)
        # It falls before the scene, so the held entries may come out otherwise.
        earlier = max(START, scene.date - datetime.timedelta(1))
        blow = pick([f"damage {who} {self.rng.randint(2, 6)} claws --soak 0", f"spend {who} 6", f"torpor {who}"])
        held = self.entry("held").entry
        weighted = [
            (12, f"{self.deed(cast)} {there}{self.remarks()}"),
            (2, pick([f"turn {there}", f"initiative {there}", f"add Spy{self.chronicle.entries} {there}"])),
            (1, pick([f"add Mole{self.chronicle.entries} --secret {there}", f"set {who} --secret {there}"])),
            (1, pick([f"join {self.someone()} {there}", f"hide {scene.id}", f"reveal {scene.id}"])),
            (3, f"{self.request(cast)} {there}"),
            (3, f"{blow} --on {earlier}"),
            (3, pick([f"undo {held}", f"{self.deed(cast)} --replace {held}", f"{self.deed(cast)} --after {held}"])),
            (1.5, f"scene --end {scene.title}{pick(['', '', ' --discard'])}"),
        ]
        return self.rng.choices([line for _, line in weighted], [weight for weight, _ in weighted])[0]

    def request(self, views):
        able = [view for view in views if view.player and view.state == "active"]
        # Ben is trusted, so little of his is a request.
        own = self.pick([view for view in able if view.player != "Ben" or self.chance(0.3)] or able or views)
        who, other = f'"{own.name}"', self.someone(views)
        line = self.pick([
            f"feed {who} 2", f"feed {who} 1 --from {other}", f"attack {who} {other} knife", f"damage {who} 3 blade",
            f"condition {who} brave", f"spend {who} 1", f"heal {who}", f"attack {who} {other} fist --successes 3",
            f"hunt {who} 5", f"defend {who}", f"attack {who} {other} pistol --maneuver head",
        ])  # fmt: skip
        return f"{line}{f' --reason {self.words()}' * self.chance(0.3)} --seat {own.player or 'Ana'}"

    def by_a_player(self):
        if self.chance(0.15):
            return f"{self.pick(['undo', f'note {self.words()}'])} --seat {self.pick(PLAYERS)}"
        return self.request(self.status.characters)

    def answer(self):
        waiting = self.chronicle.log(pending=True)
        if len(waiting) < self.pick([1, 1, 2]):
            return self.request(self.status.characters)
        asked = self.pick(waiting)
        number, views = asked.entry, [view for view in self.status.characters if view.id in asked.characters]
        return self.pick([
            f"approve {number}", f"approve {number}", f"approve {waiting[0].entry}", f"approve {number} --now",
            "approve --all", f"approve {waiting[0].entry} {waiting[-1].entry}", f"decline {number} {self.words()}",
            f"feed {self.someone(views)} 1 --replace {number}", f"undo {number} --seat {asked.author}",
            self.pick(["decline --all", f"decline {number} --private"]), "night",
        ])  # fmt: skip

    def correct(self):
        told = self.entry("stands", "void")
        number, views = told.entry, [view for view in self.status.characters if view.id in told.characters]
        deed = self.deed(who=self.someone(views))
        weighted = [
            (5, f"undo {number}"), (1, f"undo {self.entry().entry}"), (1, "undo"), (3, "redo"),
            (1, f"undo {number}-{min(number + 3, self.chronicle.entries)}"), (0.6, f"undo --scene {number}"),
            (0.3, f"undo --session {self.status.session}{self.pick(['', ' --keep-time'])}"),
            (4, f"{deed} --replace {number}{self.pick(['', '', ' --same-dice'])}"), (4, f"{deed} --after {number}"),
            (4, f"{deed} --on {self.night()}"), (0.6, f"night --after {number}"),
        ]  # fmt: skip
        line = self.rng.choices([line for _, line in weighted], [weight for weight, _ in weighted])[0]
        return line + self.remarks()

    def secrecy(self):
        pick, number, who = self.pick, self.entry().entry, self.someone()
        return pick([
            f"reveal {number}", f"reveal {max(2, number - 5)}-{number}", f"hide {number}", f"hide {number}",
            f"set {who} {pick(['--secret', '--public'])}", f"set {who} {pick(['--open', '--closed'])}",
            f"set {who} --name Alias{self.chronicle.entries}", f"sheets {pick(['open', 'open', 'closed'])}",
            f"set {pick(['Lodin', 'Helena'])} --public",
        ])  # fmt: skip

    def dispute(self):
        disputed = self.chronicle.log(disputed=True)
        if disputed and self.chance(0.5):
            ruling = self.pick(["uphold", "overturn"])
            return f"{ruling} {self.pick(disputed).entry} {self.words()}{' --private' * self.chance(0.2)}"
        seat = self.pick([*PLAYERS, "Morgan"])
        return f"dispute {self.entry('stands', 'held').entry} {self.words()} --seat {seat}"

    def change_the_cast(self):
        pick, name = self.pick, f"Thug{self.chronicle.entries}"
        seated = "Dana" in (seat.name for seat in self.chronicle.seats())
        return pick([
            f"add {name} --kind mortal --count 2", f"add {name} --npc --count 1",
            f"add {name} --player {pick(PLAYERS)}", f"retire {self.someone()}",
            f"set {self.someone()} --player {pick(PLAYERS)}",
            f"set {self.someone()} --clan {self.words()} --armor-penalty 1",
            "unseat Dana" if seated and self.chance(0.5) else "seat Dana",
            f"rules --set {pick(['marking=overwrite', 'excess=stops', 'rest_blood=3'])}",
        ])  # fmt: skip


def play(ledger, seed, steps, *, filler=0, between=lambda: None):
    """Records a chronicle in an empty ledger, and returns the lines that were accepted."""
    played = []

    def run(script):
        # A script's dice and a player's take no seed.
        with mock.patch.object(os, "urandom", lambda size: random.Random(f"{seed}/{len(played)}").randbytes(size)):
            answers = scripts.run_script(ledger, script, author="sam", yes=True, keep_going=True).answers
        played.extend(line for line, answer in zip(script.splitlines(), answers, strict=True) if not answer.error)

    run(OPENING)
    troupe = Troupe(ledger.chronicle(), seed)
    for step in range(steps):
        run(troupe.filler(filler) if filler and step == steps // 2 else troupe.line())
        between()
    return played
