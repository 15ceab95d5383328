"""An article's title, authors, date, lead image and excerpt.

Pages state each in several places, which often disagree. Every statement becomes a candidate with named traits,
and learned weights choose among them.
"""

from feedscrape.article.metadata.evidence import Evidence
from feedscrape.article.metadata.reading import read_metadata

__all__ = ["Evidence", "read_metadata"]
