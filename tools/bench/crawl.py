"""Time whole runs side by side: cold, then with nothing changed.

python -m tools.bench.crawl feedscrape script floor --pages FOLDER_OR_TAR... [--feeds 100] [--items 20]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from lxml import etree

from tools.bench.timing import PROGRAMS, measure, start_project
from tools.bench.web import read_pages, serving

FULL = 500  # characters of content


def full_items(folder: Path) -> int:
    contents = (node for file in folder.glob("output/site-*.xml") for node in etree.parse(file).iter("{*}encoded"))
    return sum(len(node.text or "") > FULL for node in contents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contenders", nargs="+", choices=["feedscrape", "script", "floor"])
    parser.add_argument("--pages", nargs="+", type=Path, required=True, help="saved articles, as .html files")
    parser.add_argument("--feeds", type=int, default=100)
    parser.add_argument("--items", type=int, default=20)
    parser.add_argument("--latency", type=float, default=0.05, help="seconds before each answer")
    parser.add_argument("--config", default="", help="more YAML for every feedscrape source")
    parser.add_argument("--again", type=int, default=3, help="unchanged runs, of which the median is shown")
    options = parser.parse_args()
    if not (pages := read_pages(options.pages)):
        parser.error("--pages holds no .html file with a <title>")
    with serving(pages, options.feeds, options.items, options.latency) as addresses:
        for contender in options.contenders:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                if contender == "feedscrape":
                    config = options.config if "fulltext" in options.config else f"fulltext: true\n{options.config}"
                    start_project(folder, {f"site-{n}": f"url: {url}\n{config}" for n, url in enumerate(addresses)})
                    command = [PROGRAMS / "scrapy", "crawl", "feeds"]
                else:
                    (folder / "feeds.txt").write_text("\n".join(addresses))
                    command = [sys.executable, "-m", "tools.bench.peers", contender]
                print(
                    f"{contender:11}cold      {measure(command, folder)}  {full_items(folder)} full items", flush=True
                )
                again = sorted((measure(command, folder) for _ in range(options.again)), key=lambda cost: cost.wall)
                print(f"{contender:11}unchanged {again[len(again) // 2]}", flush=True)


if __name__ == "__main__":
    main()
