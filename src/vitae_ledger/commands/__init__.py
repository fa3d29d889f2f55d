"""What comes with a command: a recording's options, and what narrows the log."""
