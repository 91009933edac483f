"""`import --from`, against a mock of each generation of Langfuse's API."""

from types import SimpleNamespace

import checks
import pytest
import story
from harness import Reply, Tellwhy, http_server
from langfuse_mock import DATASET_ITEMS, FURTHER_TRACES, KEY, SPANS_OF_EACH, Langfuse


@pytest.fixture(scope="module", params=[3, 4], ids=["v3", "v4"])
def pulled(request, tmp_path_factory):
    langfuse = Langfuse(request.param)
    tellwhy = Tellwhy(tmp_path_factory.mktemp("data"))
    with http_server(langfuse) as url:
        report = tellwhy("import", "--from", url, "--from-key", KEY)
        yield SimpleNamespace(langfuse=langfuse, url=url, tellwhy=tellwhy, report=report)


def test_the_story_arrives(pulled):
    checks.check_langfuse_story(pulled.tellwhy)


def test_every_page_arrives(pulled):
    assert pulled.tellwhy.count("traces") == 3 + FURTHER_TRACES
    assert pulled.tellwhy.count("spans") == 9 + FURTHER_TRACES * SPANS_OF_EACH
    assert pulled.tellwhy.count("scores WHERE name = 'speed'") == FURTHER_TRACES


def test_the_report_has_the_counts_of_langfuse(pulled):
    langfuse = pulled.langfuse
    expected = {
        "traces": len(langfuse.traces),
        "spans": len(langfuse.observations),
        "scores": len(langfuse.scores),
        "prompts": 2,
        "prompt_versions": 3,
        "datasets": 1,
        "items": DATASET_ITEMS,
    }
    assert {name: pulled.report[name] for name in expected} == expected
    if langfuse.major == 3:
        for name in ("traces", "spans", "scores"):
            assert pulled.report["in_source"][name] == expected[name]


def test_a_429_is_waited_out(pulled):
    refused, retried = pulled.langfuse.later_page_times[:2]
    assert retried - refused >= 2


def test_prompts_keep_their_versions_labels_and_times(pulled):
    first = pulled.tellwhy("prompts", "show", "support@production")
    assert (first["version"], first["model"], first["parameters"]["temperature"]) == (1, story.MODEL, 0.2)
    assert first["messages"][0] == {"role": "system", "content": story.SYSTEM}
    assert first["variables"] == ["question"]
    assert checks.is_at(first["time"], 1)
    second = pulled.tellwhy("prompts", "show", "support")
    assert (second["version"], second["message"]) == (2, "Add history")
    assert second["messages"][0] == {"placeholder": "history"}
    assert pulled.tellwhy("prompts", "show", "shop/greeting@production")["variables"] == ["name"]


def test_a_dataset_keeps_its_items(pulled):
    dataset = pulled.tellwhy("datasets", "show", "golden")
    assert dataset["item_count"] == DATASET_ITEMS
    [item] = [item for item in dataset["items"] if item["id"] == "item-7"]
    assert (item["input"], item["expected"]) == ({"question": "Where is order 7?"}, "Order 7 has shipped.")
    assert item["metadata"] == {"topic": "orders"}


def test_a_second_run_doubles_nothing(pulled):
    before = pulled.tellwhy.contents(), pulled.tellwhy.library()
    pulled.tellwhy("import", "--from", pulled.url, "--from-key", KEY)
    assert (pulled.tellwhy.contents(), pulled.tellwhy.library()) == before


@pytest.mark.parametrize("key", [[], ["--from-key", "pk-lf-shop:sk-lf-wrong"]], ids=["missing", "wrong"])
def test_a_refused_key_is_explained_and_not_shown(tmp_path, key):
    with http_server(Langfuse(4)) as url:
        done = Tellwhy(tmp_path).attempt("import", "--from", url, *key)
    assert done.returncode != 0
    assert "--from-key" in done.stderr
    assert "sk-lf-wrong" not in done.stdout + done.stderr


def test_some_other_server_is_refused(tmp_path):
    with http_server(lambda _: Reply(b"<!DOCTYPE html>", 200, {"content-type": "text/html"})) as url:
        done = Tellwhy(tmp_path).attempt("import", "--from", url)
    assert done.returncode != 0
    assert "Langfuse" in done.stderr
    assert "Phoenix" in done.stderr
