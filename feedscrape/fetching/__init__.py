"""Every request that feedscrape makes: manners, the address guard, browsers."""
