from vitae_ledger.projections.tables import Rows as Rows  # FORWARD  # fmt: skip
from vitae_ledger.projections.tables import among as among  # FORWARD  # fmt: skip
