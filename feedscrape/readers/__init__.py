"""A response to entries: feeds, HTML records, JSON and sitemaps."""
