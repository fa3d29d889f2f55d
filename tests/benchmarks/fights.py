"""Times attacks, hunts, turns and steady years through each front end, and a player's view of a large fight.

python -m tests.benchmarks.fights [--entries 100000] [--folder DIR] [--only terminal|library|page|discord|status]
"""

import shlex
import shutil
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import vitae_ledger as v
from tests.benchmarks.options import benchmark
from tests.benchmarks.run import Work, chronicle_of, compare, seconds_of

IN_THE_ORDER, IN_A_LARGE_FIGHT = 20, 40
TARGET, TARGET_OF_STEADY_YEARS = 1.25, 2
# Game dates end with the year 8999, so only so many can follow one another.
MOST_JUMPS = 5
# The page lets a player record 30 entries in a minute, and each repeat takes four.
MOST_ON_THE_PAGE = 7
# None of them leaves a mark, so that each can be made again and again.
_ATTACK = {"name": "Zoe", "target": "Rival", "weapon": "smg", "maneuver": ["burst", "head"], "damage": 1, "soak": 1}
DEEDS = {
    "A blow": ("damage", {"name": "Zoe", "levels": 1, "kind": "blade", "soak": 1}),
    "A hunt": ("hunt", {"name": "Zoe", "pool": 6}),
    "An attack with maneuvers": ("attack", _ATTACK),
}
TIMES = {
    "A night": ("night", {}),
    "1,000 steady years": ("advance", {"amount": 1_000, "unit": "years", "steady": True}),
}


def prepared(source, folder):
    """A copy with a player, and twenty in the order."""
    path = Path(shutil.copyfile(source, folder / "fight.vitae"))
    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        chronicle.record(v.Add("Zoe", {"player": "Ana", "firearms": 5}))
        chronicle.record(v.Add("Rival", {"npc": True}))
        chronicle.record(v.Seat("Ana"))
        chronicle.record(v.Add("Fighter", count=IN_THE_ORDER))
        chronicle.record(v.Initiative(tuple(f"Fighter{number + 1}" for number in range(IN_THE_ORDER))))
        chronicle.catch_up()
    return path


@contextmanager
def copy_of(path):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        yield Path(shutil.copyfile(path, Path(folder) / path.name))


def side_by_side(where, work, repeats):
    """`work(command, values, seat)` gives a function that records it, and returns the seconds that took."""
    for seat, who in (("", ""), ("Ana", ", by a player")):
        blow, *others = (work(*deed, seat) for deed in DEEDS.values())
        for name, other in zip(list(DEEDS)[1:], others, strict=True):
            compare(f"{where}: {name}{who} / a blow", other, blow, TARGET, repeats)
    night, years = (work(*time, "") for time in TIMES.values())
    compare(f"{where}: 1,000 steady years / a night", years, night, TARGET_OF_STEADY_YEARS, min(repeats, MOST_JUMPS))


def line_of(command, values):
    arguments = {field.name for field in v.CATALOGUE[command].fields if field.positional}
    words = [command]
    for name, given in values.items():
        for value in given if isinstance(given, list) else [given]:
            words += [str(value)] if name in arguments else [f"--{name}"] if value is True else [f"--{name}={value}"]
    return shlex.join(words)


def on_the_terminal(path, repeats):
    def work(command, values, seat):
        return Work(path, f"{line_of(command, values)} {f'--seat {seat}' if seat else '--yes'}", records=True)

    side_by_side("Terminal", work, repeats)
    blow = Work(path, "damage Fighter1 1 blade", records=True)
    lines = {"An attack": "attack Fighter2 Fighter1 knife --pool 9 --dodge", "A turn with twenty": "turn"}
    for what, line in lines.items():
        compare(f"Terminal: {what} / a blow", Work(path, line, records=True), blow, TARGET, repeats)


def in_the_library(path, repeats):
    actions = {
        "damage": v.Damage("Zoe", 1, "blade", soak=1),
        "hunt": v.Hunt("Zoe", 6),
        "attack": v.Attack("Zoe", "Rival", "smg", maneuvers=("burst", "head"), damage=1, soak=1),
        "night": v.Night(),
        "advance": v.Advance(1_000, "years", steady=True),
    }
    with copy_of(path) as copy, v.Ledger(copy) as ledger:

        def work(command, values, seat):
            handle = ledger.chronicle().as_seat(seat) if seat else ledger.chronicle()
            return partial(seconds_of, partial(handle.record, actions[command], yes=True))

        side_by_side("Library", work, repeats * 5)


