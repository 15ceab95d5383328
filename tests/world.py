"""Whole runs in this process, with a made-up web and a clock that the test moves."""

import asyncio
import pickle
from collections import Counter
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from feedscrape.config.loader import Catalog
from feedscrape.digests import digest
from feedscrape.fetching.wants import FetchError
from feedscrape.items import Page
from feedscrape.project import Project as Paths
from feedscrape.running.job import Job
from feedscrape.running.session import open_run
from feedscrape.running.shards import Shard
from tests.project import Project

DOWN = FetchError("refused", "The connection was refused", host_down=True)


class Web:
    """Like `server.Site`: `pages` maps a path, or a whole address, to text, a Page or a FetchError."""

    def __init__(self):
        self.pages = {}
        self.wants = []
        self._hits = Counter()

    def url(self, path="/"):
        return f"https://harbour.example{path}"

    def hits(self, path):
        return self._hits[path]

    async def fetch(self, want):
        parts = urlsplit(want.url)
        self.wants.append(want)
        self._hits[parts.path] += 1
        missing = FetchError("status", "The server answered 404", status=404)
        page = self.pages.get(want.url, self.pages.get(parts.path, missing))
        if isinstance(page, FetchError):
            raise page
        if isinstance(page, Page):
            return pickle.loads(pickle.dumps(page))
        if want.etag == digest(page):
            return Page(want.url, b"", status=304)
        return Page(want.url, page.encode(), "text/html; charset=utf-8", etag=digest(page))


class SameProcess:
    async def call(self, seconds, function, *arguments):
        return function(*pickle.loads(pickle.dumps(arguments)))

    def close(self):
        pass


class World(Project):
    def __init__(self, root):
        super().__init__(root)
        self.web = Web()
        self.now = datetime(2026, 2, 1, 12, tzinfo=UTC)
        self.paths = Paths(root, self.output, root / ".feedscrape", root / ".feedscrape" / "rules")
        self.new = []  # the ids that the last run published for the first time
        self.outcome = None

    def tick(self, shard="1/1", only=(), deadline=None, **later):
        """Move the clock on, by ten minutes unless told, and run."""
        self.now += timedelta(**later or {"minutes": 10})
        self.new = []

        async def on_new(track, items):
            self.new += [item.id for item in items]

        with open_run(self.paths, Shard.parse(shard)) as run:
            run.clock, run.transport, run.workers = lambda: self.now, self.web, SameProcess()
            job = Job(run, Catalog(self.records, self.env), only, Shard.parse(shard), deadline)
            self.outcome = asyncio.run(job.perform(on_new=on_new))
        assert "unexpected" not in "".join(self.outcome.problems), self.outcome.problems
        return self.outcome

    def ids(self, name):
        return [item["id"] for item in self.items(name)]

    def statuses(self, name):
        return [item["_feedscrape"]["status"] for item in self.items(name)]
