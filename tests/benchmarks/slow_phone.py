"""Times a phone's visits to the real `vitae serve`, in Chromium on a slow connection, until the characters show.

python -m tests.benchmarks.slow_phone [--repeats 7]
"""

import argparse
import os
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

import vitae_ledger as v
from tests.benchmarks.run import report
from tests.browser import PHONE, chromium, serving
from tests.folders import own_folders
from tests.table import VITAE, Table
from tests.web.serving import Link

CONNECTION = {"offline": False, "latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 750e3 / 8}
CROWD = 40
# The most empty requests' time, and the most kilobytes, for a player on the demo.
TARGETS = {"first visit": (10, 130), "next visit": (4, 30)}
# The time is taken once the browser has drawn the first card.
NOTE_WHEN_SHOWN = """window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector("#coterie-view article")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }))"""
EMPTY_REQUEST = """async () => {
    const start = performance.now();
    await fetch(location.pathname, { method: "HEAD" });
    return performance.now() - start;
}"""


class Visit(NamedTuple):
    seconds: float
    empty_request: float
    # What came over the network, with its headers, until the characters showed, and until the page had all it needs.
    requests: int
    kilobytes: float
    kilobytes_in_all: float


def visit(profile, url):
    with closing(profile.new_page()) as page:
        network, sent, arrived = profile.new_cdp_session(page), [], []
        network.on("Network.requestWillBeSent", lambda request: sent.append(request["timestamp"]))
        network.on("Network.loadingFinished", lambda end: arrived.append((end["timestamp"], end["encodedDataLength"])))
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", CONNECTION)
        page.add_init_script(NOTE_WHEN_SHOWN)
        page.goto(url, wait_until="commit")
        seconds = page.evaluate("shown") / 1000
        page.locator("#entries .entry").first.wait_for(state="attached")
        page.wait_for_timeout(500)
        by_then = [size for time, size in arrived if size and time <= sent[0] + seconds]
        in_all = sum(size for _, size in arrived)
        empty_request = median(page.evaluate(EMPTY_REQUEST) for _ in range(3)) / 1000
        return Visit(seconds, empty_request, len(by_then), sum(by_then) / 1000, in_all / 1000)


def two_visits(browser, url):
    with closing(browser.new_context(viewport={"width": PHONE[0], "height": PHONE[1]}, has_touch=True)) as profile:
        return visit(profile, url), visit(profile, url)


def measure(browser, whose, url, repeats, *, has_targets):
    # The first starts the server's workers.
    _, *runs = (two_visits(browser, url) for _ in range(repeats + 1))
    for (name, targets), visits in zip(TARGETS.items(), zip(*runs, strict=True), strict=True):
        usual = Visit(*map(median, zip(*visits, strict=True)))
        most_times, most_kilobytes = targets if has_targets else (None, None)
        size = f"  {usual.requests:.0f} requests, {usual.kilobytes:.0f} KB ({usual.kilobytes_in_all:.0f} KB in all)"
        if most_kilobytes:
            size += f", at most {most_kilobytes} {'ok' if usual.kilobytes <= most_kilobytes else 'MISSED'}"
        report(f"{whose}, {name} / an empty request", usual.seconds, usual.empty_request, most_times, size)


def every_link(browser, name, path, repeats, *, has_targets):
    with serving(Table(path)) as (_, links):
        ana = Link.at(links["storyteller_url"]).invite("Ana")
        measure(browser, f"{name}: a player", f"{ana.server}/{ana.token}/", repeats, has_targets=has_targets)
        measure(browser, f"{name}: the shared link", links["player_url"], repeats, has_targets=has_targets)
        measure(browser, f"{name}: the Storyteller", links["storyteller_url"], repeats, has_targets=False)


def demo(path, characters=0):
    """The demo, with more players' characters until it has that many."""
    subprocess.run([*VITAE, "--ledger", path, "demo"], check=True, capture_output=True)
    with v.Ledger(path) as ledger:
        chronicle = ledger.chronicle()
        for number in range(len(chronicle.status().characters), characters):
            chronicle.record(v.Add(f"Hero {number}", {"player": f"Player {number}"}))
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, own_folders(Path(home))),
        chromium() as browser,
    ):
        every_link(browser, "The demo", demo(Path(home, "demo.vitae")), repeats, has_targets=True)
        every_link(browser, f"{CROWD} characters", demo(Path(home, "crowd.vitae"), CROWD), repeats, has_targets=False)


if __name__ == "__main__":
    main()
