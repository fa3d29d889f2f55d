"""Turns, scenes, initiative and attacks."""
