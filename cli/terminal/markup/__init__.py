"""Answers laid out for a terminal, or as documents."""
