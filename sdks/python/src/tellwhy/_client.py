"""Asks a tellwhy server. Unlike tracing, it raises when something fails."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import requests
from opentelemetry import context

from ._errors import ApiError
from ._new_scores import batches, new_scores
from ._paging import all_traces
from ._rows import Bill, Rows, Zone, require_pandas, score_rows, time_zone, trace_rows
from ._values import items

if TYPE_CHECKING:
    import pandas

Filters = str | Sequence[str] | None


class Client:
    """`where` is one filter or several. `tz` is the zone of their dates and of days, by default the project's."""

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 120.0) -> None:
        self._url = (url or os.environ.get("TELLWHY_URL") or "http://127.0.0.1:4318").rstrip("/")
        self._key = key or os.environ.get("TELLWHY_KEY")
        self._timeout = timeout

    def traces(
        self, where: Filters = None, *, sort: str | None = None, limit: int | None = 50, tz: Zone = None
    ) -> Rows:
        """The newest first, or by `sort`, such as `-cost_usd` or `score.NAME`. With `limit=None`, all of them.

        Each has its whole `question` and `answer`, and for each score `score.NAME`, `label.NAME` and `reason.NAME`.
        """
        return self._traces({"where": items(where), "sort": sort}, limit, tz)

    def search(
        self, text: str, where: Filters = None, *, sort: str | None = None, limit: int | None = 50, tz: Zone = None
    ) -> Rows:
        """The traces that hold the text, as `traces` gives them. `found` has the match and the text around it."""
        if not text.strip():
            raise ValueError("there is no text to search for")
        return self._traces({"where": items(where), "sort": sort, "search": text}, limit, tz)

    def bill(
        self, by: str | Sequence[str] | None = None, where: Filters = None, *, success: Filters = None, tz: Zone = None
    ) -> Bill:
        """Cost and tokens for each group, such as `["month", "tenant"]`. Where no call has a price, cost is None."""
        query = {"by": items(by), "where": items(where), "success": items(success), "tz": _name(tz)}
        return Bill(self._ask("GET", "bill", params=query))

    def scores(
        self, where: Filters = None, *, by: str | None = None, search: str | None = None, tz: Zone = None
    ) -> Rows:
        """The `mean` of each score and version, with the `margin` of its 95% interval. `group` is the value of `by`."""
        query = {"where": items(where), "by": by, "search": search, "tz": _name(tz)}
        return score_rows(self._ask("GET", "scores", params=query)["scores"])

    def add_score(
        self,
        name: str,
        value: float | bool | str,
        *,
        trace_id: str | None = None,
        span_id: str | None = None,
        session_id: str | None = None,
        label: str | None = None,
        reason: str | None = None,
        source: str | None = None,
        author: str | None = None,
    ) -> None:
        """Scores a trace, one of its spans, or a session. A word is a label. `source` is `human` for a person's."""
        ids = {"trace_id": trace_id, "span_id": span_id, "session_id": session_id}
        row = {**ids, "value": value, "label": label, "reason": reason}
        if not self.add_scores([row], name, source=source, author=author):
            raise ValueError(f"the score `{name}` has no value")

    def add_scores(
        self,
        rows: "Iterable[Mapping[str, Any]] | pandas.DataFrame",
        name: str | None = None,
        *,
        value: str | None = None,
        label: str | None = None,
        reason: str | None = None,
        source: str | None = None,
        author: str | None = None,
    ) -> int:
        """Adds a score for each row that has a value or a label, and tells how many those were.

        A row has the fields of `add_score`, and its other columns are not sent. `name`, `source` and `author` hold for
        all rows. `value`, `label` and `reason` name the columns that have those, if they are called otherwise.
        """
        columns = {"value": value, "label": label, "reason": reason}
        scores = new_scores(rows, columns, {"name": name, "source": source, "author": author})
        added = 0
        for batch in batches(scores):
            try:
                added += self._ask("POST", "scores", data=batch, content_type="application/json")["scores"]
            except ApiError as error:
                if not added:
                    raise
                raise ApiError(f"{added} scores were added; of the rest, {error}", error.status) from error
        return added

    def sql(self, query: str, *, limit: int | None = None, tz: Zone = None) -> list[dict[str, Any]]:
        """The rows, with money as decimal strings. Warns if the limit, by default 100,000, cut them."""
        return list(self._query(query, limit, tz)["rows"])

    def frame(self, query: str, *, limit: int | None = None, tz: Zone = None) -> "pandas.DataFrame":
        """The rows as a data frame. Columns named `*_usd` become numbers, and `*_time` times."""
        require_pandas()
        import pandas

        result = self._query(query, limit, tz)
        frame = pandas.DataFrame(result["rows"], columns=result["columns"])
        for name in result["columns"]:
            if name.endswith("_usd"):
                frame[name] = pandas.to_numeric(frame[name])
            elif name.endswith("_time") and pandas.api.types.is_string_dtype(frame[name]):
                frame[name] = pandas.to_datetime(frame[name], format="ISO8601")
                if tz is not None and frame[name].dt.tz is not None:
                    frame[name] = frame[name].dt.tz_convert(time_zone(tz))
        return frame

    def trace(self, trace_id: str) -> dict[str, Any]:
        return self._ask("GET", f"traces/{trace_id}")

    def diagnose(
        self, baseline: Filters = None, candidate: Filters = None, *, where: Filters = None, tz: Zone = None
    ) -> dict[str, Any]:
        """What moved between two cohorts, and why: `verdict` and `causes`."""
        return self._ask("GET", "diagnose", params={**_cohorts(baseline, candidate, where), "tz": _name(tz)})

    def gate(
        self, baseline: Filters, candidate: Filters, *, where: Filters = None, rules: str | None = None, tz: Zone = None
    ) -> dict[str, Any]:
        """Whether the candidate may roll out: `passed`. `rules` is the text of a rules file."""
        asked = {**_cohorts(baseline, candidate, where), "rules": rules}
        return self._ask("POST", "gate", params={"tz": _name(tz)}, json=asked)

    def _traces(self, query: dict[str, Any], limit: int | None, tz: Zone) -> Rows:
        def ask(parameters: dict[str, Any]) -> dict[str, Any]:
            page = self._ask("GET", "traces", params=parameters)
            if page["skipped_damaged_text"]:
                warnings.warn("some text was not searched, because the key that encrypts it is damaged", stacklevel=5)
            return page

        return trace_rows(all_traces(ask, {**query, "tz": _name(tz)}, limit), tz)

    def _query(self, query: str, limit: int | None, tz: Zone) -> dict[str, Any]:
        result = self._ask("POST", "sql", params={"tz": _name(tz)}, json={"sql": query, "limit": limit})
        if result["truncated"]:
            warnings.warn(f"the result was cut at {len(result['rows'])} rows; raise `limit`", stacklevel=3)
        return result

    def _ask(
        self, method: str, path: str, timeout: float | None = None, content_type: str | None = None, **request: Any
    ) -> dict[str, Any]:
        url = f"{self._url}/api/v1/{path}"
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        if content_type:
            headers["Content-Type"] = content_type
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


def _name(tz: Zone) -> str | None:
    return None if tz is None else str(tz)


def _cohorts(baseline: Filters, candidate: Filters, where: Filters) -> dict[str, list[str]]:
    return {"baseline": items(baseline), "candidate": items(candidate), "where": items(where)}
