"""Writing and checking configs: the work behind add, preview, extract, audit, snapshot and validate."""
