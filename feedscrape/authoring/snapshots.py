"""A snapshot's folder, and replaying it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel

from feedscrape.authoring.trial import Trial, try_sources
from feedscrape.config.loader import Broken, Catalog
from feedscrape.config.models import Source
from feedscrape.config.secrets import cleaned, redact
from feedscrape.fetching.options import options_for
from feedscrape.fetching.targets import web_targets
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Page
from feedscrape.running.context import Run
from feedscrape.running.exporting import channel_of

FOLDER = "snapshots"
MANIFEST = "snapshot.json"
EXPECTED = "items.json"
PAGES = "pages"
RULES = "community-rules"
_RECORDS = "file:///records/"  # in place of where this machine keeps the folder


class Saved(BaseModel):
    """What one address gave: a page, a media file that was not downloaded, a publisher's address, or an error."""

    file: str | None = None
    url: str | None = None  # where it led, if elsewhere
    content_type: str = ""
    encoding: str | None = None  # set where the file is not as the site sent it
    length: int | None = None
    error: tuple[str, str] | None = None  # kind and text
    status: int | None = None


class Manifest(BaseModel):
    taken: AwareDatetime
    articles: int | None = None  # the most that were fetched for each source
    environment: dict[str, str] = {}  # stand-ins
    pages: dict[str, Saved] = {}
    links: dict[str, Saved] = {}


def portable(text: str, records: Path) -> str:
    """Without a login, or this machine's path."""
    if "file:" in text:
        text = text.replace(f"{records.resolve().as_uri()}/", _RECORDS)
    return redact(text, {}) if "://" in text else text


@dataclass
class Replayer:
    """A transport that answers from a snapshot alone."""

    manifest: Manifest
    folder: Path
    records: Path
    missing: set[str] = field(default_factory=set)

    async def fetch(self, want: Want) -> Page:
        saved = self._saved(self.manifest.pages, want.url)
        try:
            body = (self.folder / PAGES / Path(saved.file).name).read_bytes() if saved.file else b""
        except OSError:
            raise self._missing(want.url) from None
        url = (saved.url or portable(want.url, self.records)).replace(_RECORDS, f"{self.records.resolve().as_uri()}/")
        configured = (options_for(target, want).encoding for target in web_targets([url]))
        encoding = saved.encoding or next(configured, want.source.http.encoding)
        return Page(url, body, saved.content_type, encoding, length=saved.length)

    async def resolve(self, url: str, source: Source) -> str:
        return self._saved(self.manifest.links, url).url or url

    def _saved(self, answers: Mapping[str, Saved], url: str) -> Saved:
        if (saved := answers.get(portable(url, self.records))) is None:
            raise self._missing(url)
        if saved.error:
            raise FetchError(*saved.error, status=saved.status)
        return saved

    def _missing(self, url: str) -> FetchError:
        self.missing.add(portable(url, self.records))
        return FetchError("snapshot", "The page is not in the snapshot")


def load_sources(records: Path, name: str, environment: Mapping[str, str]) -> list[Source] | Broken:
    """A source, then the members that it merges."""
    configs = list(Catalog(records, environment).load_all([name]).values())
    broken = next((config for config in configs if isinstance(config, Broken)), None)
    return broken or [config for config in configs if isinstance(config, Source)]


async def replay(host: Run, sources: Sequence[Source], manifest: Manifest, folder: Path) -> tuple[Trial, set[str]]:
    """The first source's trial, and the pages that it wanted and the snapshot lacks. `host` lends its workers."""
    project = replace(host.project, community_rules=folder / RULES, rules_refresh_hours=0, base_url="")
    run = Run(project, clock=lambda: manifest.taken, workers=host.workers)
    replayer = run.transport = Replayer(manifest, folder, project.records)
    trials = await try_sources(run, sources, manifest.articles, progress=False)
    return trials[sources[0].name], replayer.missing


def outcome(trial: Trial) -> dict[str, Any]:
    """What a snapshot expects. Problems are left out, as their text names lines that any edit moves."""
    channel = channel_of(trial.track)
    feed = {"state": trial.state, "title": channel.title, "description": channel.description}
    feed |= {"language": channel.language}
    document = {"feed": feed, "items": [trial.as_json(row) for row in trial.published]}
    records = trial.track.run.project.records
    result: dict[str, Any] = cleaned(document, lambda text: portable(text, records))
    return result


def as_file(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")
