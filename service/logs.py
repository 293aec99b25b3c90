"""Logs as JSON lines on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Adds `extra={"fields": ...}`. Of an exception it gives the type and the stack: the message may quote a user."""

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip().partition("\n")[0],  # asyncio puts objects on further lines
            **getattr(record, "fields", {}),
        }
        if identifier := request_id.get():
            entry["request_id"] = identifier
        if record.exc_info and record.exc_info[0]:
            entry["exception"] = record.exc_info[0].__qualname__
            entry["stack"] = [
                f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(record.exc_info[2])
            ]
        return json.dumps(entry)


def configure_logging(level: str) -> None:
    """Only our own loggers follow `level`: below a warning, libraries log URLs and frames, with keys and text."""
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False  # unused, and paid for by request
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("passeur").setLevel(level.upper())
