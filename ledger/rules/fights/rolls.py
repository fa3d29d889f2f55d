from vitae_ledger.ledger.rules.rolls import ANY_ROLL as ANY_ROLL  # FORWARD  # fmt: skip
