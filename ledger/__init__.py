"""Rules, entries, corrections and the event store."""
