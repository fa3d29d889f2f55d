"""The commands that every front end shares."""
