from vitae_ledger.ledger.corrections.past_scenes import title_of as title_of  # FORWARD  # fmt: skip
