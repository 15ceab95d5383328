"""How feedscrape introduces itself."""

from feedscrape import __version__

AGENT_NAME = "feedscrape"  # what robots.txt calls us
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT_NAME}/{__version__}; feed reader)"
