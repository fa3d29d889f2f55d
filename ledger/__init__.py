"""The write side: the rules, the catalogue of actions, entries, corrections and the event store."""
