"""Checking a folder with no network: its configs, its own rule files and its snapshots."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from feedscrape.authoring import showing, snapshots
from feedscrape.authoring.changes import changes
from feedscrape.authoring.choosing import NO_ADDRESS, path_of
from feedscrape.authoring.hints import field_hints, rule_file_hints
from feedscrape.authoring.stand_ins import stand_ins
from feedscrape.config.loader import Broken, Catalog, source_name
from feedscrape.config.models import Source
from feedscrape.reporting.terminal import counted, say, warn
from feedscrape.running.context import Run


async def validate(run: Run, only: Sequence[str]) -> int:
    """Returns the exit status."""
    records = run.project.records
    usual = stand_ins(records)
    unset = {name: value for name, value in usual.items() if not os.environ.get(name, "").strip()}
    catalog = Catalog(records, {**os.environ, **unset})
    configs = catalog.load_all(only or None)
    shared = [] if only else [name for name in catalog.all_names if name.startswith("_")]
    bases = [catalog.load(name, url=NO_ADDRESS) for name in shared]
    # A mistake in a shared file breaks every source under it, and is told once.
    errors = list(dict.fromkeys(error for config in (*configs.values(), *bases) for error in _mistakes(config)))
    errors += map(str, run.library.problems())

    folders = {source_name(path.name): path for path in sorted((records / snapshots.FOLDER).glob("[!.]*/"))}
    for name in () if only else sorted(folders.keys() - configs.keys()):
        errors.append(f"records/{snapshots.FOLDER}/{name}/ belongs to no source; rename or delete it")
    hints = [hint for config in configs.values() if isinstance(config, Source) for hint in field_hints(config)]
    for line in (*errors, *dict.fromkeys(hints), *rule_file_hints(records)):
        warn(line)
    names = [name for name in only or configs if name in folders and isinstance(configs[name], Source)]
    changed = [name for name in names if not await _replays_alike(run, name, folders[name], usual)]

    if unset:
        say(f"Not set here, so checked with stand-in values: {', '.join(sorted(unset))}.")
    verdicts = [
        f"{counted(len(configs), 'config')}: {counted(len(errors), 'mistake') if errors else 'valid'}",
        f"{counted(len(names), 'snapshot')}: {f'{len(changed)} changed' if changed else 'unchanged'}",
    ]
    say("; ".join(verdicts if names else verdicts[:1]) + ".")
    for name in changed:
        say(f"If the change is meant, accept it with `feedscrape snapshot {shlex.quote(name)}`.")
    return int(bool(errors or changed))


def _mistakes(config: Source | Broken) -> Iterator[str]:
    if isinstance(config, Broken):
        yield config.error
        return
    for index, url in enumerate(config.url):
        if url.startswith("file:") and not path_of(url).exists():
            yield f"{config.where('url', index)}: there is no file {path_of(url).name} at that path"
    if config.fulltext.rules or config.fulltext.transforms:
        from feedscrape.article.rules.parsers import source_rules

        sets = source_rules(config.fulltext, config.origins, config.folder.parent)
        yield from (str(problem) for rules in sets for problem in rules.problems)


async def _replays_alike(run: Run, name: str, folder: Path, usual: Mapping[str, str]) -> bool:
    try:
        manifest = snapshots.Manifest.model_validate_json((folder / snapshots.MANIFEST).read_bytes())
        expected = json.loads((folder / snapshots.EXPECTED).read_bytes())
        changes(expected, expected)  # raises if the file has been edited out of shape
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        say(f"{name}: its snapshot is damaged or incomplete")
        return False
    # Always the stand-ins, since the saved pages hold those in place of the secrets.
    sources = snapshots.load_sources(run.project.records, name, {**usual, **manifest.environment})
    if isinstance(sources, Broken):
        say(f"{name}: its snapshot cannot be replayed: {sources.error}")
        return False
    trial, missing = await snapshots.replay(run, sources, manifest, folder)
    lines = changes(expected, snapshots.outcome(trial))
    if lines:
        if missing:
            lines.append(f"{counted(len(missing), 'page')} not in the snapshot, such as {min(missing)}")
        say(f"{name}: differs from its snapshot of {manifest.taken:%Y-%m-%d}")
        say("\n".join(f"  {line}" for line in (*lines, *showing.problem_lines(trial))) + "\n")
    return not lines
