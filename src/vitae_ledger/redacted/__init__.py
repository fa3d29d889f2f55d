"""The chronicle as one viewer may see it. The queries get these names, and nothing whole lies within their reach."""

from vitae_ledger.loading.facts import BATCH
from vitae_ledger.projections.indexes.search import Search
from vitae_ledger.redacted.journal import EVENT_KINDS, Journal
from vitae_ledger.redacted.lives import DEATH, STAKE, TORPOR, Life
from vitae_ledger.redacted.log_query import Query, QueryValues
from vitae_ledger.redacted.moments import Moment
from vitae_ledger.redacted.recaps import Span
from vitae_ledger.redacted.reels import WOUND, Beat, Reel
from vitae_ledger.redacted.search_texts import SearchTexts
from vitae_ledger.redacted.view import At, View
from vitae_ledger.visibility.characters import UNTITLED

__all__ = [
    "At",
    "Beat",
    "Journal",
    "Life",
    "Moment",
    "Query",
    "QueryValues",
    "Reel",
    "Search",
    "SearchTexts",
    "Span",
    "View",
]
__all__ += ["BATCH", "DEATH", "EVENT_KINDS", "STAKE", "TORPOR", "UNTITLED", "WOUND"]
