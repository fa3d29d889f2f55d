from vitae_ledger.ledger.format.bookkeeping import Secrets as Secrets  # FORWARD  # fmt: skip
