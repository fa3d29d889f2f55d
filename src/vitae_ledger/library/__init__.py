"""The objects that a caller holds: a `Ledger`, its `Chronicle`s, and a `Handle` for each viewer."""
