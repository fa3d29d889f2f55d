"""The library's views, as the page is sent them. The library has done all the hiding."""

import datetime
from typing import Any

from msgspec.structs import asdict

from vitae_ledger import EntryRecord, LogEntry, Outcome
from vitae_ledger.cli.web.markup.characters import character
from vitae_ledger.cli.web.markup.labels import TERMS
from vitae_ledger.files import ImportOutcome

Answer = dict[str, Any]


def entry(told: LogEntry) -> Answer:
    answer = asdict(told)
    del answer["events"]
    return answer


def record(found: EntryRecord) -> Answer:
    """What `show` has beyond the entry, and for a jump, its first and last nights."""
    passed: list[Any] = [event for event in found.events if type(event).__name__ == "TimePassed"]
    jumps = sum(event.nights for event in passed) > 1
    return {
        "hash": found.hash,
        "revealable": found.revealable,
        "announced": found.announced,
        "revisions": [{key: it for key, it in asdict(later).items() if key != "events"} for later in found.revisions],
        "jump": [passed[0].date - datetime.timedelta(passed[0].nights), passed[-1].date] if jumps else None,
    }


def outcome(done: Outcome) -> Answer:
    """Sending the request again, with a preview's `token` as `confirmed`, records what it showed."""
    answer = {key: value for key, value in asdict(done).items() if key not in ("events", "told")}
    if isinstance(done, ImportOutcome):
        answer["passed_over"] = [advice.worded(TERMS) for advice in done.passed_over]
    return answer | {
        "before": [character(view) for view in done.before],
        "characters": [character(view) for view in done.characters],
        "advice": [advice.worded(TERMS) for advice in done.advice],
    }
