"""Commits the outcome of an attempt, with the item's new verdict under the filters."""

from typing import Any

from scrapy.exceptions import DropItem

from feedscrape.running.attempts import Due
from feedscrape.running.outcomes import record


class StoringPipeline:
    """Due items end here. Later pipelines, and `-O`, get each item once, when it is first published."""

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Due):
            return item
        try:
            if not item.crash:
                await record(item)
        except Exception as error:
            item.crash = error
        raise DropItem("stored")
