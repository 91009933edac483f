"""The reading routes of Langfuse's public API, as version 3 or version 4 serves them.

It holds the story, and a day later enough further traces that every list of them has several pages.
"""

import base64
import math
import time
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import langfuse_rows as rows
import story
from harness import Reply, Request
from langfuse_rows import Row, camel_case, iso, with_text

KEY = "pk-lf-shop:sk-lf-shop"
FURTHER_TRACES = 210
SPANS_OF_EACH = 5
DATASET_ITEMS = 120

FIELD_GROUPS = {
    "core": "id traceId startTime endTime projectId parentObservationId type",
    "basic": "name level statusMessage version environment bookmarked public userId sessionId isRootObservation",
    "time": "completionStartTime createdAt updatedAt",
    "io": "input output",
    "metadata": "metadata",
    "model": "model internalModelId modelParameters",
    "usage": "usageDetails costDetails totalCost usagePricingTierName",
    "prompt": "promptId promptName promptVersion",
    "metrics": "latency timeToFirstToken",
    "trace_context": "tags release traceName",
}


def prompt(name: str, version: int, content: Any, labels: list[str], **more: Any) -> Row:
    return {
        "id": f"prompt-{name}-{version}",
        "name": name,
        "version": version,
        "type": "text" if isinstance(content, str) else "chat",
        "prompt": content,
        "config": {},
        "labels": labels,
        "tags": [],
        "commitMessage": None,
        "createdAt": iso(story.at(version)),
        "updatedAt": iso(story.at(version)),
    } | more


ASK = rows.message("user", "{{question}}")
CONFIG = {"model": story.MODEL, "temperature": 0.2}
PROMPTS = [
    prompt("support", 1, [rows.message("system", story.SYSTEM), ASK], ["production"], config=CONFIG),
    prompt("support", 2, [{"type": "placeholder", "name": "history"}, ASK], ["latest"], commitMessage="Add history"),
    prompt("shop/greeting", 1, "Greet {{name}}.", ["production", "latest"]),
]
DATASET = {"id": "dataset-1", "name": "golden", "description": None, "metadata": None, "createdAt": iso(story.START)}
ITEMS = [
    {
        "id": f"item-{number}",
        "datasetId": "dataset-1",
        "datasetName": "golden",
        "status": "ACTIVE",
        "input": {"question": f"Where is order {number}?"},
        "expectedOutput": f"Order {number} has shipped.",
        "metadata": {"topic": "orders"},
        "sourceTraceId": None,
        "sourceObservationId": None,
        "createdAt": iso(story.START),
        "updatedAt": iso(story.START),
    }
    for number in range(DATASET_ITEMS)
]


def error(status: int, message: str) -> Reply:
    return Reply({"message": message}, status)


def between(table: list[Row], column: str, query: dict[str, str]) -> list[Row]:
    """The rows in the query's range of time, newest first unless it asks otherwise."""
    suffix = column.title().replace("_", "")
    if start := query.get(f"from{suffix}"):
        table = [row for row in table if row[column] >= datetime.fromisoformat(start)]
    if end := query.get(f"to{suffix}"):
        table = [row for row in table if row[column] < datetime.fromisoformat(end)]
    if trace_id := query.get("traceId"):
        table = [row for row in table if row["trace_id"] == trace_id]
    return sorted(table, key=lambda row: row[column], reverse=query.get("orderBy") != "timestamp.asc")


def by_page(table: list[Row], query: dict[str, str]) -> Reply:
    page = int(query.get("page", 1))
    limit = int(query.get("limit", 50))
    if limit > 100 or page < 1:
        return error(400, "Invalid request data")
    meta = {"page": page, "limit": limit, "totalItems": len(table), "totalPages": math.ceil(len(table) / limit)}
    return Reply({"data": table[(page - 1) * limit : page * limit], "meta": meta})


def by_cursor(table: list[Row], query: dict[str, str], max_limit: int) -> Reply:
    start = int(base64.b64decode(query["cursor"])) if "cursor" in query else 0
    limit = int(query.get("limit", 50))
    if limit > max_limit:
        return error(400, "Invalid request data")
    end = start + limit
    meta = {"cursor": base64.b64encode(str(end).encode()).decode()} if end < len(table) else {}
    return Reply({"data": table[start:end], "meta": meta})


def v1_observation(row: Row) -> Row:
    shaped = rows.app_observation(row)
    usage = {}
    for side in ("input", "output", "total"):
        usage[side] = shaped.pop(f"{side}Usage")
        shaped[f"calculated{side.title()}Cost"] = shaped.pop(f"{side}Cost")
    del shaped["providedUsageDetails"], shaped["providedCostDetails"]
    return shaped | {"usage": usage | {"unit": "TOKENS"}}


def v2_observation(row: Row, groups: str) -> Row:
    shaped = with_text(rows.app_observation(row), "input", "output")
    return {field: shaped[field] for group in ["core", *groups.split(",")] for field in FIELD_GROUPS[group].split()}


