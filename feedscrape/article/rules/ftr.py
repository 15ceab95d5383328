"""Compiles ftr-site-config text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from feedscrape.article.rules import edits
from feedscrape.article.rules.model import Action, Rule, RuleSet, Tier
from feedscrape.items import Problem
from feedscrape.markup.selectors import Selector
from feedscrape.markup.xpaths import check_xpath, compile_xpath, needed_text

HEADERS = ("user-agent", "cookie", "referer", "accept", "accept-language")

# An argument may hold colons and brackets, so it ends at the first "):".
_LINE = re.compile(r"(\w+)\s*(?:\((.*?)\)\s*)?:(.*)", re.S)
_XPATHS: dict[str, Action] = {
    "title": "title",
    "author": "author",
    "date": "published",
    "body": "content",
    "strip": "strip",
    "strip_attr": "strip",
    "single_page_link": "single_page",
    "next_page_link": "next_page",
    "not_logged_in_xpath": "logged_out",
}
_VALUES: dict[str, Action] = {
    "strip_id_or_class": "strip_named",
    "strip_image_src": "strip_image",
    "src_lazy_load_attr": "lazy",
}
_SWITCHES = {"yes": True, "true": True, "no": False, "false": False}
_ANNOTATIONS = ("test_url", "test_contains")
_UNAPPLIED = (
    *("prune", "tidy", "parser", "insert_detected_image", "native_ad_clue", "post_strip_attr", "move_into"),
    *("requires_login", "login_uri", "login_username_field", "login_password_field", "login_extra_fields"),
    *("single_page_link_in_feed", "convert_double_br_tags", "footnotes", "autodetect_next_page", "strip_comments"),
)
_OTHERS = ("dissolve", "wrap_in", "find_string", "replace_string", "if_page_contains", "http_header")
DIRECTIVES = (*_XPATHS, *_VALUES, *_OTHERS, "autodetect_on_failure", "skip_json_ld", *_ANNOTATIONS)


class _Line(NamedTuple):
    origin: str
    name: str
    argument: str | None
    value: str

    def rule(self, action: Action) -> Rule:
        argument = "" if self.argument is None else f"({self.argument})"
        # Traces are stored and shown, and these values may be someone's credentials.
        secret = self.name.startswith("login_") or (self.name == "http_header" and "cookie" in argument.lower())
        return Rule(action, self.origin, f"{self.name}{argument}: {'…' if secret else self.value}")


def compile_ftr(text: str, file: str, tier: Tier, first_line: int = 1) -> RuleSet:
    """Never raises: a faulty line becomes an unapplied rule and, in the user's own file, a problem."""
    rules = RuleSet(file, tier, "rule")
    lines = list(_lines(text, file, first_line))
    partners = _pair_strings(lines)
    for line in lines:
        try:
            if _is_half(line):
                _add_half(rules, line, partners)
            else:
                _add(rules, line)
        except ValueError as error:
            rules.rules.append(replace(line.rule("unapplied"), note=f"not applied: {error}"))
            if tier == "own" or _is_half(line):
                problem = Problem(f"rule-error:{line.origin}", f"{line.origin}: {error}", "The line is ignored.")
                harmful = tier == "own" and line.name in DIRECTIVES
                rules.problems.append(problem if harmful else replace(problem, level="notice"))
    return rules


def _lines(text: str, file: str, first_line: int) -> Iterator[_Line]:
    for number, written in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), first_line):
        line = written.strip()
        if line and not line.startswith("#"):
            found = _LINE.fullmatch(line)
            name, argument, value = found.groups() if found else ("", None, line)
            yield _Line(f"{file}:{number}", name.lower(), argument, value.strip())


def _is_half(line: _Line) -> bool:
    return line.name in ("find_string", "replace_string") and line.argument is None


