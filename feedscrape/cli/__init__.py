"""`feedscrape COMMAND` is `scrapy COMMAND` with our settings, and needs no `scrapy.cfg`."""

import os
import sys

from feedscrape import __version__

_COMMANDS = {
    "crawl feeds": "Read every source and write the feeds",
    "init": "Start a project in this folder",
    "add": "Write a config for a site, a feed or an OPML file",
    "preview": "Show the items that a run would make",
    "extract": "Extract one article, showing the rules that matched and missed",
    "audit": "Check extraction and rules for every source",
    "validate": "Check every config offline and replay the snapshots",
    "snapshot": "Save a source's pages and items for `validate`",
    "items": "List a source's stored items",
    "events": "Show the event log",
    "refetch": "Extract stored items again",
    "rebuild": "Rewrite the output from the store, offline",
    "rules update": "Update the community's site rules",
}


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        listing = "\n".join(f"  {name:14}{purpose}" for name, purpose in _COMMANDS.items())
        print(f"Usage: feedscrape COMMAND [options]\n\n{listing}\n\n`feedscrape COMMAND -h` describes one.")
    elif sys.argv[1:] == ["--version"]:
        print(f"feedscrape {__version__}")
    else:
        try:
            _execute()
        except KeyboardInterrupt:  # while Scrapy loads
            sys.exit(130)


def _execute() -> None:
    from traceback import format_exception_only, format_tb

    from scrapy.cmdline import execute

    from feedscrape.cli.own_settings import own_settings
    from feedscrape.project import Fatal

    try:
        if "SCRAPY_SETTINGS_MODULE" not in os.environ:
            os.environ["SCRAPY_SETTINGS_MODULE"] = own_settings() or "feedscrape.settings"
        execute()
    except Fatal as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except Exception as error:  # as from the user's settings; Python's own status, 1, means that feeds were published
        where_and_what = [*format_tb(error.__traceback__, -1), *format_exception_only(error)]
        print("feedscrape could not start:\n", *where_and_what, sep="", end="", file=sys.stderr)
        sys.exit(2)
