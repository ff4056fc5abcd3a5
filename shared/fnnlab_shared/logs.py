"""Logs on standard error: a JSON object a line, or in a terminal only warnings, as plain text."""

import logging
import sys

import structlog

log: structlog.stdlib.BoundLogger = structlog.get_logger("fnnlab")


def start_logging(process: str, level: str | None) -> None:
    terminal = sys.stderr.isatty()
    common: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda _logger, _method, event: {**event, "process": process},
        structlog.processors.format_exc_info,  # as text: a traceback's locals may hold tokens
    ]
    render: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if terminal
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler()  # for libraries. Our own lines skip it, which is quicker
    formatter = structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=common)
    handler.setFormatter(formatter)
    threshold = (level or ("warning" if terminal else "info")).upper()
    logging.basicConfig(handlers=[handler], level=threshold, force=True)
    structlog.configure(
        processors=[*common, render],
        wrapper_class=structlog.make_filtering_bound_logger(threshold),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
