"""Holds each view of the page against the library's own answer, in random chronicles and for each kind of viewer."""

import argparse
import datetime
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from unittest import mock

import vitae_ledger as v
from tests.browser import PATIENCE_SECONDS, Visitors, chromium, dialog, script
from tests.table import Table
from tests.visibility.troupe import PLAYERS, START, play
from tests.web.serving import site_of
from vitae_ledger import scripts
from vitae_ledger.cli.web.api.characters import MOST_ATTEMPTS
from vitae_ledger.cli.web.api.replays import MOST_FRAMES
from vitae_ledger.wording.characters import health, reminders
from vitae_ledger.wording.dates import date_in_words, spelled_out

NOTATION = re.compile(r"\d{4}-\d\d-\d\d|\b(?:undefined|null|NaN)\b|\b[a-z]+_[a-z_]+\b|\[object")
# Only a Storyteller can know that there is none of something.
CLAIM = re.compile(r"^Nobody|There are none")

# The readers of the page. They take figures, keys and classes, and leave the sentences alone.
_TOOLS = r"""
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const text = (selector, within) => within.querySelector(selector)?.textContent ?? "";
const pieces = (node) => node.nodeType === Node.TEXT_NODE ? [node.data] : [...node.childNodes].flatMap(pieces);
const words = (node) => pieces(node).join(" ");
const dates = (node) => [...new Set(words(node).match(/\d+ [A-Z][a-z]+ \d{4}/g))].sort();
const marks = { bashing: "/", lethal: "X", aggravated: "*", unmarked: "." };
const track = (node) => all(".box", node).map((box) => marks[box.classList[1]]).join("");
const points = (node) => (node && words(node).match(/\d+\/\d+/)?.[0]) ?? "";
const blood = (node) => points(node.querySelector("[aria-label^=Blood]") ?? node.querySelector(".drop"));
const number = (node) => Number(text(".entry-link", node).slice(1));
const unfold = (selector) => document.querySelector(`${selector} .fold[aria-expanded=false]`)?.click();
"""
_READERS = {
    "cards": """unfold("#characters");
        return Object.fromEntries(all("#coterie-view article").map((card) => [card.dataset.key, {
          name: text("h3", card), own: Boolean(card.closest("#own")), track: track(card), blood: blood(card),
          health: text(".health strong", card), willpower: points(card.querySelector(".willpower")),
          badges: all("header .badge", card).map((badge) => badge.textContent),
          reminders: all(".reminders li", card).length, dates: dates(card.querySelector(".reminders")),
        }]));""",
    "countdowns": r"""return all("#sleep:not([hidden]) #countdowns [data-key]").map((row) => ({
          id: row.dataset.key, name: text("b", row), nights: parseInt(text("strong", row).replace(",", "")) || 0,
          dates: dates(row), left: all("progress", row).map((bar) => bar.max - bar.value),
          odds: words(row).match(/[\d.]+%/)?.[0] ?? "",
        }));""",
    "attempts": """return all("#sleep:not([hidden]) #attempts [data-key]").reverse().map((row) => ({
          entry: number(row), name: text("b", row), outcome: row.querySelector("strong").className, dates: dates(row),
          dice: all(".dice span", row).map((die) => Number(die.textContent)),
        }));""",
    "notes": """return all("#coterie-view .empty").filter((note) => !note.closest("[hidden]")).map(words);""",
    "moment": """return dates(document.querySelector("#past"));""",
    "why": """const box = document.querySelector("dialog[open]");
        return [track(box), all(".causes li", box).map(number)];""",
    "blood": """return all("dialog[open] tr:has(td)").reverse().map((row) => [
          number(row), text("small", row),
          ...all("td", row).slice(1).map((cell) => Number(cell.textContent.replace("\\u2212", "-"))),
        ]);""",
    "bonds": """return all("dialog[open] .bond").map((row) => [
          row.textContent.match(new RegExp(`^(${given}) .* (${given})\\\\W+\\\\D+(\\\\d) of 3`, "u"))?.slice(1),
          dates(row),
        ]);""",
    "rows": """unfold("#combatants");
        return Object.fromEntries(all("#combatants article").map((row) =>
          [row.dataset.key, [row.getAttribute("aria-label"), track(row), blood(row)]]));""",
    "order": """return all("#combatants article").map((row) => row.getAttribute("aria-label")).slice(0, given);""",
    "journal": """return all("#entries > .entry").map((row) => [Number(row.dataset.key), row.classList[1]]);""",
    "headlines": """return all("#entries > .entry").map((row) => text(".headline > :first-child", row));""",
    "replay": """const slider = document.querySelector("#slider");
        return Array.from({ length: Number(slider.max) + 1 }, (_, place) => {
          slider.value = place;
          slider.dispatchEvent(new Event("input"));
          const cast = all("#plots li").filter((row) => !row.querySelector(".empty"));
          const figures = cast.map((row) => `${row.querySelector("h3").firstChild.data} ${track(row)} ${blood(row)}`);
          return [number(document.querySelector("#beat")), figures.sort()];
        }).filter(([entry]) => entry);""",
    "words": """return all(given).flatMap((part) => [
          words(part), ...all("[aria-label], [placeholder]", part).map((one) => one.ariaLabel ?? one.placeholder),
        ]).join(" ");""",
}


