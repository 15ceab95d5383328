"""Parsing, selectors, addresses, dates and sanitizing, shared by the packages above it."""
