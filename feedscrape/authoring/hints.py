"""What is valid, but probably not what its author meant."""

import re
from collections.abc import Iterator
from pathlib import Path

from feedscrape.article.rules.library import OWN
from feedscrape.config.models import Source
from feedscrape.readers.entries import ITEM_FIELDS
from feedscrape.readers.keys import field_called

# An editor that hides endings adds its own to the one that was typed.
_ENDINGS = re.compile(r"(\.txt|\.ya?ml)(?:\.txt|\.ya?ml|\.rtf)*$", re.IGNORECASE)
_SCHEME = re.compile(r"^https?[-_:]+", re.IGNORECASE)
_BARE_NAME = re.compile(r"\.?[\w:-]+(?:\.[\w-]+)+|global")
# Notes, code, and rule files that were put aside under a further ending.
_NOT_MEANT_AS_RULES = re.compile(r"\.(?:md|py|html|json)$|\.(?:txt|ya?ml)\.", re.IGNORECASE)


def field_hints(source: Source) -> Iterator[str]:
    """For extra fields that are named like an item field which the config leaves unset."""
    fields = source.records.fields if source.records else {}
    for name in fields:
        if name not in ITEM_FIELDS and (meant := field_called(name)) and meant not in fields:
            where = source.where("records", "fields", name)
            yield f"hint: {where}: `{name}` is kept as an extra field; did you mean `{meant}`?"


def rule_file_hints(records: Path) -> Iterator[str]:
    """For rule files that no host's name leads to."""
    for path in sorted((records / "rules").glob("*")):
        if path.is_file() and (meant := _meant_name(path.name)) != path.name:
            yield f"hint: {OWN}/{path.name} seems misnamed; did you mean {meant}?"


def _meant_name(file: str) -> str:
    if ending := _ENDINGS.search(file):
        return _SCHEME.sub("", file[: ending.start()]) + ending[1].lower()
    if _BARE_NAME.fullmatch(file) and not _NOT_MEANT_AS_RULES.search(file):
        return f"{_SCHEME.sub('', file)}.txt"
    return file
