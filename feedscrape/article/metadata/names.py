"""Reading people's names out of a byline."""

import re

_BY = "by|von|par|por|di|door|av|af|przez"
_LABELS = r"autor(?:in|en|a|es|e)?|authors?|auteure?|text|texte|tekst|words|автор|yazar|文|撰文|作者|记者|著者"
_GAP = r"(?:\s*[:：/]\s*|\s+|$)"
# Up to three words may come first, as in "Posted by" and "Ein Kommentar von".
LEAD_IN = re.compile(rf"(?:^|[|•·,–—-]\s*|\d\s+)(?:[^\W\d]+\s+){{0,3}}?(?:{_BY}|{_LABELS}){_GAP}", re.I)
_CUES = frozenset(_BY.split("|"))
_LABELLED = re.compile(rf"(?:{_LABELS})\s*[:：/]|^(?:{_LABELS})$", re.I)
# In "Ursula von Arx" the same word is part of the name, so what precedes it must not look like a first name.
_PREFIX = re.compile(
    rf"(?:.{{0,60}}?\bby|(?:\w+ ){{0,2}}?(?-i:[a-zé]+ |\w+ (?=von \S+ \S))(?:von|par|por|door)"
    rf"|(?:about|über) (?:the|den|die) \w+|(?!(?-i:Di) \S+$)(?:{_BY})|{_LABELS}|about|über){_GAP}",
    re.I,
)
_END = re.compile(
    r"\s[-–—]\s|[|•·(\[©»<]|\s(?=[\d@])|\s(?:on|in|am|le|at|is|ist|vom|el|om|from|has|(?i:for the))(?:\s|$)"
    r"|\b(?i:published|updated|posted|last \w+|follow|edited|reviewed|veröffentlicht|aktualisiert|publié|view all)\b"
    r"|\b(?:(?:Jan|Febr?)(?:uary?)?|Mar(?:ch)?|Apr(?:il)?|May|Ju(?:n[ei]?|l[iy]?)|Aug(?:ust)?|Oct(?:ober)?"
    r"|(?:Sept?|Nov|Dec)(?:ember)?)\.? \d|\b(?:Mon|Tue|Wed|Thu|Fri|Sat)(?:\w*day)?\b"
)
_BETWEEN = re.compile(r"\s*(?:[,;、](?: (?i:and|&) )?|\s(?:(?i:and)|und|et|en|och|og|with|&|/)\s)\s*")
_ROLE = re.compile(
    r"\b(?:editors?|writer|reporter|correspondent|contributor|director|manager|founder|ceo|analyst|specialist|senior"
    r"|head of|journalist|columnist|producer|expert|chief|content|marketing|redakteur(?:in)?|korrespondent(?:in)?"
    r"|ph\.?d|m\.?d|rdn?|mba|cfp|cpa|ms|rn|mph)\b",
    re.I,
)
_NO_NAME = re.compile(
    r"[!?]$|^[a-z]+\.$|^\d+\s?[ap]m|\b(?:reviews?|comments?|account|copyright|sign|log ?in|share)\b"
    r"|\b(?:^e-?mail$|phone|default|date|this|your|our)\b"
    r"|^(?:and|und|super user|organization|unknown|null|undefined|topic author|author|posts?)$",
    re.I,
)
_FOOTNOTE = re.compile(r"(?<=[a-z]{2})[\d*†]{1,3}(?=,|$)")
_COMMA_IN_NAME = re.compile(r",(?= (?:[JS]r\.?|III?|IV)(?:,| and |\s*$))")
_LONGEST_NAME = 7  # words


def may_introduce(line: str) -> bool:
    """A quick test that spares most lines the search for a lead-in."""
    return not _CUES.isdisjoint(line.lower().replace(":", " ").split()) or (
        len(line) < 40 and bool(_LABELLED.match(line))
    )


def names_in(byline: str) -> list[str]:
    """The names in a line such as "By Ann Lee and Bo Chen, Staff Writer | 3 May"."""
    if byline.startswith(("http", "www.", "/", "#", "{")):
        return []
    text = byline.lstrip("@-–—|•·~ ")
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if end := _END.search(text):
        text = text[: end.start()]
    if " " in text:
        text = _COMMA_IN_NAME.sub("", _FOOTNOTE.sub("", text))
    parts = [part.strip(" :-–—/,") for part in _BETWEEN.split(text)]
    names = (_without_role(part) for order, part in enumerate(parts) if not (order and _is_role(part)))
    return list(dict.fromkeys(name for name in names if _is_name(name)))


def looks_personal(name: str) -> bool:
    parts = name.split()
    return 2 <= len(parts) <= 4 and parts[0][0].isupper() and parts[-1][0].isupper()


def _is_name(text: str) -> bool:
    return text.count(" ") < _LONGEST_NAME and any(map(str.isalpha, text)) and not _NO_NAME.search(text)


def _is_role(part: str) -> bool:
    return bool(_ROLE.search(part)) or (part[:1].islower() and " " in part)


def _without_role(name: str) -> str:
    parts = name.split()
    if len(parts) > 2 and (role := _ROLE.search(name)) and role.start() > len(parts[0]) + len(parts[1]):
        return " ".join(parts[:2])
    return name.removesuffix(" 기자")
