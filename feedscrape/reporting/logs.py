"""Keeps secrets out of the log, where Scrapy writes addresses at its DEBUG level."""

import logging
from collections.abc import Iterable

from feedscrape.config.secrets import Secrets, combined, redact


class _Redactor(logging.Filter):
    def __init__(self, secrets: Secrets) -> None:
        super().__init__()
        self._secrets = secrets

    def filter(self, record: logging.LogRecord) -> bool:
        text = record.getMessage()
        if record.exc_info:
            text += "\n" + logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info, record.exc_text = redact(text, self._secrets), None, None, None
        return True


def hide_secrets(each: Iterable[Secrets]) -> None:
    if secrets := combined(each):
        for handler in logging.root.handlers:
            handler.addFilter(_Redactor(secrets))