def record_a_chronicle(ledger, seed, steps):
    """The troupe's play, with more torpors than it would have. It ends in a fight, with a scene open in the past."""
    rng = random.Random(seed)

    def run(lines):
        with mock.patch.object(os, "urandom", rng.randbytes):
            scripts.run_script(ledger, lines, author="sam", yes=True, keep_going=True)

    def sleep_or_wake():
        now = ledger.chronicle().status()
        vampires = [one for one in now.characters if one.kind == "vampire" and one.state != "dead"]
        if len(vampires) > 1 and rng.random() < 0.25:
            one, other = rng.sample(vampires, 2)
            who = f'"{one.name}"'
            awaken = f"awaken {who} {rng.choice(['', '', '--successes 0', '--force'])}"
            moves = [f"torpor {who} --until {now.date}\n{awaken}", f"torpor {who} --cause wounds"]
            run(rng.choice([*moves, moves[0], f'feed {who} 1 --from "{other.name}"']))

    play(ledger, seed, steps, between=sleep_or_wake)
    run(f"""sheets {"open" if seed % 4 else "closed"}
        advance --to {ledger.chronicle().status().date + datetime.timedelta(2)}
        add Warden --npc
        add Ilse --player Ana
        add Otto --player Ben
        feed Ilse 1 --from Otto
        torpor Ilse
        awaken Ilse --force
        rules --set hunger_torpor=until-fed
        torpor Otto --cause hunger
        torpor Warden --cause wounds
        scene Cellar --with Ilse --on {START + datetime.timedelta(1)}
        initiative
        feed Ilse 1 --seat Ana""")


def _pool(points, most):
    return f"{points}/{most}" if most else ""


def _dates(*dates):
    return sorted({date_in_words(date) for date in dates if date})


def _torpor_dates(torpor):
    return (torpor.since, torpor.nights_left and torpor.rises_on) if torpor else ()


def _card(view, own):
    badges = {"Staked": view.staked, "Secret": view.secret, "NPC": view.npc}
    return {
        "name": view.name,
        "own": view.id in own,
        "track": view.track or "",
        "blood": _pool(view.blood, view.max_blood),
        "health": health(view),
        "willpower": _pool(view.willpower, view.max_willpower),
        "badges": [badge for badge, shown in badges.items() if shown],
        "reminders": len(list(reminders(view))),
        "dates": [] if view.state == "dead" else _dates(*_torpor_dates(view.torpor), view.vitae_until),
    }


def _countdown(view):
    torpor = view.torpor
    ends = torpor and torpor.rises_on
    return {
        "id": view.id,
        "name": view.name,
        "nights": torpor.nights_left if ends else 0,
        "dates": _dates(*_torpor_dates(torpor)),
        "left": [torpor.nights_left] if ends else [],
        "odds": f"{torpor.odds:.1%}" if ends else "",
    }


def _attempt(one):
    return {"entry": one.entry, "name": one.name, "outcome": one.outcome, "dates": _dates(one.date), "dice": one.dice}


def _beats(story):
    cast = {view.id: view for view in story.opening}
    for frame in story.frames:
        cast |= {view.id: view for view in frame.characters}
        cast = {who: view for who, view in cast.items() if who not in frame.left}
        figures = (f"{view.name} {view.track or ''} {_pool(view.blood, view.max_blood)}" for view in cast.values())
        yield [frame.beat.entry, sorted(figures)]


