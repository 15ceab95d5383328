"""Health, events, notifications and terminal output."""
