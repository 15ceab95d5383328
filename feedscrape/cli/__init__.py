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
        from scrapy.cmdline import execute

        if "SCRAPY_SETTINGS_MODULE" not in os.environ:
            os.environ["SCRAPY_SETTINGS_MODULE"] = _own_settings() or "feedscrape.settings"
        execute()


def _own_settings() -> str | None:
    """The module that the project's `scrapy.cfg` names, unless that belongs to another Scrapy project."""
    from importlib.util import find_spec
    from pathlib import Path

    from scrapy.utils.conf import closest_scrapy_cfg, init_env

    if not ((cfg := closest_scrapy_cfg()) and Path(cfg).with_name("records").is_dir()):
        return None
    init_env()
    name = os.environ.get("SCRAPY_SETTINGS_MODULE")
    try:
        spec = find_spec(name) if name else None
    except ModuleNotFoundError:
        return None
    return name if spec and spec.origin and b"feedscrape" in Path(spec.origin).read_bytes() else None
