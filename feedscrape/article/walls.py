"""Telling consent walls, challenge pages and paywall stubs from articles."""

import re
from collections.abc import Iterable
from itertools import islice
from zlib import crc32

from feedscrape.article.declared import Declared
from feedscrape.article.wording import mentions, stems, words
from feedscrape.items import Article, Hints, Page
from feedscrape.markup.parsing import Element, decode

SHORTEST_BLOCK = 30  # characters; shorter lines, such as "Ingredients", recur in real articles
LONGEST_STUB = 1200  # characters; more than a challenge page or the free part of a paid article holds
LONGEST_CONSENT = 6000  # characters
REPEATED_SHARE = 0.9  # of the text; beyond this, nothing of it is the item's own

_CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|access (?:to this page has been )?denied|are you a (?:robot|human)"
    r"|security check|checking your browser|verify(?:ing)? (?:that )?you are|pardon our interruption|ddos-guard"
    r"|making sure you.re not a bot|human verification|client challenge|bot verification|request rejected",
    re.I,
)
_CHALLENGE_TEXT = re.compile(
    r"(?:enable|turn on|activate) (?:javascript|js)\b|javascript is (?:disabled|required|not available)"
    r"|(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: a|.)re (?:a )?(?:human|not a)|checking your browser"
    r"|unusual (?:traffic|activity) from your|complete the (?:security check|captcha)",
    re.I,
)
_CHALLENGE_IDS = frozenset(
    {"challenge-form", "challenge-running", "challenge-error-text", "cf-wrapper", "px-captcha", "anubis_challenge"}
)
_CHALLENGE_ADDRESSES = ("captcha-delivery.com", "_Incapsula_Resource?CWUDNSAI")
_LARGEST_CHALLENGE = 150  # elements
_COOKIE_WORDS = ("cookie", "куки", "eväste", "çerez", "クッキー", "쿠키")
_COOKIES = re.compile("|".join(_COOKIE_WORDS), re.I)
_CONSENT = re.compile(
    r"consent|accept|agree|privacy|zustimm|einwillig|akzept|datenschutz|acept|accett|aceit|akcept|zgod|toestemming"
    r"|akkoord|samtyck|samtykke|godkänn|souhlas|hyväksy|kabul|соглас|同意|동의",
    re.I,
)
PAYWALL = re.compile(
    r"(?:subscribe|sign in|log in|register|sign up)[^.!?\n]{0,40} to (?:continue|keep|unlock|read (?:the|this))"
    r"|to (?:continue|keep) reading[^.!?\n]{0,40}(?:subscri|sign in|log in|register)"
    r"|(?:article|post|story|content) is (?:only |reserved |exclusive )?(?:available )?(?:for|to) (?:\w+ )?"
    r"(?:subscribers|members)|réservée? aux abonnés|weiterlesen mit|nur für abonnenten|riservato agli abbonati"
    r"|exclusivo para (?:suscriptores|assinantes)|suscríbete para seguir leyendo|alleen voor abonnees|有料会員限定",
    re.I,
)
_LONGEST_SHELL = 200  # characters of text around the place where scripts draw the page
_SHELL_LINE = re.compile(r"©|(?:copyright|\(c\)) *(?:©|\(c\)|\d{4})|all rights reserved|loading\W*$", re.I)
_EMPTY_MOUNT = re.compile(
    r"""<(?:app-root|(?:div|main) id=["']?(?:root|app|__next|__nuxt|___gatsby)(?![\w-]))[^<>]{0,200}>\s*</"""
)
_SENTENCE_END = re.compile(r"[.!?…。！？।؟]\W*$")
_MEDIA = re.compile(r"<(?:img|iframe|video|audio)\b")


def block_hash(block: str) -> int:
    """`block` is one line, with plain spaces."""
    return crc32(block.encode(errors="ignore").translate(None, b" "))


def block_hashes(text: str) -> list[int]:
    """A number for each substantial line of an article's text, the same in every process and run."""
    return list(dict.fromkeys(map(block_hash, _blocks(text))))


def about(title: str, article: Article) -> bool:
    """Whether the article plausibly belongs to an item with this title."""
    headline = article.title or ""
    return title == headline or mentions(title, headline) or mentions(title, f"{headline} {article.text}")


