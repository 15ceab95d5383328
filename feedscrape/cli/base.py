"""What the commands share: the project, strict options, exit status 2, and a way to reach the network."""

import argparse
import asyncio
import gc
import logging
import os
import sys
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import scrapy.commands
from scrapy.exceptions import UsageError

from feedscrape.project import Fatal, Project
from feedscrape.reporting.terminal import warn

if TYPE_CHECKING:
    from feedscrape.config.loader import Catalog
    from feedscrape.config.models import Source
    from feedscrape.running.context import Run
    from feedscrape.running.shards import Shard
    from feedscrape.spiders.feeds import FeedsSpider

T = TypeVar("T")


class Base(scrapy.commands.ScrapyCommand):
    """A subclass's docstring is its description. `perform` returns the exit status."""

    usage = ""
    arguments = (0, 0)  # the fewest and the most positional ones

    @abstractmethod
    def perform(self, args: list[str], opts: argparse.Namespace) -> int: ...

    def syntax(self) -> str:
        return f"{self.usage} [options]".strip()

    def short_desc(self) -> str:
        return (self.__doc__ or "").splitlines()[0].rstrip(".")

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.allow_abbrev = False
        if parser.usage and parser.prog == "feedscrape":
            parser.usage = parser.usage.replace("scrapy", parser.prog, 1)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if opts.loglevel and opts.loglevel not in logging.getLevelNamesMapping():
            raise UsageError(f"unknown log level {opts.loglevel}; use DEBUG, INFO, WARNING or ERROR")
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy hands on the options that it does not know as if they were arguments.
        if unknown := [arg for arg in args if arg.startswith("-")]:
            raise UsageError(f"unknown option {unknown[0]}")
        if not self.arguments[0] <= len(args) <= self.arguments[1]:
            raise UsageError(f"expected {self.usage or 'no arguments'}")
        for stream in (sys.stdout, sys.stderr):
            getattr(stream, "reconfigure", lambda errors: None)(errors="replace")  # cron's locale may be ASCII
        # By default the collector walks every source's config and every record again and again.
        gc.freeze()
        gc.set_threshold(10_000)
        try:
            self.exitcode = self.perform(args, opts)
            sys.stdout.flush()
        except Fatal as error:
            warn(str(error))
            self.exitcode = 2
        except KeyboardInterrupt:  # a crawl that is under way handles it itself
            self.exitcode = 130
        except BrokenPipeError:  # as from `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except UsageError:
            raise
        except Exception:  # Python would exit with 1, which means that the other sources were published
            logging.getLogger(__name__).exception("This is a fault in feedscrape; please report it")
            self.exitcode = 2
        gc.freeze()  # or Python looks for garbage before it exits

    @cached_property
    def project(self) -> Project:
        assert self.settings is not None
        return Project.from_settings(self.settings)

    @cached_property
    def catalog(self) -> "Catalog":
        from feedscrape.config.loader import Catalog

        if not self.project.records.is_dir():
            raise Fatal(f"There is no records/ folder in {self.project.root}. Run `feedscrape init` to start one.")
        return Catalog(self.project.records)

    def known_names(self, names: Iterable[str]) -> list[str]:
        """The sources that the user named, by name or by file."""
        from feedscrape.config.loader import source_name
        from feedscrape.config.values import suggest

        found = [source_name(name.strip().removeprefix("records/")) for name in names if name.strip()]
        for name in found:
            if name not in self.catalog.names:
                raise Fatal(f"There is no source named {name} in records/{suggest(name, self.catalog.names)}")
        return found

    def source(self, name: str) -> "Source":
        from feedscrape.config.loader import Broken

        [name] = self.known_names([name or "?"])
        config = self.catalog.load_all([name])[name]
        if isinstance(config, Broken):
            raise Fatal(config.error)
        return config

    def online(
        self, run: "Run", work: Callable[["FeedsSpider"], Awaitable[T]], interrupt: Callable[[], None] | None = None
    ) -> T:
        """Do `work` with `run.transport` on Scrapy's downloader. Once per command."""
        assert self.crawler_process is not None
        crawler = self.crawler_process.create_crawler("feeds")
        # Scrapy builds a record for every response and item, and leaves it to the handler to discard.
        settings = crawler.settings
        settings["LOG_LEVELS"] = {"scrapy": settings["LOG_LEVEL"]} | settings.getdict("LOG_LEVELS")
        self.crawler_process.crawl(crawler, run=run, work=work, interrupt=interrupt)
        self.crawler_process.start()
        task = getattr(crawler.spider, "task", None)
        if task is None or not task.done() or task.cancelled():
            raise Fatal("Stopped before the work was done.")
        result: T = task.result()
        return result

    def offline(self, run: "Run", work: Callable[[], Awaitable[T]]) -> T:
        async def with_workers() -> T:
            try:
                return await work()
            finally:
                run.workers.close()

        return asyncio.run(with_workers())


class OnStore(Base):
    """A command on stored items. Each shard has a store of its own."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--shard", default="1/1", metavar="I/N", help="the shard that the source is crawled in")

    def shard(self, opts: argparse.Namespace) -> "Shard":
        from feedscrape.running.shards import Shard

        return Shard.parse(opts.shard)


class Lister(OnStore):
    """A command that lists what is stored."""

    requires_crawler_process = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--limit", type=_count, default=100, help="how many to list (default: 100; 0: all)")
        parser.add_argument("--json", action="store_true", help="one JSON object a line")


def add_articles_option(parser: argparse.ArgumentParser, purpose: str, default: int | None = None) -> None:
    parser.add_argument("--articles", type=_count, default=default, metavar="N", help=purpose)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)
