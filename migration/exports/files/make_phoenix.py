"""Fills the empty Phoenix at the given URL, and writes its exports into phoenix/."""

import json
import sys
from pathlib import Path
from typing import Any

import httpx
import openinference_spans
import story
from fill_phoenix import fill
from phoenix.client import Client

FOLDER = Path(__file__).parent / "phoenix"


def write_data_frames(url: str) -> None:
    client = Client(base_url=url)
    spans = client.spans.get_spans_dataframe(project_identifier="shop")
    spans.to_json(FOLDER / "spans.jsonl", orient="records", lines=True)
    spans.to_json(FOLDER / "spans-iso.json", orient="records", date_format="iso", date_unit="us")
    spans.to_json(FOLDER / "spans-columns.json")
    spans.to_csv(FOLDER / "spans.csv")
    spans.to_parquet(FOLDER / "spans.parquet")
    annotations = client.spans.get_span_annotations_dataframe(spans_dataframe=spans, project_identifier="shop")
    annotations.to_csv(FOLDER / "annotations.csv")
    annotations.to_parquet(FOLDER / "annotations.parquet")
    # The span's id is the index, which `records` would leave out.
    annotations.reset_index().to_json(FOLDER / "annotations.jsonl", orient="records", lines=True)


def as_attributes(prefix: str, annotations: list[dict[str, Any]]) -> dict[str, Any]:
    listed = []
    for annotation in annotations:
        result = {field: value for field, value in annotation["result"].items() if value is not None}
        listed.append({"annotation": {"name": annotation["name"], "annotator_kind": annotation["annotator_kind"]}})
        listed[-1]["annotation"] |= result
    return openinference_spans.flatten(listed, prefix)


def write_downloads(phoenix: httpx.Client) -> None:
    """Puts the server's replies together as its web app and its command line do."""

    def get(route: str, **query: str) -> Any:
        return phoenix.get(f"/v1/projects/shop/{route}", params=query).raise_for_status().json()["data"]

    on_call = get("span_annotations", span_ids=openinference_spans.RAG_CALL)
    on_trace = get("trace_annotations", trace_ids=story.RAG_TRACE)
    added = {
        openinference_spans.RAG_CALL: as_attributes("annotations", on_call),
        openinference_spans.RAG_ROOT: as_attributes("trace.annotations", on_trace),
    }

    lines = []
    for span in get("spans"):
        span["attributes"] |= added.get(span["context"]["span_id"], {})
        lines.append(json.dumps(span, ensure_ascii=False) + "\n")
    (FOLDER / "download.jsonl").write_text("".join(lines))

    otlp = get("spans/otlpv1")
    for span in otlp:
        for key, value in added.get(span["span_id"], {}).items():
            field = "string_value" if isinstance(value, str) else "double_value"
            span["attributes"].append({"key": key, "value": {field: value}})
    envelope = {"resource_spans": [{"scope_spans": [{"spans": otlp}]}]}
    (FOLDER / "download-otlp.json").write_text(json.dumps(envelope, ensure_ascii=False, separators=(",", ":")))

    spans = get("spans", trace_id=story.RAG_TRACE)
    by_id = {span["context"]["span_id"]: span for span in spans}
    by_id[openinference_spans.RAG_CALL]["annotations"] = on_call
    trace = {
        "traceId": story.RAG_TRACE,
        "spans": spans,
        "rootSpan": by_id[openinference_spans.RAG_ROOT],
        "startTime": "2025-11-04T09:00:00.123Z",
        "endTime": "2025-11-04T09:00:02.123Z",
        "duration": 2000,
        "status": "OK",
        "annotations": on_trace,
    }
    (FOLDER / "cli-trace.json").write_text(json.dumps(trace, ensure_ascii=False, indent=2) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with httpx.Client(base_url=sys.argv[1], timeout=60) as server:
        fill(server)
        write_downloads(server)
    write_data_frames(sys.argv[1])