def wall(root: Element, declared: Declared, article: Article, hints: Hints) -> str | None:
    """Why this page is not the article, if it is not. Being short is never the reason."""
    text = article.text
    if _is_repeated(text, hints) and not (_MEDIA.search(article.html) and hints.title and about(hints.title, article)):
        return "the page has the same text as the source's other articles, as a consent wall or a challenge page does"
    if len(text) > LONGEST_CONSENT:
        return None
    if len(text) <= LONGEST_STUB:
        if _is_challenge(root, article, hints):
            return "the page is a challenge for robots, or needs a browser"
        if (PAYWALL.search(text) and not _discusses(PAYWALL, hints)) or _is_cut_short(declared, text):
            return "the page is a paywall's stub"
    return "the page is a cookie consent wall" if _is_consent(article, hints) else None


def is_shell(page: Page, article: Article, hints: Hints) -> bool:
    """Whether the page is only a frame that scripts fill, and what was taken for its text is part of that frame."""
    text = article.text
    if len(text) > _LONGEST_SHELL or _MEDIA.search(article.html) or "<script" not in (html := decode(page)):
        return False
    if _is_on_topic(text, hints):
        return False
    lines = text.splitlines()
    if lines and all(map(_SHELL_LINE.match, lines)):
        return True
    return is_frame(lines) and bool(_EMPTY_MOUNT.search(html))


def is_frame(lines: Iterable[str]) -> bool:
    """Whether these are a few labels, with no sentence but a copyright or loading line."""
    length = 0
    for line in lines:
        length += len(line)
        if length > _LONGEST_SHELL or (_SENTENCE_END.search(line) and not _SHELL_LINE.match(line)):
            return False
    return True


def has_challenge_markup(root: Element) -> bool:
    """Whether this is the small page of a known service that keeps robots out."""
    nodes = list(islice(root.iter(), _LARGEST_CHALLENGE))
    return len(nodes) < _LARGEST_CHALLENGE and any(map(_is_challenge_part, nodes))


def _blocks(text: str) -> list[str]:
    lines = text.split("\n")
    return [line for line in lines if len(line) >= SHORTEST_BLOCK] or [line for line in lines if line]


def _is_on_topic(text: str, hints: Hints) -> bool:
    """Whether the item's title has words to go by, and the text shares them."""
    return bool(hints.title and stems(hints.title) and mentions(hints.title, text))


def _discusses(subject: re.Pattern[str], hints: Hints) -> bool:
    """Whether the item itself is about what would otherwise give a wall away."""
    return bool(subject.search(f"{hints.title or ''} {hints.summary or ''}"))


def _is_repeated(text: str, hints: Hints) -> bool:
    if not hints.repeated or not text:
        return False
    blocks = _blocks(text)
    repeated = sum(len(block) for block in blocks if block_hash(block) in hints.repeated)
    return repeated >= REPEATED_SHARE * sum(map(len, blocks))


def _is_challenge(root: Element, article: Article, hints: Hints) -> bool:
    if _is_on_topic(article.text, hints):
        return False
    titled = _CHALLENGE_TITLE.match(article.title or "") and not _discusses(_CHALLENGE_TITLE, hints)
    worded = _CHALLENGE_TEXT.search(article.text) and not _discusses(_CHALLENGE_TEXT, hints)
    return bool(titled or worded or has_challenge_markup(root))


def _is_challenge_part(node: Element) -> bool:
    source = node.get("src")
    return node.get("id") in _CHALLENGE_IDS or bool(source and any(part in source for part in _CHALLENGE_ADDRESSES))


def _is_cut_short(declared: Declared, text: str) -> bool:
    """Whether JSON-LD says that the article is for payers, and the text is plainly not all of it."""
    for thing in declared.things[:1]:
        if str(thing.get("isAccessibleForFree")).lower() == "false":
            length = str(thing.get("wordCount"))
            return text.endswith(("…", "...")) or (length.isdecimal() and int(length[:9]) > 2 * len(words(text)))
    return False


def _is_consent(article: Article, hints: Hints) -> bool:
    text = article.text
    lowered = text.lower()
    if not any(word in lowered for word in _COOKIE_WORDS) or _discusses(_COOKIES, hints):
        return False
    asking = sum(len(line) for line in lowered.split("\n") if _COOKIES.search(line) or _CONSENT.search(line))
    if 2 * asking < len(text) or not _CONSENT.search(text):
        return False
    title = hints.title or article.title or ""
    if hints.title and stems(title):
        return not mentions(title, text)
    return not _COOKIES.search(title) or len(text) <= LONGEST_STUB