class Comparison:
    """One viewer's page and handle. `compared` counts the rows that were held against the library, by kind."""

    def __init__(self, page, handle, rng, most, patience):
        self.page, self.handle, self.rng, self.most, self.patience = page, handle, rng, most, patience
        self.compared, self.faults = Counter(), []

    def read(self, what, given=None):
        return self.page.evaluate(f"(given) => {{ {_TOOLS} {_READERS[what]} }}", given)

    def agree(self, what, expected, where, given=None):
        """The page may still be drawing, so it has a while to come to the library's answer."""
        deadline = time.monotonic() + self.patience
        while (shown := self.read(what, given)) != expected and time.monotonic() < deadline:
            self.page.wait_for_timeout(25)
        self.compared[what] += len(expected)
        if shown != expected:
            self.faults.append((what, f"{where}: the page has {shown}, and the library {expected}"))
            # The run has failed, so it need not wait as long again.
            self.patience = min(self.patience, 2)

    def plain(self, selector, where):
        words = self.read("words", selector)
        self.compared["words"] += len(words.split())
        for found in NOTATION.finditer(words):
            self.faults.append(("notation", f"{where}: {words[max(0, found.start() - 50) : found.end() + 30]}"))

    def activate(self, locator):
        """As a keyboard does, which needs no pause between two presses."""
        locator.evaluate("control => control.click()")

    def some(self, items):
        return self.rng.sample(list(items), min(self.most, len(items)))

    def show(self, view):
        self.activate(self.page.locator(f"nav a[href='#{view}']"))
        self.page.locator(f"body[data-view='{view}']").wait_for(state="attached")

    def everything(self):
        self.coterie("tonight")
        self.bonds()
        self.the_past()
        self.fight()
        self.journal()
        self.replay()

    def coterie(self, where, **moment):
        handle, seat = self.handle, self.handle.seat
        cast, attempts = handle.status(**moment).characters, handle.awakenings(**moment)[-MOST_ATTEMPTS:]
        own = [view.id for view in handle.status(player=seat.name, **moment).characters] if seat else []
        sleepers = [view for view in cast if view.state == "torpor"]
        self.agree("cards", {view.id: _card(view, own) for view in cast}, where)
        self.agree("countdowns", list(map(_countdown, sleepers)), where)
        self.agree("attempts", list(map(_attempt, attempts)), where)
        self.compared["hidden countdowns"] += sum(not view.torpor for view in sleepers)
        self.compared["attempts in the past"] += len(attempts) if moment else 0
        self.claims(self.read("notes"), [cast, sleepers, attempts].count([]), where)
        self.plain("#coterie-view, body > header", where)
        for view in self.some([view for view in cast if view.track]):
            why = handle.why(v.by_id(view.id), **moment)
            causes = [cause.entry for cause in (*why.boxes, why.torpor, why.stake, why.death) if cause]
            self.reading(partial(self.ask, view, "Why"), "why", [view.track, causes], f"{where}, {view.name}")
        for view in self.some([view for view in cast if view.max_blood]):
            lines = handle.blood(v.by_id(view.id), **moment).lines
            rows = [[line.entry, date_in_words(line.date), line.change, line.balance] for line in lines]
            self.reading(partial(self.ask, view, "Blood"), "blood", rows, f"{where}, {view.name}")

    def claims(self, notes, empty_lists, where):
        claims = list(filter(CLAIM.search, notes))
        if len(claims) > (empty_lists if self.handle.sees_everything else 0):
            self.faults.append(("claims", f"{where}: {claims}"))

    def ask(self, view, label):
        self.activate(self.page.locator(f"#coterie-view [data-key='{view.id}'] button[aria-label^={label}]").first)

    def reading(self, opening, what, expected, where, given=None):
        opening()
        dialog(self.page).wait_for()
        dialog(self.page).get_by_text("Reading the chronicle").wait_for(state="detached")
        self.agree(what, expected, where, given)
        self.claims(dialog(self.page).locator(".empty").all_inner_texts(), int(not expected), where)
        self.plain("dialog[open]", f"{where}, {what}")
        dialog(self.page).evaluate("dialog => dialog.close()")
        self.page.locator("dialog").wait_for(state="detached")

    def bonds(self):
        bonds = self.handle.bonds()
        names = "|".join(re.escape(name).replace("\\ ", " ") for one in bonds for name in (one.thrall, one.regnant))
        rows = [[[one.thrall, one.regnant, str(one.step)], _dates(one.fades_on)] for one in bonds]
        opening = "async (address) => (await import(address)).openBonds()"
        address = script(self.page, "parts/character-history.js")
        self.reading(lambda: self.page.evaluate(opening, address), "bonds", rows, "", names)

    def the_past(self):
        tonight, log = self.handle.status().date, self.handle.log(limit=None)
        nights = [START + datetime.timedelta(days) for days in range((tonight - START).days + 1)]
        # The last attempt, since a moment that is taken by chance may come before any.
        attempts = [attempt.entry for attempt in self.handle.awakenings()[-1:]]
        for at in (*self.some(nights), *self.some([told.entry for told in log]), *attempts):
            for as_seen in (False, True):
                with suppress(v.Refusal):
                    self.go_to(at, as_seen, self.handle.status(at=at, as_seen=as_seen).date)

    def go_to(self, at, as_seen, night):
        where = f"at {at}{', as seen' * as_seen}"
        self.activate(self.page.locator("#go-to-date"))
        form = dialog(self.page)
        form.get_by_role("textbox").fill(str(at) if isinstance(at, int) else date_in_words(at))
        form.get_by_role("checkbox").evaluate("(box, on) => box.checked = on", as_seen)
        self.plain("dialog[open]", "Go to a date")
        self.activate(form.get_by_role("button", name="Go", exact=True))
        self.page.locator("dialog").wait_for(state="detached")
        self.agree("moment", _dates(night), where)
        self.coterie(where, at=at, as_seen=as_seen)
        self.activate(self.page.get_by_role("button", name="Back to tonight"))

    def fight(self):
        self.show("fight")
        now = self.handle.status()
        for side in (None, *now.scenes):
            if now.scenes:
                self.activate(self.page.locator(f"#scenes [data-key='{side.id if side else ''}']"))
            there = self.handle.status(scene=v.by_id(side.id)) if side else now
            cast = [view for view in there.characters if side or view.scene is None]
            rows = {view.id: [view.name, view.track or "", _pool(view.blood, view.max_blood)] for view in cast}
            where = f"Fight, {side.title if side else 'the main scene'}"
            self.agree("rows", rows, where)
            self.agree("order", there.order, where, len(there.order))
            self.compared["rows in the past"] += len(rows) if side and side.past else 0
            self.plain("#fight-view, #fight-bar", where)

    def journal(self):
        self.show("journal")
        log, rows = self.handle.log(limit=None)[::-1], self.page.locator("#entries > .entry")
        while log:
            rows.and_(self.page.locator(f"[data-key='{log[0].entry}']")).wait_for()
            shown, log = log[: rows.count()], log[rows.count() :]
            self.agree("journal", [[told.entry, told.status] for told in shown], "Journal")
            self.agree("headlines", [spelled_out(told.sentences[0].text) for told in shown], "Journal")
            self.plain("#journal-view", "Journal")
            if log:
                self.activate(self.page.locator("#older"))

    def replay(self):
        self.show("replay")
        choice = self.page.locator("#replay-choice")
        for session in self.some(range(self.handle.status().session + 1)):
            for as_seen in (False, True):
                story = self.handle.replay(session or None, whole=not session, as_seen=as_seen, most_frames=MOST_FRAMES)
                choice.locator("[name=session]").select_option(str(session or ""))
                self.activate(choice.locator(f"[name=as_seen][value={str(as_seen).lower()}]"))
                where = f"Replay of {session or 'the whole'}{', as seen' * as_seen}"
                self.agree("replay", list(_beats(story)), where)
                self.plain("#replay-view", where)


