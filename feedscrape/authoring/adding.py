"""What `add` does for one address, and for a list of them."""

import asyncio
import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

from feedscrape.authoring import showing
from feedscrape.authoring.choosing import web_address, without_login
from feedscrape.authoring.finding import Finder, Found
from feedscrape.authoring.opml import Subscription
from feedscrape.authoring.shelf import Added, Shelf
from feedscrape.authoring.tokens import guard
from feedscrape.authoring.trial import try_sources
from feedscrape.authoring.writing import GOOGLE_NEWS
from feedscrape.config.loader import Broken, Catalog
from feedscrape.config.secrets import redact
from feedscrape.reporting.logs import hide_secrets
from feedscrape.reporting.progress import progress_bar
from feedscrape.reporting.terminal import counted, say, shorten, table, warn

_SHOWN = 5  # items
_ARTICLES = 3
_KINDS = {"html": "the records of this page", "json": "JSON records", "xml": "XML records", "sitemap": "a sitemap"}


async def add_address(
    finder: Finder, shelf: Shelf, address: str, *, name: str | None, draft: bool, guessed_scheme: bool
) -> int:
    """Returns the exit status. A named source may repeat another's address."""
    secrets = guard(address).secrets
    hide_secrets([secrets])
    if not name and (holder := shelf.holder(address)):
        return _already(holder)
    found = await finder.find(address, guessed_scheme=guessed_scheme)
    if found.page.problem and not draft:
        warn(redact(f"{address}: {found.page.problem}", secrets))
        warn("Nothing was written. `--draft` writes a config to finish by hand.")
        return 1
    if not name and (holder := shelf.holder(found.url)):
        return _already(holder)

    added = shelf.add(found, address, name=name, browser=finder.browser)
    say(f"Wrote records/{added.name}.yaml: {_description(found, added)}")
    works = bool(added.problem) or await _show_first_items(finder, shelf, added)
    if found.other_feed:
        say(f"The page advertises {guard(found.other_feed).text}, which lists other entries; `add` takes that too.")
    if found.page.google_news:
        say(f"{' '.join(GOOGLE_NEWS)} The config has the line, commented out.")
    _show_variables(added.url.variables)
    preview = f"`feedscrape preview {shlex.quote(added.name)}`"
    if added.problem or not works:
        say(f"Next: edit the file until {preview} shows its items.")
    else:
        say(f"Next: `feedscrape crawl feeds` writes the feed; {preview} tries your edits first.")
    return int(not works)


def _already(holder: str) -> int:
    say(f"records/{holder}.yaml has this address already. For a second source on it, give a --name.")
    return 0


def _description(found: Found, added: Added) -> str:
    if added.problem:
        return f"a draft. {added.problem}"
    what = _KINDS.get(found.page.kind or "", f"the feed {added.url.text}")
    return what + ", with full text" * (found.page.cut_short or found.page.google_news)


async def _show_first_items(finder: Finder, shelf: Shelf, added: Added) -> bool:
    """Run the file as it was written, and say whether it works."""
    source = Catalog(shelf.folder, {**os.environ, **added.url.variables}).load(added.name)
    if isinstance(source, Broken):
        warn(source.error)
        return False
    hide_secrets([source.secrets])
    trial = (await try_sources(finder.run, [source], _ARTICLES))[added.name]
    if trial.rows:
        say(f"\n{showing.item_table(trial, trial.rows[:_SHOWN])}\n")
    if trial.state != "failed":
        say(showing.headline(trial))
    for line in showing.problem_lines(trial):
        warn(line)
    return trial.state != "failed"


def _show_variables(variables: Mapping[str, str]) -> None:
    if variables:
        say("Secrets stay out of records/. Set these wherever the job runs (or, if one is public, write it in):")
        for name, value in variables.items():
            say(f"  export {name}={shlex.quote(value)}")


async def add_all(finder: Finder, shelf: Shelf, subscriptions: Sequence[Subscription]) -> int:
    """Returns the exit status: 1 if no address could be used."""
    tally: Counter[str] = Counter()
    wanted: dict[str, Subscription] = {}
    for subscription in subscriptions:
        if not (address := web_address(subscription.address)):
            shown = without_login(subscription.address.partition("?")[0])
            warn(f"Refused {shorten(subscription.title or shown, 60)}: its address is not http or https.")
            tally["refused"] += 1
        elif address in wanted or shelf.holder(address):
            tally["there already"] += 1
        else:
            wanted[address] = subscription
    hide_secrets(guard(address).secrets for address in wanted)

    written: list[Added] = []
    google_news = False
    # Files are written in the list's order, so that names do not depend on which site answers first.
    for (address, subscription), found in zip(wanted.items(), await _find_all(finder, wanted), strict=True):
        if shelf.holder(found.url):
            tally["there already"] += 1
            continue
        written.append(added := shelf.add(found, address, title=subscription.title, browser=finder.browser))
        tally["written as drafts" if added.problem else "added"] += 1
        google_news |= found.page.google_news

    if drafts := [(f"records/{added.name}.yaml", added.problem) for added in written if added.problem]:
        say(f"{table(('draft', 'why'), drafts)}\n")
    order = ("added", "written as drafts", "there already", "refused")
    counts = ", ".join(f"{tally[outcome]} {outcome}" for outcome in order if tally[outcome])
    say(f"{counted(len(subscriptions), 'feed')}: {counts}.")
    if google_news:
        say(f"{' '.join(GOOGLE_NEWS)} Those configs have the line, commented out.")
    _show_variables({name: value for added in written for name, value in added.url.variables.items()})
    if tally["added"]:
        say("Next: `feedscrape crawl feeds` writes the feeds, and output/index.opml lists them for your reader.")
    return int(tally["refused"] == len(subscriptions))


async def _find_all(finder: Finder, wanted: Mapping[str, Subscription]) -> list[Found]:
    tasks = [asyncio.create_task(finder.find(address, is_feed=each.is_feed)) for address, each in wanted.items()]
    async with progress_bar(lambda: {"Feeds": (sum(task.done() for task in tasks), len(tasks))}):
        return await asyncio.gather(*tasks)
