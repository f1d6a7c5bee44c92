"""The worker's log: one JSON object a line, on standard error."""

import logging
import os

import structlog

from skillrail.sdk.secrets import Redactor

#: In a pool child, standard error itself leads through the parent; see prints.py.
_LOG = os.dup(2)


def configure_logging(redact: Redactor) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.processors.TimeStamper(fmt="iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                lambda _logger, _method, event: redact(dict(event)),
                structlog.processors.JSONRenderer(ensure_ascii=False),
            ]
        )
    )
    # Libraries stay at WARNING: at INFO, httpx logs every URL.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("skillrail_worker").setLevel(logging.INFO)


def emit(line: str | None) -> None:
    """Repeats a line of a run's log, in one write so that processes do not interleave."""
    if line:
        os.write(_LOG, f"{line}\n".encode(errors="replace"))
