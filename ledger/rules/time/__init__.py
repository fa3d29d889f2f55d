"""Nights, jumps and torpor."""
