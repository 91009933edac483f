"""Dictionaries, or a data frame's rows, as the scores that the API takes."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from ._values import well_formed

# The server keeps any other field as text, so a row's question and answer must not be sent along.
_FIELDS = (
    *("trace_id", "span_id", "session_id", "name", "value", "label", "reason", "source", "author"),
    *("id", "weight", "threshold", "rubric_id", "rubric_time", "judge_model_id", "withdraw"),
)
_IDS = ("trace_id", "span_id", "session_id")
# The server's limits on one request are 10,000 scores and 16 MiB.
_MOST_SCORES = 10_000
_MOST_BYTES = 15 << 20


def new_scores(rows: Any, columns: Mapping[str, str | None], shared: Mapping[str, str | None]) -> list[dict[str, Any]]:
    """`columns` names the column of a field where that is not the field's own name. `shared` holds for all rows."""
    rows = _records(rows)
    if not rows:
        return []
    present = {name for row in rows for name in row}
    renamed = {field: column for field, column in columns.items() if column is not None}
    for field, column in renamed.items():
        if column not in present:
            raise ValueError(f"there is no column `{column}` to take each score's {field} from")
    sources = {field: field for field in _FIELDS} | renamed
    if present.isdisjoint(sources[field] for field in ("value", "label", "withdraw")):
        raise ValueError("the rows have no `value` or `label`; name the column, as in value='correct'")
    if shared["name"] is None and "span_count" in present:
        raise ValueError("these rows are traces, whose `name` is not a score's; give the score a name")

    scores = []
    for row in rows:
        score = {field: _plain(row.get(column)) for field, column in sources.items()}
        score |= {field: value for field, value in shared.items() if value is not None}
        if score["value"] is None and score["label"] is None and not score["withdraw"]:
            continue
        for field in (*_IDS, "label", "author", "id"):
            score[field] = _as_text(score[field])
        scores.append({field: value for field, value in score.items() if value is not None})
    return scores


def batches(scores: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """The body of each request."""
    batch: list[bytes] = []
    size = 0
    for score in scores:
        written = well_formed(json.dumps(score, ensure_ascii=False, default=str)).encode()
        if batch and (len(batch) == _MOST_SCORES or size + len(written) > _MOST_BYTES):
            yield b"[%b]" % b",".join(batch)
            batch = []
            size = 0
        batch.append(written)
        size += len(written)
    if batch:
        yield b"[%b]" % b",".join(batch)


def _records(rows: Any) -> list[Mapping[str, Any]]:
    if isinstance(rows, Mapping):
        return [rows]
    if not hasattr(rows, "to_dict"):
        return list(rows)
    # After `set_index` or `groupby`, the ids are in a frame's index.
    indexed = [name for name in rows.index.names if name in _IDS and name not in rows.columns]
    return list((rows.reset_index(indexed) if indexed else rows).to_dict("records"))


def _plain(value: Any) -> Any:
    """As one of JSON's types, and None for each way in which pandas marks a missing value."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "item"):  # NumPy's
        value = value.item()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, float) and math.isinf(value):
        raise ValueError(f"a score's numbers must be finite, and one is {value}")
    return None if isinstance(value, float) and math.isnan(value) else value


def _as_text(value: Any) -> str | None:
    # A column of whole numbers turns into floats where some are missing.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value)