def on_the_page(path, repeats):
    from tests.browser import serving
    from tests.table import Table
    from tests.web.serving import Link

    keys = map(str, count(10**12))
    with copy_of(path) as copy:
        with v.Ledger(copy) as ledger:
            token = ledger.chronicle().link("Ana")
        with serving(Table(copy)) as (_, printed):
            storyteller = Link.at(printed["storyteller_url"])

            def timed(link, command, values):
                """Without the preview that some must be agreed to."""
                answers, record = [], partial(link.record, command, values, key=next(keys))
                seconds = seconds_of(lambda: answers.append(record()))
                if preview := answers[0].get("preview"):
                    seconds = seconds_of(lambda: answers.append(record(confirmed=preview["token"])))
                assert answers[-1]["ok"], answers
                return seconds

            def work(command, values, seat):
                return partial(timed, Link(storyteller.server, token) if seat else storyteller, command, values)

            side_by_side("Page", work, min(repeats, MOST_ON_THE_PAGE))


def on_discord(path, repeats):
    from tests.discord.server import ANA, SAM, Server
    from vitae_ledger.cli import rates

    with copy_of(path) as copy, patch.object(rates, "SEATS_RATES", ((1_000, 1),)), closing(Server()) as server:
        server.start(copy, title="Ten Years")
        server.slash(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True)
        server.slash(SAM, "seat", {"name": "Ana", "user": ANA})

        def timed(user, command, options):
            """Without the preview that some must be agreed to."""
            said = []
            seconds = seconds_of(lambda: (said.append(server.slash(user, command, options)), server.posts()))
            if "Record it" in said[0].buttons:
                seconds = seconds_of(lambda: (said.append(server.press(user, said[0], "Record it")), server.posts()))
            assert said[-1].entry, said
            return seconds

        def work(command, values, seat):
            options = {name: ", ".join(value) if isinstance(value, list) else value for name, value in values.items()}
            return partial(timed, ANA if seat else SAM, command, options)

        side_by_side("Discord", work, repeats * 2)


def a_large_fight(path, repeats):
    """A new handle each time, as after a new entry, so that nothing is kept from the last."""
    names = tuple(f"Brawler{number:02}" for number in range(IN_A_LARGE_FIGHT))
    with copy_of(path) as before, copy_of(path) as after, v.Ledger(before) as idle, v.Ledger(after) as busy:
        for ledger in (idle, busy):
            chronicle = ledger.chronicle()
            for action in (v.Scene(), *map(v.Add, names), v.Initiative(names)):
                chronicle.record(action, yes=True)
        for index, name in enumerate(names):
            busy.chronicle().record(v.Attack(name, names[index - 1], "fist", roll=0, dodge=True), private=index == 7)
            idle.chronicle().record(v.Roll(name, 4))

        def status(ledger):
            ledger.chronicle().record(v.Note("A shout"))
            return seconds_of(ledger.chronicle().as_seat("Ana").status)

        def replay(ledger, as_seen):
            return seconds_of(partial(ledger.chronicle().as_seat("Ana").replay, as_seen=as_seen))

        all_have_acted = f"all {IN_A_LARGE_FIGHT} have attacked / none has"
        compare(f"A player's status: {all_have_acted}", partial(status, busy), partial(status, idle), None, repeats * 3)
        works = (Work(copy, "status --seat Ana") for copy in (after, before))
        compare("The same on the terminal", *works, None, repeats)
        for as_seen, how in ((False, ""), (True, " as seen")):
            works = (partial(replay, ledger, as_seen) for ledger in (busy, idle))
            compare(f"A player's replay{how}: {all_have_acted}", *works, None, 3)


PARTS = {
    "terminal": on_the_terminal,
    "library": in_the_library,
    "page": on_the_page,
    "discord": on_discord,
    "status": a_large_fight,
}


def main():
    with benchmark(__doc__, repeats=9, only={"choices": PARTS, "action": "append"}) as options:
        path = prepared(chronicle_of(options.folder, options.entries), options.folder)
        for part in options.only or PARTS:
            PARTS[part](path, options.repeats)


if __name__ == "__main__":
    main()
