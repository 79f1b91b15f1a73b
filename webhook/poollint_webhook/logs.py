"""One JSON object per line, on standard error."""

import logging
import traceback
from datetime import UTC, datetime

import orjson

_log = logging.getLogger("poollint")


def info(message: str, **fields: object) -> None:
    _log.info(message, extra={"fields": fields})


def warning(message: str, **fields: object) -> None:
    _log.warning(message, extra={"fields": fields})


def bug(message: str, **fields: object) -> None:
    """Call this while handling the exception."""
    _log.exception(message, extra={"fields": fields})


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            # An exception's own text can quote the object that caused it, password and all.
            _, error, stack = record.exc_info
            line |= {"error": type(error).__name__, "traceback": traceback.format_tb(stack)}
        return orjson.dumps(line, default=str).decode()


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    _log.setLevel(logging.INFO)
