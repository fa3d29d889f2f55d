"""The catalogue of commands, their fields, and reading typed values."""
