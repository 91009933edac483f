"""Datasets and experiments, all with a key of the role `app`."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import openai
import pytest
import tellwhy
from support import BINARY, PACKAGE, Model, Server
from tellwhy.testing import assert_no_regression

ITEMS = [tellwhy.Item(f"q{n}", f"q{n}", id=f"i{n}", split="test" if n % 2 else "train") for n in range(20)]


@pytest.fixture(scope="module")
def model():
    with Model() as model:
        yield model


@pytest.fixture(scope="module")
def running_server(tmp_path_factory, model):
    with Server(tmp_path_factory.mktemp("data")) as server:
        server.use_model(model)
        admin, server.app_key = (server.command("keys", "create", "--role", role)["key"] for role in ("admin", "app"))
        server.client = tellwhy.Client(server.url, admin)
        tellwhy.add_items("echo", ITEMS, client=server.client)
        yield server


@pytest.fixture
def server(running_server):
    tellwhy.init(service="tests", url=running_server.url, key=running_server.app_key)
    yield running_server
    tellwhy.shutdown()


def echo(item):
    return item.input


def runs(server, experiment):
    rows = server.ask("GET", f"experiments/{experiment['id']}/runs")["rows"]
    return {(row["item"]["id"], run["repetition"]): run for row in rows for run in row["runs"]}


def means(experiment):
    return {score["name"]: score["mean"] for score in experiment["totals"]["scores"]}


def test_a_dataset_is_added_to_and_read_whole(server, tmp_path):
    (image := tmp_path / "a.png").write_bytes(b"png")
    first = tellwhy.Item({"q": "é\u2028?"}, [1], "a", {"plan": "pro"}, {"by": "x"}, [image], "test")
    name = "refunds/eu #1"
    edit = tellwhy.add_items(name, [first, *({"input": number} for number in range(2100))], split="train")
    assert (edit["version"], edit["added"]) == (1, 2101)
    pinned = tellwhy.dataset(name)
    assert tellwhy.add_items(name, [{"id": "a", "input": "new"}])["changed"] == 1
    read, *rest = pinned
    assert vars(read) == {**vars(first), "images": ["data:image/png;base64,cG5n"]}
    assert read.all_variables == {"plan": "pro", "input": first.input, "q": first.input["q"]}
    assert [item.input for item in rest] == list(range(2100))
    assert (len(pinned), tellwhy.dataset(name).version) == (2101, 2)
    assert list(tellwhy.dataset(name, 1, split="test")) == [read]
    assert tellwhy.add_items(name, rest[:5])["unchanged"] == 5
    with pytest.raises(tellwhy.ApiError, match="input"):
        tellwhy.add_items(name, [{"input": "fine"}, {"expected": "lost"}])
    assert tellwhy.dataset(name).version == 2


def test_items_from_traces_need_sharing(server):
    with tellwhy.request() as request, tellwhy.inference("gpt-4o-mini", "My card is lost") as call:
        call.output("Sorry.")
    assert tellwhy.flush()
    server.ask("POST", "datasets/live/items", {"traces": [request.trace_id]})
    for refused in (lambda: list(tellwhy.dataset("live")), lambda: tellwhy.experiment("leak", "live", echo)):
        with pytest.raises(tellwhy.ApiError, match="datasets share live"):
            refused()
    server.ask("PATCH", "datasets/live", {"is_shared": True})
    assert [item.trace_id for item in tellwhy.dataset("live")] == [request.trace_id]


def test_each_run_is_a_trace_with_a_cost_and_is_not_production(server, model):
    client = openai.OpenAI(base_url=model.url, api_key="none")
    three_at_once, seen = threading.Barrier(3), []

    def ask(text):
        asked = {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": text}]}
        with tellwhy.inference(**asked) as call:
            return call.response(client.chat.completions.create(**asked)).choices[0].message.content

    def task(item):
        three_at_once.wait(60)
        with tellwhy.request(feature="under-test"):
            return ask(item.input)

    def judged(item, answer):
        return ask(answer) == "q1", "it is the first"

    options = {"split": "test", "first": 3, "repeat": 2, "concurrency": 3, "progress": lambda *it: seen.append(it)}
    before = server.ask("GET", "traces")["traces"]
    with tellwhy.request():
        done = tellwhy.experiment("traced", "echo", task, scores=["exact", judged, {"no": lambda *_: None}], **options)
        assert server.ask("GET", "traces")["traces"] == before
    assert server.sql(f"SELECT count(*) AS n FROM traces WHERE experiment = '{done['id']}'") == [{"n": 12}]
    assert (done["state"], means(done)) == ("done", {"exact": 1, "judged": pytest.approx(1 / 3)})
    assert seen == [(number, 6) for number in range(1, 7)]
    made = runs(server, done)
    assert set(made) == {(name, repetition) for name in ("i1", "i3", "i5") for repetition in (1, 2)}
    assert {float(run["cost_usd"]) for run in made.values()} == {0.00015}
    assert made["i1", 1]["reasons"]["judged"] == "it is the first"
    assert server.tree(made["i3", 2]["trace_id"]) == Counter(
        [(None, "experiment.run"), ("experiment.run", "request.lifecycle"), ("request.lifecycle", "llm.inference")]
    )


def test_a_failure_counts_and_only_what_failed_is_run_again(server):
    def flaky(item):
        if item.id == "i0":
            raise TimeoutError("the index is down \ud800")
        if item.id == "i1":
            sys.exit(3)
        return {"i2": "unreadable", "i3": "x" * (3 << 20)}.get(item.id, item.input)

    def number(item, answer):
        return float("nan") if item.id == "i4" and not asked else int(answer[1:]) >= 0

    asked = []
    failed = tellwhy.experiment("flaky", "echo", flaky, scores=["exact", number])
    assert (failed["totals"]["failed"], means(failed)) == (5, {"exact": 0.75, "number": 0.75})
    errors = [runs(server, failed)[f"i{n}", 1]["error"] for n in range(5)]
    starts = [
        "TimeoutError: the index",
        "SystemExit: 3",
        "the evaluator number failed",
        "ValueError: an answer",
        "the eval",
    ]
    assert all(map(str.startswith, errors, starts)), errors
    with pytest.raises(ValueError, match="began with as `scores`: number"):
        tellwhy.resume("flaky", echo)
    done = tellwhy.resume("flaky", lambda item: asked.append(item.id) or item.input, scores=[number])
    assert sorted(asked) == ["i0", "i1", "i2", "i3", "i4"]
    assert (done["id"], done["totals"]["failed"], means(done)) == (failed["id"], 0, {"exact": 1, "number": 1})


def test_coroutines_and_streams(server):
    loops = set()

    async def task(item):
        loops.add(asyncio.get_running_loop())
        with tellwhy.span("inside"):
            await asyncio.sleep(0.01)
        return item.input

    async def stream(item):
        for letter in item.input:
            yield letter

    async def same(item, answer):
        return answer == item.expected

    async def awaited():
        done = await tellwhy.experiment_async("awaited", "echo", task, scores=[same])
        assert loops == {asyncio.get_running_loop()}
        return done

    results = [asyncio.run(awaited())]
    for each in (task, stream, lambda item: iter(item.input)):
        results.append(tellwhy.experiment("blocking", tellwhy.dataset("echo", split="test"), each, scores=[same]))
    assert [(done["totals"]["runs"], means(done)) for done in results] == [(20, {"same": 1})] + [(10, {"same": 1})] * 3
    for done in results[:2]:
        assert ("experiment.run", "inside") in server.tree(runs(server, done)["i1", 1]["trace_id"])


def resumed_items(name):
    asked = []
    done = tellwhy.resume(name, lambda item: asked.append(item.id) or item.input)
    assert (done["state"], done["totals"]["runs"], means(done)) == ("done", 20, {"exact": 1})
    return asked


def test_ctrl_c_keeps_what_is_done(server):
    program = """
