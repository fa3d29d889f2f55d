from vitae_ledger.ledger.corrections.jumps import differing_in_sum as differing_in_sum  # FORWARD  # fmt: skip
