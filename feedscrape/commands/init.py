import argparse
from pathlib import Path

from feedscrape.cli import base
from feedscrape.cli.own_settings import own_settings
from feedscrape.project import Fatal
from feedscrape.reporting.terminal import say

_SCRAPY_CFG = "[settings]\ndefault = feedscrape.settings\n"
_DEFAULTS = """\
# These keys apply under every source in this folder. A source's own file needs only `url:`.

# timezone: Europe/London     # for times that name no zone; default UTC
# every: 30m                  # check a source at most this often
# output:
#   formats: [rss, json, atom]
# notify:
#   failures: ${ALERT_URL}    # an Apprise URL, told when a source breaks and when it is mended
"""
_IGNORED = (".feedscrape/", "output/")


class Command(base.Base):
    """Start a project in this folder. Nothing that is there is overwritten."""

    requires_crawler_process = False

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.config.schema import EDITOR_LINE, update_schema

        try:
            Path("records").mkdir(exist_ok=True)
            update_schema(Path("records"))
            _create(Path("scrapy.cfg"), _SCRAPY_CFG)
            if not any(Path("records").glob("_defaults.y*ml")):
                _create(Path("records/_defaults.yaml"), f"{EDITOR_LINE}\n{_DEFAULTS}")
            _ignore(Path(".gitignore"))
        except OSError as error:
            raise Fatal(f"Cannot write {error.filename}: {error.strerror}.") from None
        if not (is_ours := own_settings()):
            say("scrapy.cfg belongs to another Scrapy project, so use `feedscrape` in place of `scrapy` here.")
        say(f"Next: `feedscrape add https://your.site/`, then `{'scrapy' if is_ours else 'feedscrape'} crawl feeds`.")
        return 0


def _create(path: Path, text: str) -> None:
    if not path.exists():
        path.write_text(text, encoding="utf-8")
        say(f"Wrote {path}")


def _ignore(path: Path) -> None:
    present = path.read_bytes() if path.exists() else b""
    named = {line.strip(b"/* ") for line in present.splitlines()}
    if missing := [pattern for pattern in _IGNORED if pattern.strip("/").encode() not in named]:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * (present[-1:] not in (b"", b"\n")) + "\n".join(missing) + "\n")
        say(f"Added {' and '.join(missing)} to {path}")