import time, tellwhy
def task(item):
    if item.id == "i7":
        print(flush=True)
        time.sleep(600)
    return item.input
tellwhy.experiment("interrupted", "echo", task, scores=["exact"], concurrency=1)
"""
    variables = {"PYTHONPATH": str(PACKAGE / "src"), "TELLWHY_URL": server.url, "TELLWHY_KEY": server.app_key}
    # A shell that starts the tests in the background has them ignore the signal.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + program
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], env=os.environ | variables, **pipes) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b'tellwhy.resume("' in child.communicate(timeout=60)[1]
    stopped = server.ask("GET", "experiments/interrupted")
    assert stopped["state"] == "cancelled"
    assert server.spans(runs(server, stopped)["i6", 1]["trace_id"])  # with no call of `init`
    assert len(resumed_items("interrupted")) == 13


def test_a_cancel_on_the_server_stops_the_function(server):
    def task(item):
        if item.id == "i3":
            server.ask("POST", "experiments/cancelled/cancel")
        time.sleep(0.2)
        return item.input

    stopped = tellwhy.experiment("cancelled", "echo", task, scores=["exact"], concurrency=1)
    assert (stopped["state"], 3 <= stopped["totals"]["runs"] < 20) == ("cancelled", True)
    assert len(resumed_items("cancelled")) == 20 - stopped["totals"]["runs"]


def test_cancelling_the_awaited_one_cancels_its_runs(server):
    async def cancel_midway():
        reached, dropped = asyncio.Event(), asyncio.Event()

        async def task(item):
            if item.id == "i5":
                reached.set()
                try:
                    await asyncio.sleep(600)
                finally:
                    dropped.set()
            return item.input

        running = asyncio.create_task(
            tellwhy.experiment_async("given up", "echo", task, scores=["exact"], concurrency=1)
        )
        await reached.wait()
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        await asyncio.wait_for(dropped.wait(), 60)

    asyncio.run(cancel_midway())
    assert len(resumed_items("given up")) == 15


def test_the_server_runs_a_kept_prompt_within_a_budget(server):
    server.add_prompt("repeat", "{{input}}")
    stopped = tellwhy.experiment("kept", "echo", prompt="repeat@production", scores=["exact"], budget_usd=0)
    assert (stopped["state"], "budget" in stopped["note"], stopped["totals"]["runs"]) == ("stopped", True, 0)
    done = tellwhy.resume(stopped, budget_usd=1)
    assert (done["state"], done["prompt"], means(done)) == ("done", "repeat@1", {"exact": 1})

    server.command("settings", "judge.model=gpt-4o-mini")
    judged = tellwhy.experiment("judged", "echo", lambda _: "other", scores=["pairwise:kept"], budget_usd=0)
    assert (judged["state"], judged["totals"]["runs"], float(judged["totals"]["spent_usd"])) == ("stopped", 20, 0)


def test_the_test_helper_decides_as_the_gate_does(server):
    baseline = tellwhy.experiment("main", "echo", echo, scores=["exact"])
    tellwhy.experiment("same", "echo", echo, scores=["exact"])
    tellwhy.experiment("few", "echo", echo, scores=["exact"], first=3)
    worse = tellwhy.experiment("worse", "echo", lambda item: item.split == "test" and item.input, scores=["exact"])
    compared = tellwhy.compare(baseline, worse)
    exact = compared["metrics"][0]
    assert (compared["verdict"], exact["change"]) == ("regressed", -0.5)
    assert exact["interval"][0] < -0.5 < exact["interval"][1] < 0

    def gate(name):
        command = [BINARY, "--url", server.url, "--key", server.app_key, "gate", "main", name]
        return subprocess.run(command, capture_output=True, text=True)

    assert assert_no_regression("main", "same")["passed"] and gate("same").returncode == 0
    for name, decision in [
        ("worse", "The gate blocks this change."),
        ("few", "The gate does not pass: too little data."),
    ]:
        with pytest.raises(AssertionError, match=decision) as failed:
            assert_no_regression("main", name)
        assert gate(name).returncode == 1 and decision in gate(name).stdout
        assert tellwhy.compare("main", name)["summary"][0] in str(failed.value)
    assert assert_no_regression("main", "worse", rules="score = 0.9")["passed"]


def test_mistakes_are_named_before_anything_runs(server):
    for options, complaint in [
        ({}, "either a `task` or a `prompt`"),
        ({"prompt": "repeat", "scores": [echo]}, "need a `task`"),
        ({"task": echo, "scores": [lambda *_: 1]}, "a name of its own"),
        ({"task": echo, "scores": ["echo=exact", echo]}, "a name of its own"),
        ({"task": echo, "concurrency": 0}, "1 or more"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            tellwhy.experiment("never", "echo", **options)
    with pytest.raises(tellwhy.ApiError, match="no score `exakt`"):
        tellwhy.experiment("never", "echo", echo, scores=["exakt"])
    with pytest.raises(tellwhy.ApiError, match="no experiment `never`"):
        tellwhy.resume("never", echo)
