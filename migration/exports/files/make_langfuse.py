"""Writes langfuse/: the story in the forms that Langfuse's source code gives its downloads and exports."""

import csv
import gzip
import io
import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import langfuse_rows as rows
import pyarrow as pa
import pyarrow.parquet as pq
import story
from langfuse_rows import Row, camel_case, text, with_text

FOLDER = Path(__file__).parent / "langfuse"

# In version 4's table these columns hold "" for a missing value.
NEVER_NULL = "parent_observation_id status_message version input output provided_model_name model_parameters"
NEVER_NULL += " prompt_name prompt_id model_id user_id session_id"


def write(name: str, table: list[Row]) -> None:
    """Writes the rows in the form that the name's ending says."""
    form = name.removesuffix(".gz").rpartition(".")[2]
    if form == "json":
        content = f"{text(table)}"
    elif form == "jsonl":
        content = "".join(f"{text(row)}\n" for row in table)
    else:
        buffer = io.StringIO()
        writer = csv.DictWriter(buffer, list(table[0]), quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writeheader()
        writer.writerows(with_text(row, *row) for row in table)
        content = buffer.getvalue()
    data = content.encode()
    (FOLDER / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def write_download(name: str, download: Row) -> None:
    (FOLDER / name).write_text(json.dumps(download, ensure_ascii=False, indent=2))


def write_downloads() -> None:
    owned = [row for row in rows.OBSERVATIONS if row["trace_id"] == story.RAG_TRACE]
    scores = [rows.app_score(row) for row in rows.SCORES if row["trace_id"] == story.RAG_TRACE]

    # Version 3's page holds no input or output of an observation, so neither does its download.
    observations = [with_text(rows.app_observation(row), "metadata") for row in owned]
    for observation in observations:
        del observation["input"], observation["output"]
    trace = with_text(camel_case(rows.TRACES[0]), "metadata")
    trace |= {side: json.dumps(trace[side], ensure_ascii=False) for side in ("input", "output")}
    trace |= {"scores": [with_text(score, "metadata") for score in scores], "corrections": [], "latency": 2}
    write_download("download-v3.json", {"trace": trace | {"observations": observations}, "observations": observations})

    events = [row for row in rows.events() if row["trace_id"] == story.RAG_TRACE]
    observations = [with_text(rows.app_observation(row), "input", "output") for row in events]
    for observation in observations:
        for side in ("input", "output", "total"):
            del observation[f"{side}Usage"], observation[f"{side}Cost"]
        del observation["isRootObservation"]
    write_download("download-v4.json", {"observations": observations, "scores": scores})


def score_columns(scores: list[Row]) -> Row:
    """A table has a column for each score's name, with the row's values in a list."""
    columns: Row = {score["name"]: None for score in rows.SCORES if score["trace_id"]}
    for score in scores:
        is_number = score["data_type"] in ("NUMERIC", "BOOLEAN")
        columns[score["name"]] = [score["value" if is_number else "string_value"]]
    return {"comments": []} | columns


def scores_of(observation: Row) -> Row:
    return score_columns([score for score in rows.SCORES if score["observation_id"] == observation["id"]])


def as_stored(row: Row) -> Row:
    """A row as ClickHouse holds it: content is text, and so is each value of the metadata."""
    stored = with_text(row, *(field for field in ("input", "output", "model_parameters") if field in row))
    if "metadata" in row:
        stored["metadata"] = with_text(row["metadata"], *row["metadata"])
    if "trace_name" in row:
        stored |= {field: stored[field] or "" for field in NEVER_NULL.split()}
        stored["total_cost"] = stored["total_cost"] or 0
    return stored


def as_clickhouse_json(row: Row) -> Row:
    """Times have no zone, and 64-bit integers are quoted."""
    digits = "microseconds" if "trace_name" in row else "milliseconds"
    written = as_stored(row)
    for field, value in row.items():
        if isinstance(value, datetime):
            written[field] = value.replace(tzinfo=None).isoformat(" ", digits)
    if "usage_details" in row:
        written["usage_details"] = {kind: str(count) for kind, count in row["usage_details"].items()}
    return written


def table_trace(row: Row) -> Row:
    shaped = camel_case(as_stored(row))
    del shaped["projectId"], shaped["createdAt"], shaped["updatedAt"]
    return shaped | score_columns([score for score in rows.SCORES if score["trace_id"] == row["id"]])


def table_observation(row: Row) -> Row:
    owner = camel_case(rows.trace_of(row))
    of_trace = {"traceName": owner["name"], "traceTags": owner["tags"], "traceTimestamp": owner["timestamp"]}
    return rows.app_observation(row) | of_trace | {"userId": owner["userId"]} | scores_of(row)


def table_event(row: Row) -> Row:
    event = camel_case(as_clickhouse_json(row))
    fields = """id traceId traceName type name startTime endTime completionStartTime environment version userId
        sessionId level statusMessage promptName promptId promptVersion modelId providedModelName modelParameters
        usageDetails costDetails totalCost input output metadata tags release parentObservationId"""
    durations = {f"{name}Ms": event[name] and round(event[name] * 1000) for name in ("latency", "timeToFirstToken")}
    return {field: event[field] for field in fields.split()} | durations | scores_of(row)


def table_score(row: Row) -> Row:
    score = rows.app_score(row)
    fields = "id traceId sessionId datasetRunId timestamp source name dataType value stringValue comment metadata"
    owner = rows.trace_of(row)
    return {field: score[field] for field in fields.split()} | {
        "observationId": row["observation_id"],
        "traceName": owner.get("name"),
        "userId": owner.get("user_id"),
        "traceTags": owner.get("tags"),
        "environment": row["environment"],
        "authorUserName": None,
    }


def write_tables() -> None:
    tables = {
        "traces": [table_trace(row) for row in rows.TRACES],
        "observations": [table_observation(row) for row in rows.OBSERVATIONS],
        "events": [table_event(row) for row in rows.events()],
        "scores": [table_score(row) for row in rows.SCORES],
    }
    for name, table in tables.items():
        for form in ("csv", "json", "jsonl"):
            write(f"table-{name}.{form}", table)


def parquet_type(column: str, time_unit: str) -> Any:
    money = pa.decimal128(18, 12)
    if column == "timestamp" or column.endswith(("_time", "_at")):
        return pa.timestamp(time_unit, "UTC")
    for columns, column_type in [
        ("metadata tool_definitions", pa.map_(pa.string(), pa.string())),
        ("usage_details", pa.map_(pa.string(), pa.uint64())),
        ("cost_details", pa.map_(pa.string(), money)),
        ("total_cost", money),
        ("tags tool_calls tool_call_names", pa.list_(pa.string())),
        ("public bookmarked is_root_observation", pa.bool_()),
        ("value latency time_to_first_token", pa.float64()),
        ("prompt_version", pa.uint16()),
    ]:
        if column in columns.split():
            return column_type
    return pa.string()


def write_parquet(name: str, table: list[Row]) -> None:
    stored = [as_stored(row) for row in table]
    for row in stored:
        if row.get("total_cost") is not None:
            row["total_cost"] = Decimal(str(row["total_cost"]))
            row["cost_details"] = {kind: Decimal(str(cost)) for kind, cost in row["cost_details"].items()}
    time_unit = "us" if "trace_name" in table[0] else "ms"
    schema = pa.schema({column: parquet_type(column, time_unit) for column in table[0]})
    arrow = pa.Table.from_pylist(stored, schema)
    pq.write_table(arrow, FOLDER / name, compression="zstd", use_dictionary=False, store_schema=False)


def write_bucket() -> None:
    tables = {
        "traces": rows.TRACES,
        "observations": rows.OBSERVATIONS,
        "observations_v2": rows.events(),
        "scores": rows.SCORES,
    }
    for name, table in tables.items():
        for form in ("csv", "json", "jsonl.gz"):
            write(f"bucket-{name}.{form}", [as_clickhouse_json(row) for row in table])
        write_parquet(f"bucket-{name}.parquet", table)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_downloads()
    write_tables()
    write_bucket()