def compare(browser, path, seed, steps, most, patience=PATIENCE_SECONDS):
    """How many rows of each kind were compared, and each fault as its kind and its words."""
    rng, compared, faults = random.Random(seed), Counter(), []
    with v.Ledger(path) as ledger:
        record_a_chronicle(ledger, seed, steps)
        chronicle = ledger.chronicle()
        seat = rng.choice([one.name for one in chronicle.seats() if one.name in PLAYERS])
        with site_of(Table(path), chronicle.title) as (teller, shared), closing(Visitors(browser, {})) as visitors:
            viewers = {
                "Storyteller": (teller, chronicle),
                seat: (teller.invite(seat, role=None), chronicle.as_seat(seat)),
                "the table": (shared, chronicle.as_table()),
            }
            for name, (link, handle) in viewers.items():
                page = visitors.visit(visitors.blank(), f"{link.server}/{link.token}/")
                comparison = Comparison(page, handle, rng, most, patience)
                comparison.everything()
                page.close()
                compared, patience = compared + comparison.compared, comparison.patience
                faults += [(what, f"{name}, {how}") for what, how in comparison.faults]
            faults += [("scripts", fault) for fault in visitors.faults]
    return compared, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--steps", type=int, default=90)
    parser.add_argument("--most", type=int, default=2, help="of each kind of question, for each viewer")
    parser.add_argument("--patience", type=float, default=PATIENCE_SECONDS, help="seconds for the page to agree")
    options, in_all, kinds = parser.parse_args(), Counter(), Counter()
    with chromium() as browser:
        for seed in range(options.first, options.first + options.seeds):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "chronicle.vitae"
                compared, faults = compare(browser, path, seed, options.steps, options.most, options.patience)
            for what, how in dict(reversed(faults)).items():
                print(f"Seed {seed}: {what}: {how}", flush=True)
            in_all += compared
            kinds.update(what for what, _ in faults)
    print(f"Compared, in {options.seeds} chronicles: {dict(in_all)}\nFaults: {dict(kinds) or 'none'}")
    return bool(kinds)


if __name__ == "__main__":
    sys.exit(main())
