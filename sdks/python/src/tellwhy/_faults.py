"""A fault in tracing is logged, once, and never reaches the application."""

import functools
import logging
from collections.abc import Callable
from typing import ParamSpec

P = ParamSpec("P")

log = logging.getLogger("tellwhy")


@functools.lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    log.warning("tellwhy: %s", message)


def warn_of_fault(record: Callable[..., None], error: Exception) -> None:
    # The message could hold the very text that is to be kept private.
    warn_once(f"{record.__qualname__} recorded nothing: {type(error).__name__}")


def quietly(record: Callable[P, None]) -> Callable[P, None]:
    @functools.wraps(record)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            record(*args, **kwargs)
        except Exception as error:
            warn_of_fault(record, error)

    return guarded
