"""Turns and scenes."""
