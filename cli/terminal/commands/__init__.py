"""The terminal's own commands, which are not in `vitae_ledger.commands`."""
