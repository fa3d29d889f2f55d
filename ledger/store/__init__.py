"""The event store, built on the eventsourcing library: streams of entries and snapshots, in SQLite or PostgreSQL."""
