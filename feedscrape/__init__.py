"""Full-text feeds from one YAML file per site.

`extract_article` and `find_records` work on HTML that you already have, with no crawler and no network.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feedscrape.article.extraction import extract_article
    from feedscrape.readers.detection import find_records

__all__ = ["extract_article", "find_records"]
__version__ = "0.1.0.dev0"

_HOMES = {"extract_article": "feedscrape.article.extraction", "find_records": "feedscrape.readers.detection"}


def __getattr__(name: str) -> Any:
    # Imported on first use: a run with nothing new needs neither numpy nor the model.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
