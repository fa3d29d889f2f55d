from vitae_ledger.ledger.rules.rolls import Hunt as Hunt  # FORWARD  # fmt: skip
