"""Each exported file is imported, and held against the story that it was made from."""

import csv
from datetime import datetime
from itertools import permutations
from pathlib import Path

import checks
import pytest
from harness import Tellwhy

FILES = Path(__file__).parent / "files"
DATA_FRAMES = ["spans.jsonl", "spans-iso.json", "spans-columns.json", "spans.csv", "spans.parquet"]
ROW_COUNTS = """SELECT (SELECT count(*) FROM traces) AS traces, (SELECT count(*) FROM spans) AS spans,
    (SELECT count(*) FROM scores) AS scores"""


@pytest.fixture
def tellwhy(tmp_path):
    return Tellwhy(tmp_path / "data")


def import_twice(tellwhy, *names):
    """The second import must add nothing."""
    paths = [FILES / name for name in names]
    tellwhy("import", *paths)
    first = tellwhy.sql(ROW_COUNTS)
    tellwhy("import", *paths)
    assert tellwhy.sql(ROW_COUNTS) == first


@pytest.mark.parametrize(
    "name", [*(f"phoenix/{name}" for name in DATA_FRAMES), "otel/console.txt", "otel/console.jsonl", "otel/jaeger.json"]
)
def test_spans(tellwhy, name):
    import_twice(tellwhy, name)
    rag, agent, failed = checks.check_story(tellwhy)
    assert checks.scores(rag) == {}
    checks.check_inline_feedback(agent)
    assert checks.session_scores(tellwhy) == [("coherent", 0.5)]
    [event] = failed["by_name"]["chat"]["events"]
    assert (event["name"], event["attributes"]["exception.type"]) == ("exception", "TimeoutError")
    assert checks.is_at(event["time"], 149.9)
    if name.startswith("otel/"):
        assert rag["service"] == "shop"


@pytest.mark.parametrize("name", ["download.jsonl", "download-otlp.json"])
def test_a_download_from_phoenix_has_its_annotations(tellwhy, name):
    import_twice(tellwhy, f"phoenix/{name}")
    rag, agent, _ = checks.check_story(tellwhy)
    checks.check_inline_feedback(agent)
    checks.check_span_annotations(rag)
    assert checks.scores(rag)["helpful"]["value"] == 1


def test_a_trace_from_the_command_line_of_phoenix(tellwhy):
    import_twice(tellwhy, "phoenix/cli-trace.json")
    [rag] = checks.story_traces(tellwhy)
    checks.check_rag(rag)
    checks.check_span_annotations(rag)
    assert checks.scores(rag)["helpful"]["value"] == 1


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
def test_annotations_may_be_named_before_their_spans(tellwhy, form):
    import_twice(tellwhy, f"phoenix/annotations.{form}", f"phoenix/spans.{form}")
    rag = checks.story_traces(tellwhy)[0]
    checks.check_span_annotations(rag)
    with (FILES / "phoenix/annotations.csv").open() as file:
        for row in csv.DictReader(file):
            time = checks.scores(rag)[row["annotation_name"]]["time"]
            assert datetime.fromisoformat(time) == datetime.fromisoformat(row["created_at"])


def test_annotations_find_spans_that_were_imported_earlier(tellwhy):
    tellwhy("import", FILES / "phoenix/spans.csv")
    tellwhy("import", FILES / "phoenix/annotations.csv")
    checks.check_span_annotations(checks.story_traces(tellwhy)[0])


def test_annotations_with_no_spans_are_not_lost_in_silence(tellwhy):
    done = tellwhy.attempt("import", FILES / "phoenix/annotations.csv")
    assert done.returncode == 2
    assert "left out 2 scores" in done.stderr


@pytest.mark.parametrize("form", ["csv", "json", "jsonl.gz", "parquet"])
@pytest.mark.parametrize("tables", ["traces observations scores", "observations_v2 scores"])
def test_the_bucket_export_of_langfuse(tellwhy, tables, form):
    import_twice(tellwhy, *(f"langfuse/bucket-{table}.{form}" for table in tables.split()))
    checks.check_langfuse_story(tellwhy)


@pytest.mark.parametrize("form", ["csv", "json", "jsonl"])
@pytest.mark.parametrize("tables", ["traces observations scores", "events scores"])
def test_the_table_exports_of_langfuse(tellwhy, tables, form):
    import_twice(tellwhy, *(f"langfuse/table-{table}.{form}" for table in tables.split()))
    checks.check_langfuse_story(tellwhy)


@pytest.mark.parametrize("order", list(permutations(["traces", "observations", "scores"])), ids="-".join)
def test_the_files_of_one_export_may_come_one_by_one_in_any_order(tellwhy, order):
    for table in order:
        tellwhy("import", FILES / f"langfuse/bucket-{table}.json")
    checks.check_langfuse_story(tellwhy)


def test_a_bucket_with_both_generations_of_tables_doubles_nothing(tellwhy):
    tellwhy("import", *sorted(FILES.glob("langfuse/bucket-*.jsonl.gz")))
    checks.check_langfuse_story(tellwhy)


@pytest.mark.parametrize("version", ["v3", "v4"])
def test_a_trace_downloaded_from_langfuse(tellwhy, version):
    import_twice(tellwhy, f"langfuse/download-{version}.json")
    [rag] = checks.story_traces(tellwhy)
    if version == "v3":
        checks.check_rag_figures(rag)
    else:
        checks.check_rag(rag)
    checks.check_tags_and_metadata(tellwhy, [rag])
    checks.check_langfuse_rag_scores(rag)


def test_a_broken_line_is_named_and_the_rest_is_imported(tellwhy, tmp_path):
    lines = (FILES / "phoenix/spans.jsonl").read_text().splitlines()
    lines[2] = lines[2][:100]
    broken = tmp_path / "broken.jsonl"
    broken.write_text("\n".join(lines))
    done = tellwhy.attempt("import", broken)
    assert done.returncode == 2
    assert "broken.jsonl" in done.stderr
    assert "line 3" in done.stderr
    assert tellwhy.count("spans") == 8
