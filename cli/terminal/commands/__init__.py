"""The commands that the terminal runs itself."""
