from vitae_ledger.cli.terminal.subcommand import command as command  # FORWARD