def v3_score(row: Row, groups: str) -> Row:
    score = rows.app_score(row)
    shaped = {field: score[field] for field in ("id", "name", "dataType", "source", "timestamp", "environment")}
    shaped["value"] = {"NUMERIC": row["value"], "BOOLEAN": row["value"] == 1}.get(row["data_type"], row["string_value"])
    if "details" in groups:
        shaped |= {field: score[field] for field in ("comment", "configId", "metadata")}
    if "subject" in groups:
        kind = next(kind for kind in ("observation", "trace", "session") if row[f"{kind}_id"])
        shaped["subject"] = {"kind": kind, "id": row[f"{kind}_id"]}
        if kind == "observation":
            shaped["subject"]["traceId"] = row["trace_id"]
    return shaped


class Langfuse:
    def __init__(self, major: int) -> None:
        self.major = major
        self.traces = list(rows.TRACES)
        self.observations = list(rows.OBSERVATIONS)
        self.events = rows.events()
        self.scores = list(rows.SCORES)
        for number in range(1, FURTHER_TRACES + 1):
            self.add_trace(number)
        # The first request for a second page is refused with 429. These are the times of it and of those after it.
        self.later_page_times: list[float] = []

    def add_trace(self, number: int) -> None:
        trace_id = f"{number:032x}"
        second = 86400 + number * 10
        trace = rows.trace(trace_id, "lookup", second, f"Where is order {number}?", None)
        self.traces.append(trace)
        self.scores.append(rows.score("speed", "NUMERIC", 0.5, None, id=f"speed-{number}", trace_id=trace_id))
        of_trace = {field: trace[field] for field in ("user_id", "session_id", "tags", "release", "public")}
        root_id = f"{number:015x}0"
        for step in range(SPANS_OF_EACH):
            ids = (trace_id, f"{number:015x}{step}", root_id if step else None)
            row = rows.observation(ids, "step" if step else "lookup", "SPAN", second + step, second + 5)
            self.observations.append(row)
            extra = {"trace_name": "lookup", "bookmarked": False, "is_root_observation": step == 0}
            self.events.append(row | of_trace | extra)

    def __call__(self, request: Request) -> Reply:
        route = request.path.removeprefix("/api/public")
        query = dict(request.query)
        if route == request.path:
            return Reply(b"<!DOCTYPE html><title>404</title>", 404, {"content-type": "text/html"})
        if route == "/health":
            return Reply({"status": "OK", "version": f"{self.major}.16.0"})
        if request.headers.get("authorization") != f"Basic {base64.b64encode(KEY.encode()).decode()}":
            return error(401, "Invalid credentials")
        assert request.method == "GET", "An import only reads"
        if "cursor" in query or query.get("page", "1") != "1":
            self.later_page_times.append(time.monotonic())
            if len(self.later_page_times) == 1:
                return Reply({"message": "Rate limit exceeded"}, 429, {"retry-after": "2"})
        history = self.version_3(route, query) if self.major == 3 else self.version_4(route, query)
        return history or self.every_version(route, query) or error(404, "Not found")

    def version_3(self, route: str, query: dict[str, str]) -> Reply | None:
        if route == "/traces":
            traces = between(self.traces, "timestamp", query)
            return by_page([camel_case(row) | self.children(row["id"]) for row in traces], query)
        if route == "/observations":
            return by_page([v1_observation(row) for row in between(self.observations, "start_time", query)], query)
        if route == "/v2/scores":
            return by_page([rows.app_score(row) for row in between(self.scores, "timestamp", query)], query)
        return None

    def children(self, trace_id: str) -> Row:
        tables = {"observations": self.observations, "scores": self.scores}
        return {name: [row["id"] for row in table if row["trace_id"] == trace_id] for name, table in tables.items()}

    def version_4(self, route: str, query: dict[str, str]) -> Reply | None:
        if route == "/v2/observations":
            events = between(self.events, "start_time", query)
            return by_cursor([v2_observation(row, query.get("fields", "basic")) for row in events], query, 1000)
        if route == "/v3/scores":
            scores = between(self.scores, "timestamp", query)
            return by_cursor([v3_score(row, query.get("fields", "")) for row in scores], query, 100)
        return None

    def every_version(self, route: str, query: dict[str, str]) -> Reply | None:
        if route == "/projects":
            return Reply({"data": [{"id": rows.PROJECT, "name": "shop"}]})
        if route == "/v2/datasets":
            return by_page([DATASET], query)
        if route == "/dataset-items":
            return by_page(ITEMS if query.get("datasetName", "golden") == "golden" else [], query)
        if route == "/v2/prompts":
            listed: dict[str, Row] = {}
            for row in PROMPTS:
                entry = listed.setdefault(row["name"], {"name": row["name"], "versions": [], "labels": [], "tags": []})
                entry["versions"].append(row["version"])
                entry["labels"] += row["labels"]
            return by_page(list(listed.values()), query)
        name = route.removeprefix("/v2/prompts/")
        for row in PROMPTS:
            has_label = query.get("label", "production") in row["labels"]
            is_asked_for = query["version"] == str(row["version"]) if "version" in query else has_label
            if "/" not in name and unquote(name) == row["name"] and is_asked_for:
                return Reply(row)
        return None
