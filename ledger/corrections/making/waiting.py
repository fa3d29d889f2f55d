from vitae_ledger.ledger.corrections.waiting import waiting as waiting  # FORWARD  # fmt: skip
