"""When a source that did not ask to be private is published as private all the same."""

from collections.abc import Collection, Sequence

from feedscrape.config.loader import Broken
from feedscrape.config.secrets import Secrets, combined, repeated_in
from feedscrape.items import Problem
from feedscrape.running.context import Track

_MERGES = "it merges a private source"


def follow_members(track: Track, members: Sequence[Track], broken: Sequence[Broken]) -> None:
    """A merge is as private as any of its members."""
    run, state = track.run, track.state
    asks = any(member.source.output.private for member in members) or any(config.private for config in broken)
    if asks or any(map(run.was_private, track.source.merge)):
        forced: str | None = _MERGES
    else:
        forced = None if state.forced_private == _MERGES else state.forced_private
    if forced != state.forced_private:
        state.forced_private, state.dirty = forced, True


def secrets_in(documents: Collection[bytes], track: Track, members: Sequence[Track]) -> Secrets:
    """Those of today's configs, and those of earlier ones that stored items still repeat."""
    written_out = track.portable(track.source.model_dump_json(include={"url", "http"})) if track.state.secrets else ""
    known = {secret: name for secret, name in track.state.secrets.items() if secret not in written_out}
    return repeated_in(documents, known | combined(each.source.secrets for each in (track, *members)))


def privacy_problems(track: Track) -> list[Problem]:
    reason, source = track.state.forced_private, track.source
    if not reason or source.output.private:
        return []
    advice = f"Set `output: {{private: true}}` in {source.origins.locate()[0]}; `crawl` prints the file's name."
    return [Problem("private", f"published only under a private name, because {reason}", advice)]
