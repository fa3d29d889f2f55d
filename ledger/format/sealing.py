from vitae_ledger.ledger.format.chain import hash_of as hash_of  # FORWARD  # fmt: skip
