"""Asks a tellwhy server. Unlike tracing, it raises when something fails."""

import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import requests
from opentelemetry import context

from ._values import items

if TYPE_CHECKING:
    import pandas

Filters = str | Sequence[str] | None


class ApiError(Exception):
    """The server refused, or with no `status`, could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 120.0) -> None:
        self._url = (url or os.environ.get("TELLWHY_URL") or "http://127.0.0.1:4318").rstrip("/")
        self._key = key or os.environ.get("TELLWHY_KEY")
        self._timeout = timeout

    def sql(self, query: str, *, limit: int | None = None) -> list[dict[str, Any]]:
        """The rows, with money as decimal strings. Warns if the limit, by default 100,000, cut them."""
        return list(self._query(query, limit)["rows"])

    def frame(self, query: str, *, limit: int | None = None) -> "pandas.DataFrame":
        """The rows as a data frame. Columns named `*_usd` become numbers, and `*_time` times."""
        import pandas

        result = self._query(query, limit)
        frame = pandas.DataFrame(result["rows"], columns=result["columns"])
        for name in result["columns"]:
            if name.endswith("_usd"):
                frame[name] = pandas.to_numeric(frame[name])
            elif name.endswith("_time") and pandas.api.types.is_string_dtype(frame[name]):
                frame[name] = pandas.to_datetime(frame[name], format="ISO8601")
        return frame

    def trace(self, trace_id: str) -> dict[str, Any]:
        return self._ask("GET", f"traces/{trace_id}")

    def diagnose(self, baseline: Filters = None, candidate: Filters = None, *, where: Filters = None) -> dict[str, Any]:
        """What moved between two cohorts, and why: `verdict` and `causes`."""
        return self._ask("GET", "diagnose", params=_cohorts(baseline, candidate, where))

    def gate(
        self, baseline: Filters, candidate: Filters, *, where: Filters = None, rules: str | None = None
    ) -> dict[str, Any]:
        """Whether the candidate may roll out: `passed`. `rules` is the text of a rules file."""
        return self._ask("POST", "gate", json={**_cohorts(baseline, candidate, where), "rules": rules})

    def _query(self, query: str, limit: int | None) -> dict[str, Any]:
        result = self._ask("POST", "sql", json={"sql": query, "limit": limit})
        if result["truncated"]:
            warnings.warn(f"the result was cut at {len(result['rows'])} rows; raise `limit`", stacklevel=3)
        return result

    def _ask(self, method: str, path: str, timeout: float | None = None, **request: Any) -> dict[str, Any]:
        url = f"{self._url}/api/v1/{path}"
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # An instrumentor of HTTP clients would make each of these a trace, and so production traffic.
        token = context.attach(context.set_value(context._SUPPRESS_INSTRUMENTATION_KEY, True))
        try:
            reply = requests.request(method, url, headers=headers, timeout=timeout or self._timeout, **request)
        except requests.RequestException as error:
            raise ApiError(f"no answer from {self._url}: {error}") from error
        finally:
            context.detach(token)
        try:
            body = dict(reply.json())
        except (TypeError, ValueError):
            raise ApiError(f"{url} answered {reply.status_code}, and not in JSON", reply.status_code) from None
        if not reply.ok:
            raise ApiError(body.get("error", reply.reason), reply.status_code)
        return body


def route(*names: str) -> str:
    """A name may have a slash or a `#` in it."""
    return "/".join(quote(name, safe="") for name in names)


def _cohorts(baseline: Filters, candidate: Filters, where: Filters) -> dict[str, list[str]]:
    return {"baseline": items(baseline), "candidate": items(candidate), "where": items(where)}
