"""Compiles the YAML dialects: `fields`, `transforms` and element filters."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from feedscrape.article.rules import edits
from feedscrape.article.rules.ftr import compile_ftr
from feedscrape.article.rules.model import Rule, RuleSet
from feedscrape.config.origins import Origins
from feedscrape.markup.matching import Compound, Filter, having, where
from feedscrape.markup.parsing import Element
from feedscrape.markup.selectors import Selector, Spec, compile_selector, describe
from feedscrape.markup.xpaths import compile_xpath

if TYPE_CHECKING:
    from feedscrape.config.models import ElementFilter, Fulltext, Parser, Transform

MANUAL_EXCLUDE = "aside, figcaption, footer, form, iframe, nav, noscript"
MANUAL_INCLUDE = "head, p, div, li, h1, h2, h3, h4, h5, h6, blockquote, table, img"

_Where = Callable[..., str]  # a key's path to its FILE:LINE
_compiled = lru_cache(maxsize=256)(compile_ftr)  # each request and each page asks for its source's rules


def source_rules(options: "Fulltext", origins: Origins, project: Path) -> list[RuleSet]:
    """The sets that a source's own `fulltext` section holds, most trusted first."""
    sets = [compile_parser(options, origins, project, "fulltext"), inline_rules(options, origins)]
    return [rules for rules in sets if rules.rules]


def inline_rules(options: "Fulltext", origins: Origins) -> RuleSet:
    file, line = origins.locate("fulltext", "rules")
    return _compiled(options.rules, file, "own", line)


def compile_parser(parser: "Parser", origins: Origins, project: Path, *section: str) -> RuleSet:
    place = partial(origins.where, *section)
    rules = []
    for name, alternatives in parser.fields.items():
        for index, alternative in enumerate(alternatives):
            specs = alternative if isinstance(alternative, list) else [alternative]
            shown = ", ".join(map(describe, specs))
            text = f"{name}: [{shown}]" if isinstance(alternative, list) else f"{name}: {shown}"
            selectors = tuple(map(compile_selector, specs))
            every = isinstance(alternative, list) and name in ("title", "author", "summary")
            rules.append(Rule(name, place("fields", name, index), text, selectors, every=every))
    rules += _filters("exclude", parser.exclude, partial(place, "exclude"))
    rules += _filters("include", parser.include, partial(place, "include"))
    for index, transform in enumerate(parser.transforms):
        rules.append(_transform(transform, place("transforms", index), project))
    return RuleSet(origins.locate(*section, "fields", "content")[0], "own", "fields", rules)


def manual_rules(options: "Fulltext", origins: Origins) -> RuleSet:
    """What decides in manual mode when the user has named no content."""
    place = partial(origins.where, "fulltext")
    rules = RuleSet(origins.locate("fulltext", "mode")[0], "own", "fields")
    exclude = [MANUAL_EXCLUDE] if options.manual_exclude is None else options.manual_exclude
    include = [MANUAL_INCLUDE] if options.manual_include is None else options.manual_include
    rules.rules += _filters("exclude", exclude, partial(place, "manual_exclude"))
    rules.rules += _filters("include", include, partial(place, "manual_include"))
    return rules


def _filters(
    action: Literal["exclude", "include"], entries: "Sequence[ElementFilter | Spec]", place: _Where
) -> Iterator[Rule]:
    for index, entry in enumerate(entries):
        if isinstance(entry, str | dict):
            text, selector = describe(entry), compile_selector(entry)
        else:
            text = describe(entry.model_dump(by_alias=True, exclude_none=True))
            selector = _element_filter(entry, text)
        yield Rule(action, place(index), f"{action}: {text}", (selector,))


def _element_filter(entry: "ElementFilter", text: str) -> Selector:
    filters: list[Filter] = []
    if entry.class_:
        names = entry.class_.split(".") if entry.class_.startswith(".") else [entry.class_]
        filters += [having("class", "*=", name.strip()) for name in names if name]
    if entry.id:
        filters.append(having("id", "=", entry.id.removeprefix("#")))
    if entry.data:
        filters.append(having(f"data-{entry.data.removeprefix('data-')}"))
    if entry.text:
        filters.append(where(partial(_holds_text, " ".join(entry.text.split()))))
    compound = Compound(entry.type.strip("<>/ ").lower() if entry.type else None, tuple(filters))
    if not entry.xpath:
        return Selector(text, lambda root: [*compound.find(root)])
    xpath = compile_xpath(entry.xpath)
    if not filters and not entry.type:
        return Selector(text, xpath)
    return Selector(text, lambda root: [*compound.narrow([*filter(compound.names, edits.elements(xpath(root)))], root)])


def _holds_text(wanted: str, element: Element) -> bool:
    return any(text and wanted in " ".join(text.split()) for text in (element.text, *(child.tail for child in element)))


def _transform(transform: "Transform", origin: str, project: Path) -> Rule:
    steps: list[Callable[[Element], object]] = [
        partial(edits.set_attribute, name, compile_selector({"value": spec} if isinstance(spec, str) else spec))
        for name, spec in transform.set.items()
    ]
    if transform.call:
        steps.append(partial(edits.call, transform.call, project))
    if transform.rename:
        steps.append(partial(edits.rename, transform.rename))
    if transform.wrap:
        steps.append(partial(edits.wrap, transform.wrap))
    if transform.unwrap:
        steps.append(edits.unwrap)
    if transform.remove:
        steps.append(edits.mark_removed)

    def edit(element: Element) -> None:
        for step in steps:
            step(element)

    text = f"transforms: {describe(transform.model_dump(exclude_defaults=True))}"
    return Rule("transform", origin, text, (compile_selector(transform.select),), edit=edit)
