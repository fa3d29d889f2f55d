"""The library's public names, which `import vitae_ledger` exposes."""

from vitae_ledger.answers import (
    AnyView,
    Attempt,
    Bond,
    BoxCause,
    Cause,
    EntryRecord,
    Glance,
    Habits,
    LogEntry,
    NeedsConfirmation,
    Outcome,
    OutsideView,
    RollView,
    SceneView,
    SeatView,
    Statement,
    StatementLine,
    Status,
    Why,
)
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.answers.replays import Frame, Recap, RecapLine, Replay, Tally
from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.catalogue import actions
from vitae_ledger.ledger.catalogue.actions import *  # noqa: F403 - every action, and the catalogue itself.
from vitae_ledger.ledger.catalogue.fields import Command, Field
from vitae_ledger.ledger.catalogue.values import choose, parse_date, parse_entries, parse_entry, parse_point
from vitae_ledger.ledger.errors import (
    Advice,
    BadInput,
    Refusal,
    StorageError,
    Terms,
    Unconfirmed,
    VitaeError,
    fields_in,
)
from vitae_ledger.ledger.limits import MAX_NAME, MAX_NOTE
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.overrides import PRESETS, overridden, preset
from vitae_ledger.ledger.rules.people.roster import Sheet
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import Effect, Owed, ThisTurn, Traits, TraitValues
from vitae_ledger.library.chronicle import Chronicle
from vitae_ledger.library.handle import Handle
from vitae_ledger.library.ledger import DEFAULT_LEDGER, Ledger
from vitae_ledger.library.links import Links
from vitae_ledger.recording.options import Options

__all__ = [
    "DEFAULT_LEDGER",
    "MAX_NAME",
    "MAX_NOTE",
    "PRESETS",
    "Action",
    "Advice",
    "AnyView",
    "Attempt",
    "BadInput",
    "Bond",
    "BoxCause",
    "Cause",
    "CharacterView",
    "Chronicle",
    "Command",
    "Effect",
    "EntryRecord",
    "Field",
    "Frame",
    "Glance",
    "Habits",
    "Handle",
    "Ledger",
    "Links",
    "LogEntry",
    "NeedsConfirmation",
    "Options",
    "Outcome",
    "OutsideView",
    "Owed",
    "Recap",
    "RecapLine",
    "Refusal",
    "Replay",
    "RollView",
    "Rules",
    "SceneView",
    "SeatView",
    "Sentence",
    "Sheet",
    "Statement",
    "StatementLine",
    "Status",
    "StorageError",
    "Tally",
    "Terms",
    "ThisTurn",
    "TraitValues",
    "Traits",
    "Unconfirmed",
    "VitaeError",
    "Why",
    "by_id",
    "choose",
    "fields_in",
    "overridden",
    "parse_date",
    "parse_entries",
    "parse_entry",
    "parse_point",
    "preset",
]
__all__ += actions.__all__
