"""`import --from`, against a real Phoenix."""

import json
import threading
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import checks
import fill_phoenix
import httpx
import pytest
import releases
import story
from harness import Reply, Tellwhy, http_server
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from phoenix_server import running_phoenix

HISTORY_TRACES = 2 * releases.TRACES_OF_EACH
HISTORY_SPANS = 2 * HISTORY_TRACES


@pytest.fixture(scope="module")
def phoenix():
    with running_phoenix() as url, httpx.Client(base_url=url, timeout=60) as client:
        fill_phoenix.fill(client)
        releases.fill(client)
        yield client


def pull(tellwhy, phoenix, project):
    return tellwhy("import", "--from", str(phoenix.base_url), "--from-project", project)


@pytest.fixture(scope="module")
def shop(phoenix, tmp_path_factory):
    # Phoenix's times are in whole seconds. This pause tells them from the time of the import.
    time.sleep(1)
    tellwhy = Tellwhy(tmp_path_factory.mktemp("shop"))
    pull(tellwhy, phoenix, "shop")
    return tellwhy


@pytest.fixture(scope="module")
def history(phoenix, tmp_path_factory):
    tellwhy = Tellwhy(tmp_path_factory.mktemp("history"))
    return SimpleNamespace(tellwhy=tellwhy, report=pull(tellwhy, phoenix, releases.PROJECT))


def graphql(phoenix, query):
    return fill_phoenix.post(phoenix, "/graphql", {"query": query})["data"]


def counts(report):
    return report["traces"], report["spans"], report["scores"]


def same_time(ours, theirs):
    return datetime.fromisoformat(ours) == datetime.fromisoformat(theirs)


def test_traces_and_annotations_arrive_with_their_own_times(shop, phoenix):
    rag, agent, _ = checks.check_story(shop)
    assert shop.count("traces") == 3
    assert rag["service"] == "shop"
    checks.check_inline_feedback(agent)
    checks.check_span_annotations(rag)
    assert checks.scores(rag)["helpful"]["value"] == 1
    assert checks.session_scores(shop) == [("coherent", 0.5), ("satisfaction", 0.8)]
    for annotation in phoenix.get("/v1/projects/shop/span_annotations?span_ids=1234567890123e45").json()["data"]:
        assert same_time(checks.scores(rag)[annotation["name"]]["time"], annotation["created_at"])


def test_prompts_keep_their_versions_tags_and_tools(shop):
    first = shop("prompts", "show", "support@production")
    assert (first["version"], first["message"], first["model"]) == (1, "First wording", story.MODEL)
    assert first["parameters"] == {"temperature": 0.2}
    assert first["messages"][0] == {"role": "system", "content": story.SYSTEM}
    assert first["variables"] == ["question"]
    second = shop("prompts", "show", "support@staging")
    assert (second["version"], second["variables"]) == (2, ["question"])
    assert second["tools"] == [{"type": "function", "function": story.TOOL_FUNCTION}]


def test_a_prompt_keeps_its_time(shop, phoenix):
    oldest = phoenix.get("/v1/prompts/support/versions").json()["data"][-1]["id"]
    made = graphql(phoenix, f'{{node(id: "{oldest}") {{... on PromptVersion {{createdAt}}}}}}')["node"]["createdAt"]
    assert same_time(shop("prompts", "show", "support@1")["time"], made)


