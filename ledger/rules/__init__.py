"""The rules of the game. Pure: no clock, no dice of their own, no storage."""
