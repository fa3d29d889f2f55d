"""The classes that the library returns. Their fields are the keys of the JSON output."""

from vitae_ledger.answers.characters import AnyView, CharacterView, OutsideView, TorporView, view_from_json
from vitae_ledger.answers.entries import EntryRecord, LaterRevision, LogEntry
from vitae_ledger.answers.histories import Attempt, Bond, BoxCause, Cause, Habits, Statement, StatementLine, Why
from vitae_ledger.answers.outcomes import NeedsConfirmation, Outcome, RollView
from vitae_ledger.answers.replays import Frame, Recap, RecapLine, Replay, Tally
from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.answers.status import Glance, SceneView, SeatView, Status

__all__ = [
    "AnyView",
    "Attempt",
    "Bond",
    "BoxCause",
    "Cause",
    "CharacterView",
    "EntryRecord",
    "Frame",
    "Glance",
    "Habits",
    "LaterRevision",
    "LogEntry",
    "NeedsConfirmation",
    "Outcome",
    "OutsideView",
    "Recap",
    "RecapLine",
    "Replay",
    "RollView",
    "SceneView",
    "SeatView",
    "Sentence",
    "Statement",
    "StatementLine",
    "Status",
    "Tally",
    "TorporView",
    "Why",
    "view_from_json",
]
