"""JSON that is not a feed: an API's answer, or the data embedded in a page."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from feedscrape.items import Channel, Listing
from feedscrape.markup.addresses import destination
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element
from feedscrape.markup.selectors import Spec, compile_selector
from feedscrape.readers import keys
from feedscrape.readers.entries import HTML_FIELDS, Values, check_count, fill
from feedscrape.readers.keys import Flat
from feedscrape.readers.table import Table

MOST_OPENINGS = 20  # brackets in a script that are tried as the start of its data
_OPENING = re.compile(r"""JSON\.parse\(\s*(?=")|(?=\{\s*"|\[\s*[{\["])""")
_DECODER = json.JSONDecoder(strict=False)
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def load(text: str) -> Any:
    """Raises ValueError unless the whole text is JSON."""
    try:
        return _DECODER.decode(text.strip())
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def load_within(script: str) -> Any:
    """The largest JSON value in a script such as `window.state = {…};`, or None."""
    best, size, position = None, 0, 0
    for _ in range(MOST_OPENINGS):
        if not (opening := _OPENING.search(script, position)):
            break
        try:
            value, end = _DECODER.raw_decode(script, opening.end())
            value = load(value) if isinstance(value, str) else value
        except (ValueError, RecursionError):
            position = opening.end() + 1
            continue
        if end - opening.end() > size:
            best, size = value, end - opening.end()
        position = end
    return best


def embedded(spec: Spec, root: Element) -> list[Any]:
    """The JSON in each script or attribute that a selector matches."""
    texts = (
        found if isinstance(found, str) else "".join(found.itertext()) for found in compile_selector(spec).values(root)
    )
    return [data for text in texts if (data := load_within(text)) is not None]


def read_json(data: Any, start: Spec | None, table: Table, base: str, context: DateContext) -> Listing:
    records = guess_list(data)[1] if start is None else _as_records(_search(start, data))
    return read_records(records, table, base, context)


def read_records(records: Sequence[Any], table: Table, base: str, context: DateContext) -> Listing:
    check_count(len(records))
    rows = [_apply(table, record) for record in records]
    keys.add_guessed(rows, [_flatten(record) for record in records], skip=table.keys())
    listing = Listing("json", Channel(link=base), hits=dict.fromkeys(table, 0))
    fill(listing, rows, base, context)
    return listing


def next_page(data: Any, spec: Spec | None, base: str) -> str | None:
    return next(filter(None, (destination(text, base) for text in _select(spec, data))), None) if spec else None


def guess_list(data: Any) -> tuple[str, list[Any]]:
    """The JMESPath and the members of the list that looks most like entries."""
    best: tuple[float, str, list[Any]] = (0, "@", [])
    for path, records in _lists(data):
        merit = keys.list_merit([_flatten(record) for record in records[: keys.SAMPLE]], len(records))
        if merit > best[0]:
            best = merit, path, records
    return best[1:]


def _lists(data: Any) -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects. The lists under one key of a list's members count as one, as a front's sections do."""
    stack: list[tuple[str, list[Any]]] = [("", [data])]
    while stack:
        path, values = stack.pop()
        if members := [member for value in values if isinstance(value, list) for member in value]:
            if records := [member for member in members if isinstance(member, dict)]:
                yield (f"{path}[]" if "[]" in path or "*" in path else path or "@"), records
            stack.append((f"{path}[]", members))
        inner: dict[str, list[Any]] = {}
        for value in values:
            for key, child in value.items() if isinstance(value, dict) else ():
                if isinstance(child, dict | list):
                    inner.setdefault(key, []).append(child)
        prefix = f"{path}." if path else ""
        if len(values) == 1 and _is_index(values[0]):
            yield f"{prefix}*", list(values[0].values())
        else:
            stack += [
                (prefix + (k if _PLAIN_KEY.fullmatch(k) else json.dumps(k)), v) for k, v in reversed(inner.items())
            ]


def _is_index(value: Any) -> bool:
    """Whether an object is a list in all but name: records under their ids."""
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(member, dict) for member in value.values()):
        return False
    first, *others = value.values()
    shared = first.keys() & others[-1].keys()
    return len(shared) > max(1, len(first) / 2) and any(isinstance(first[key], str) for key in shared)


def _as_records(found: Any) -> list[Any]:
    if isinstance(found, list):
        return [record for value in found for record in (value if _holds_objects(value) else [value]) if record]
    if isinstance(found, dict) and found:
        return list(found.values()) if _is_index(found) else [found]
    return []


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, dict) for member in value)


def _apply(table: Table, record: Any) -> Values:
    row: Values = {}
    for name, specs in table.items():
        if texts := next(filter(None, (_select(spec, record) for spec in specs)), None):
            if name in HTML_FIELDS:
                texts = ["\n".join(map(keys.as_html, texts))]
            row[name] = [", ".join(texts)] if name == "author" else texts
    return row


def _select(spec: Spec, data: Any) -> list[str]:
    selector = compile_selector(spec, json=True)
    if selector.value is not None:
        return [selector.value]
    return [refined for text in _texts(_search(spec, data)) if isinstance(refined := selector.refine(text), str)]


def _search(spec: Spec, data: Any) -> Any:
    import jmespath
    from jmespath.exceptions import JMESPathError

    expression = compile_selector(spec, json=True).expression or "@"
    try:
        return jmespath.search(expression, data)
    except (JMESPathError, TypeError) as error:
        raise ValueError(f"the records are JSON, and `{expression}` fails as JMESPath: {error}") from None


def _texts(value: Any) -> list[str]:
    texts = []
    for one in value if isinstance(value, list) else [value]:
        if isinstance(one, bool):
            texts.append(json.dumps(one))
        elif isinstance(one, float):
            texts.append(str(one).removesuffix(".0"))
        elif isinstance(one, str | int) and (text := str(one).strip()):
            texts.append(text)
    return texts


def _flatten(record: Any) -> Flat:
    flat: Flat = {}
    level: list[tuple[tuple[str, ...], Any]] = [((), record)]
    for _ in range(keys.DEEPEST_KEY):
        level = [
            ((*path, key), member)
            for path, value in level
            if isinstance(value, dict)
            for key, child in value.items()
            for member in (child[: keys.SAMPLE] if isinstance(child, list) else [child])
        ]
        for path, value in level:
            if not isinstance(value, bool | list) and (texts := _texts(value)):
                flat.setdefault(path, []).extend(texts)
    return flat
