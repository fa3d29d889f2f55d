"""Actions, events and previews in words."""
