import pytest
import tellwhy
from support import QUESTION


def release(server, name, faithfulness, retriever):
    tellwhy.init(url=server.url, service="cohorts", release=name)
    for number in range(200):
        with tellwhy.request():
            tellwhy.retrieve("order", version=retriever).end()
            with tellwhy.inference("gpt-4o-mini", QUESTION) as call:
                call.usage(input=1000, output=0)
            with tellwhy.judge("faithfulness") as judgement:
                judgement.score(faithfulness + number % 10 / 100)
    assert tellwhy.flush(60)


def test_a_frame_has_numbers_and_times(server):
    release(server, "framed", 0.9, "index-1")
    frame = server.client.frame("SELECT start_time, cost_usd FROM traces WHERE release = 'framed'")
    assert frame["cost_usd"].sum() == pytest.approx(200 * 0.00015)
    assert frame["start_time"].dt.year.min() > 2000
    assert list(server.client.frame("SELECT start_time, cost_usd FROM traces WHERE false")) == list(frame)
    with pytest.warns(UserWarning, match="cut at 5 rows"):
        assert len(server.client.sql("SELECT trace_id FROM traces", limit=5)) == 5


def test_diagnose_and_gate(server):
    release(server, "good", 0.9, "index-1")
    release(server, "bad", 0.3, "index-2")
    cohorts = {"baseline": "release=good", "candidate": ["release=bad"], "where": "service=cohorts"}
    diagnosis = server.client.diagnose(**cohorts)
    assert (diagnosis["verdict"], diagnosis["causes"][0]["kind"]) == ("regressed", "retriever")
    assert server.client.gate(**cohorts)["passed"] is False
    with pytest.raises(tellwhy.ApiError, match="no_such_rule"):
        server.client.gate(**cohorts, rules="no_such_rule = 1")


def test_faults_are_raised_in_the_servers_words(running_server, dead_url):
    with pytest.raises(tellwhy.ApiError, match="nowhere") as refused:
        running_server.client.sql("SELECT * FROM nowhere")
    assert refused.value.status == 400
    with pytest.raises(tellwhy.ApiError, match="no answer"):
        tellwhy.Client(dead_url).sql("SELECT 1")
