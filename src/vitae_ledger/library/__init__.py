"""The library's main objects: a `Ledger`, its `Chronicle`s, and a `Handle` for each viewer."""
