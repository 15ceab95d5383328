"""The kinds of value that config keys take, each with its check."""

import re
from datetime import datetime, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, GetJsonSchemaHandler, PlainValidator

T = TypeVar("T")

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_SPAN = re.compile(
    r"(\d{1,6}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?|y(?:ears?)?)\s*"
)
BARE_HOST = re.compile(r"(?:localhost|(?:[\w-]+\.)+(?!(?:xml|x?html?|json|rss|atom|rdf|gz)\b)\w+)(?::\d+)?(?:[/?]|$)")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def suggest(word: str, known: list[str]) -> str:
    """A hint to append to a message, if one of `known` is close to `word`."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    return f"; did you mean `{by_lower[close[0]]}`?" if close else ""


def duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if not text or _SPAN.sub("", text):
        raise ValueError(f"`{value}` is not a duration; write a number and a unit, such as 30m, 6h, 90d or 2w")
    return timedelta(seconds=sum(float(count) * _SECONDS[unit[0]] for count, unit in _SPAN.findall(text)))


def switch(value: object) -> object:
    """`fulltext: true` is short for `fulltext: {enabled: true}`."""
    return {"enabled": value} if isinstance(value, bool | str) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = (
            suggest(name, sorted(zone for zone in available_timezones() if "/" in zone))
            or "; write a name such as Europe/London"
        )
        raise ValueError(f"`{name}` is not a time zone{hint}") from None
    return name


def _date_format(text: str) -> str:
    if "%" not in text:
        raise ValueError(f'`{text}` is not a strptime format; write it like "%d/%m/%Y"')
    return text


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except LookupError:
        raise ValueError(f"`{name}` is not an encoding; write a name such as utf-8 or cp1251") from None
    return name


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or re.search(r"[\r\n\0]", value.strip()):
            raise ValueError(f"the header `{name}` must have a name without spaces and a value on one line")
    return {name.title(): value.strip() for name, value in headers.items()}


def web_address(address: str) -> str:
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("this must be an address that begins with http:// or https://")
    return address


def source_address(value: object, folder: Path) -> str:
    """An http(s) address, or the `file:` address of a path inside `folder`."""
    if not isinstance(value, str) or not (address := value.strip().strip("<>")):
        raise ValueError("write an address, or a list of addresses")
    address = re.sub(r"^feed:(?=http)", "", address).replace("feed://", "https://", 1)
    if scheme := re.match(r"(?i)[a-z]+:/", address):
        return web_address(scheme[0].lower() + address[scheme.end() :])
    path = (folder / address.replace("\\", "/")).resolve()
    if BARE_HOST.match(address) and not path.exists():
        return web_address(f"https://{address}")
    if not path.is_relative_to(folder.resolve()):
        raise ValueError(f"a local file must be inside {folder.name}/")
    return path.as_uri()


def _email(address: str) -> str:
    if not re.fullmatch(r"[^\s@<>,;]+@[^\s@<>,;]+", address):
        raise ValueError("this must be one email address, such as me@example.org; use a list for several")
    return address


def _apprise_url(address: str) -> str:
    if "://" not in address:
        raise ValueError("this must be an Apprise URL, such as ntfy://topic or mailtos://user:password@example.org")
    return address


def _pattern(value: str) -> str:
    from feedscrape.markup.patterns import compile_pattern

    compile_pattern(value)
    return value


def _selector(spec: Any) -> Any:
    from feedscrape.markup.selectors import check_selector

    check_selector(spec)
    return spec


def _record_selector(spec: Any) -> Any:
    from feedscrape.markup.selectors import check_selector

    check_selector(spec, json=True)
    return spec


def _record_field(spec: Any) -> Any:
    if spec is False or (isinstance(spec, str) and spec.lower() == "false"):
        return False
    return [_record_selector(alternative) for alternative in (spec if isinstance(spec, list) else [spec])]


def _alternative(spec: Any) -> Any:
    return [_selector(part) for part in spec] if isinstance(spec, list) else _selector(spec)


def _xpath(expression: str) -> str:
    from feedscrape.markup.selectors import check_xpath

    check_xpath(expression)
    return expression


class _OneOrList:
    """Tells the JSON Schema that a single value may stand for a list."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        array = handler(schema)
        return {"anyOf": [array["items"], array]}


_Spec = str | dict[str, str]

Many = Annotated[list[T], BeforeValidator(_as_list), _OneOrList()]
Duration = Annotated[timedelta, BeforeValidator(duration, json_schema_input_type=str)]
Moment = Annotated[datetime, Field(description="YYYY-MM-DD, with an optional time and zone.")]
Zone = Annotated[str, AfterValidator(_zone)]
DateFormat = Annotated[str, AfterValidator(_date_format)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Headers = Annotated[dict[str, str], AfterValidator(_headers)]
WebAddress = Annotated[str, AfterValidator(web_address)]
Proxy = WebAddress
Email = Annotated[str, AfterValidator(_email)]
AppriseUrl = Annotated[str, AfterValidator(_apprise_url)]
Pattern = Annotated[str, AfterValidator(_pattern)]
XPath = Annotated[str, AfterValidator(_xpath)]
SelectorSpec = Annotated[_Spec, PlainValidator(_selector, json_schema_input_type=_Spec)]
Alternative = Annotated[_Spec | list[_Spec], PlainValidator(_alternative, json_schema_input_type=_Spec | list[_Spec])]
RecordSelector = Annotated[_Spec, PlainValidator(_record_selector, json_schema_input_type=_Spec)]
RecordField = Annotated[
    list[_Spec] | Literal[False],
    PlainValidator(_record_field, json_schema_input_type=_Spec | list[_Spec] | Literal[False]),
]
