"""How much of anything one source or item may cost. Past a limit, that source or item alone fails."""

MEGABYTE = 1024 * 1024

SOURCE_BYTES = 100 * MEGABYTE  # a feed or listing, decompressed; podcast feeds reach tens of megabytes
ARTICLE_BYTES = 20 * MEGABYTE  # one page of an article, decompressed
RENDER_BYTES = 150 * MEGABYTE  # all that one page loads in a browser
ENTRIES = 50_000  # in one page of a source: the most that a sitemap may hold
ARTICLE_PAGES = 20
REDIRECTS = 10
SOURCE_SECONDS = 120  # to read one page of a source, its selectors included
ARTICLE_SECONDS = 20  # to extract one page of an article, its rules included
REGEX_SECONDS = 1  # for one regular expression on one text
EVENTS = 2_000  # of each kind, in the event log
OUTBOX_DAYS = 30  # after which a notification that cannot be delivered is given up
