"""Taking a snapshot."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from feedscrape.authoring import naming, showing, snapshots
from feedscrape.authoring.recording import Recorder
from feedscrape.authoring.snapshots import Manifest, Saved
from feedscrape.authoring.stand_ins import disguise, stand_ins
from feedscrape.authoring.trial import Trial, try_sources
from feedscrape.config.loader import Broken
from feedscrape.config.models import Source
from feedscrape.config.secrets import Secrets, is_harmless, repeated_in, replace_secrets
from feedscrape.fetching.targets import web_targets
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Page, community_name
from feedscrape.markup.parsing import decode
from feedscrape.project import Fatal
from feedscrape.reporting.logs import hide_secrets
from feedscrape.reporting.terminal import counted, say, warn
from feedscrape.running.context import Run

_ATTRIBUTES = b"# The pages are compared as the site sent them, line ends included.\n* -text\n"


async def take_snapshot(run: Run, sources: Sequence[Source], articles: int | None) -> int:
    """Of the first source; the others are the members that it merges. Returns the exit status."""
    hide_secrets(source.secrets for source in sources)
    name, records = sources[0].name, run.project.records
    recorder = run.transport = Recorder(run.transport)
    trials = await try_sources(run, sources, articles)
    for line in showing.problem_lines(trials[name]):
        warn(line)
    if trials[name].state == "failed":
        warn("No snapshot was taken; any earlier one is left as it is.")
        return 1

    usual = stand_ins(records)
    environment, swaps = disguise(sources, os.environ, usual)
    disguised = snapshots.load_sources(records, name, usual | environment)
    if isinstance(disguised, Broken):
        raise Fatal(f"The config cannot be loaded without its secrets: {disguised.error}")
    manifest = Manifest(taken=run.started, articles=articles, environment=environment)
    archive = _Archive(manifest, _with_addresses(swaps, sources, disguised), records)
    archive.add_all(recorder)
    archive.files |= _rule_files(trials.values(), run.project.community_rules)

    folder = records / snapshots.FOLDER / name
    draft = folder.with_name(f".{name}.new")
    try:
        shutil.rmtree(draft, ignore_errors=True)
        archive.write(draft)
        # The expected items come from a replay, so that they hold the stand-ins and are known to be repeatable.
        trial, missing = await snapshots.replay(run, disguised, manifest, draft)
        expected = snapshots.as_file(snapshots.outcome(trial))
        if trial.state == "failed" or repeated_in([expected], swaps):
            raise Fatal("These pages cannot be replayed without their secrets, so no snapshot was taken.")
        (draft / snapshots.EXPECTED).write_bytes(expected)
        _put_in_place(draft, folder)
    except OSError as error:
        raise Fatal(f"Cannot write {run.project.shown(folder)}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)

    pages, items = counted(len(manifest.pages), "page"), counted(len(trial.published), "item")
    say(f"Saved {pages} and {items} in {run.project.shown(folder)}/. Commit it; `feedscrape validate` replays it.")
    if missing:
        warn(f"{counted(len(missing), 'page')} cannot be replayed without the secrets in the addresses.")
    if any(map(_logs_in, sources)):
        say("Your secrets are not in it, but the pages are as you see them when logged in: look before sharing it.")
    return 0


@dataclass
class _Archive:
    manifest: Manifest
    swaps: Secrets
    records: Path
    files: dict[str, bytes] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)

    def add_all(self, recorder: Recorder) -> None:
        # In a fixed order, so that the next snapshot differs only where the site does.
        for want, answer in sorted(recorder.answers, key=lambda pair: (pair[0].purpose == "article", pair[0].url)):
            if (key := self._clean(want.url)) not in self.manifest.pages:
                saved = self._page(key, want, answer) if isinstance(answer, Page) else self._error(answer)
                self.manifest.pages[key] = saved
        for link, address in sorted(recorder.links.items()):
            saved = Saved(url=self._clean(address)) if isinstance(address, str) else self._error(address)
            self.manifest.links[self._clean(link)] = saved

    def write(self, folder: Path) -> None:
        manifest = snapshots.as_file(self.manifest.model_dump(mode="json", exclude_defaults=True))
        for name, data in (self.files | {snapshots.MANIFEST: manifest, ".gitattributes": _ATTRIBUTES}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    def _clean(self, text: str) -> str:
        return snapshots.portable(replace_secrets(text, self.swaps), self.records)

    def _error(self, error: FetchError) -> Saved:
        return Saved(error=(error.kind, self._clean(error.text)), status=error.status)

    def _page(self, key: str, want: Want, page: Page) -> Saved:
        url, body = self._clean(page.url), page.body
        saved = Saved(url=url if url != key else None, content_type=self._clean(page.content_type), length=page.length)
        saved.encoding = page.encoding if want.browser else None
        if self.swaps and (clean := replace_secrets(text := decode(page), self.swaps)) != text:
            body, saved.encoding = clean.encode("utf-8", "replace"), "utf-8"
        if body:
            parts = urlsplit(key)
            stem = re.sub(r"/index\.\w+$|\.\w{1,5}$", "", unquote(parts.path)).rstrip("/").rpartition("/")[2]
            self._names.add(name := naming.free_name([f"{stem} {parts.query}".strip() or "front"], self._names))
            saved.file = name + next((f".{kind}" for kind in ("json", "xml") if kind in page.content_type), ".html")
            self.files[f"{snapshots.PAGES}/{saved.file}"] = body
        return saved


def _with_addresses(swaps: Secrets, real: Sequence[Source], disguised: Sequence[Source]) -> Secrets:
    """Add the sources' own addresses, whichever parts of them are variables, and JSON's spelling of each."""
    swaps = dict(swaps)
    urls = ([url for source in sources for url in source.url] for sources in (real, disguised))
    for pair in zip(*urls, strict=True):
        origins = [target.origin for target in web_targets(list(pair))]
        swaps |= {old: new for old, new in (pair, origins or pair) if old != new}
    return swaps | {old.replace("/", "\\/"): new.replace("/", "\\/") for old, new in swaps.items()}


def _rule_files(trials: Iterable[Trial], community: Path) -> dict[str, bytes]:
    """The community's files that took part, so that a replay needs no checkout and outlasts their updates."""
    files = {step.origin.rpartition(":")[0] for trial in trials for trace in trial.traces for step in trace.steps}
    names = sorted(filter(None, map(community_name, files)))
    return {f"{snapshots.RULES}/{name}": (community / name).read_bytes() for name in names}


def _put_in_place(draft: Path, folder: Path) -> None:
    old = folder.with_name(f".{folder.name}.old")
    shutil.rmtree(old, ignore_errors=True)
    if folder.exists():
        folder.rename(old)
    draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def _logs_in(source: Source) -> bool:
    headers = [name for options in (source.http, *source.http.hosts.values()) for name in options.headers]
    return not all(map(is_harmless, headers)) or any(target.credentials for target in web_targets(source.url))
