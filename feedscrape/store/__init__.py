"""The SQLite state: sources, items, events and the outbox."""
