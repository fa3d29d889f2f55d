"""A finger taps rows and dialogs while turns, entries and scenes arrive.

No tap may land on another character than it was aimed at, and every tap on a row that stood still must be recorded.

python -m tests.browser_tests.fingers [--rounds 200] [--seed 0]
"""

import random
from collections import Counter
from contextlib import closing

import vitae_ledger as v
from tests.browser import PHONE, Visitors, dialog, long_run, press, serving
from tests.browser_tests.faults import deck
from tests.table import Table

CAST = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu", "Max", "Ned")
PLAYS = {"Fight": 3, "Coterie": 1, "Attack": 2}
ARRIVALS = {"turn": 2, "order": 2, "side scene": 2, "scene": 1, "request": 1, "condition": 1, "scroll": 2}
# In milliseconds. Between these bounds and the page's own, a tap may go either way.
SURELY_READ, SURELY_UNREAD, SURELY_A_RUN, SURELY_NO_DOUBLE = 1000, 700, 1400, 420

# Watches one spot frame by frame, as an eye would. It uses none of the page's own code.
EYE = """
window.taps = [];
const under = ({ x, y }) => document.elementFromPoint(x, y)?.closest("button")?.ariaLabel ?? null;
const kept = () => Object.keys(localStorage).filter((name) => name.includes('"tap"]'));
function look() {
    const now = window.aim && under(aim);
    if (window.aim && now !== aim.now) Object.assign(aim, { now, since: performance.now(), moved: true });
}
(function everyFrame() {
    look();
    requestAnimationFrame(everyFrame);
})();
window.aimAt = (spot) => {
    window.aim = { ...spot, meant: under(spot), now: under(spot), since: performance.now(), moved: false };
    taps.length = 0;
    return aim.meant;
};
addEventListener("click", ({ timeStamp: time, target, detail }) => {
    if (!window.aim || !detail) return;
    look();
    const hit = target.closest("button")?.ariaLabel ?? null;
    taps.push({ ...aim, hit, time, steady: time - aim.since, before: kept(), taken: false });
}, true);
addEventListener("click", ({ detail }) => {
    if (window.aim && detail) taps.at(-1).taken = kept().some((name) => !taps.at(-1).before.includes(name));
});
"""
IN_REACH = """(selector) => [...document.querySelectorAll(selector)].flatMap((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    const spot = { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    const name = (node.ariaLabel ?? node.innerText).split(": ").at(-1).trim();
    return node.contains(document.elementFromPoint(spot.x, spot.y)) ? [{ ...spot, name }] : [];
})"""
# Says yes to each tap that is held up because the turn or the scene moved on first, and whether none is left.
DRAIN = """() => {
    document.querySelector("#pending [data-key='Record now']")?.click();
    return !Object.keys(localStorage).some((name) => name.includes('"tap"]'));
}"""
# The target under the finger, and a spot clear of its edges, from which Chromium may give a touch to its neighbor.
TARGET_AT = """({ x, y }) => {
    const label = document.elementFromPoint(x, y).closest("label:has([name=target])");
    if (!label) return null;
    const { left, right, top, bottom } = label.getBoundingClientRect();
    const within = (least, value, most) => Math.round(Math.min(Math.max(value, least + 10), most - 10));
    return { x: within(left, x, right), y: within(top, y, bottom), name: label.innerText.trim() };
}"""


