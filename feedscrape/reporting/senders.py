"""Sending one notification. These block, and raise SendError with a cause that holds no address."""

import hmac
import logging
from http.client import HTTPException
from urllib.parse import quote

from feedscrape import __version__
from feedscrape.store.state import Message

_SMTP_ADVICE = "Set it to your mail server, such as mailtos://user:password@smtp.example.org?from=me@example.org."


class SendError(Exception):
    def __init__(self, cause: str, advice: str = "", *, outage: bool = False) -> None:
        """`outage` means that other messages would fare no better now."""
        super().__init__(cause)
        self.advice, self.outage = advice, outage


def send_webhook(message: Message, url: str, secret: str | None, timeout: float) -> None:
    import requests

    body = message.body.encode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"feedscrape/{__version__}",
        "X-Feedscrape-Delivery": message.subject,
    }
    if secret:
        headers["X-Feedscrape-Signature"] = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    try:
        # A redirect would turn the POST into a GET, and the item would be lost behind a 200.
        with requests.post(url, body, headers=headers, timeout=timeout, allow_redirects=False, stream=True) as reply:
            status = reply.status_code
    except requests.Timeout:
        raise SendError(f"no answer within {timeout:g} s", outage=True) from None
    except requests.exceptions.SSLError:
        advice = "If it uses a private authority, name its certificate file in REQUESTS_CA_BUNDLE."
        raise SendError("no secure connection, or an untrusted certificate", advice, outage=True) from None
    except ValueError:
        raise SendError("its address is malformed", "Correct it.", outage=True) from None
    except (OSError, HTTPException):
        raise SendError("no connection", outage=True) from None
    if 300 <= status < 400:
        raise SendError(f"it answered HTTP {status}, a redirect", "Use the address that it leads to.", outage=True)
    if not 200 <= status < 300:
        raise SendError(f"it answered HTTP {status}", outage=status in (429, 502, 503, 504))


def send_email(message: Message, recipient: str, smtp_url: str) -> None:
    if not smtp_url.startswith(("mailto://", "mailtos://")):
        fault = "must begin with mailto:// or mailtos://" if smtp_url else "is not set"
        raise SendError(f"FEEDSCRAPE_SMTP_URL {fault}", _SMTP_ADVICE, outage=True)
    server, _, query = smtp_url.partition("?")
    options = [pair for pair in query.split("&") if pair and not pair.startswith(("to=", "format=", "overflow="))]
    options += ["format=text", "overflow=upstream", f"to={quote(recipient, safe='')}"]
    # Mail programs decode `=?utf-8?q?…?=` in a subject, even where a site only wrote it out.
    subject = message.subject.replace("=?", "=\N{WORD JOINER}?")
    _apprise(f"{server}?{'&'.join(options)}", subject, message.body, "FEEDSCRAPE_SMTP_URL")


def send_failure(message: Message, url: str) -> None:
    _apprise(url, message.subject, message.body, "the address")


def _apprise(url: str, subject: str, body: str, setting: str) -> None:
    import apprise

    logging.getLogger("apprise").propagate = False  # its warnings quote addresses; we report the failure ourselves
    sender = apprise.Apprise()
    if not sender.add(url):
        advice = "Compare it with Apprise's documentation of that service."
        raise SendError(f"Apprise does not understand {setting}", advice, outage=True)
    for service in sender if "overflow=" not in url else ():
        service.overflow_mode = apprise.OverflowMode.TRUNCATE  # a chat service would refuse a long message for ever
    if not sender.notify(title=subject, body=body, body_format=apprise.NotifyFormat.TEXT):
        advice = f"To see why, run `apprise -vv -b test URL` with {setting} as the URL."
        raise SendError("the service refused it or could not be reached", advice)
