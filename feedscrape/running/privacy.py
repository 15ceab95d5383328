"""When a source that did not ask to be private is published as private all the same."""

from collections.abc import Iterable, Sequence

from feedscrape.config.loader import Broken
from feedscrape.config.secrets import repeated_token
from feedscrape.items import Problem
from feedscrape.running.context import Track

RESTORED = "it was private before its store was lost, and its config has secrets"
_MERGES = "it merges a private source"


def follow_members(track: Track, members: Sequence[Track], broken: Sequence[Broken]) -> None:
    """A merge is as private as any of its members."""
    run, state = track.run, track.state

    def was_private(config: Broken) -> bool:
        stored = run.store.state(config.name)
        return config.private or bool(stored.private if stored else run.output and run.output.token_of(config.name))

    private = any(member.source.output.private or member.state.private for member in members)
    if private or any(map(was_private, broken)):
        forced: str | None = _MERGES
    else:
        # A broken member's items stay in the merge, and its secrets are not known.
        forced = state.forced_private if broken or state.forced_private not in (_MERGES, RESTORED) else None
    if forced != state.forced_private:
        state.forced_private, state.dirty = forced, True


def leak_in(documents: Iterable[bytes], tracks: Iterable[Track]) -> str | None:
    known = {secret: name for track in tracks for secret, name in track.source.secrets.items()}
    leak = next(filter(None, (repeated_token(data, known) for data in documents)), None)
    return leak and f"its items repeat the secret {leak}"


def privacy_problems(track: Track) -> list[Problem]:
    reason, source = track.state.forced_private, track.source
    if not reason or source.output.private:
        return []
    advice = f"Set `output: {{private: true}}` in {source.origins.locate()[0]}; `crawl` prints the file's name."
    return [Problem("private", f"published only under a private name, because {reason}", advice)]
