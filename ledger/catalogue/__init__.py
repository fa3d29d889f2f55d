"""The one list of actions, with the fields from which every front end builds its commands and forms."""
