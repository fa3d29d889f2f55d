"""The one list of actions, and how each is typed, tapped and offered."""
