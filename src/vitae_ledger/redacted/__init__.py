"""The chronicle as one viewer may see it. The queries get these names, and nothing whole lies within their reach."""

from vitae_ledger.loading.facts import BATCH
from vitae_ledger.projections.indexes.search import Search
from vitae_ledger.redacted.history import DEATH, STAKE, TORPOR, History
from vitae_ledger.redacted.journal import EVENT_KINDS, Journal, Query, QueryValues
from vitae_ledger.redacted.moments import Moment
from vitae_ledger.redacted.playback import WOUND, Playback, ReplayStep
from vitae_ledger.redacted.recaps import Span
from vitae_ledger.redacted.search_texts import SearchTexts
from vitae_ledger.redacted.view import At, View
from vitae_ledger.visibility.characters import UNTITLED

__all__ = [
    "At",
    "History",
    "Journal",
    "Moment",
    "Playback",
    "Query",
    "QueryValues",
    "ReplayStep",
    "Search",
    "SearchTexts",
    "Span",
    "View",
]
__all__ += ["BATCH", "DEATH", "EVENT_KINDS", "STAKE", "TORPOR", "UNTITLED", "WOUND"]
