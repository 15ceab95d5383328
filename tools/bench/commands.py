"""Time every command and both Python functions on a small and a large input of our own making.

python -m tools.bench.commands [--history 500000]
"""

import argparse
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from feedscrape.store.store import Store
from tests.pages import article, listing, prose, rss, story
from tests.server import Site
from tools.bench.timing import PROGRAMS, measure, start_project

FILTERS = "filters: {keep: {text: [ferry, harbour]}, drop: {title: '/^sponsored/i'}}"


def podcast(entries: int) -> str:
    audio = '<enclosure url="/episode.mp3" type="audio/mpeg" length="1"/><itunes:duration>1800</itunes:duration></item>'
    feed = rss(*(story(number, description=prose(number, 8)) for number in range(entries))).replace("</item>", audio)
    return feed.replace("<rss ", '<rss xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" ')


def show(label: str, folder: Path, *command: str) -> None:
    program = [sys.executable] if command[0] == "-c" else [PROGRAMS / "feedscrape"]
    print(f"{label:52}{measure([*program, *command], folder)}", flush=True)


def source_commands(label: str, folder: Path, url: str) -> None:
    folder.mkdir()
    show(f"{label}: init", folder, "init")
    show(f"{label}: add", folder, "add", url, "--name", "added")
    (folder / "records" / "added.yaml").unlink()
    start_project(folder, {"news": f"url: {url}"})
    for words in ("crawl feeds", "crawl feeds", "preview news", "items news", "events", "rebuild", "snapshot news"):
        show(f"{label}: {words}", folder, *words.split())
    show(f"{label}: validate", folder, "validate")
    start_project(folder, {"news": f"url: {url}\n{FILTERS}"})
    show(f"{label}: crawl feeds, filters added", folder, "crawl", "feeds")


def page_commands(label: str, folder: Path, page: str, records: str) -> None:
    (folder / "page.html").write_text(page)
    (folder / "list.html").write_text(records)
    show(f"{label}: extract", folder, "extract", "page.html")
    for function, file in (("extract_article", "page.html"), ("find_records", "list.html")):
        code = f"import feedscrape; feedscrape.{function}(open('{file}').read(), 'https://harbour.example/')"
        show(f"{label}: {function}(), with imports", folder, "-c", code)


def history_commands(folder: Path, site: Site, size: int) -> None:
    def serve(newest: int) -> None:
        site.pages["/news.xml"] = rss(*map(story, range(newest - 20, newest)))
        site.pages |= {f"/{number}.html": article(number) for number in range(newest)}

    def runs(label: str, newest: int) -> None:
        show(f"{label}: crawl feeds, unchanged", folder, "crawl", "feeds")
        serve(newest)
        show(f"{label}: crawl feeds, one new item", folder, "crawl", "feeds")
        for words in ("items news", "rebuild", "refetch news story-110", "audit"):
            show(f"{label}: {words}", folder, *words.split())

    config = f"url: {site.url('/news.xml')}\nfulltext: true\n"
    start_project(folder, {"news": config})
    for newest in range(20, 121, 20):
        serve(newest)
        measure([PROGRAMS / "feedscrape", "crawl", "feeds"], folder)
    runs("120 stored", 121)
    grow_history(folder / ".feedscrape" / "state.db", size)
    runs(f"{size:,} stored", 122)
    start_project(folder, {"news": config + FILTERS})
    show(f"{size:,} stored: crawl feeds, filters added", folder, "crawl", "feeds")


def grow_history(path: Path, size: int) -> None:
    with closing(Store(path)) as store, store.transaction():
        model = store.items.get("news", "story-0")
        for number in range(size):
            name, date = f"old-{number}", model.entry.published - timedelta(minutes=number + 1)
            marks = replace(model.marks, own=name, link=name, title=name)
            entry = replace(model.entry, id=name, published=date)
            store.items.save(replace(model, id=name, entry=entry, marks=marks, sort_at=date.timestamp()))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--history", type=int, default=500_000, help="items in the large store")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Site() as site:
        root = Path(name)
        show("--help", root, "--help")
        show("crawl --help", root, "crawl", "--help")
        inputs = {
            "20-entry feed": podcast(20),
            "5,000-entry podcast": podcast(5000),
            "20-record listing": listing(*range(20)),
            "5 MB listing": listing(*range(35_000)),
        }
        for number, (label, page) in enumerate(inputs.items()):
            site.pages[f"/input{number}"] = page
            source_commands(label, root / str(number), site.url(f"/input{number}"))
        page_commands("small page", root, article(1), inputs["20-record listing"])
        page_commands("5 MB page", root, article(1, prose("long", 15_000)), inputs["5 MB listing"])
        history_commands(root / "history", site, options.history)


if __name__ == "__main__":
    main()
