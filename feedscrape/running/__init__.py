"""One run, from sources to files. It imports no Scrapy: the store, the transport and the clock are handed in."""