class Evening:
    def __init__(self, table, chronicle, page, seed):
        self.table, self.chronicle, self.page = table, chronicle, page
        self.rng, self.counts = random.Random(seed), Counter()
        self.plays, self.arrivals = deck(self.rng, PLAYS), deck(self.rng, ARRIVALS)

    def roll_initiative(self):
        names = " ".join(name for name in CAST if not self.table.character(name)["scene"])
        self.table(f"initiative {names} --dice {','.join(str(self.rng.randint(1, 10)) for _ in names.split())}")

    def arrive(self, spared):
        kind, other = next(self.arrivals), self.rng.choice([name for name in CAST if name not in spared])
        self.counts[f"arrivals: {kind}"] += 1
        if kind == "turn":
            self.table("turn")
        elif kind == "order":
            self.roll_initiative()
        elif kind == "side scene":
            self.table(f"scene Roof --with {other}")
        elif kind == "scene":
            self.table("scene --yes")
        elif kind == "request":
            self.chronicle.as_seat("Pat").record(v.Feed("Ada", 1))
        elif kind == "condition":
            self.table(f"condition {other} 'Cold to the very bone, and weary for time number {self.chronicle.entries}'")
        else:
            scroll = "(all, by) => all.forEach((view) => (view.scrollTop += view.scrollTop > by ? -by : by))"
            self.page.locator("#fight-view, #coterie-view").evaluate_all(scroll, self.rng.choice([40, 80, 215]))

    def prepare(self, view):
        """Puts the table in order, and scrolls somewhere. Returns once the page has caught up."""
        page = self.page
        page.evaluate("window.aim = null")
        while dialog(page).count():
            page.keyboard.press("Escape")
        if self.table("status")["scenes"]:
            self.table("scene --end Roof --yes")
        if self.table("log --pending")["entries"]:
            self.table("decline --all")
        if len(self.table("status")["order"]) < len(CAST):
            self.roll_initiative()
        newest = self.table("note Ready")["entry"]
        page.locator(f"#entries .entry[data-key='{newest}']").wait_for(state="attached")
        press(page, view, "link")
        scroll = "(view, share) => (view.scrollTop = share * (view.scrollHeight - view.clientHeight))"
        page.locator(f"#{view.lower()}-view").evaluate(scroll, self.rng.random())

    def aim(self, label):
        """Chooses a button that is on the screen, and reads it."""
        while True:
            spot = self.rng.choice(self.page.evaluate(IN_REACH, f"main article [aria-label^='{label}: ']"))
            meant = self.page.evaluate("spot => aimAt(spot)", spot)
            self.page.wait_for_timeout(SURELY_READ + 50)
            if meant == f"{label}: {spot['name']}" and not self.page.evaluate("aim.moved"):
                return spot

    def tap(self, spot):
        before = self.page.evaluate("taps.length")
        self.page.touchscreen.tap(spot["x"], spot["y"])
        # The browser makes a click of the touch a moment later.
        self.page.wait_for_function("before => taps.length > before", arg=before)

    def spend_in_a_run(self):
        """Taps one spot several times without looking again. Returns what the ledger should gain."""
        spot, arrival = self.aim("Spend 1"), self.rng.randrange(3)
        for number in range(4):
            if number == arrival:
                self.arrive({spot["name"]})
            self.page.wait_for_timeout(self.rng.randint(430, 600) if number else self.rng.randint(0, 300))
            self.tap(spot)
        taps, unlooked = self.page.evaluate("taps"), False
        for before, tap in zip([None, *taps], taps, strict=False):
            gap = tap["time"] - before["time"] if before else float("inf")
            unlooked = tap["steady"] < SURELY_UNREAD or (
                gap < SURELY_A_RUN and (unlooked or before["hit"] == tap["meant"])
            )
            self.counts["taps"] += 1
            if not tap["moved"] and tap["hit"] == tap["meant"] and gap > SURELY_NO_DOUBLE:
                self.counts["taps on a still row" if tap["taken"] else "FAULT: lost on a still row"] += 1
            elif tap["hit"] != tap["meant"] and unlooked:
                self.counts["FAULT: on another character" if tap["taken"] else "taps held back after a move"] += 1
        return [("spend", tap["hit"].split(": ")[1]) for tap in taps if tap["taken"] and tap["hit"].startswith("Spend")]

    def attack(self):
        """Taps Attack and at once a target, the one under the finger if there is one."""
        page, spot = self.page, self.aim("Attack")
        self.tap(spot)
        page.wait_for_timeout(self.rng.randint(350, 600))
        if not dialog(page).count():
            self.counts[
                "taps held back after a move" if page.evaluate("aim.moved") else "FAULT: lost on a still row"
            ] += 1
            return []
        target = page.evaluate(TARGET_AT, spot)
        self.counts["targets under the finger"] += bool(target)
        target = target or self.rng.choice(page.evaluate(IN_REACH, "label:has([name=target])"))
        self.tap(target)
        self.arrive({spot["name"], target["name"]})
        page.wait_for_timeout(self.rng.randint(100, 500))
        self.tap(page.evaluate(IN_REACH, "dialog [data-key=Fist]")[0])
        self.counts.update({"taps": 3, "attacks": 1})
        return [("attack", spot["name"], target["name"])]

    def recorded(self, after):
        names = {view.id: view.name for view in self.chronicle.status().characters}
        taps = (told for told in self.chronicle.log(after=after, limit=None) if told.command in ("spend", "attack"))
        actions = (self.chronicle.show(told.entry).action for told in taps)
        return [
            (one.command, names[one.who], *([names[one.target]] if one.command == "attack" else [])) for one in actions
        ]

    def round(self):
        play = next(self.plays)
        self.prepare("Coterie" if play == "Coterie" else "Fight")
        head = self.chronicle.entries
        expected = self.attack() if play == "Attack" else self.spend_in_a_run()
        self.page.wait_for_function(DRAIN, polling=100)
        recorded = self.recorded(head)
        if sorted(recorded) != sorted(expected):
            self.counts["FAULT: not in the ledger as tapped"] += 1
            print(f"Tapped {expected}, recorded {recorded}: {self.page.evaluate('taps')}", flush=True)
        for command, *names in recorded:
            self.table(f"adjust {names[-1]} {'--track .......' if command == 'attack' else '--blood 40'}")


def play(browser, folder, rounds, seed):
    """How many there were of each tap, arrival and fault."""
    table = Table.begun(folder / "evening.vitae")
    table("\n".join(f"add {name} --max-blood 50 --blood 40 --per-turn 50 --stamina 5" for name in CAST))
    table("seat Pat\nset Ada --player Pat")
    with (
        v.Ledger(table.location) as ledger,
        serving(table) as (_, links),
        closing(Visitors(browser, links)) as visitors,
    ):
        page = visitors.blank(PHONE)
        page.add_init_script(EYE)
        evening = Evening(table, ledger.chronicle(), visitors.visit(page, links["storyteller_url"]), seed)
        for _ in range(rounds):
            evening.round()
        assert visitors.faults == []
    return +evening.counts


if __name__ == "__main__":
    long_run(play, __doc__, "rounds", 200)
