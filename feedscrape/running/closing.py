"""After the feeds are written: problems, notifications, the index and the summary's rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from feedscrape import __version__
from feedscrape.config.loader import Broken, Configs
from feedscrape.config.models import Source
from feedscrape.digests import digest
from feedscrape.items import Problem
from feedscrape.reporting.delivery import deliver
from feedscrape.reporting.followers import failure_targets, keep_followers, queue_digests
from feedscrape.reporting.health import judge_silence
from feedscrape.reporting.notifications import failure_messages
from feedscrape.reporting.overview import Overview, report
from feedscrape.reporting.standing import update_standing
from feedscrape.reporting.summary import Row
from feedscrape.running.context import Run, Track
from feedscrape.running.schedule import next_check
from feedscrape.store.coding import decode, encode
from feedscrape.store.state import SourceState

_INDEX_FILES = (".json", ".html", ".opml", ".xml")
_LISTED_EVENTS = 50
_NEGLECT = timedelta(days=1)  # with no finished check


def problems_of(track: Track) -> list[Problem]:
    """Everything that is wrong with a source now, fit to be shown."""
    state = track.state
    problems = [*filter(None, [track.crash]), *state.check_problems]
    if not state.failures:
        problems += [problem for address in state.addresses.values() for problem in address.problems]
    if (
        track.unreached
        and not track.crash
        and (not state.checked_at or track.run.started - state.checked_at > _NEGLECT)
    ):
        advice = "If runs keep ending so, allow a longer `deadline`, or look why the site is slow."
        problems.append(Problem("unread:stopped", "the run was stopped before this source was read", advice))
    problems += [*state.output_problems, *judge_silence(state)]
    shown = track.presentable
    return [replace(each, text=shown(each.text), advice=shown(each.advice)) for each in problems]


def _is_unlisted(run: Run, config: Source | Broken, state: SourceState) -> bool:
    if isinstance(config, Source):
        return config.output.private
    return config.private or state.private or run.was_private(config.name)  # its file may have said `private`


class Closing:
    """`configs` is every source of this shard; `tracks` and `broken` are those that took part in the run."""

    def __init__(self, run: Run, configs: Configs, tracks: Mapping[str, Track], broken: Iterable[Broken]) -> None:
        self._run, self._configs, self._tracks = run, configs, tracks
        self._states = {name: track.state for name, track in tracks.items()}
        self.lines: list[str] = []  # for stderr
        with run.store.transaction():
            for config in broken:
                state = self._states[config.name] = run.store.state(config.name) or SourceState()
                self._settle(config, state, [Problem("config", config.error, level="failed")])
            for track in tracks.values():
                self._settle(track.source, track.state, problems_of(track))
            run.store.trim_events()

    @property
    def rows(self) -> list[Row]:
        project = self._run.project
        folder = project.base_url or f"{project.shown(project.output)}/"

        def row(name: str, state: SourceState) -> Row:
            new = self._tracks[name].new_items if name in self._tracks else 0
            file = next((folder + (quote(file) if project.base_url else file) for file in state.files), "")
            return Row(name, state.health, new, state.items, file, self._skipped(name))

        return [row(name, state) for name, state in sorted(self._states.items())]

    def _skipped(self, name: str) -> str:
        track = self._tracks.get(name)
        if not track or track.source.merge or track.state.checked_at == self._run.started:
            return ""
        due = datetime.fromtimestamp(next_check(track.source, track.state), UTC)
        return f"not checked until {due:%d %b %H:%M} UTC" if due > self._run.started else ""

    async def notify(self, everyone: Configs, out_of_time: Callable[[], bool]) -> None:
        """`everyone` has the sources of all shards, since one that has moved may have left messages here."""
        run = self._run
        queue_digests(run.store, self._configs, run.started)
        run.notices += await deliver(run.store, run.project, everyone, run.started, out_of_time)

    def note_leftovers(self, existing: Iterable[str]) -> None:
        """`existing` names all sources, of every shard."""
        run = self._run
        assert run.output is not None
        for name in sorted(set(run.store.source_names()).difference(existing)):
            state = run.store.state(name) or SourceState()
            if files := [file for file in state.files if run.output.size(file) is not None]:
                text = f"{name} has no config any more, but its files are still published: {', '.join(files)}"
                run.notices.append(Problem(f"deleted:{name}", text, "Delete them to retire the feed.", "notice"))

    def report_notices(self) -> None:
        """Problems of no one source follow the same rule: when they start, and then daily."""
        store = self._run.store
        stored = store.note("notices")
        state = decode(SourceState, stored) if stored else SourceState()
        if self._run.notices or state.standing:
            changes = update_standing(state, self._run.notices, self._run.started)
            self.lines += [f"notice: {problem}" for problem in changes.to_print]
            with store.transaction():
                store.save_note("notices", encode(state).decode())

    def write_index(self, stem: str) -> None:
        run = self._run
        assert run.output is not None
        overview = self._overview(stem)
        revision = digest(encode(overview), __version__)
        if run.store.note("index") == revision and all(run.output.size(stem + suffix) for suffix in _INDEX_FILES):
            return
        from feedscrape.exporters.index import render_index

        run.output.write(render_index(overview))
        with run.store.transaction():
            run.store.save_note("index", revision)

    def _overview(self, stem: str) -> Overview:
        run, reports = self._run, {}
        for name, config in self._configs.items():
            state = self._states.get(name) or (None if config.draft else run.store.state(name))
            if state and not _is_unlisted(run, config, state):
                reports[name] = report(config, state, run.project.base_url)
        events, changes = (
            [event for event in run.store.events(kinds=kinds, limit=10 * _LISTED_EVENTS) if event.source in reports]
            for kinds in (("new", "problem", "cleared", "extraction-failed", "delivery-failed"), ("broke", "mended"))
        )
        sources = list(reports.values())
        return Overview(
            stem, run.started.date(), run.project.base_url, sources, events[:_LISTED_EVENTS], changes[:_LISTED_EVENTS]
        )

    def _settle(self, config: Source | Broken, state: SourceState, problems: list[Problem]) -> None:
        store, now, name = self._run.store, self._run.started, config.name
        keep_followers(config, state)
        if problems or state.standing or state.told != "ok":
            changes = update_standing(state, problems, now)
            self.lines += [f"{name}: {problem.level}: {problem}" for problem in changes.to_print]
            for kind, text in changes.events:
                store.add_event(now, name, kind, text)
            if changes.news:
                for message in failure_messages(name, failure_targets(config), *changes.news, now):
                    store.queue(message)
        store.save_state(name, state)
