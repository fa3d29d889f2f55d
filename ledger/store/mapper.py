from vitae_ledger.ledger.format.chain import read_entry as read_entry  # FORWARD  # fmt: skip
