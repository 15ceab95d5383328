"""Every request: manners, the address guard and browsers."""
