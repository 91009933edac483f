"""Reads a list of traces a page at a time, while that list changes."""

from collections.abc import Callable
from typing import Any

from ._errors import ApiError

_PAGE = 1000
# One trace is shared with the page before, and one is new.
_SMALLEST_PAGE = 2


def all_traces(ask: Callable[[dict[str, Any]], dict[str, Any]], query: dict[str, Any], limit: int | None) -> list[Any]:
    """Gives each trace once. The server pages by offset, and a trace that comes or goes shifts all those after it."""
    query = {**query, "whole": "true", "reasons": "true"}
    size = _PAGE if limit is None else min(limit, _PAGE)
    if limit is None or limit > _PAGE:
        # Traces that start from now on are left out, or they might come faster than the pages are read.
        newest = ask({**query, "sort": "-start_time", "limit": 1, "whole": None, "reasons": None})["traces"]
        if not newest:
            return []
        query |= {"where": [*query["where"], f"start_time<={newest[0]['start_time']}"], "wait": "false"}

    found: dict[str, Any] = {}
    offset = 0
    while True:
        try:
            page = ask({**query, "offset": offset, "limit": size})
        except ApiError as error:
            if "ask for fewer" not in str(error) or size <= _SMALLEST_PAGE:
                raise
            size = max(size // 4, _SMALLEST_PAGE)
            continue
        traces = {trace["trace_id"]: trace for trace in page["traces"]}
        # Pages overlap. If this one does not, the list has shifted, and there may be unread traces before it.
        if offset > 0 and found.keys().isdisjoint(traces):
            offset = max(offset - size, 0)
            continue
        found |= traces
        if not page["more"] or (limit is not None and len(found) >= limit):
            return list(found.values())[:limit]
        offset += size - max(size // 20, 1)
