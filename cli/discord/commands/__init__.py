"""The slash commands, with their buttons and their autocomplete."""
