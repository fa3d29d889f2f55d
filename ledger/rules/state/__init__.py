"""The state of a chronicle at one moment.

The field names and defaults in this package are part of the stored format.
"""

# ruff: noqa: F403
from vitae_ledger.ledger.rules.state.character import *
from vitae_ledger.ledger.rules.state.chronicle import *
from vitae_ledger.ledger.rules.state.sheet import *
