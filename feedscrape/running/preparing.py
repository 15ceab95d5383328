"""Bringing a source's stored state in line with its config and the clock, before anything is fetched."""

from feedscrape import __version__
from feedscrape.digests import digest
from feedscrape.running.context import Track
from feedscrape.running.reading import address_key
from feedscrape.running.restoring import restore

_READING = ("url", "records", "timezone", "date_format", "language", "http")
_VIEWING = ("filters", "overrides", "fulltext", "history", "timezone")


def prepare(track: Track) -> None:
    run, state = track.run, track.state
    own_rules = run.library.own_fingerprint() if track.source.fulltext.enabled else ""
    config = digest(track.fingerprint(), own_rules, run.project.base_url, __version__)
    files_differ = run.output is not None and not (state.files and run.output.intact(state.files))
    to_review = state.review_at is not None and state.review_at <= run.started.timestamp()
    if config == state.config and not files_differ and not to_review:
        return
    with run.store.transaction():
        if config != state.config:
            state.config = config
            _reconfigure(track)
        if files_differ:
            restore(track)
        for stored in run.store.items.to_review(track.name, run.started.timestamp()):
            track.place(stored)
        state.dirty = state.unfinished = True
        track.save()


def _reconfigure(track: Track) -> None:
    state = track.state
    state.members, state.forced_private = "", None  # the next export decides anew
    state.private |= track.source.output.private  # at once; the way back waits until its files are public
    if (reading := track.fingerprint(*_READING)) != state.reading:
        keys = {address_key(track, url) for url in track.source.url}
        state.strays = state.strays or bool(state.addresses.keys() - keys)
        state.addresses = {key: address for key, address in state.addresses.items() if key in keys}
        for address in state.addresses.values():
            address.read_at = address.body = None
            address.usual = []
        state.reading, state.checked_at, state.failures = reading, None, 0
    if (viewing := track.fingerprint(*_VIEWING)) != state.viewing:
        state.viewing, state.counts, state.walls, state.boilerplate = viewing, {}, [], []
        hidden = 0
        for stored in track.run.store.items.everything(track.name):
            track.place(stored, only_if_moved=True)
            hidden += stored.verdict == "hidden"
        state.counts["hidden"] = hidden
