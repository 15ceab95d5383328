"""Applies the rules that read a page without changing it: metadata, and links to further pages."""

from collections.abc import Collection
from datetime import datetime
from typing import get_args

from feedscrape.article.rules.model import Field, Link, Rule
from feedscrape.article.rules.tracing import Tracer
from feedscrape.article.rules.values import Reader
from feedscrape.items import Article
from feedscrape.markup.parsing import Element

Values = dict[Rule, str | datetime]
FIELDS: tuple[Field, ...] = get_args(Field)


def read_fields(tracer: Tracer, root: Element, reader: Reader, settled: Collection[str], earlier: Values) -> Values:
    """The value of each field's first productive rule. A rule that now matches nothing keeps its `earlier` value.

    Generic rules are only guesses, and are not tried for the `settled` fields.
    """
    values: Values = {}
    for field in FIELDS:
        for rules in tracer.sets:
            if rules.tier == "generic" and field in settled:
                continue
            candidates = (
                (rule, _read(tracer, rule, field, root, reader) or earlier.get(rule)) for rule in rules.of(field)
            )
            if productive := next(((rule, value) for rule, value in candidates if value), None):
                rule, values[rule] = productive
                break
    for rule in values.keys() & earlier.keys():
        tracer.count(rule, 1)
    return values


def fill_fields(tracer: Tracer, article: Article, values: Values) -> None:
    """Put the rules' values over the automatic ones."""
    for field in FIELDS:
        for rules in tracer.sets:
            tried = rules.of(field)
            if value := next(filter(None, map(values.get, tried)), None):
                # The community's title rules often keep the site's name, which automatic extraction has cut off.
                if not (field == "title" and rules.tier != "own" and article.title and article.title in str(value)):
                    setattr(article, field, value)
                break
            if tried and rules.tier == "own":
                tracer.stale(tried[0], f"it gives no {field}", harmless=True)
            if tried and (field == "image" or rules.autodetect is False):
                setattr(article, field, None)
                break


def read_link(tracer: Tracer, link: Link, root: Element, reader: Reader, url: str) -> str | None:
    for rule in tracer.each(link):
        address = _read(tracer, rule, link, root, reader)
        if isinstance(address, str) and address.partition("#")[0] != url.partition("#")[0]:
            return address
    return None


def _read(tracer: Tracer, rule: Rule, field: Field | Link, root: Element, reader: Reader) -> str | datetime | None:
    matches = tracer.find(rule, root, refined=True)
    value = reader.value(field, matches, every=rule.every)
    if matches and not value:
        tracer.note(rule, "no date can be read from it" if field == "published" else "it holds no usable value")
    return value
