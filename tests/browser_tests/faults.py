"""Random taps, batches and imports through random faults. Each must be recorded once and in order, or be on the screen.

python -m tests.browser_tests.faults [--taps 2000] [--seed 0]
"""

import os
import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread, Timer
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeout

import vitae_ledger as v
from tests.browser import long_run, serving, workers_of
from tests.table import Table

CAST = ("Ada", "Bo", "Cy", "Di")
ROUND = 25
# Drawn like cards, so that a short run meets each of them.
ON_THE_WAY = {"delay": 3, "lost request": 2, "lost answer": 3, "500": 1, "500 after saving": 1, "killed worker": 1}
ON_THE_WAY |= {None: 34}
AT_THE_TABLE = {"reload": 2, "closed tab": 1, "second tab": 1, "restart": 1, "restart, a turn later": 1, None: 54}
TAPS = {"button": 18, "turn": 3, "note": 5, "batch": 2, "import": 2}
# Gives the key of the tap that the click made, if it made one.
CLICK = """(button) => {
    const keys = () => Object.keys(localStorage).filter((name) => name.includes('"tap"]'));
    const before = keys();
    button.click();
    return keys().find((name) => !before.includes(name))?.split("]").at(-1);
}"""
FIRST_ON_OFFER = f"""([who, labels]) => {{
    const find = (label) => document.querySelector(`#characters [aria-label="${{label}}: ${{who}}"]`);
    const label = labels.find(find);
    return label ? [label, ({CLICK})(find(label))] : ["None", null];
}}"""
# Goes ahead with a question, if there is one. Says whether nothing is under way.
ANSWER = """() => {
    const question = document.querySelector("dialog[open] .asks .primary");
    (question ?? document.querySelector("#pending [data-key=Review]"))?.click();
    const taps = Object.keys(localStorage).filter((name) => name.includes('"tap"]'));
    const newest = (name) => localStorage[name.replace('"tap"]', '"later"]')] ?? localStorage[name] ?? "{}";
    return taps.map((name) => JSON.parse(newest(name))).every((tap) => tap.state === "refused" || tap.stopped);
}"""


def deck(rng, counts):
    cards = [name for name, count in counts.items() for _ in range(count)]
    while True:
        rng.shuffle(cards)
        yield from cards


class Tap(NamedTuple):
    # Its key or its unique text, by which its row is found.
    mark: str
    # What it should add to the ledger.
    entries: list[tuple[str, str]]
    # It was made before this entry, in which someone else moved the turn on.
    before: list[int]


class BadNetwork(BaseHTTPRequestHandler):
    """Stands between the browser and the server."""

    def do_GET(self):
        self.pass_on(None)

    def do_POST(self):
        self.pass_on(self.server.evening.next_fault())

    def pass_on(self, fault):
        evening, body = self.server.evening, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if fault == "delay":
            time.sleep(evening.network.uniform(0.2, 1.5))
        if fault == "killed worker":
            Timer(evening.network.uniform(0, 0.05), evening.kill_the_workers).start()
        with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", evening.port)) as connection:
            if fault not in ("lost request", "500"):
                connection.request(self.command, self.path, body, dict(self.headers))
                response = connection.getresponse()
                content = response.read()
            if fault in ("500", "500 after saving"):
                self.send_error(500)
            elif fault not in ("lost request", "lost answer"):
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

    def log_message(self, *message):
        pass


@contextmanager
def bad_network(evening):
    with ThreadingHTTPServer(("127.0.0.1", 0), BadNetwork) as proxy:
        proxy.evening = evening
        proxy.socket.listen(128)
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


