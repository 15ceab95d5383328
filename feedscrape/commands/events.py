import argparse
import json
from dataclasses import asdict

from feedscrape.cli import base
from feedscrape.reporting.terminal import say, table


class Command(base.Lister):
    """Show the latest events, oldest first, with times in UTC."""

    usage = "[NAME]"
    arguments = (0, 1)

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.running.session import read_store

        with read_store(self.project, self.shard(opts)) as store:
            # A deleted source still has its events.
            names = args if args and store.state(args[0]) else self.known_names(args)
            events = store.events(source=next(iter(names), None), limit=opts.limit or -1)[::-1]
        if opts.json:
            for event in events:
                print(json.dumps(asdict(event) | {"at": event.at.isoformat(timespec="seconds")}))
        else:
            rows = [(f"{event.at:%Y-%m-%d %H:%M}", event.source, event.kind, event.text) for event in events]
            say(table(("time", "source", "event", "detail"), rows) if rows else "No events.")
        return 0