def chat_model(requests):
    def answer(request):
        requests.append(json.loads(request.body))
        verdict = json.dumps({"reason": "It answers the question.", "level": 3})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": verdict}}
        return Reply({"model": story.MODEL, "choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 1}})

    return http_server(answer)


def test_an_f_string_prompt_is_filled_as_phoenix_would_fill_it(shop):
    requests = []
    with chat_model(requests) as url:
        shop("settings", f"endpoints.mock.url={url}", f"endpoints.mock.models={story.MODEL}")
        shop("prompts", "try", "classify", "--input", '{"question": "Is it red?"}')
    [sent] = requests
    assert [message["content"] for message in sent["messages"]] == [
        'Reply as {"topic": "..."}.',
        "Classify: Is it red?",
    ]
    assert sent["response_format"]["json_schema"]["name"] == "topic"


def test_a_dataset_keeps_its_examples(shop):
    items = shop("datasets", "show", "golden")["items"]
    by_topic = {item["metadata"]["topic"]: item for item in items}
    assert len(items) == 2
    assert by_topic["returns"]["input"] == {"question": story.RAG_QUESTION}
    assert by_topic["returns"]["expected"] == story.RAG_ANSWER


def test_the_counts_equal_those_of_phoenix(history, phoenix):
    projects = graphql(phoenix, "{projects(first: 10) {edges {node {name recordCount traceCount}}}}")["projects"]
    [theirs] = [edge["node"] for edge in projects["edges"] if edge["node"]["name"] == releases.PROJECT]
    assert history.tellwhy.count("traces") == theirs["traceCount"] == HISTORY_TRACES
    assert history.tellwhy.count("spans") == theirs["recordCount"] == HISTORY_SPANS
    assert history.tellwhy.count("scores WHERE name = 'quality'") == HISTORY_TRACES
    assert counts(history.report) == (HISTORY_TRACES, HISTORY_SPANS, HISTORY_TRACES)
    in_source = history.report["in_source"]
    assert (in_source["traces"], in_source["spans"]) == (HISTORY_TRACES, HISTORY_SPANS)


def test_a_second_run_doubles_nothing(shop, phoenix):
    before = shop.contents(), shop.library()
    pull(shop, phoenix, "shop")
    assert (shop.contents(), shop.library()) == before


def test_a_later_run_brings_what_is_new(phoenix, tmp_path):
    tellwhy = Tellwhy(tmp_path)
    start = releases.STARTS["v1"]
    fill_phoenix.send_spans(phoenix, "growing", releases.trace("growing", 901, "v1", start, "First?"))
    pull(tellwhy, phoenix, "growing")

    earlier = start - timedelta(days=1)
    fill_phoenix.send_spans(phoenix, "growing", releases.trace("growing", 902, "v1", earlier, "Sent late?"))
    review = fill_phoenix.annotation({"trace_id": f"{901:032x}"}, "review", "HUMAN", score=1)
    fill_phoenix.annotate(phoenix, "trace", [review])
    pull(tellwhy, phoenix, "growing")
    assert tellwhy.count("spans") == 4
    assert tellwhy.count("scores WHERE name = 'review'") == 1


def test_an_unknown_project_is_refused_with_the_nearest_name(phoenix, tmp_path):
    done = Tellwhy(tmp_path).attempt("import", "--from", str(phoenix.base_url), "--from-project", "shpo")
    assert done.returncode != 0
    assert "`shop`" in done.stderr


class SmallPages:
    """Stands before Phoenix, makes its pages of spans small, and stalls once, after the third."""

    def __init__(self, phoenix):
        self.phoenix = phoenix
        self.spans_served = 0
        self.stalled = threading.Event()
        self.released = threading.Event()

    def __call__(self, request):
        lists_spans = request.path.endswith("/spans")
        if lists_spans and self.spans_served >= 3 * 45 and not self.released.is_set():
            self.stalled.set()
            self.released.wait(60)
            return None
        # The size is odd, so that a page ends within a trace.
        query = [(name, "45" if lists_spans and name == "limit" else value) for name, value in request.query]
        headers = {"content-type": "application/json"}
        reply = self.phoenix.request(request.method, request.path, params=query, content=request.body, headers=headers)
        if lists_spans:
            self.spans_served += len(reply.json()["data"])
        kept = {name: reply.headers[name] for name in ("content-type", "x-phoenix-server-version")}
        return Reply(reply.content, reply.status_code, kept)


def test_a_run_that_is_killed_resumes(history, phoenix, tmp_path):
    tellwhy = Tellwhy(tmp_path)
    proxy = SmallPages(phoenix)
    with http_server(proxy) as url:
        command = ("import", "--from", url, "--from-project", releases.PROJECT)
        with tellwhy.start(*command) as first_run:
            stalled = proxy.stalled.wait(60)
            first_run.kill()
        proxy.released.set()
        assert stalled
        proxy.spans_served = 0
        report = tellwhy(*command)
    assert proxy.spans_served < HISTORY_SPANS
    assert tellwhy.contents() == history.tellwhy.contents()
    assert counts(report) == counts(history.report)


def test_the_key_is_sent_as_a_bearer_token(phoenix, tmp_path):
    proxy = SmallPages(phoenix)

    def guarded(request):
        if request.path.startswith(("/v1/", "/graphql")) and request.headers.get("authorization") != "Bearer px-key":
            return Reply(b"Invalid token", 401, {"content-type": "text/plain"})
        return proxy(request)

    tellwhy = Tellwhy(tmp_path)
    with http_server(guarded) as url:
        command = ("import", "--from", url, "--from-project", "shop")
        assert "--from-key" in tellwhy.attempt(*command).stderr
        assert tellwhy(*command, "--from-key", "px-key")["traces"] == 3


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def test_history_raises_no_alert_and_is_not_judged(phoenix, tmp_path):
    folder = Tellwhy(tmp_path)
    judged = []
    with chat_model(judged) as judge_url:
        folder("settings", f"judge.url={judge_url}", f"judge.model={story.MODEL}", "judge.rate=1")
        folder("settings", "alerts.every_seconds=1", "alerts.daily_usd=0.00001")
        with folder.serving() as server:
            pull(server, phoenix, releases.PROJECT)
            assert server.count("traces") == HISTORY_TRACES

            # One live trace, which is judged and passes the day's budget, shows that both have looked since.
            live = releases.trace("live", 903, "v1", datetime.now(UTC) - timedelta(seconds=1), "Is the shop open?")
            body = encode_spans(live).SerializeToString()
            headers = {"content-type": "application/x-protobuf"}
            httpx.post(f"{server.place}/v1/traces", content=body, headers=headers).raise_for_status()
            wait_for(lambda: "Is the shop open?" in str(judged))
            wait_for(lambda: server("alerts")["alerts"])
            time.sleep(2)
            assert [alert["kind"] for alert in server("alerts")["alerts"]] == ["budget"]
    assert "When does order" not in str(judged)


def test_diagnose_names_the_change_of_prompt(history):
    diagnosis = json.loads(history.tellwhy.attempt("--json", "diagnose").stdout)
    assert diagnosis["verdict"] == "regressed"
    cause = diagnosis["causes"][0]
    assert (cause["kind"], cause["metric"]) == ("template", "quality")
    assert releases.INSTRUCTION in json.dumps(cause)
