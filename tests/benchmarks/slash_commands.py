"""How long a slash command takes on a small chronicle and on a large one, against the stand-in for Discord.

Run it as: python -m tests.benchmarks.slash_commands [SMALL LARGE]
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.chronicle import generate
from tests.discord.server import ANA, SAM, Server
from tests.discord.stand_in import DOCKS
from vitae_ledger.cli import rates

ROUNDS = 15


def _fight(server, timed, label, **where):
    def slash(step, user, *command):
        return timed(label + step, server.slash, user, *command, **where)

    for _ in range(ROUNDS):
        slash("/initiative", SAM, "initiative", {"names": "Lucian, Rival"})
        slash("/turn", SAM, "turn")
        slash("/attack", SAM, "attack", {"name": "Lucian", "target": "Rival", "weapon": "fist", "damage": 0})
        slash("a player's /roll", ANA, "roll", {"pool": 5})
        slash("a player's /attack", ANA, "attack", {"target": "Rival", "weapon": "fist", "damage": 0})
        slash("/approve all", SAM, "approve", {"all": True})
        slash("/status", SAM, "status")
        slash("a player's /status", ANA, "status")
        timed(f"{label}suggesting a target", server.complete, ANA, "attack", "target", "r", **where)


def measure(path):
    """The median of each step, from the interaction to the last post, in milliseconds: waited, and of CPU."""
    times = defaultdict(list)

    def timed(step, send, *arguments, **where):
        started, used = time.perf_counter(), time.process_time()
        said = send(*arguments, **where)
        server.posts()
        times[step].append((time.perf_counter() - started, time.process_time() - used))
        assert said and "Refused" not in said and "Error" not in said, said
        return said

    # No player may record as fast as this one does.
    with patch.object(rates, "SEATS_RATES", ((20 * ROUNDS, 1),)), closing(Server()) as server:
        server.start(path, title="Ten Years")
        server.slash(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True)
        server.slash(SAM, "seat", {"name": "Ana", "user": ANA})
        # In a fight, the turn would limit the healing.
        server.slash(SAM, "scene")
        server.slash(SAM, "add", {"name": "Lucian", "player": "Ana"})
        server.slash(SAM, "add", {"name": "Rival"})
        for _ in range(ROUNDS):
            blow = timed("/damage", server.slash, SAM, "damage", {"name": "Lucian", "levels": 1, "kind": "lethal"})
            timed("a player's /heal", server.slash, ANA, "heal")
            timed("a player's /dispute", server.slash, ANA, "dispute", {"entry": blow.entry, "text": "No"})
            timed("suggesting a name", server.complete, ANA, "status", "name", "l")
            server.slash(SAM, "feed", {"name": "Lucian", "points": 1})
        _fight(server, timed, "")
        server.slash(SAM, "scene", {"title": "The old docks", "with": "Lucian, Rival"})
        server.slash(SAM, "channel", {"use": "scene", "scene": "The old docks"}, channel=DOCKS)
        if "Record it" in (dusk := server.slash(SAM, "night", {"keep-scenes": True})).buttons:
            server.press(SAM, dusk, "Record it")
        _fight(server, timed, "past: ", channel=DOCKS)
    return {
        step: [1000 * statistics.median(clock) for clock in zip(*found, strict=True)] for step, found in times.items()
    }


def main(sizes):
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            generate(Path(folder, f"{size}.vitae"), size)
        small, large = (measure(Path(folder, f"{size}.vitae")) for size in sizes)
    print(f"Milliseconds at {sizes[0]:,} and at {sizes[1]:,} entries, and their ratio")
    for step in small:
        pairs = zip(("waited", "CPU"), small[step], large[step], strict=True)
        print(f"{step:26}", *(f"{clock:>8}{few:6.0f}{many:6.0f}{many / few:6.2f}" for clock, few, many in pairs))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [500, 100_000])
