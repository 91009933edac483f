"""The server's answers as rows: a list of dictionaries, which also makes a data frame."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

if TYPE_CHECKING:
    import pandas

Zone = str | ZoneInfo | None
Row = dict[str, Any]

# The columns that an empty result has too, with their types in a frame. Those types allow a value to be missing.
_TRACE_COLUMNS = {
    "trace_id": "object",
    "start_time": "time",
    "question": "object",
    "answer": "object",
    "cost_usd": "object",
    **dict.fromkeys(["duration_ms", "ttft_ms"], "float64"),
    **dict.fromkeys(["error", "complete", "outcome"], "boolean"),
    **dict.fromkeys(["name", "service", "release", "environment", "tenant", "user_id", "session_id"], "object"),
    **dict.fromkeys(["feature", "intent", "template", "template_version", "retriever_version"], "object"),
    **dict.fromkeys(["flags", "models", "last_span", "text"], "object"),
    **dict.fromkeys(["input_tokens", "cache_read_tokens", "cache_write_tokens"], "Int64"),
    **dict.fromkeys(["output_tokens", "reasoning_tokens", "span_count", "model_calls"], "Int64"),
    **dict.fromkeys(["unpriced_calls", "estimated_calls", "incomplete_calls", "upper_bound_calls"], "Int64"),
}
_SCORE_COLUMNS = {
    **dict.fromkeys(["name", "version", "source", "group"], "object"),
    "traces": "Int64",
    **dict.fromkeys(["mean", "margin"], "float64"),
    **dict.fromkeys(["is_current", "of_sessions"], "boolean"),
    **dict.fromkeys(["histogram", "labels", "corrected", "uncorrected"], "object"),
    **dict.fromkeys(["other_labels", "set_aside"], "Int64"),
}


class Rows(list[Row]):
    """A list of dictionaries that all have the same keys. Money is a `Decimal`, and what is unknown is None."""

    def __init__(self, rows: Iterable[Row], types: Mapping[str, str], zone: tzinfo = UTC) -> None:
        rows = list(rows)
        self._types = dict(types)
        self._zone = zone
        for row in rows:
            self._types.update((name, "object") for name in row if name not in self._types)
        super().__init__({name: row.get(name) for name in self._types} for row in rows)

    def frame(self) -> "pandas.DataFrame":
        """The rows as a pandas data frame. Money stays a `Decimal`."""
        require_pandas()
        import pandas

        frame = pandas.DataFrame(self, columns=None if self else list(self._types))
        for name in frame.columns:
            kind = self._types.get(name, "object")
            if kind == "time":
                frame[name] = pandas.to_datetime(frame[name], utc=True).dt.tz_convert(self._zone)
            elif kind != "object":
                frame[name] = frame[name].astype(pandas.api.types.pandas_dtype(kind))
        return frame


class Bill(Rows):
    """A row for each group. The `total` leaves out the calls of the `unpriced` models, `judges` and `replays`."""

    def __init__(self, reply: Row) -> None:
        by = reply["by"]
        self.total: Row = _with_decimals(reply["total"])
        self.unpriced: list[Row] = reply["unpriced"]
        self.judges: Row = _with_decimals(reply["judges"])
        # None under a filter other than of time, since replays belong to the whole project.
        self.replays: Row | None = reply["replays"] and _with_decimals(reply["replays"])
        self.period: Row = dict(reply["period"])
        zone = time_zone(self.period["time_zone"])
        for end in ("since", "until"):
            self.period[end] = self.period[end] and _time(self.period[end], zone)

        figures = {name: "object" if name.endswith("_usd") else "Int64" for name in self.total if name not in by}
        rows = (_with_decimals(row, but=by) for row in reply["rows"])
        super().__init__(rows, dict.fromkeys(by, "object") | figures)


def require_pandas() -> None:
    try:
        import pandas  # noqa: F401
    except ImportError as error:
        raise ImportError("a data frame needs pandas: pip install pandas", name="pandas") from error


def time_zone(tz: Zone) -> tzinfo:
    """The server takes a zone's name in any case, and `ZoneInfo` does not."""
    if tz is None or tz == "UTC":
        return UTC
    try:
        return ZoneInfo(str(tz))
    except ZoneInfoNotFoundError:
        for name in available_timezones():
            if name.lower() == str(tz).strip().lower():
                return ZoneInfo(name)
        raise


def trace_rows(traces: Sequence[Row], tz: Zone) -> Rows:
    zone = time_zone(tz)
    names = {name for trace in traces for name in trace["scores"]}
    explained = {name for trace in traces for name in trace.get("reasons", ())}
    types = dict(_TRACE_COLUMNS)
    for name in sorted(names | explained):
        types[f"score.{name}"] = "float64"
        if name in explained:
            types[f"label.{name}"] = types[f"reason.{name}"] = "object"
    return Rows((_trace_row(trace, zone) for trace in traces), types, zone)


def score_rows(summaries: Sequence[Row]) -> Rows:
    return Rows(summaries, _SCORE_COLUMNS)


def _trace_row(trace: Row, zone: tzinfo) -> Row:
    row = _with_decimals(trace)
    row["start_time"] = _time(row["start_time"], zone)
    for name, value in row.pop("scores").items():
        row[f"score.{name}"] = value
    for name, said in row.pop("reasons", {}).items():
        row[f"label.{name}"] = said["label"]
        row[f"reason.{name}"] = said["reason"]
    return row


def _time(text: str, zone: tzinfo) -> datetime:
    return datetime.fromisoformat(text).astimezone(zone)


def _with_decimals(row: Row, but: Sequence[str] = ()) -> Row:
    return {
        name: Decimal(value) if name.endswith("_usd") and name not in but and value is not None else value
        for name, value in row.items()
    }
