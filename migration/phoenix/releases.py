"""Two releases of a help desk, some days ago. The second has another system prompt, and lower scores."""

import random
from datetime import UTC, datetime, timedelta

import fill_phoenix
import httpx
import story
from openinference_spans import call, message, span
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan

PROJECT = "help-desk"
TRACES_OF_EACH = 60
INSTRUCTION = "Quote the policy that applies, and say what the customer should do next."
SYSTEM_PROMPTS = {"v1": f"{story.SYSTEM}\n{INSTRUCTION}", "v2": f"{story.SYSTEM}\nAnswer in five words at most."}
MEAN_SCORES = {"v1": 0.85, "v2": 0.55}
# Both are within the week in which a live release would be watched.
STARTS = {"v1": datetime.now(UTC) - timedelta(days=4), "v2": datetime.now(UTC) - timedelta(days=2)}


def trace(project: str, number: int, release: str, start: datetime, question: str) -> list[ReadableSpan]:
    """The root comes last, as an exporter sends it."""
    resource = Resource({"service.name": project, "openinference.project.name": project})
    second = (start - story.START).total_seconds()
    trace_id = f"{number:032x}"
    root_id = f"d{number:014x}0"
    answer = "It ships this week."
    sent = [message("system", SYSTEM_PROMPTS[release]), message("user", question)]
    chat = call(sent, message("assistant", answer), 200, 20)
    # Phoenix does not keep a span's resource, so the release is on the span.
    root = {"input.value": question, "output.value": answer, "service.version": release}
    return [
        span("chat", "LLM", (trace_id, f"d{number:014x}1", root_id), (second, second + 1), chat, resource=resource),
        span("answer", "CHAIN", (trace_id, root_id, None), (second, second + 1), root, resource=resource),
    ]


def fill(phoenix: httpx.Client) -> None:
    noise = random.Random(1)
    spans = []
    annotations = []
    number = 0
    for release, first_start in STARTS.items():
        for index in range(TRACES_OF_EACH):
            number += 1
            start = first_start + timedelta(minutes=10 * index)
            spans += trace(PROJECT, number, release, start, f"When does order {1000 + index} ship?")
            score = MEAN_SCORES[release] + noise.uniform(-0.1, 0.1)
            annotations.append(fill_phoenix.annotation({"span_id": f"d{number:014x}1"}, "quality", "LLM", score=score))
    fill_phoenix.send_spans(phoenix, PROJECT, spans)
    fill_phoenix.annotate(phoenix, "span", annotations)
