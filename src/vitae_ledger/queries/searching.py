"""Searching the log for words: in headlines, notes, reasons and conditions."""

import re
from collections.abc import Sequence

from vitae_ledger.answers import LogEntry
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import ConditionCleared, ConditionGained
from vitae_ledger.ledger.rules.people.roster import Condition
from vitae_ledger.loading.projected import ProjectedSource
from vitae_ledger.queries.reader import Reader
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.headlines import headline

_WORD = re.compile(r"[^\W\d_]+")
# A headline, as some viewer reads it, can have these words besides the Storyteller's.
_STAND_INS = "request someone character"


def candidates(source: ProjectedSource, entries: Sequence[Entry], text: str) -> list[int]:
    """Quickly, the entries that any viewer's search could find. `finds` has the last word."""
    everything = Reader(source, Viewer("storyteller", source.history.present().group))
    everything.loader.characters({who for entry in entries for who in (*entry.subjects, entry.added.attacker) if who})
    words = [word for word in _WORD.findall(fold(text)) if word not in _STAND_INS]
    found = []
    for entry in entries:
        action = entry.action
        # A player reads a side scene's whole title where only a word of it was typed.
        if not entry.added.scene:
            condition = action.text if isinstance(action, Condition) else ""
            told = fold(f"{headline(action, entry.added, everything.name)} {entry.note} {entry.reason} {condition}")
            if not all(word in told for word in words):
                continue
        found.append(entry.number)
    return found


def finds(text: str, told: LogEntry) -> bool:
    """Only in what the viewer reads of the entry itself."""
    texts = [told.headline, told.note, told.reason] if told.command not in ("hidden", "outside") else []
    if told.command == "condition":
        texts += [event.condition for event in told.events if isinstance(event, ConditionGained | ConditionCleared)]
    return any(fold(text) in fold(one) for one in texts)
