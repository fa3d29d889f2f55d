"""What each slash command, button and suggestion does."""
