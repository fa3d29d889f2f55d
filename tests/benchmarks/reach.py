"""Times play while strangers hold connections open, and the owner's steps, against the real `vitae app`.

python -m tests.benchmarks.reach [--entries 100000] [--folder DIR]
"""

import asyncio
import multiprocessing
import shutil
import time
from contextlib import contextmanager, nullcontext, suppress
from itertools import cycle
from statistics import median
from urllib.parse import urlsplit

from tests.app.running import app_process, table_of
from tests.benchmarks.backups import PAUSE_SECONDS, seated, tap, with_an_own_home
from tests.benchmarks.run import seconds_of
from tests.reach.test_strangers import BEGINNINGS
from tests.web.serving import Link
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.web.connections import allow_many_connections

# The second is past the limit, so that Vitae drops some all the time.
CROWDS = (1_000, 5_000)
DRIP_SECONDS = 1


async def _stranger(port, beginning, connected):
    """It drips a byte a second if it has begun a request, and comes back a second after it is dropped."""
    while True:
        with suppress(OSError):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            connected.set()
            writer.write(beginning)
            dropped = asyncio.ensure_future(_until_dropped(reader))
            while not (await asyncio.wait([dropped], timeout=DRIP_SECONDS))[0]:
                writer.write(b"x" if beginning else b"")
            writer.close()
        await asyncio.sleep(DRIP_SECONDS)


async def _until_dropped(reader):
    with suppress(OSError):
        await reader.read()


def _hold(port, number, ready):
    async def all_of_them():
        tasks = []
        for index in range(number):
            connected = asyncio.Event()
            # Those under a wrong link are answered and closed, so only the idle and the slow stay open.
            tasks.append(asyncio.create_task(_stranger(port, BEGINNINGS[index % 2], connected)))
            await connected.wait()
        ready.set()
        await asyncio.gather(*tasks)

    allow_many_connections()
    asyncio.run(all_of_them())


@contextmanager
def strangers(port, number):
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=_hold, args=(port, number, ready := spawn.Event()))
    process.start()
    try:
        ready.wait()
        yield
    finally:
        process.kill()
        process.join()


def paced(work, times):
    return [time.sleep(PAUSE_SECONDS) or work() for _ in range(times)]


def report(what, these, usual):
    times = f"{1000 * median(these):.1f} ms / {1000 * median(usual):.1f} ms = {median(these) / median(usual):.2f}"
    print(f"{what}: {times}, and at worst {1000 * max(these):.0f} ms")


def among_strangers(owner, address, players, repeats):
    def newcomer():
        link = Link(address, owner.invite("Player 0", None).token)
        return seconds_of(lambda: table_of(link)["characters"])

    works = {"A player's tap": lambda: tap(*next(players)), "A new link's first view": newcomer}
    for number in CROWDS:
        usual, crowded = ({name: [] for name in works} for _ in range(2))
        for _ in range(repeats):
            for times, crowd in ((usual, nullcontext()), (crowded, strangers(urlsplit(address).port, number))):
                with crowd:
                    time.sleep(DRIP_SECONDS)
                    for name, work in works.items():
                        times[name] += paced(work, 20)
        for name in works:
            report(f"{name}, among {number:,} strangers / none", crowded[name], usual[name])


def owners_steps(owner):
    kinds = cycle(("wifi", "computer"))
    steps = {
        "Changing the reach": lambda: owner.post("reach", kind=next(kinds)),
        "Showing a link again": lambda: owner.post("link/show", name="Player 0"),
        "Listing forty links": lambda: owner.get("api/links"),
    }
    for name, step in steps.items():
        pairs = paced(lambda step=step: (seconds_of(step), tap(owner, "Hero 0")), 20)
        report(f"{name} / a Storyteller's tap", *zip(*pairs, strict=True))


def run(large, _home, repeats):
    folders.chronicles().mkdir(parents=True)
    tokens = seated(shutil.copyfile(large, folders.chronicles() / "Large.vitae"))
    with app_process("--port", "0") as (_, links):
        owner, address = Link.at(links["storyteller_url"]), Link.at(links["player_url"]).server
        players = cycle([(Link(address, token), f"Hero {number}") for number, token in enumerate(tokens)][1:])
        owner.post("backups")
        among_strangers(owner, address, players, repeats)
        owners_steps(owner)


if __name__ == "__main__":
    with_an_own_home(run, __doc__, repeats=3)
