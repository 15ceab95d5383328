"""Reading people's names out of a byline."""

import re

_BY = (
    r"by|von|par|por|di|da|door|av|af|przez|autor(?:in|en|a|es)?|authors?|auteure?|autore|text|texte|tekst|words"
    r"|автор|yazar|文|撰文|作者|记者|著者"
)
# Up to three words may come first, as in "Posted by" and "Ein Kommentar von".
LEAD_IN = re.compile(rf"(?:^|[|•·,–—-]\s*|\d\s+)(?:[^\W\d]+\s+){{0,3}}?(?:{_BY})(?:\s*[:：/]\s*|\s+|$)", re.I)
_LEAD_IN = re.compile(
    rf"^(?:.{{0,60}}?\b(?:by|von(?=:)|autor(?=:)|author(?=:))|(?:\w+\s+){{0,2}}?(?-i:[a-zé]+ |\w+ (?=von \S+ \S))(?:von|par|por|door)|{_BY}|de|about|über)(?:\s*[:：/]\s*|\s+|$)",
    re.I,
)
_END = re.compile(
    r"\s[-–—/]\s|[|•·(\[@©»]|\s(?=\d)|\b(?:published|updated|posted|last|follow|edited|reviewed|veröffentlicht|aktualisiert"
    r"|publié|view all)\b|\s(?-i:on|in|am|le|at|for|is|ist|vom|el|om|from|has)(?:\s|$)"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d",
    re.I,
)
_BETWEEN = re.compile(r"\s*(?:[,;、]|\s(?:and|und|et|en|och|og|with)\s|\s&\s)\s*")
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|director|manager|founder|ceo|analyst|specialist|senior|head of"
    r"|journalist|columnist|producer|expert|chief|redakteur(?:in)?|korrespondent(?:in)?|ph\.?d|m\.?d|rdn?|mba|cfp|cpa|ms|rn|mph)\b",
    re.I,
)
_LONGEST_NAME = 7  # words


def names_in(byline: str) -> list[str]:
    """The names in a line such as "By Ann Lee and Bo Chen, Staff Writer | 3 May"."""
    if byline.startswith(("http", "www.", "/", "#", "{")):
        return []
    text = _END.split(_LEAD_IN.sub("", byline.lstrip("@-–—|•·~ "), 1), 1)[0]
    parts = [part.strip(" :-–—/,") for part in _BETWEEN.split(text)]
    names = [_without_role(part) for order, part in enumerate(parts) if part and not (order and _ROLE.search(part))]
    return list(
        dict.fromkeys(name for name in names if len(name.split()) <= _LONGEST_NAME and any(map(str.isalpha, name)))
    )


def _without_role(name: str) -> str:
    parts = name.split()
    if len(parts) > 2 and _ROLE.search(" ".join(parts[2:])) and not _ROLE.search(" ".join(parts[:2])):
        return " ".join(parts[:2])
    return name.removesuffix(" 기자")
