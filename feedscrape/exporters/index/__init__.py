"""The index files: the status page, the same for programs, a list of the feeds, and a feed of breakages."""

from feedscrape.exporters.index.documents import changes_feed, opml, status_json
from feedscrape.exporters.index.page import status_page
from feedscrape.reporting.overview import Overview


def render_index(overview: Overview) -> dict[str, bytes]:
    """By file name. The same overview always gives the same bytes."""
    writers = {"json": status_json, "html": status_page, "opml": opml, "xml": changes_feed}
    return {f"{overview.stem}.{suffix}": write(overview) for suffix, write in writers.items()}
