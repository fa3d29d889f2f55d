"""The chronicle as one viewer may see it. Queries import only these names, which reach nothing unredacted.

A player's `log` takes this path. `ReaderCache.ask` (view.py) gives a `View` to `queries.log`, which asks the view's
`Journal` for pages. The journal finds entry numbers in the index. For each, `Reader.log_entry` loads the entry from
`loading.facts`, redacts it with `visibility.entries`, and words it with `wording.entries`.
"""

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
    "BATCH",
    "DEATH",
    "EVENT_KINDS",
    "STAKE",
    "TORPOR",
    "UNTITLED",
    "WOUND",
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
