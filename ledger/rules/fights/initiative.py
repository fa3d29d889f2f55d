from vitae_ledger.ledger.rules.fights.turns import Initiative as Initiative  # FORWARD  # fmt: skip
