"""Scrapy's settings for feedscrape. Each `FEEDSCRAPE_*` one can also be set in the environment."""

import os

from feedscrape.fetching.settings import *  # noqa: F403

BOT_NAME = "feedscrape"
SPIDER_MODULES = ["feedscrape.spiders.feeds"]
COMMANDS_MODULE = "feedscrape.commands"
ITEM_PIPELINES_BASE = {
    "feedscrape.pipelines.fulltext.FullTextPipeline": -2,
    "feedscrape.pipelines.storing.StoringPipeline": -1,
}
ITEM_PIPELINES: dict[str, int] = {}  # your own; they come after those, and get only published items

# No telnet console or remote control, and nothing imported that a run does not use. FeedExporter serves -O.
EXTENSIONS_BASE = {"scrapy.extensions.feedexport.FeedExporter": 0}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Problems are reported by the run itself; the log is for faults in the program.
LOG_LEVEL = "ERROR"
LOG_VERSIONS: list[str] = []  # gathering them starts a program
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
FEED_EXPORT_ENCODING = "utf-8"


def _setting(name: str, default: str = "") -> str:
    return os.environ.get(f"FEEDSCRAPE_{name}") or default


FEEDSCRAPE_BASE_URL = _setting("BASE_URL")
FEEDSCRAPE_OUTPUT_DIR = _setting("OUTPUT_DIR", "output")
FEEDSCRAPE_STATE_DIR = _setting("STATE_DIR", ".feedscrape")
FEEDSCRAPE_RULES_DIR = _setting("RULES_DIR")
FEEDSCRAPE_RULES_REPO = _setting("RULES_REPO", "https://github.com/fivefilters/ftr-site-config.git")
FEEDSCRAPE_RULES_REFRESH_HOURS = _setting("RULES_REFRESH_HOURS", "24")
FEEDSCRAPE_FIRECRAWL_URL = _setting("FIRECRAWL_URL")
FEEDSCRAPE_FIRECRAWL_KEY = _setting("FIRECRAWL_KEY")
FEEDSCRAPE_CHROMIUM = _setting("CHROMIUM")
FEEDSCRAPE_SMTP_URL = _setting("SMTP_URL")
FEEDSCRAPE_TIMEOUT = _setting("TIMEOUT", "20")