class Evening:
    def __init__(self, table, chronicle, profile, seed):
        self.table, self.chronicle, self.profile = table, chronicle, profile
        self.rng, self.network = random.Random(seed), random.Random(f"network {seed}")
        self.on_the_way, self.one_at_a_time = deck(self.network, ON_THE_WAY), Lock()
        self.kinds, self.at_the_table = deck(self.rng, TAPS), deck(self.rng, AT_THE_TABLE)
        self.running, self.counts, self.errors = ExitStack(), Counter(), []
        self.taps, self.checked, self.url, self.page = [], 0, "", None

    def next_fault(self):
        with self.one_at_a_time:
            fault = next(self.on_the_way)
            self.counts[fault] += 1
        return fault

    def start_the_server(self):
        self.process, links = self.running.enter_context(serving(self.table))
        link = urlsplit(links["storyteller_url"])
        self.port = link.port
        return link.path

    def kill_the_workers(self):
        with suppress(OSError):
            for worker in workers_of(self.process):
                os.kill(worker, signal.SIGKILL)
                self.counts["processes killed"] += 1

    def open_a_tab(self):
        self.page = self.profile.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.load()

    def load(self):
        self.page.goto(self.url)
        self.page.locator("#toolbar button").first.wait_for()

    def click(self, name, within="body"):
        """From within the page, which is quicker than a finger, and minds neither the view nor an open question."""
        buttons = self.page.locator(within).last.locator(f"button[aria-label='{name}'], button:text-is('{name}')")
        return buttons.first.evaluate(CLICK)

    def fill(self, **values):
        for name, value in values.items():
            put = "(box, value) => { box.value = value; box.dispatchEvent(new Event('input', { bubbles: true })); }"
            self.page.locator(f"dialog[open] [name={name}]").evaluate(put, value)

    def form_closes(self):
        self.page.locator("dialog[open]:not(:has(.asks))").wait_for(state="detached")

    def tap(self, kind):
        who, text = self.rng.choice(CAST), f"No{self.counts['taps']:05}"
        if kind == "button":
            wanted = self.rng.sample(["Spend 1", "Feed 1"], 2)
            label, mark = self.page.evaluate(FIRST_ON_OFFER, [who, wanted])
            entries = [(label.split()[0].lower(), who)]
        elif kind == "turn":
            mark, entries = self.click("Next turn", "#toolbar"), [("turn", "")]
            assert mark or "double tap" in self.page.locator(".hint").inner_text()
        elif kind == "note":
            self.click("All actions", "#toolbar")
            self.click("Note", "dialog[open]")
            self.fill(text=text)
            mark, entries = self.click("Record", "dialog[open]"), [("note", text)]
        elif kind == "import":
            self.click("Import characters")
            roster = {"name": f"{text}.csv", "mimeType": "text/csv", "buffer": f"Name,NPC\n{text},yes\n".encode()}
            self.page.locator("dialog[open] [type=file]").set_input_files(roster)
            self.click("Load", "dialog[open]")
            mark, entries = f"{text}.csv", [("import", text)]
        else:
            entries = [("feed", f"{text}{step}") for step in "ab"]
            for _, note in entries:
                self.click(f"More: {who}", "#characters")
                self.click("Feed", "dialog[open]")
                self.fill(after="2" if who == "Ada" else "5", note=note)
                self.click("Gather with others", "dialog[open]")
            mark = self.click("Preview together")
        self.form_closes()
        if mark:
            self.taps.append(Tap(mark, entries, []))
            self.counts.update(["taps", f"{kind} taps"])

    def suffer(self, fault):
        self.counts[fault] += 1
        if fault == "reload":
            self.load()
        elif fault in ("closed tab", "second tab"):
            # A tab that is left open goes on sending too.
            for page in self.profile.pages[: None if fault == "closed tab" else -1]:
                page.close()
            self.open_a_tab()
        elif fault:
            self.running.close()
            for kind in ("button", "note", "import"):
                self.tap(kind)
            if fault != "restart":
                turn = self.chronicle.record(v.Turn(), author="Kim").entry
                for tap in self.taps:
                    tap.before.append(turn)
            assert self.url.endswith(self.start_the_server())
            self.load()

    def recorded(self):
        def mark(told):
            texts = (word.strip(".,:") for word in f"{told.note} {told.headline}".replace(".csv", "").split())
            return next((text for text in texts if text.startswith("No0") or text in CAST), "")

        log = self.chronicle.log(after=self.checked, limit=None)
        self.checked = log[-1].entry if log else self.checked
        return [(told.entry, (told.command, mark(told))) for told in log if told.author != "Kim"]

    def check(self):
        """Once the outbox is at rest. Whatever is offered again is taken up, and is in the next round."""
        try:
            self.page.wait_for_function(ANSWER, polling=100, timeout=180_000)
        except PlaywrightTimeout:
            kept, shown = self.page.evaluate("JSON.stringify(localStorage)"), self.page.inner_text("#pending")
            raise AssertionError(f"The outbox is stuck: {shown}\n{self.errors}\n{kept}") from None
        rows = self.page.locator("#pending li").evaluate_all("all => all.map((row) => row.dataset.key + row.innerText)")
        shown = [(tap, next((row for row in rows if tap.mark in row), None)) for tap in self.taps]
        expected = [(tap, entry) for tap, row in shown if not row for entry in tap.entries]
        recorded = self.recorded()
        assert [entry for _, entry in recorded] == [entry for _, entry in expected], (recorded, shown)
        for (number, _), (tap, _) in zip(recorded, expected, strict=True):
            assert len(tap.entries) > 1 or all(number < turn for turn in tap.before), f"#{number} was recorded unasked."
        assert len(rows) == sum(1 for _, row in shown if row), (rows, shown)
        self.taps = []
        for tap, row in shown:
            verdict = "offered again" if row and "Still wanted?" in row else "refused" if row else "recorded"
            self.counts[verdict] += 1
            if row:
                assert verdict == "offered again" or "Not recorded" in row, row
                self.click("Record now" if verdict == "offered again" else "\u00d7", f"[data-key^='{row.split()[0]}']")
            if verdict == "offered again":
                self.taps.append(Tap(tap.mark, tap.entries, []))
        assert self.errors == []

    def play(self, taps):
        while self.counts["taps"] < taps:
            for _ in range(ROUND):
                self.tap(next(self.kinds))
                self.suffer(next(self.at_the_table))
                if self.rng.random() < 0.5:
                    self.page.evaluate(ANSWER)
            self.check()
        while self.taps:
            self.check()


def play(browser, folder, taps, seed):
    """How many there were of each tap, fault and verdict."""
    table = Table.begun(folder / "evening.vitae")
    table("\n".join(f"add {name} --generation 8 --blood 8" for name in CAST))
    with v.Ledger(table.location) as ledger, closing(browser.new_context()) as profile:
        evening = Evening(table, ledger.chronicle(), profile, seed)
        with evening.running, bad_network(evening) as address:
            evening.url, evening.checked = address + evening.start_the_server(), evening.chronicle.entries
            evening.open_a_tab()
            evening.play(taps)
        ledger.chronicle().verify()
    del evening.counts[None]
    return evening.counts


if __name__ == "__main__":
    long_run(play, __doc__, "taps", 2000)
