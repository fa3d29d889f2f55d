from vitae_ledger.ledger.format.bookkeeping import Lapse as Lapse  # FORWARD  # fmt: skip
from vitae_ledger.ledger.format.bookkeeping import Pending as Pending  # FORWARD  # fmt: skip
