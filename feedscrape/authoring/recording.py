"""A transport that keeps what it fetched."""

from dataclasses import dataclass, field, replace

from feedscrape.config.models import Source
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Page
from feedscrape.running.context import Transport


@dataclass
class Recorder:
    transport: Transport
    answers: list[tuple[Want, Page | FetchError]] = field(default_factory=list)
    links: dict[str, str | FetchError] = field(default_factory=dict)  # Google News link: the publisher's address

    async def fetch(self, want: Want) -> Page:
        try:
            page = await self.transport.fetch(want)
        except FetchError as error:
            self.answers.append((want, error))
            raise
        self.answers.append((want, replace(page)))  # the reader empties the page that it is given
        return page

    async def resolve(self, url: str, source: Source) -> str:
        try:
            address = self.links[url] = await self.transport.resolve(url, source)
        except FetchError as error:
            self.links[url] = error
            raise
        return address
