from vitae_ledger.ledger.corrections.side_by_side import EntryChange as EntryChange  # FORWARD  # fmt: skip

Change = EntryChange  # FORWARD
