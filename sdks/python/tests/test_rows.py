import itertools
import sys
import time
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pandas
import pytest
import requests
import tellwhy
from tellwhy import _new_scores, _paging, _rows

LONG = "Where is my parcel? " * 400 + "Thanks."


def ask(feature, question="Hello?", model="gpt-4o-mini", **request):
    with tellwhy.request(feature=feature, **request) as trace:
        with tellwhy.inference(model, [{"role": "user", "content": question}]) as call:
            call.output(f"You asked: {question}")
            call.usage(input=1001, output=0)
        return trace.trace_id


def send_at(server, feature, *times):
    """A trace with no text at each time, in nanoseconds. Gives their ids."""
    attributes = [{"key": "feature", "value": {"stringValue": feature}}]
    spans = [
        {
            "traceId": f"{time:032x}",
            "spanId": f"{time:016x}",
            "name": "answer",
            "startTimeUnixNano": str(time),
            "endTimeUnixNano": str(time + 1000),
            "attributes": attributes,
        }
        for time in times
    ]
    body = {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
    requests.post(f"{server.url}/v1/traces", json=body).raise_for_status()
    return [span["traceId"] for span in spans]


def test_a_frame_has_whole_text_exact_money_and_reasons(server):
    client = server.client
    priced = ask("framing", LONG)
    unpriced = ask("framing", "Any zeppelins?", model="a-model-with-no-price")
    assert tellwhy.flush(60)
    client.add_score("tone", 0.25, trace_id=priced, label="curt", reason="It only repeats.")

    rows = client.traces("feature=framing", sort="start_time", tz="asia/tokyo")
    assert [row["cost_usd"] for row in rows] == [Decimal("0.00015015"), None]
    assert rows[0]["start_time"].tzinfo == ZoneInfo("Asia/Tokyo")
    frame = rows.frame().set_index("trace_id")
    wanted = ["question", "answer", "score.tone", "label.tone", "reason.tone"]
    assert list(frame.loc[priced, wanted]) == [LONG, f"You asked: {LONG}", 0.25, "curt", "It only repeats."]
    assert frame.loc[unpriced, ["cost_usd", "score.tone", "reason.tone"]].isna().all()
    assert frame["cost_usd"].sum() == Decimal("0.00015015")
    assert str(frame["start_time"].dt.tz) == "Asia/Tokyo"

    empty = client.traces(["feature=framing", "error=true"], limit=None).frame()
    assert list(empty) == [name for name in rows[0] if "." not in name]
    assert empty["start_time"].dt.year.empty

    [found] = client.search("ZEPPELIN", "feature=framing")
    assert (found["trace_id"], found["found"]["text"]) == (unpriced, "zeppelin")

    bill = client.bill(["model", "day"], ["feature=framing", "since=2020-01-01"], tz=ZoneInfo("Asia/Tokyo"))
    costs = dict(bill.frame().set_index("model")["cost_usd"])
    assert costs == {"gpt-4o-mini": Decimal("0.00015015"), "a-model-with-no-price": None}
    assert bill[0]["day"] in {row["start_time"].date().isoformat() for row in rows}
    assert bill.period["since"] == datetime(2020, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo"))
    assert (bill.total["cost_usd"], bill.unpriced[0]["calls"]) == (Decimal("0.00015015"), 1)
    with pytest.raises(tellwhy.ApiError, match="not a time zone"):
        client.traces(tz="Atlantis")


def test_scores_from_a_frame(server, monkeypatch):
    client = server.client
    for question in ("one", "two", "three"):
        ask("scoring", question, session="scored-chat")
    assert tellwhy.flush(60)
    frame = client.traces("feature=scoring", sort="start_time").frame()
    frame["good"] = pandas.array([True, False, None], dtype="boolean")
    frame["why"] = ["Right.", None, None]
    with pytest.raises(ValueError, match="give the score a name"):
        client.add_scores(frame, value="good")
    with pytest.raises(ValueError, match="no column `godo`"):
        client.add_scores(frame, "good", value="godo")

    monkeypatch.setattr(_new_scores, "_MOST_SCORES", 1)
    assert client.add_scores(frame.set_index("trace_id"), "good", value="good", reason="why", source="human") == 2
    client.add_score("resolved", True, session_id="scored-chat")
    [call] = [span for span in server.spans(frame["trace_id"][2]) if span["kind"] == "llm"]
    client.add_score("style", "terse", trace_id=frame["trace_id"][2], span_id=call["span_id"])

    rows = client.traces("feature=scoring", sort="start_time")
    scored = [(row["score.good"], row["reason.good"], row["label.style"]) for row in rows]
    assert scored == [(1, "Right.", None), (0, None, None), (None, None, "terse")]
    summaries = client.scores("feature=scoring", by="feature").frame().set_index("name")
    assert list(summaries.loc["good", ["group", "source", "traces", "mean"]]) == ["scoring", "human", 2, 0.5]
    assert summaries.loc["resolved", "of_sessions"]
    assert {"name", *summaries} == set(_rows._SCORE_COLUMNS)
    with pytest.raises(tellwhy.ApiError, match=r"1 scores were added; .* `trace_id`"):
        client.add_scores([{"session_id": 7, "value": 1}, {"value": 1}], "late")


@pytest.mark.parametrize("sort", [None, "start_time"])
def test_paging_while_traces_arrive(server, monkeypatch, sort):
    feature = f"paging-{sort}"
    start = time.time_ns() - 10**9
    first = send_at(server, feature, *range(start, start + 1200, 100))
    client = tellwhy.Client(server.url)
    pages = itertools.count(1)

    def ask_then_send(*arguments, **request):
        reply = server.client._ask(*arguments, **request)
        # More than a page of new traces each time, and at first also of late ones, amid those that are being read.
        page = next(pages)
        late = range(start + 501, start + 507) if page == 3 else ()
        send_at(server, feature, *late, *range(start + page * 10_000, start + page * 10_000 + 6))
        server.client.traces(limit=0)
        return reply

    monkeypatch.setattr(client, "_ask", ask_then_send)
    monkeypatch.setattr(_paging, "_PAGE", 5)
    ids = [row["trace_id"] for row in client.traces(f"feature={feature}", sort=sort, limit=None)]
    assert len(set(ids)) == len(ids) <= len(first) + 6
    assert [id for id in ids if id in first] == (first if sort else first[::-1])
    assert len(server.client.traces(f"feature={feature}", limit=7)) == 7


def test_paging_while_traces_go_and_pages_are_too_large():
    kept = list(range(100))

    def page(query):
        if query["limit"] > 20:
            raise tellwhy.ApiError("these traces have over 64 MiB of questions and answers; ask for fewer at a time")
        start = query.get("offset", 0)
        end = start + query["limit"]
        reply = {"traces": [{"trace_id": id, "start_time": ""} for id in kept[start:end]], "more": end < len(kept)}
        if start > 0 and kept[0] == 0:
            del kept[:20]
        return reply

    assert [trace["trace_id"] for trace in _paging.all_traces(page, {"where": []}, None)] == list(range(100))


def test_only_a_frame_needs_pandas(running_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    rows = running_server.client.traces(limit=1)
    with pytest.raises(ImportError, match="pip install pandas"):
        rows.frame()
