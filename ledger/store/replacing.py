from vitae_ledger.ledger.store.sqlite import replacing_ledger as replacing_ledger  # FORWARD  # fmt: skip

replaced = replacing_ledger  # FORWARD