def _pair_strings(lines: list[_Line]) -> dict[_Line, _Line]:
    """Each half of a replacement with its other half. Where one is missing, only neighbours are safe to pair."""
    halves = list(filter(_is_half, lines))
    finds = [line for line in halves if line.name == "find_string"]
    if 2 * len(finds) == len(halves):
        pairs = list(zip(finds, (line for line in halves if line.name != "find_string"), strict=True))
    else:
        neighbours = pairwise(halves)
        pairs = [(one, other) for one, other in neighbours if one.name == "find_string" != other.name]
    return dict(pairs) | {other: one for one, other in pairs}


def _add_half(rules: RuleSet, line: _Line, partners: dict[_Line, _Line]) -> None:
    finds = line.name == "find_string"
    if line not in partners:
        raise ValueError(f"`{line.name}` has no `{'replace_string` after' if finds else 'find_string` before'} it")
    if finds:
        rules.rules.append(replace(line.rule("replace"), name=_needed(line, line.value), value=partners[line].value))


def _add(rules: RuleSet, line: _Line) -> None:
    if line.name == "if_page_contains":
        guarded = rules.of("single_page") or rules.of("next_page")
        if not guarded:
            raise ValueError("`if_page_contains` needs a `single_page_link` or `next_page_link` above it")
        rule = replace(guarded[-1], guard=_xpath(line, rules.tier))
        rules.rules[rules.rules.index(guarded[-1])] = replace(rule, text=f"{rule.text} (if {line.value})")
    elif line.name == "autodetect_on_failure":
        rules.autodetect = _switch(line)
        rules.rules.append(line.rule("setting"))
    elif line.name == "skip_json_ld":
        rules.json_ld = not _switch(line)
        rules.rules.append(line.rule("setting"))
    elif line.name not in _ANNOTATIONS:
        rules.rules.append(_compile(line, rules.tier))


def _compile(line: _Line, tier: Tier) -> Rule:
    name, argument = line.name, (line.argument or "").strip().lower()
    if name in _XPATHS:
        selectors, needs = (_xpath(line, tier),), needed_text(line.value)
        return replace(line.rule(_XPATHS[name]), selectors=selectors, needs=needs, every=name == "author")
    if name in _VALUES:
        value = re.sub("[\"'“”‘’]", "", line.value)
        if tier == "own" and name == "strip_id_or_class":
            value = value.lstrip(".#")
        return replace(line.rule(_VALUES[name]), value=_needed(line, value))
    if name == "dissolve":
        return replace(line.rule("transform"), selectors=(_xpath(line, tier),), edit=edits.unwrap)
    if name == "wrap_in":
        if not edits.TAG_NAME.fullmatch(argument):
            raise ValueError("`wrap_in` needs a tag name, as in `wrap_in(blockquote): //div`")
        return replace(line.rule("transform"), selectors=(_xpath(line, tier),), edit=partial(edits.wrap, argument))
    if name == "replace_string":
        return replace(line.rule("replace"), name=_needed(line, line.argument), value=line.value)
    if name == "http_header":
        if argument not in HEADERS or not line.value.isprintable():
            raise ValueError(f"rules may set only {', '.join(HEADERS)}, to plain text; use `http.headers` for others")
        return replace(line.rule("header"), name=argument.title(), value=line.value)
    if name in _UNAPPLIED:
        return replace(line.rule("unapplied"), note="parsed, not applied")
    if not name:
        raise ValueError("a rule is written `name: value`, and a comment begins with #")
    close = get_close_matches(name, DIRECTIVES, n=1)
    raise ValueError(f"`{name}` is not a directive" + (f"; did you mean `{close[0]}`?" if close else ""))


def _needed(line: _Line, value: str | None) -> str:
    if not value:
        raise ValueError(f"`{line.name}` needs a value")
    return value


def _switch(line: _Line) -> bool:
    if line.value.lower() not in _SWITCHES:
        raise ValueError(f"`{line.name}` is `yes` or `no`")
    return _SWITCHES[line.value.lower()]


def _xpath(line: _Line, tier: Tier) -> Selector:
    expression = _needed(line, line.value)
    if tier == "own":
        check_xpath(expression)
    return Selector(expression, compile_xpath(expression))
