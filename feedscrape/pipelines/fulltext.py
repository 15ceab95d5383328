"""Fetches a due item's article, and extracts it with the site's rules."""

from typing import Any

from feedscrape.running.attempts import Due, attempt


class FullTextPipeline:
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Due):
            try:
                await attempt(item)
            except Exception as error:
                item.crash = error
        return item
