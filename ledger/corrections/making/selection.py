from vitae_ledger.ledger.corrections.undo import played_in_the_past as played_in_the_past  # FORWARD  # fmt: skip
