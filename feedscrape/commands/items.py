import argparse
import json
from itertools import islice

from feedscrape.cli import base
from feedscrape.reporting.terminal import say, shorten, table


class Command(base.Lister):
    """List a source's stored items with their status, newest first."""

    usage = "NAME"
    arguments = (1, 1)

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.config.secrets import redact
        from feedscrape.publishing.view import view
        from feedscrape.running.context import Run
        from feedscrape.running.session import read_store

        source, rows = self.source(args[0]), []
        with read_store(self.project, self.shard(opts)) as store:
            track = Run(self.project, store).track(source)
            for stored in islice(store.items.everything(source.name), opts.limit or None):
                seen = view(stored, source, track.run.started)
                item, error = seen.item, stored.progress.error
                row = {
                    "id": item.id,
                    "title": item.title,
                    "link": item.link,
                    "published": item.published.isoformat(timespec="seconds"),
                    "status": item.status,
                    "method": item.method,
                    "rule": item.rule,
                    "verdict": seen.verdict,
                    "hidden": seen.reason or None,
                    "error": error.text if error else None,
                }
                rows.append({key: value and redact(value, track.secrets) for key, value in row.items()})
        if opts.json:
            for row in rows:
                print(json.dumps(row))
        else:
            header = ("published", "status", "by", "title", "id", "note")
            say(table(header, map(_cells, rows)) if rows else f"{source.name} has no items in this store.")
        return 0


def _cells(row: dict[str, str | None]) -> tuple[str, ...]:
    note = "; ".join(filter(None, (row["hidden"], row["error"])))
    when = (row["published"] or "")[:16].replace("T", " ")
    status = "dropped" if row["verdict"] in ("hidden", "expired") else row["status"] or ""
    return when, status, row["method"] or "", shorten(row["title"], 50), row["id"] or "", note
