"""Dates as people print them, in many languages, found within longer text."""

from feedscrape.markup.dates.context import DateContext, Reading
from feedscrape.markup.dates.reading import ambiguity_problem, read_date, read_dates

__all__ = ["DateContext", "Reading", "ambiguity_problem", "read_date", "read_dates"]
