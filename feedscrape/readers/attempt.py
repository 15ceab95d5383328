"""One reading of a page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from feedscrape.items import Listing


@dataclass(frozen=True, slots=True)
class Attempt:
    listing: Listing
    selectors: Callable[[], dict[str, Any] | None] = lambda: None  # a `records` section that would give it
