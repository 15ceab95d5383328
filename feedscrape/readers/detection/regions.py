"""How much a list counts in each part of a page: fully in its content, little in its menus and margins."""

import re
from functools import lru_cache

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection import signals

MENU, MARGIN, NAMED, TITLED, HIDDEN = 0.03, 0.15, 0.25, 0.4, 0.5

MARGIN_TITLE = re.compile(
    r"(?:most |top )?(?:popular|trending|related)|most (?:read|viewed)|recent comments|you (?:may|might)|see also"
    r"|meistgelesen|les plus lus|lo más|più lett|热门|排行|相关|人気",
    re.I,
)
GRID_SPAN = re.compile(r"(?:\bcol-(?:md|lg|sm|xl)-|\bcol-|\bspan-?|\b(?:large|medium)-|\bgrid_)(\d\d?)\b")
_TAG_WEIGHTS = {"nav": MENU, "footer": MENU, "aside": MARGIN, "header": NAMED, "dialog": MENU}
_ROLE_WEIGHTS = {
    **dict.fromkeys(("navigation", "menu", "menubar", "contentinfo", "dialog", "banner"), MENU),
    "complementary": MARGIN,
}
_MENU_NAME = re.compile(
    r"menu|(?<![a-z])(?:main|top|sub|site|side|global)?nav(?:bar|igation|i)?\b|foot(?:er)?\b|breadcrumb"
    r"|tag-?cloud|dropdown|cookie|consent|blogroll|\bcomments?\b|commentlist|\btoc\b|facet"
)
_MARGIN_NAME = re.compile(
    r"side-?(?:bar|col)|\b(?:a?side|rail|secondary|header|masthead|widget|rank(?:ing)?|hot)\b|related|popular|trending"
    r"|most-?(?:read|viewed)|recommend|ticker|marquee|breaking"
)
# These describe what stands beside an element, how it looks or what it is about, and not what it is.
_BESIDE_THE_POINT = re.compile(
    r"(?<!\S)\S*(?:\b(?:has|no|with|without|tag|category)-(?!cloud)|content-sidebar|sidebar-content|[:\[])\S*"
    r"|elementor-widget\S*|sticky-header"
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def declared_weight(element: Element, tag: str) -> float:
    return _TAG_WEIGHTS.get(tag) or _ROLE_WEIGHTS.get(element.get("role", ""), 1.0)


def named_weight(element: Element, tag: str, classes: str) -> float:
    weight = 1.0 if tag in ("body", "article") else _name_weight(f"{classes} {element.get('id', '')}")
    return min(weight, HIDDEN) if signals.is_hidden(element) else weight


def narrow_columns(classes: list[str]) -> list[bool]:
    """In a twelve-column grid, a narrow column beside a wide one is a sidebar."""
    spans = [min(map(int, GRID_SPAN.findall(names)), default=0) for names in classes]
    wide = any(6 <= span <= 10 for span in spans)
    return [wide and 2 <= span <= 4 for span in spans]


@lru_cache(maxsize=4096)
def _name_weight(name: str) -> float:
    name = _HUMP.sub("-", name).lower().replace("_", "-")
    if not (_MENU_NAME.search(name) or _MARGIN_NAME.search(name)):
        return 1.0
    name = _BESIDE_THE_POINT.sub("", name)
    if _MENU_NAME.search(name):
        return MENU
    return NAMED if _MARGIN_NAME.search(name) else 1.0
