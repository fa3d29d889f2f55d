"""Fetching whole entries and characters for a question, whoever asks it."""
