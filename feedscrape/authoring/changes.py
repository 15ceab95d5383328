"""What differs between the items that a snapshot expects and those that its replay gives."""

import json
import re
from collections import defaultdict, deque
from typing import Any

from feedscrape.markup.parsing import html_to_text
from feedscrape.reporting.terminal import shorten

Object = dict[str, Any]

_EXAMPLES = 5  # for each field
_BEFORE, _WIDTH = 25, 90  # characters: shown ahead of the first difference, and in all
# From JSON Feed's names to those of configs.
_NAMES = {"url": "link", "content_html": "content", "date_published": "published", "date_modified": "updated"}
_NAMES |= {"authors": "author", "tags": "categories", "attachments": "enclosure"}
_RULE_COMMENT = re.compile(r"^<!-- feedscrape: .*?-->")  # says what `method` and `rule` do


def changes(expected: Object, actual: Object) -> list[str]:
    """Lines for a person, ids first; none if nothing differs."""
    pairs, removed, added = _paired(expected["items"], actual["items"])
    renamed = [f"{old['id']} -> {new['id']}" for old, new in pairs if old["id"] != new["id"]]
    groups = {
        "id changed (readers of a feed built afresh would see these again)": renamed,
        "no longer published": list(map(_label, removed)),
        "newly published": list(map(_label, added)),
    }
    lines = [
        line for heading, labels in groups.items() for line in _section(heading, len(labels), [[x] for x in labels])
    ]
    by_field: dict[str, dict[tuple[str, str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for old, new in pairs:
        before, after = _fields(old), _fields(new)
        for name in before | after:
            if before.get(name) != after.get(name):
                by_field[name][_difference(name, before.get(name), after.get(name))].append(_label(old))
    for name, differences in by_field.items():
        examples = [
            [labels[0] + f" and {len(labels) - 1} more" * (len(labels) > 1) + size, *sides]
            for (size, *sides), labels in differences.items()
        ]
        lines += _section(f"{name} changed", sum(map(len, differences.values())), examples)
    places = {id(item): place for place, item in enumerate(actual["items"])}
    if (order := [places[id(new)] for _, new in pairs]) != sorted(order):
        lines.append("the order of the items changed")
    for name, value in expected["feed"].items():
        if value != (now := actual["feed"].get(name)):
            lines += [f"the feed's {name} changed", *_difference(name, value, now)[1:]]
    return lines


def _section(heading: str, count: int, examples: list[list[str]]) -> list[str]:
    shown = [f"  {line}" for example in examples[:_EXAMPLES] for line in example]
    return [f"{heading}: {count}", *shown, *["  …"] * (len(examples) > _EXAMPLES)] if count else []


def _paired(old: list[Object], new: list[Object]) -> tuple[list[tuple[Object, Object]], list[Object], list[Object]]:
    """The items that are in both, by id, else link, else title; then those only in `old`, and only in `new`."""
    partners: dict[int, Object] = {}
    for key in ("id", "url", "title"):
        taken = set(map(id, partners.values()))
        free: dict[str, deque[Object]] = defaultdict(deque)
        for item in new:
            if id(item) not in taken and item.get(key):
                free[item[key]].append(item)
        for item in old:
            if id(item) not in partners and (same := free.get(item.get(key, ""))):
                partners[id(item)] = same.popleft()
    taken = set(map(id, partners.values()))
    pairs = [(item, partners[id(item)]) for item in old if id(item) in partners]
    return pairs, [item for item in old if id(item) not in partners], [item for item in new if id(item) not in taken]


def _label(item: Object) -> str:
    return shorten(item.get("title"), 60) or str(item["id"])


def _fields(item: Object) -> Object:
    own = item["_feedscrape"]
    values = {_NAMES.get(name, name): value for name, value in item.items() if name not in ("id", "_feedscrape")}
    values["content"] = _RULE_COMMENT.sub("", values["content"])
    values["author"] = ", ".join(author["name"] for author in values.get("author", ()))
    values |= {name: own.get(name) for name in ("status", "method", "rule", "final_url", "extensions")}
    return values | {f"field {name}": value for name, value in own["fields"].items()}


def _difference(name: str, old: object, new: object) -> tuple[str, str, str]:
    """A remark on the size, and a line for each side from near where they part."""
    size = ""
    texts = [
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""
        for value in (old, new)
    ]
    if name == "content" and len(set(words := [html_to_text(text) for text in texts])) > 1:
        texts = words
        size = f" ({len(texts[0]):,} -> {len(texts[1]):,} characters)"
    alike = next((index for index, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
    start = max(0, alike - _BEFORE) if max(map(len, texts)) > _WIDTH else 0
    before, after = ("…" * (start > 0) + shorten(text[start:], _WIDTH) or "(empty)" for text in texts)
    return size, f"  - {before}", f"  + {after}"
