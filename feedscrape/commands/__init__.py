"""One module per command. Scrapy imports them all on every run, so each imports its work when called."""
