"""What a reply's status means for the user."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.client import responses

from feedscrape.fetching.challenges import challenge
from feedscrape.fetching.wants import Answer, FetchError

LONGEST_HOLD = timedelta(days=2)  # a mistaken Retry-After must not silence a source for good

_ADVICE = {
    401: "Put `user:password@` in `url`, or an Authorization or Cookie header in `http.headers`.",
    403: "The site may refuse robots or need a login: try a User-Agent or Cookie in `http.headers`.",
    404: "Check whether the address has changed.",
    407: "Give the proxy's login as http://user:password@HOST:PORT.",
    410: "It was removed for good: find the new address, or remove the source.",
    429: "Ask less often, with `http.delay` or `every`.",
}
_KINDS = {407: "proxy", 410: "gone"}


def refusal(answer: Answer, host: str) -> FetchError | None:
    """Why an answer that is no redirect is not the page, if it is not."""
    status = answer.status
    if service := challenge(status, answer.headers, answer.body):
        text = f"{host} answered with a bot challenge ({service}, HTTP {status})"
        advice = "Ask the site to allow your address and user agent, or try `browser: chromium` or `http.proxy`."
        return FetchError("challenge", text, advice, status=status)
    if 200 <= status < 300:
        return None
    text = f"{host} answered HTTP {status} {responses.get(status, '')}".rstrip()
    return FetchError(_KINDS.get(status, "status"), text, _ADVICE.get(status, ""), may_pass(status), status)


def may_pass(status: int) -> bool:
    """Whether a refusal is worth a later try."""
    return status >= 500 or status in (408, 429)


def retry_after(answer: Answer, now: datetime) -> datetime | None:
    """Until when a refusal asks us to stay away."""
    value = answer.headers.get("retry-after", "").strip()
    if answer.status < 400 or not value:
        return None
    try:
        seconds = float(value)
    except ValueError:
        until = _http_date(value)
        if until is None:
            return None
        # The server's clock may differ from ours.
        seconds = (until - (_http_date(answer.headers.get("date", "")) or now)).total_seconds()
    return now + timedelta(seconds=min(seconds, LONGEST_HOLD.total_seconds())) if seconds > 0 else None


def _http_date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
