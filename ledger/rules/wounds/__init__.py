"""Blows, hazards and healing."""
