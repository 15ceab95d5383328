"""Sending one notification. These block, and raise SendError with a cause that holds no address."""

import hmac
import logging
from http.client import HTTPException
from urllib.parse import quote, unquote, urlsplit

from feedscrape import __version__
from feedscrape.store.state import Message


class SendError(Exception):
    pass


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
        raise SendError(f"no answer within {timeout:g} s") from None
    except requests.exceptions.SSLError:
        raise SendError("its certificate cannot be verified") from None
    except (requests.RequestException, HTTPException):
        raise SendError("no connection") from None
    if not 200 <= status < 300:
        raise SendError(f"it answered {status}")


def send_email(message: Message, recipient: str, smtp_url: str) -> None:
    if urlsplit(smtp_url).scheme not in ("mailto", "mailtos"):
        raise SendError("set FEEDSCRAPE_SMTP_URL to an address such as mailtos://user:password@smtp.example.org")
    server, _, query = smtp_url.partition("?")
    options = [pair for pair in query.split("&") if pair and not pair.startswith(("to=", "format="))]
    send_apprise(message, f"{server}?{'&'.join([*options, 'format=text', 'to=' + quote(unquote(recipient), safe='')])}")


def send_apprise(message: Message, url: str) -> None:
    import apprise

    logging.getLogger("apprise").propagate = False  # its warnings quote addresses; we report the failure ourselves
    sender = apprise.Apprise()
    if not sender.add(url):
        raise SendError("Apprise does not understand its address")
    if not sender.notify(title=message.subject, body=message.body, body_format=apprise.NotifyFormat.TEXT):
        raise SendError("the service refused it or could not be reached")
