"""The click commands: those that the library runs, and those that only a terminal has."""
